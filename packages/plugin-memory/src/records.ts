import { type Change, HutchError, type RowQuery } from '@hutch/core'
import { termsOf } from '@hutch/text/search'
import { formatVersion, joinKey, keyOf, type Memory } from './memory.js'
import { dateTerms } from './search/dates.js'
import type { Layer } from './service.js'
import type { Setup } from './settings.js'
import { partsOf } from './shelves.js'

/** The names in the store. `queue`, `vectors` and `unembedded` have the keys of `memories`. */
export const tables = {
  /** Also the name of the index. Grouped by shelf and layer. */
  memories: 'memories',
  /** From a shelf and an id to a key. Grouped by user. */
  ids: 'memory-ids',
  /** Grouped by audience. */
  shelves: 'memory-shelves',
  queue: 'memory-queue',
  vectors: 'memory-vectors',
  unembedded: 'memory-unembedded',
  tombstones: 'memory-tombstones',
  /** By the audience whose memories were handed over. */
  heirs: 'memory-heirs',
  /** One row, whose version counts the erasures. */
  erasures: 'memory-erasures',
}

/** A shelf that has been written to, with the latest names of those who speak on it. */
export interface ShelfRow {
  speakers: string[]
}

/** Where an audience's memories went. Its sessions stay behind, and erasing one has to find them. */
export interface Heir {
  version: typeof formatVersion
  audience: string
}

const mostSpeakers = 500

// No word has these signs, so the terms cannot be met by a query's text.
export const speakerTerm = (speaker: string) => `@${speaker}`
export const evidenceTerm = (id: string) => `<${id}`

function checked(rows: { value: Memory }[]): Memory[] {
  if (rows.some(({ value }) => value.version > formatVersion)) {
    throw new HutchError('format_newer', 'Memory was written by a newer Hutch.', { hint: 'Upgrade Hutch.' })
  }
  return rows.map((row) => row.value)
}

export async function readKeys({ ctx }: Setup, keys: readonly string[]): Promise<Memory[]> {
  return checked(await ctx.services.store.records.getMany<Memory>(tables.memories, keys))
}

export async function readRows({ ctx }: Setup, query: RowQuery): Promise<Memory[]> {
  return checked(await ctx.services.store.records.list<Memory>(tables.memories, query))
}

/** The memories with these ids, in the order of `shelves`. */
export async function readIds(setup: Setup, shelves: readonly string[], ids: readonly string[]) {
  const wanted = shelves.flatMap((shelf) => ids.map((id) => joinKey(shelf, id)))
  const rows = await setup.ctx.services.store.records.getMany<string>(tables.ids, wanted)
  const keys = rows.map((row) => row.value)
  return readKeys(setup, keys)
}

const groupsOf = (shelves: readonly string[], wanted: readonly Layer[]) =>
  shelves.flatMap((shelf) => wanted.map((layer) => joinKey(shelf, layer)))

/** The memories of some layers, latest first. */
export async function readLayers(
  setup: Setup,
  shelves: readonly string[],
  wanted: readonly Layer[],
  limit?: number,
): Promise<Memory[]> {
  const groups = groupsOf(shelves, wanted)
  const lists = await Promise.all(groups.map((group) => readRows(setup, { group, limit, descending: true })))
  return lists
    .flat()
    .sort((first, second) => second.time - first.time)
    .slice(0, limit)
}

/** How many memories some layers have. */
export async function countLayers({ ctx }: Setup, shelves: readonly string[], wanted: readonly Layer[]) {
  const counts = groupsOf(shelves, wanted).map((group) =>
    ctx.services.store.records.count(tables.memories, { group }),
  )
  return (await Promise.all(counts)).reduce((sum, count) => sum + count, 0)
}

/** The memories that best match some terms, with no further ranking. */
export async function readMatches(setup: Setup, scopes: string[], terms: string[], limit: number) {
  const hits = await setup.ctx.services.store.search(tables.memories, { scopes, terms, limit })
  const keys = hits.map((hit) => hit.id)
  return readKeys(setup, keys)
}

/** The shelves of one audience in all its projects, or of everybody. */
export async function listShelves({ ctx }: Setup, audience?: string): Promise<string[]> {
  return (await ctx.services.store.records.list(tables.shelves, { group: audience })).map((row) => row.key)
}

/** Stores a change to a memory's standing. Its text and evidence must be as they were. */
export function amending(memory: Memory): Change {
  const group = joinKey(memory.shelf, memory.layer)
  return { op: 'put', table: tables.memories, key: keyOf(memory), value: memory, group, order: memory.time }
}

function circumstancesOf({ speaker, time, evidence = [] }: Memory): string[] {
  const said = speaker ? [speakerTerm(speaker)] : []
  return [...said, ...dateTerms(time), ...evidence.map(evidenceTerm)]
}

async function changeSpeakers(
  { ctx }: Setup,
  memories: readonly Memory[],
  change: (known: string[], named: string[]) => string[],
): Promise<Change[]> {
  const changes: Change[] = []
  for (const shelf of new Set(memories.map((memory) => memory.shelf))) {
    const row = await ctx.services.store.records.get<ShelfRow>(tables.shelves, shelf)
    const named = memories.flatMap((memory) => (memory.shelf === shelf && memory.speaker) || [])
    const speakers = change(row?.value.speakers ?? [], named).slice(-mostSpeakers)
    if (joinKey(...speakers) === (row && joinKey(...row.value.speakers))) continue
    const group = partsOf(shelf).audience
    changes.push({ op: 'put', table: tables.shelves, key: shelf, value: { speakers }, group })
  }
  return changes
}

/** Takes the names of these memories' speakers off their shelves. */
export const droppingSpeakers = (setup: Setup, memories: readonly Memory[]) =>
  changeSpeakers(setup, memories, (known, named) => known.filter((name) => !named.includes(name)))

/** The changes that store memories and make them findable. */
export async function storing(setup: Setup, memories: readonly Memory[]): Promise<Change[]> {
  const changes = await changeSpeakers(setup, memories, (known, named) => [...new Set([...known, ...named])])
  for (const memory of memories) {
    const { shelf, id, by, time } = memory
    const key = keyOf(memory)
    const terms = termsOf(memory.text)
    changes.push(
      amending({ ...memory, terms: terms.join(' ') }),
      { op: 'put', table: tables.ids, key: joinKey(shelf, id), value: key, group: by, order: time },
      {
        op: 'index',
        index: tables.memories,
        id: key,
        scope: shelf,
        terms: [...terms, ...circumstancesOf(memory)],
      },
    )
    if (setup.config.embeddings) changes.push({ op: 'put', table: tables.unembedded, key, value: 1 })
  }
  return changes
}

/** The changes that leave nothing of these memories, and have each session take them out of its view. */
export function erasing(memories: readonly Memory[]): Change[] {
  if (memories.length === 0) return []
  const keyed = [tables.memories, tables.queue, tables.vectors, tables.unembedded]
  const changes = memories.flatMap((memory): Change[] => [
    ...keyed.map((table): Change => ({ op: 'delete', table, key: keyOf(memory) })),
    { op: 'delete', table: tables.ids, key: joinKey(memory.shelf, memory.id) },
    { op: 'unindex', index: tables.memories, id: keyOf(memory) },
  ])
  return [...changes, { op: 'put', table: tables.erasures, key: 'count', value: formatVersion }]
}
