import type { Envelope } from '@hutch/transport/channel'
import * as z from 'zod'
import { type Api, path } from './api.js'
import { unless } from './failures.js'

const posted = z.object({ message_id: z.string(), msg_type: z.string().optional() })
const threadPage = z.object({
  items: z.array(z.object({ message_id: z.string(), deleted: z.boolean().optional() })).default([]),
})

/** A message's type, and its content as JSON. */
export interface Content {
  msg_type: string
  content: string
}

/**
 * Lark takes a message into a topic only as a reply, so one that has nothing to answer needs another to follow. If the
 * app may not list the topic, the message is better in the group than lost.
 */
async function standingIn(api: Api, thread: string, signal: AbortSignal): Promise<string | undefined> {
  const query = {
    container_id_type: 'thread',
    container_id: thread,
    sort_type: 'ByCreateTimeDesc',
    page_size: '50',
  }
  const page = await api
    .call('GET', 'im/v1/messages', { query, signal, data: threadPage })
    .catch(unless('lark_message_gone', 'lark_permission'))
  return page?.items.find(({ deleted }) => !deleted)?.message_id
}

/** Puts a message where its envelope says. Each route carries its `uuid`, so that a retry by that route adds nothing. */
export async function postMessage(
  api: Api,
  { to, key, replyTo }: Envelope,
  content: Content,
  signal: AbortSignal,
): Promise<z.output<typeof posted>> {
  const thread = 'chat' in to ? to.thread : undefined

  async function reply(parent: string | undefined) {
    if (!parent) return undefined
    const body = { ...content, uuid: key, reply_in_thread: thread !== undefined }
    return api
      .call('POST', path`im/v1/messages/${parent}/reply`, { body, signal, data: posted })
      .catch(unless('lark_message_gone', 'lark_unsupported'))
  }

  // A reply lands in its parent's chat, which for a private answer may be the group that asked.
  const replied =
    'chat' in to &&
    ((await reply(replyTo)) ?? (thread && (await reply(await standingIn(api, thread, signal)))))
  if (replied) return replied
  const id = 'chat' in to ? to.chat : to.user
  const query = { receive_id_type: id.startsWith('ou_') ? 'open_id' : 'chat_id' }
  const body = { ...content, uuid: key, receive_id: id }
  return api.call('POST', 'im/v1/messages', { query, body, signal, data: posted })
}
