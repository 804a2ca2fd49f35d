import type { Audience, Caller, Change, Context, SessionSummary } from '@hutch/core'
import { termsOf } from '@hutch/text/search'
import { transcriptOf } from './history.js'
import { excerpt } from './print.js'
import { screen } from './screen.js'

// Turns index nothing, so that they cost nothing more. A serving process takes the sessions that have gone quiet,
// and a search takes whatever is left.

const index = 'sessions'
/** For each indexed session, in `order`, the time of its last change. */
const table = 'sessions.indexed'
/** Each transaction writes a row for each of its terms again, so fewer are quicker, but keep other writers waiting. */
const batchTerms = { search: 400_000, background: 2_000 }
const latestCount = 200

async function saidIn({ bot }: Context<'store'>, id: string, reader?: Caller): Promise<string[]> {
  const said = transcriptOf(await bot.sessions.entries(id)).filter(
    (message) => message.role !== 'tool' && !('note' in message && message.note),
  )
  return (reader ? await screen(bot, reader, said) : said).map(({ text }) => text)
}

async function staleAmong({ services: { store } }: Context<'store'>, sessions: SessionSummary[]) {
  const ids = sessions.map(({ id }) => id)
  const indexed = new Map((await store.records.getMany(table, ids)).map(({ key, order }) => [key, order]))
  return sessions.filter(({ id, updated }) => indexed.get(id) !== updated)
}

/** The oldest go first, so that whatever is left after a crash is among the latest. */
async function catchUp(
  ctx: Context<'store'>,
  caller: Pick<Caller, 'signal' | 'progress'>,
  latestFirst: SessionSummary[],
  mostTerms = batchTerms.search,
) {
  const { store } = ctx.services
  const stale = (await staleAmong(ctx, latestFirst)).reverse()
  const changes: Change[] = []
  let termCount = 0
  for (const [done, { id, title, updated, audience: scope = '' }] of stale.entries()) {
    if (termCount > mostTerms) {
      await store.commit(changes.splice(0))
      termCount = 0
      caller.signal.throwIfAborted()
      caller.progress(`Indexed ${done} of ${stale.length} sessions.`)
    }
    const terms = [title, ...(await saidIn(ctx, id))].flatMap((text) => termsOf(text))
    termCount += terms.length
    changes.push(
      { op: 'index', index, id, scope, terms },
      { op: 'put', table, key: id, value: 1, group: scope, order: updated },
    )
  }
  if (changes.length > 0) await store.commit(changes)
}

/**
 * Brings the index up to date, and gives its scopes. A change puts a session among the latest, so the older ones of
 * an audience are listed only if those may not be all that changed, or if some have never been indexed.
 */
async function prepareIndex(
  ctx: Context<'store'>,
  caller: Caller,
  audience: Audience | undefined,
): Promise<string[]> {
  const { sessions } = ctx.bot
  if (audience) {
    const latest = await sessions.list({ audience, limit: latestCount })
    if ((await staleAmong(ctx, latest.slice(latestCount / 2))).length === 0) {
      await catchUp(ctx, caller, latest)
      const offset = await ctx.services.store.records.count(table, { group: audience })
      if ((await sessions.list({ audience, offset, limit: 1 })).length === 0) return [audience]
    }
  }
  const all = await sessions.list({ audience })
  await catchUp(ctx, caller, all)
  return [...new Set(all.map((session) => session.audience ?? ''))]
}

/** Indexes the sessions that have not changed since `before`, and drops any that was erased as it was being indexed. */
export async function indexQuiet(ctx: Context<'store'>, before: number, signal: AbortSignal) {
  const indexed = await ctx.services.store.records.list(table)
  const sessions = await ctx.bot.sessions.list()
  const ids = new Set(sessions.map(({ id }) => id))
  await unindex(
    ctx,
    indexed.flatMap(({ key }) => (ids.has(key) ? [] : key)),
  )
  const quiet = sessions.filter(({ updated }) => updated < before)
  await catchUp(ctx, { signal, progress() {} }, quiet, batchTerms.background)
}

/** The line that has the most of the query's terms. */
function bestLine(texts: string[], terms: string[]): string {
  let best = { line: '', count: 0 }
  for (const line of texts.flatMap((text) => text.split(/(?<=[\n。！？]|\. )/))) {
    const has = new Set(termsOf(line))
    const count = terms.filter((term) => has.has(term)).length
    if (count > best.count) best = { line, count }
    if (count === terms.length) break
  }
  return excerpt(best.line.trim(), 160)
}

/** The sessions of an audience, or of all, that best match `query`. */
export async function search(
  ctx: Context<'store'>,
  caller: Caller,
  audience: Audience | undefined,
  query: string,
  limit: number,
) {
  const scopes = await prepareIndex(ctx, caller, audience)
  const terms = [...new Set(termsOf(query))]
  const found: SessionSummary[] = []
  for (const { id } of await ctx.services.store.search(index, { scopes, terms, limit })) {
    const session = await ctx.bot.sessions.read(id)
    if (session && session.audience === (audience ?? session.audience)) found.push(session.summary)
  }
  return Promise.all(
    found.map(async (session) => ({
      ...session,
      excerpt: bestLine(await saidIn(ctx, session.id, caller), terms),
    })),
  )
}

/** Takes sessions out of the index. */
export async function unindex({ services: { store } }: Context<'store'>, ids: string[]) {
  const rows = await store.records.getMany(table, ids)
  const drop = ({ key }: { key: string }): Change[] => [
    { op: 'unindex', index, id: key },
    { op: 'delete', table, key },
  ]
  if (rows.length > 0) await store.commit(rows.flatMap(drop))
}

/** Takes every shared session out of the index, since a user's turns may have been erased from any. */
export async function unindexShared(ctx: Context<'store'>) {
  const rows = await ctx.services.store.records.list(table)
  await unindex(
    ctx,
    rows.flatMap(({ key, group }) => (group.startsWith('group:') ? key : [])),
  )
}
