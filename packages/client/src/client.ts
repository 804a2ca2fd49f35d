import { createParser } from 'eventsource-parser'
import type { Meta, Methods, Streams, Uploaded } from './protocol.js'
import { accepted, RpcError, resultOf } from './rpc-error.js'

/** Where a server is, and how to be let in. */
export interface ClientOptions {
  /** Such as `http://127.0.0.1:18790`. */
  url: string
  token: string
  fetch?(url: string, init: RequestInit): Promise<Response>
}

/** How to make one call. */
export interface CallOptions extends Meta {
  signal?: AbortSignal
}

/** How to follow a stream. */
export interface StreamOptions extends CallOptions {
  /** Told when the connection is made or lost. */
  onConnection?(connected: boolean): void
}

type Params<Table, Name> = Name extends keyof Table
  ? Table[Name & keyof Table][0 & keyof Table[Name]]
  : object
type Result<Table, Name> = Name extends keyof Table
  ? Table[Name & keyof Table][1 & keyof Table[Name]]
  : unknown
type AnyOf<Table> = keyof Table | (string & {})

/** A connection to a Hutch server. */
export interface Client {
  /** Calls a method. Any action that is offered on `rpc` is one: `cron.list` is `cron/list`. */
  call<Name extends AnyOf<Methods>>(
    method: Name,
    params?: Params<Methods, Name>,
    options?: CallOptions,
  ): Promise<Result<Methods, Name>>
  /** Follows a stream, and rejoins it after each drop, until it ends, fails or `signal` aborts. */
  stream<Name extends AnyOf<Streams>>(
    method: Name,
    params?: Params<Streams, Name>,
    options?: StreamOptions,
  ): AsyncGenerator<Result<Streams, Name>, void>
  /** Puts a file in the working folder. With `unique`, a name that is taken gets a number. */
  upload(
    path: string,
    content: Blob | string,
    options?: CallOptions & { unique?: boolean },
  ): Promise<{ path: string }>
  /** Puts up to 200 small files there in one request, and gives what came of each. */
  uploadMany(
    files: [path: string, content: Blob][],
    options?: CallOptions & { unique?: boolean },
  ): Promise<Uploaded[]>
  /** Gets a file, as bytes of no type. */
  download(path: string, options?: CallOptions): Promise<Blob>
  /** Makes a request to any route, with the token. */
  request(path: string, init?: RequestInit): Promise<Response>
}

const longestPauseMs = 3000
const addressOf = (url: string, path: string) => url.replace(/\/$/, '') + path
const isPassing = (error: unknown) =>
  !(error instanceof RpcError) || error.status === 429 || error.status >= 500 || error.code === 'closed'

async function* messagesOf(body: ReadableStream<Uint8Array>) {
  const messages: string[] = []
  const parser = createParser({ onEvent: ({ data }) => void messages.push(data) })
  const decoder = new TextDecoder()
  const reader = body.getReader()
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      parser.feed(decoder.decode(piece.value, { stream: true }))
      for (const text of messages.splice(0))
        yield JSON.parse(text) as { params?: { event: { cursor?: string } } }
    }
  } finally {
    await reader.cancel().catch(() => {})
  }
}

/** Makes a client. It opens nothing until it is used. */
export function createClient({ url, token, fetch: send = fetch }: ClientOptions): Client {
  async function request(path: string, init: RequestInit = {}) {
    const headers = new Headers(init.headers)
    headers.set('authorization', `Bearer ${token}`)
    return accepted(await send(addressOf(url, path), { ...init, headers }))
  }

  function post(method: string, params: unknown, { signal, ...meta }: CallOptions = {}) {
    const _meta = { ...Object(params)._meta, ...meta }
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...(params as object), _meta } })
    return request('/rpc', { method: 'POST', headers: { 'content-type': 'application/json' }, body, signal })
  }

  function transfer(path: string | undefined, { signal, ...fields }: CallOptions, init?: RequestInit) {
    const given = Object.entries({ ...fields, path }).filter(([, value]) => value !== undefined)
    return request(`/files?${new URLSearchParams(given as [string, string][])}`, { ...init, signal })
  }

  async function* stream(method: string, params: object = {}, given: StreamOptions = {}) {
    const { onConnection, ...options } = given
    let after: string | undefined
    for (let pauseMs = 100; ; pauseMs = Math.min(pauseMs * 2, longestPauseMs)) {
      try {
        const response = await post(method, after ? { ...params, after } : params, options)
        if (!response.body || !response.headers.get('content-type')?.startsWith('text/event-stream'))
          return void resultOf(await response.json())
        onConnection?.(true)
        for await (const message of messagesOf(response.body)) {
          if (!message.params) return void resultOf(message)
          after = message.params.event.cursor ?? after
          pauseMs = 50
          yield message.params.event
        }
      } catch (error) {
        if (!options.signal?.aborted && !isPassing(error)) throw error
      }
      if (options.signal?.aborted) return
      onConnection?.(false)
      await new Promise((resolve) => setTimeout(resolve, pauseMs))
    }
  }

  return {
    request,
    stream: stream as Client['stream'],
    call: async (method, params, options) =>
      resultOf(await (await post(method, params, options)).json()) as never,
    upload: async (path, body, options = {}) =>
      (await transfer(path, options, { method: 'PUT', body })).json() as Promise<{ path: string }>,
    async uploadMany(files, options = {}) {
      const body = new FormData()
      for (const [path, content] of files) body.append(encodeURIComponent(path), content, 'file')
      return (await transfer(undefined, options, { method: 'POST', body })).json() as Promise<Uploaded[]>
    },
    download: async (path, options = {}) => (await transfer(path, options)).blob(),
  }
}

/** Exchanges the code of a login link for a token. A code works once. */
export async function login(url: string, code: string): Promise<{ token: string; name: string }> {
  const init = {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ code }),
  }
  const response = await accepted(await fetch(addressOf(url, '/login'), init))
  return response.json() as Promise<{ token: string; name: string }>
}
