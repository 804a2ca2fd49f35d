import { type RequestOptions, request } from './request.js'

const bodiless = new Set([204, 205, 304])

/** What the global `fetch` takes, a resolver of host names, and a time limit. */
export type FetchOptions = RequestInit & Pick<RequestOptions, 'lookup' | 'timeoutMs'>

/** The global `fetch`, with keep-alive, the environment's proxy and `lookup`. A request's body is sent whole. */
export async function fetch(input: string | URL | Request, options: FetchOptions = {}): Promise<Response> {
  const asked = new Request(input, options)
  const { method, headers, redirect, url } = asked
  const body = asked.body && new Uint8Array(await asked.arrayBuffer())
  // The copy of the signal in `asked` stops following the original once `asked` is collected.
  const signal = options.signal ?? (input instanceof Request ? input.signal : undefined)
  const { lookup, timeoutMs } = options
  const reply = await request(url, { method, headers, body, redirect, signal, lookup, timeoutMs })

  const empty = bodiless.has(reply.status) || method === 'HEAD'
  if (empty) reply.stream.on('error', () => {}).resume()
  const { Readable } = process.getBuiltinModule('node:stream')
  const response = new Response(empty ? null : Readable.toWeb(reply.stream), {
    status: reply.status,
    statusText: reply.statusText,
    headers: Object.entries(reply.rawHeaders).flatMap(([name, value = []]) =>
      [value].flat().map((one): [string, string] => [name, one]),
    ),
  })
  return Object.defineProperties(response, {
    url: { value: reply.url },
    redirected: { value: reply.url !== url },
  })
}
