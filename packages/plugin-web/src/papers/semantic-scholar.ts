import { HutchError } from '@hutch/core'
import { parseJson } from '@hutch/transport'
import * as z from 'zod'
import { ask, under, unexpected } from './ask.js'
import type { Desk, Service } from './pace.js'
import { type Found, notFound, type Paper } from './paper.js'
import type { Search } from './tools.js'

const setting = 'plugins.web.papers.semanticScholarKey'

/** A key allows one request a second. Those without one share a pool, which is often used up. */
const scholar: Service = {
  name: 'Semantic Scholar',
  pauseMs: 1000,
  advice: `A key in ${setting} gives a quota of its own.`,
}

const text = z.string().nullish()
const record = z.object({
  paperId: z.string(),
  title: z.string(),
  abstract: text,
  venue: text,
  url: text,
  publicationDate: text,
  year: z.number().nullish(),
  citationCount: z.number().nullish(),
  authors: z.array(z.object({ name: text })).nullish(),
  externalIds: z.object({ ArXiv: text, DOI: text }).nullish(),
  // A closed paper may have this too, with an empty address.
  openAccessPdf: z.object({ url: text }).nullish(),
})
const fields = Object.keys(record.shape).join()
const paper = record.transform(
  (found): Paper => ({
    id: found.paperId,
    title: found.title,
    authors: found.authors?.flatMap(({ name }) => name ?? []) ?? [],
    date: found.publicationDate ?? found.year?.toString(),
    venue: found.venue,
    abstract: found.abstract,
    citations: found.citationCount,
    doi: found.externalIds?.DOI,
    arxiv: found.externalIds?.ArXiv,
    page: found.url,
    pdf: found.openAccessPdf?.url,
  }),
)
// With no results, `data` is left out.
const results = z.object({ total: z.coerce.number(), data: z.array(paper).default([]) })

async function get<Value>(
  desk: Desk,
  path: string,
  parameters: Record<string, string>,
  schema: z.ZodType<Value>,
) {
  const { semanticScholarURL, semanticScholarKey } = desk.config.papers
  const key = semanticScholarKey || process.env.SEMANTIC_SCHOLAR_API_KEY
  const url = under(semanticScholarURL, `/graph/v1/paper/${path}`)
  url.search = String(new URLSearchParams({ ...parameters, fields }))
  const { status, body } = await ask(desk, scholar, url, {
    accept: 'application/json',
    ...(key && { 'x-api-key': key }),
  })
  if (status === 404) return undefined
  if (key && (status === 401 || status === 403)) {
    throw new HutchError('search_failed', 'Semantic Scholar refused the key.', {
      hint: `Check ${setting}, or SEMANTIC_SCHOLAR_API_KEY.`,
    })
  }
  const answer = schema.safeParse(parseJson(body))
  if (status !== 200 || !answer.success) throw unexpected(scholar, status)
  return answer.data
}

/** Searches Semantic Scholar. */
export async function searchScholar(
  desk: Desk,
  { query, from_year, to_year, limit, offset }: Search,
): Promise<Found> {
  const parameters = {
    // A hyphenated term matches nothing there.
    query: query.replaceAll('-', ' '),
    limit: String(limit),
    offset: String(offset),
    ...((from_year || to_year) && { year: `${from_year ?? ''}-${to_year ?? ''}` }),
  }
  const found = await get(desk, 'search', parameters, results)
  if (!found) throw unexpected(scholar, 404)
  return { total: found.total, papers: found.data }
}

/** One paper of Semantic Scholar's. */
export async function scholarPaper(desk: Desk, id: string): Promise<Paper> {
  const found = await get(desk, encodeURIComponent(id).replace('%3A', ':').replaceAll('%2F', '/'), {}, paper)
  if (!found) throw notFound(scholar.name, id)
  return found
}
