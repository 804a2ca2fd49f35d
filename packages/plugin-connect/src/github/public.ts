import { HutchError, type Scope } from '@hutch/core'
import { parseJson } from '@hutch/transport'
import { ask, below, clip, textOf, unexpected } from '../http.js'
import type { Setup } from '../settings.js'

const mostCharacters = 40_000
const mostRedirects = 3
const noise = /^(?!html_url$)(.*_)?url$|^(node_id|gravatar_id|reactions|_links|verification)$/

/** Most of GitHub's JSON is addresses of more JSON, and whole profiles where a name would do. */
function essentials(key: string, value: unknown): unknown {
  if (noise.test(key) || value === null) return undefined
  return key !== '' && typeof value === 'object' && 'login' in value ? value.login : value
}

function addressOf(apiURL: string, path: string): URL {
  const root = new URL(below(apiURL, '/'))
  const url = new URL(root.href + path.trim().replace(root.href, '').replace(/^\/+/, ''))
  const inside = url.pathname.startsWith(root.pathname) ? url.pathname.slice(root.pathname.length) : ''
  if (/^(repos|users|orgs|search)\//.test(inside)) return url
  throw new HutchError('input_invalid', 'That is not a public path of the API.', {
    hint: 'Start it with /repos/, /users/, /orgs/ or /search/.',
  })
}

function hintFor({ status, headers }: Response): string | undefined {
  const connect = 'Use github_read, after `/connect github`.'
  if (headers.get('x-ratelimit-remaining') === '0')
    return `With no account, GitHub allows 60 requests an hour, and 10 searches a minute. ${connect}`
  return status === 404 || status === 401 ? `If it is not public, it needs an account. ${connect}` : undefined
}

/** Reads from GitHub's REST API with no token at all, so that what it finds may be shown to anyone. */
export async function readPublic(
  { github }: Setup['config'],
  path: string,
  { signal }: Scope,
): Promise<string> {
  const headers = { accept: 'application/vnd.github.raw+json' }
  let url = addressOf(github.apiURL, path)
  for (let hops = 0; ; hops++) {
    const response = await ask(url, { headers, signal, redirect: 'manual' })
    const text = await textOf(response, 10)
    // A renamed repository redirects within the API. Archives and logs lead elsewhere.
    const next = new URL(response.headers.get('location') ?? '', url)
    if (response.status >= 300 && response.status < 400) {
      if (next.origin !== url.origin || hops === mostRedirects)
        throw new HutchError('input_invalid', 'That is a download, which this tool does not fetch.')
      url = next
      continue
    }
    if (!response.ok) throw unexpected(response, parseJson(text), hintFor(response))
    // A file comes as it is, even if it holds JSON.
    const isFile = /\/(contents\/|readme$)/.test(url.pathname) && !text.includes('"download_url"')
    const data = isFile ? undefined : parseJson(text, essentials)
    const more = response.headers.get('link')?.includes('rel="next"')
      ? '\n[There is more: ask for the next `page`.]'
      : ''
    return clip(data === undefined ? text : JSON.stringify(data), mostCharacters) + more
  }
}
