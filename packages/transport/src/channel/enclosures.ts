import { explain, HutchError, type Inbound, isHutchError } from '@hutch/core'
import * as z from 'zod'
import { request } from '../request.js'
import type { Expansion } from './contract.js'

const quoteLength = 4000

const attachment = z.object({ name: z.string(), reference: z.string(), size: z.number().optional() })
const enclosures = z.object({ files: z.array(attachment).default([]), quote: z.string().optional() })

/** A file that is still with the service. `reference` is what the channel needs to find it. */
export type Attachment = z.output<typeof attachment>

/** What came with a message, as a channel keeps it in `native`. */
export type Enclosures = z.output<typeof enclosures>

interface Download {
  url: string
  headers?: Record<string, string>
}

interface Fetching {
  fileBytes: number
  signal: AbortSignal
  locate(reference: string): Promise<Download>
}

/** Reads the enclosures back from a stored message. */
export function enclosuresOf({ native }: Inbound): Enclosures {
  return enclosures.parse(native ?? {})
}

/** Its errors leave out the address, which may hold a token. */
async function download({ name, reference, size = 0 }: Attachment, { fileBytes, signal, locate }: Fetching) {
  const refusal = (reason: string, retryable = false) => new HutchError('file_unread', reason, { retryable })
  const tooLarge = `It is over the limit of ${fileBytes.toLocaleString('en')} bytes.`
  if (size > fileBytes) throw refusal(tooLarge)
  const { url, headers } = await locate(reference)
  const reply = await request(url, { headers, signal })
  const { ok, status, stream, headers: given } = reply
  const isPage = given.get('content-type')?.startsWith('text/html') && !/\.html?$/i.test(name)
  if (!ok || isPage) {
    stream.destroy()
    if (ok) throw refusal('A web page came in its place. The app may lack the permission to read files.')
    throw refusal(`The service answered ${status}.`, status === 429 || status >= 500)
  }
  const { bytes, cut } = await reply.bytes(fileBytes)
  if (cut) throw refusal(tooLarge)
  return bytes
}

/** Downloads the files. One that cannot be had becomes a note, and a passing failure is thrown, to be tried again. */
export async function fetchEnclosures({ files, quote }: Enclosures, fetching: Fetching): Promise<Expansion> {
  const notes = quote ? [`[In reply to: ${JSON.stringify(quote.slice(0, quoteLength))}]`] : []
  const fetched = []
  for (const file of files) {
    try {
      fetched.push({ name: file.name, data: await download(file, fetching) })
    } catch (error) {
      if (!isHutchError(error) || error.retryable) throw error
      notes.push(`[The file ${JSON.stringify(file.name)} was not read. ${explain(error)}]`)
    }
  }
  return { files: fetched, notes }
}
