import type { ClientRequest, IncomingHttpHeaders, IncomingMessage } from 'node:http'
import type { LookupFunction } from 'node:net'
import type { Readable } from 'node:stream'
import { HutchError, untilAborted } from '@hutch/core'
import { agentFor, clientFor, proxyFor } from './agents.js'
import { HeaderMap, type HeaderSource } from './header-map.js'

const maxRedirects = 20
const connectTimeoutMs = 10_000
const redirects = new Set([301, 302, 303, 307, 308])
/** Any header may hold a key, so only those known to be harmless follow a redirect to another origin. */
const harmless = /^(accept(-.+)?|user-agent|content-type|range|cache-control)$/

/** The code of the error for a host that neither takes nor refuses a connection in time. */
export const unanswered = 'ECONNECTTIMEOUT'

/** What `request` takes. */
export interface RequestOptions {
  method?: string
  headers?: HeaderSource
  body?: string | Uint8Array | null
  /** Also ends the reading of the body. */
  signal?: AbortSignal | null
  /** The time allowed for each hop, with the reading of its body. */
  timeoutMs?: number
  redirect?: 'follow' | 'manual' | 'error'
  /** Resolves host names, and may refuse one. It sees every hop, addresses and proxied hosts included. */
  lookup?: LookupFunction
}

/** A response whose body is a Node stream. Read it to its end, or destroy it. */
export class Reply {
  readonly url: string
  readonly status: number
  readonly statusText: string
  readonly ok: boolean
  readonly headers: HeaderMap
  /** The headers as Node gives them, with each cookie by itself. */
  readonly rawHeaders: IncomingHttpHeaders
  /** The body, decompressed. */
  readonly stream: Readable

  constructor(url: URL, message: IncomingMessage) {
    this.url = url.href
    this.status = message.statusCode ?? 0
    this.statusText = message.statusMessage ?? ''
    this.ok = this.status >= 200 && this.status < 300
    this.rawHeaders = message.headers
    this.headers = new HeaderMap(message.headers)
    this.stream = decompress(message)
  }

  /** The body as text, cut off after `limit` characters. */
  async text(limit = 16 * 1024 * 1024): Promise<string> {
    let text = ''
    for await (const piece of this.stream.setEncoding('utf8')) {
      text += piece
      if (text.length > limit) return text.slice(0, limit)
    }
    return text
  }

  /** The body up to `limit` bytes, counted after decompression. No more is read, and `cut` tells if there was more. */
  async bytes(limit: number): Promise<{ bytes: Buffer; cut: boolean }> {
    const pieces: Buffer[] = []
    let size = 0
    for await (const piece of this.stream) {
      pieces.push(piece)
      size += piece.length
      if (size > limit) break
    }
    return { bytes: Buffer.concat(pieces, Math.min(size, limit)), cut: size > limit }
  }
}

function decompress(message: IncomingMessage): Readable {
  const encoding = message.headers['content-encoding']?.toLowerCase()
  if (!encoding || !['gzip', 'x-gzip', 'deflate', 'br'].includes(encoding)) return message
  const zlib = process.getBuiltinModule('node:zlib')
  const decoder = encoding === 'br' ? zlib.createBrotliDecompress() : zlib.createUnzip()
  // A failure reaches the reader through the decoder, which the pipeline destroys with it.
  return process.getBuiltinModule('node:stream').pipeline(message, decoder, () => {})
}

/** Node looks up neither an address nor a host behind a proxy, yet `lookup` must be able to refuse them. */
function consult(lookup: LookupFunction, url: URL): Promise<void> | undefined {
  const host = url.hostname.replace(/^\[|\]$/g, '')
  if (!proxyFor(url) && !process.getBuiltinModule('node:net').isIP(host)) return
  return new Promise((resolve, reject) => lookup(host, {}, (error) => (error ? reject(error) : resolve())))
}

function limitConnecting(outgoing: ClientRequest, fail: (error: Error) => void) {
  const timer = setTimeout(() => {
    fail(
      Object.assign(new Error(`No connection was made in ${connectTimeoutMs / 1000} s`), {
        code: unanswered,
      }),
    )
  }, connectTimeoutMs).unref()
  const stop = () => clearTimeout(timer)
  outgoing.once('error', stop)
  outgoing.once('socket', (socket) => (socket.connecting ? socket.once('connect', stop) : stop()))
}

async function send(url: URL, headers: HeaderMap, options: RequestOptions): Promise<IncomingMessage> {
  const { method, body, signal, lookup, timeoutMs } = options
  const client = clientFor(url)
  const verdict = lookup && consult(lookup, url)
  if (verdict) await (signal ? untilAborted(verdict, signal) : verdict)
  const agent = await agentFor(url, lookup)
  signal?.throwIfAborted()
  return new Promise((resolve, reject) => {
    let incoming: IncomingMessage | undefined
    const outgoing = client.request(
      url,
      { method, agent, headers: Object.fromEntries(headers) },
      (message) => {
        incoming = message
        resolve(message)
      },
    )
    const fail = (error: Error) => {
      reject(error)
      ;(incoming ?? outgoing).destroy(error)
    }
    const abort = () => fail(signal?.reason)
    signal?.addEventListener('abort', abort)
    // Node 20 collects an `AbortSignal.timeout` that only an `AbortSignal.any` holds, and it then never fires.
    const timer =
      timeoutMs && setTimeout(() => fail(new Error(`It took over ${timeoutMs / 1000} s`)), timeoutMs)
    outgoing.on('close', () => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', abort)
    })
    outgoing.on('error', reject)
    if (!outgoing.reusedSocket) limitConnecting(outgoing, fail)
    outgoing.end(body ?? undefined)
  })
}

/** Makes an HTTP request as `fetch` does, for a fraction of its cost. */
export async function request(address: string | URL, options: RequestOptions = {}): Promise<Reply> {
  let url = new URL(address)
  let { method = 'GET', body } = options
  let headers = new HeaderMap(options.headers)
  if (!headers.has('accept')) headers.set('accept', '*/*')
  if (!headers.has('user-agent')) headers.set('user-agent', 'hutch')
  if (!headers.has('accept-encoding')) headers.set('accept-encoding', 'gzip, deflate, br')

  for (let hops = 0; ; hops++) {
    const message = await send(url, headers, { ...options, method, body })
    const status = message.statusCode ?? 0
    const { location } = message.headers
    if (!redirects.has(status) || !location || options.redirect === 'manual') return new Reply(url, message)
    // Its body may be endless, and is of no use.
    message.destroy()
    if (options.redirect === 'error' || hops === maxRedirects) {
      throw new HutchError(
        'redirect_refused',
        `${url.host} redirected ${hops > 0 ? 'too often' : 'the request'}.`,
        {
          hint: 'Use the final address.',
        },
      )
    }
    const next = new URL(location, url)
    if (next.origin !== url.origin)
      headers = new HeaderMap([...headers].filter(([name]) => harmless.test(name)))
    if (status === 303 ? !/^head$/i.test(method) : status < 303 && /^post$/i.test(method)) {
      method = 'GET'
      body = undefined
      headers = new HeaderMap([...headers].filter(([name]) => !name.startsWith('content-')))
    }
    url = next
  }
}
