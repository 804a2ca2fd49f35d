import type { LookupAddress } from 'node:dns'
import type { LookupFunction } from 'node:net'
import { HutchError } from '@hutch/core'
import { type Reply, request } from '@hutch/transport'
import { checkedAddresses } from './address-guard.js'
import type { Config } from './config.js'
import { requireUrl } from './urls.js'

const maxRedirects = 10
const headers = {
  accept: 'text/html, text/markdown, text/*;q=0.9, application/json;q=0.9, */*;q=0.1',
  'user-agent': 'Mozilla/5.0 (compatible; Hutch)',
  connection: 'close',
}
const textual = /^(text\/.+|application\/(.+\+)?(json|x-ndjson|xml|javascript|(x-)?yaml|toml|x-sh))?$/

/** A text resource, not yet decoded. */
export interface Download {
  /** Where the redirects ended. */
  url: URL
  /** Empty if the server named none. */
  mediaType: string
  charset?: string
  bytes: Buffer
  /** It was longer than `maxBytes`. */
  cut: boolean
}

/** Answers with the addresses that were checked, so that DNS cannot give another one for the connection. */
function pinnedTo(addresses: LookupAddress[]): LookupFunction {
  return (_, { all }, answer) =>
    process.nextTick(() =>
      answer(null, all ? addresses : (addresses[0]?.address ?? ''), addresses[0]?.family),
    )
}

function notText(url: URL, mediaType: string): HutchError {
  return new HutchError('web_not_text', `${url.href} is ${mediaType || 'binary data'}, not text.`, {
    hint: 'Download it with a shell command, or if it is a paper, with paper_download.',
  })
}

async function readBody(url: URL, reply: Reply, maxBytes: number): Promise<Download> {
  if (!reply.ok) throw new HutchError('web_status', `${url.href} answered with status ${reply.status}.`)
  const contentType = reply.headers.get('content-type')?.toLowerCase() ?? ''
  const mediaType = contentType.replace(/[;,].*/, '').trim()
  if (!textual.test(mediaType)) throw notText(url, mediaType)
  const { bytes, cut } = await reply.bytes(maxBytes)
  if (!mediaType && bytes.includes(0)) throw notText(url, mediaType)
  return {
    url,
    mediaType,
    charset: /charset=["']?([\w:.-]+)/.exec(contentType)?.[1],
    bytes,
    cut,
  }
}

/** How to fetch a URL. */
export interface Route {
  signal: AbortSignal
  /** Judges where a redirect leads. */
  mayFollow(next: URL): boolean
  /** Sent on every hop, over the usual ones. */
  headers?: Record<string, string>
}

/** Fetches a text resource. */
export function download(first: URL, config: Config, route: Route): Promise<Download> {
  return fetchGuarded(first, config, route, (url, reply) => readBody(url, reply, config.maxBytes))
}

/** Fetches a URL, checking the address of every hop, and lets `read` have the last reply. */
export async function fetchGuarded<Result>(
  first: URL,
  config: Config,
  { signal, mayFollow, headers: own }: Route,
  read: (url: URL, reply: Reply) => Promise<Result>,
): Promise<Result> {
  let url = first
  for (let hops = 0; hops <= maxRedirects; hops++) {
    const lookup = pinnedTo(await checkedAddresses(url, config))
    const reply = await request(url, { headers: { ...headers, ...own }, signal, lookup, redirect: 'manual' })
    try {
      const location = reply.headers.get('location')
      if (!location || reply.status < 300 || reply.status > 399) return await read(url, reply)
      // Node reads a header as Latin-1, and servers send UTF-8.
      url = requireUrl(new URL(Buffer.from(location, 'latin1').toString(), url).href)
    } finally {
      reply.stream.destroy()
    }
    if (!mayFollow(url)) {
      throw new HutchError('redirect_refused', `${first.host} redirects to ${url.href}`, {
        hint: '(That is another host. Fetch it by itself.)',
      })
    }
  }
  throw new HutchError('redirect_refused', `${first.host} redirected more than ${maxRedirects} times.`, {
    hint: 'The page may need cookies or a login.',
  })
}
