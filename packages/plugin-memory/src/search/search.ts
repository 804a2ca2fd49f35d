import type { Scope, SearchHit } from '@hutch/core'
import { termsOf } from '@hutch/text/search'
import { passRecall } from '../hooks.js'
import { keyBeside, keyOf, type Memory } from '../memory.js'
import { readKeys, type ShelfRow, speakerTerm, tables } from '../records.js'
import type { Setup } from '../settings.js'
import { shelvesInView } from '../shelves.js'
import { periodTerms } from './dates.js'
import { nearest } from './embeddings.js'
import { instancesOf } from './kinds.js'
import { updated } from './outdated.js'
import { type Question, readQuestion } from './question.js'
import { readSignals, type Signals, scoreOf } from './signals.js'

/** A memory that was found. */
export type Found = Memory & { score: number; signals: Signals }

/** How many hits each search gives, and of how many the neighbours are read too. They bound a search's cost. */
const reads = { matches: 64, others: 32, surrounded: 20, enough: 10 }

function scaled(hits: readonly SearchHit[], least = 0): Map<string, number> {
  const best = Math.max(hits[0]?.score ?? 0, least)
  return new Map(hits.map(({ id, score }) => [id, score / best]))
}

/** The terms for the date that is named, and for the speakers unless the words alone have found enough of theirs. */
function missingCircumstances({ period, speakers }: Question, found: readonly Memory[]): string[] {
  const isScarce = (name: string) => found.filter(({ speaker }) => speaker === name).length < reads.enough
  const wanted = speakers.filter((name) => period ?? isScarce(name))
  return [
    ...(period ? periodTerms(period) : []),
    ...wanted.flatMap((name) => [speakerTerm(name), ...termsOf(name)]),
  ]
}

/** All that might answer a query, with its signals. It passes no hook. */
export async function gather(setup: Setup, scope: Scope, query: string, limit = 0) {
  const { store, clock } = setup.ctx.services
  const rows = await store.records.getMany<ShelfRow>(tables.shelves, shelvesInView(scope))
  if (rows.length === 0) return []
  const scopes = rows.map((row) => row.key)
  const speakers = [...new Set(rows.flatMap((row) => row.value.speakers))]
  const question = readQuestion(query, speakers, clock.now())
  const find = async (terms: string[], most: number) =>
    terms.length > 0 ? store.search(tables.memories, { scopes, terms, limit: most }) : []
  const memories = new Map<string, Memory>()
  const read = async (keys: string[]) => {
    const unread = [...new Set(keys)].filter((key) => !memories.has(key))
    for (const memory of await readKeys(setup, unread)) memories.set(keyOf(memory), memory)
  }
  const [meanings, matches, instances] = await Promise.all([
    nearest(setup, scopes, query, reads.others, scope.signal),
    find(question.terms, Math.max(reads.matches, limit)),
    find(instancesOf(question.terms), reads.others),
  ])
  const neighbours = matches
    .slice(0, reads.surrounded)
    .flatMap(({ id }) => [-2, -1, 1, 2].flatMap((offset) => keyBeside(id, offset) ?? []))
  await read([...[matches, instances, meanings].flat().map(({ id }) => id), ...neighbours])
  const circumstances = missingCircumstances(question, [...memories.values()])
  if (circumstances.length > 0) {
    await read((await find([...circumstances, ...question.terms], reads.others)).map(({ id }) => id))
  }
  const findings = {
    memories,
    matches: scaled(matches),
    instances: scaled(instances, matches[0]?.score),
    meanings: scaled(meanings.filter(({ id }) => memories.has(id))),
  }
  return readSignals(question, findings, speakers)
}

/** The one search, for turns, tools and commands alike. Best first. */
export async function search(
  setup: Setup,
  scope: Scope,
  query: string,
  { limit = 10, only }: { limit?: number; only?(found: Found): boolean } = {},
): Promise<Found[]> {
  const candidates = await gather(setup, scope, query, limit)
  const isWanted = (found: Found) => found.layer !== 'lesson' && (!only || only(found))
  const ranked = candidates
    .map(({ memory, signals }): Found => ({ ...memory, signals, score: scoreOf(signals) }))
    .filter(isWanted)
    .sort((first, second) => second.score - first.score || second.time - first.time)
  // Looking for what is out of date costs a search, so the rest are looked at only if the best fall short.
  const current = async (some: Found[]) => (await updated(setup, shelvesInView(scope), some)).filter(isWanted)
  const best = await current(ranked.slice(0, limit))
  const found = best.length < Math.min(limit, ranked.length) ? await current(ranked) : best
  return passRecall(setup, scope, query, found.slice(0, limit))
}
