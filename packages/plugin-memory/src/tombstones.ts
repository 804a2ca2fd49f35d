import type { Change } from '@hutch/core'
import { termsOf } from '@hutch/text/search'
import { fingerprint, formatVersion, joinKey, type Memory } from './memory.js'
import { tables } from './records.js'
import type { Setup } from './settings.js'
import { partsOf, sharedShelf } from './shelves.js'

// A tombstone keeps a forgotten text from being learnt again. It holds fingerprints of the text's terms, unordered.

/** The terms of a statement. Any restatement has all of `figures`, and most of `terms`. */
export interface Gist {
  terms: string[]
  figures: string[]
}

/** A fact says "the user" or "Ana" where she said "I". */
export function gistOf(text: string, speaker = ''): Gist {
  const framing = new Set(termsOf(`user please remember ${speaker}`))
  const terms = [...new Set(termsOf(text.replaceAll('用户', '我')))].filter((term) => !framing.has(term))
  const marks = (list: string[]) => list.map(fingerprint).sort()
  return { terms: marks(terms), figures: marks(terms.filter((term) => /\d/.test(term))) }
}

/** Whether a text says what the gist says. A word or two can meet by chance in a longer text, unless one is a figure. */
export function restates(text: Gist, { terms, figures }: Gist): boolean {
  const has = new Set(text.terms)
  const isSlight = terms.length < 2 || (terms.length === 2 && figures.length === 0)
  if (terms.length === 0 || (isSlight && has.size > (terms.length === 1 ? 1 : 6))) return false
  const shared = terms.filter((term) => has.has(term))
  return shared.length >= terms.length * 0.9 && figures.every((figure) => has.has(figure))
}

export function entombing(audience: string, gist: Gist): Change[] {
  const key = joinKey(audience, fingerprint(gist.terms.join()))
  return [
    { op: 'put', table: tables.tombstones, key, value: { version: formatVersion, ...gist }, group: audience },
    { op: 'index', index: tables.tombstones, id: key, scope: audience, terms: gist.terms },
  ]
}

export const burying = ({ shelf, text, speaker }: Memory) =>
  entombing(partsOf(shelf).audience, gistOf(text, speaker))

/** The keys of the tombstones that a text runs into. */
export async function tombstonesOf({ ctx }: Setup, audience: string, text: string): Promise<string[]> {
  const { store } = ctx.services
  if (!(await store.records.get(tables.erasures, 'count'))) return []
  const gist = gistOf(text)
  const scopes = [audience, sharedShelf]
  const hits = await store.search(tables.tombstones, { scopes, terms: gist.terms, limit: 50 })
  const keys = hits.map((hit) => hit.id)
  const rows = await store.records.getMany<Gist>(tables.tombstones, keys)
  return rows.filter((row) => restates(gist, row.value)).map((row) => row.key)
}

export const lifting = (keys: readonly string[]) =>
  keys.flatMap((key): Change[] => [
    { op: 'delete', table: tables.tombstones, key },
    { op: 'unindex', index: tables.tombstones, id: key },
  ])
