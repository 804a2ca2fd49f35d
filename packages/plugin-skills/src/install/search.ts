import { posix } from 'node:path'
import { json } from 'node:stream/consumers'
import { explain, HutchError } from '@hutch/core'
import { request } from '@hutch/transport'
import * as z from 'zod'
import { oneLine } from '../disk/header.js'
import type { Setup } from '../settings.js'

const timeoutMs = 20_000

const repository = z.object({ full_name: z.string(), html_url: z.url(), description: z.string().nullish() })
const file = z.object({ path: z.string(), html_url: z.url(), repository })
const results = z.object({ items: z.array(z.union([file, repository])) })

/** A skill, or a repository of skills, on GitHub. */
export interface Hit {
  name: string
  description: string
  /** What `hutch skills add` takes. */
  source: string
}

function toHit(item: z.infer<typeof file> | z.infer<typeof repository>): Hit {
  const { full_name, description } = 'repository' in item ? item.repository : item
  const folder = 'path' in item ? posix.basename(posix.dirname(item.path)) : '.'
  return {
    name: oneLine(folder === '.' ? full_name : `${folder} (${full_name})`, 150),
    description: oneLine(description, 100),
    // It is printed as part of a command, and a stranger has named the folder.
    source: item.html_url.replace(/[^\w%./:@+-]/gu, (character) =>
      [...Buffer.from(character)].map((byte) => `%${byte.toString(16).padStart(2, '0')}`).join(''),
    ),
  }
}

function refusal(status: number, hasToken: boolean): HutchError {
  const limited = hasToken ? 'Wait a minute.' : 'Wait a minute, or set GITHUB_TOKEN for a higher limit.'
  const hints: Record<number, string> = {
    401: 'Check GITHUB_TOKEN, or unset it.',
    403: limited,
    422: 'Use a few plain words.',
    429: limited,
  }
  return new HutchError('search_failed', `GitHub refused the search with status ${status}.`, {
    hint: hints[status] ?? 'Try again later.',
  })
}

/** Searches SKILL.md files, which GitHub allows only with a token, or else repositories that speak of them. */
export async function search({ ctx, config }: Setup, query: string, signal: AbortSignal): Promise<Hit[]> {
  const token = ['GITHUB_TOKEN', 'GH_TOKEN']
    .map((name) => ctx.services.config?.variable(name) ?? process.env[name])
    .find(Boolean)
  const q = `${query} ${token ? 'filename:SKILL.md' : 'SKILL.md in:name,description,readme'}`
  const path = `search/${token ? 'code' : 'repositories'}?${new URLSearchParams({ q, per_page: '15' })}`
  const headers = {
    accept: 'application/vnd.github+json',
    'user-agent': 'hutch',
    ...(token && { authorization: `Bearer ${token}` }),
  }
  const unreachable = (cause: unknown) => {
    signal.throwIfAborted()
    const hint = 'Check the network, and plugins.skills.githubURL if you have set it.'
    throw new HutchError('search_failed', `GitHub gave no results: ${explain(cause).slice(0, 200)}`, {
      cause,
      hint,
    })
  }
  const reply = await request(`${config.githubURL.replace(/\/$/, '')}/${path}`, {
    headers,
    signal,
    timeoutMs,
  }).catch(unreachable)
  if (!reply.ok) {
    reply.stream.destroy()
    throw refusal(reply.status, Boolean(token))
  }
  const { items } = await json(reply.stream).then(results.parse).catch(unreachable)
  return items.map(toHit)
}
