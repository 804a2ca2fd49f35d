import { HutchError, imageType, isHutchError } from '@hutch/core'
import type { ChatFile, Envelope } from '@hutch/transport/channel'
import * as z from 'zod'
import type { Api } from './api.js'
import { type Content, postMessage } from './post-message.js'

const imageBytes = 10_000_000

async function uploadImage(api: Api, { data }: ChatFile, signal: AbortSignal): Promise<Content | undefined> {
  if (data.length > imageBytes || !imageType(data)) return undefined
  const form = { image_type: 'message', image: data }
  try {
    const key = await api.call('POST', 'im/v1/images', {
      form,
      signal,
      data: z.object({ image_key: z.string() }),
    })
    return { msg_type: 'image', content: JSON.stringify(key) }
  } catch (error) {
    // Lark also limits a picture's width and height, and a file has neither.
    if (isHutchError(error, 'lark_refused')) return undefined
    throw error
  }
}

async function uploadFile(api: Api, { name, data }: ChatFile, signal: AbortSignal): Promise<Content> {
  const form = { file_type: 'stream', file_name: name, file: data }
  const key = await api.call('POST', 'im/v1/files', {
    form,
    signal,
    data: z.object({ file_key: z.string() }),
  })
  return { msg_type: 'file', content: JSON.stringify(key) }
}

/** Sends a picture so that it shows in the chat, and anything else as a file. */
export async function sendFile(api: Api, file: Envelope & ChatFile, signal: AbortSignal): Promise<void> {
  if (file.data.length === 0) {
    throw new HutchError('lark_refused', `${file.name} is empty, and Lark takes no empty files.`)
  }
  const content = (await uploadImage(api, file, signal)) ?? (await uploadFile(api, file, signal))
  await postMessage(api, file, content, signal)
}
