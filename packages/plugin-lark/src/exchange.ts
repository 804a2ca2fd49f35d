import { explain, HutchError, isHutchError } from '@hutch/core'
import { parseJson, type Reply, request } from '@hutch/transport'
import * as z from 'zod'
import { failure } from './failures.js'

const callMs = 30_000
const transferMs = 300_000
const envelope = z.looseObject({ code: z.number(), msg: z.string().optional(), data: z.unknown().optional() })

/** What a call carries. */
export interface CallOptions {
  query?: Record<string, string | undefined>
  /** Sent as JSON. */
  body?: object
  /** Sent as a multipart form. */
  form?: Record<string, string | Uint8Array>
  signal?: AbortSignal
  /** The answer is a file, of at most this size. */
  mostBytes?: number
}

async function encode({ body, form }: CallOptions): Promise<{ type: string; body?: string | Uint8Array }> {
  if (!form) return { type: 'application/json; charset=utf-8', body: body && JSON.stringify(body) }
  const fields = new FormData()
  for (const [name, value] of Object.entries(form)) {
    fields.set(name, typeof value === 'string' ? value : new Blob([value]))
  }
  const encoded = new Response(fields)
  return {
    type: encoded.headers.get('content-type') ?? '',
    body: new Uint8Array(await encoded.arrayBuffer()),
  }
}

async function readFile(reply: Reply, mostBytes: number): Promise<Uint8Array> {
  const { bytes, cut } = await reply.bytes(mostBytes)
  if (cut) throw new HutchError('lark_file_too_large', `It is over the limit of ${mostBytes} bytes.`)
  return bytes
}

/** Lark's code decides, whatever the status: a dead token comes inside a 400, and a wrong secret inside a 200. */
async function readAnswer(reply: Reply): Promise<unknown> {
  const answer = envelope.safeParse(parseJson(await reply.text())).data
  // The oldest endpoints put their fields beside the code.
  if (answer?.code === 0) return answer.data ?? answer
  const resetSeconds = Number(reply.headers.get('x-ogw-ratelimit-reset') ?? reply.headers.get('retry-after'))
  throw failure({ status: reply.status, code: answer?.code, msg: answer?.msg, resetSeconds })
}

/** One request to Lark, with a deadline. It gives the answer's data or a file's bytes, or throws a `HutchError`. */
export async function exchange(
  method: string,
  address: string,
  options: CallOptions,
  token?: string,
): Promise<unknown> {
  const { query = {}, form, signal, mostBytes } = options
  const url = new URL(address)
  for (const [name, value] of Object.entries(query))
    if (value !== undefined) url.searchParams.set(name, value)
  const timeoutMs = form || mostBytes !== undefined ? transferMs : callMs
  try {
    const { type, body } = await encode(options)
    const headers = { 'content-type': type, ...(token && { authorization: `Bearer ${token}` }) }
    // A body may hold the secret, so it follows no redirect.
    const redirect = body ? 'error' : 'follow'
    const reply = await request(url, { method, headers, body, redirect, signal, timeoutMs })
    return await (mostBytes !== undefined && reply.ok ? readFile(reply, mostBytes) : readAnswer(reply))
  } catch (error) {
    if (signal?.aborted || isHutchError(error)) throw error
    const cause = explain(error) || (error as NodeJS.ErrnoException).code
    throw new HutchError('lark_unreachable', `${url.host} could not be reached: ${cause}.`, {
      hint: 'Check the network, the proxy settings and `domain`.',
      retryable: true,
    })
  }
}
