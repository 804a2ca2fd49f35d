import { explain, HutchError, isHutchError } from '@hutch/core'
import { type FetchOptions, fetch, parseJson } from '@hutch/transport'
import * as z from 'zod'

const timeoutMs = 30_000

/** A `fetch`, with or without somebody's token. */
export type Send = (url: string | URL, init?: FetchOptions) => Promise<Response>

/** A request with a deadline. Its failure names the host, and never the address, which may hold a secret. */
export async function ask(url: string | URL, init: FetchOptions = {}, send: Send = fetch): Promise<Response> {
  const headers = { accept: 'application/json', 'user-agent': 'hutch', ...init.headers }
  return send(url, { redirect: 'error', timeoutMs, ...init, headers }).catch((cause) => {
    if (init.signal?.aborted || (isHutchError(cause) && cause.code.startsWith('login_'))) throw cause
    throw new HutchError(
      'connect_unreachable',
      `${new URL(url).host} could not be reached: ${explain(cause)}.`,
      {
        hint: 'Check the network and the proxy settings.',
        retryable: true,
      },
    )
  })
}

/** A response's text. It stops reading, and throws, once that is over `megabytes`. */
export async function textOf(response: Response, megabytes: number): Promise<string> {
  const pieces: Uint8Array[] = []
  let size = 0
  for await (const piece of response.body ?? []) {
    size += piece.length
    if (size > megabytes * 2 ** 20)
      throw new HutchError('connect_too_large', `The answer is over the limit of ${megabytes} MB.`)
    pieces.push(piece)
  }
  return Buffer.concat(pieces).toString()
}

const failure = z.union([
  z.object({ message: z.string() }).transform(({ message }) => message),
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
])

/** An answer that was not the one hoped for, in the service's own words where it gave some. */
export function unexpected({ url, status }: Response, body: unknown, hint?: string): HutchError {
  const said = failure.safeParse(body).data?.slice(0, 400) ?? 'The answer has an unknown form.'
  // Both Google and GitHub also give a rate limit as a 403.
  const retryable =
    status === 429 || status >= 500 || (status === 403 && /rate limit|quota exceeded/i.test(said))
  return new HutchError('connect_failed', `${new URL(url).host} answered ${status}: ${said}`, {
    hint: hint ?? (retryable ? 'Try again later.' : undefined),
    retryable,
  })
}

/** A successful response's JSON, in the form of `schema`. */
export async function dataOf<Data>(
  response: Response,
  schema: z.ZodType<Data>,
  megabytes = 5,
): Promise<Data> {
  const body = parseJson(await textOf(response, megabytes))
  const { success, data } = schema.safeParse(body)
  if (response.ok && success) return data
  throw unexpected(response, body)
}

/** `path` below a base address, which may have a path of its own. */
export const below = (base: string, path: string) => base.replace(/\/+$/, '') + path

/** At most `most` characters of `text`, and a line that says so if there were more. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text
  return `${text.slice(0, most).replace(/\p{Cs}$/u, '')}\n[Cut to ${most} of ${text.length} characters.]`
}
