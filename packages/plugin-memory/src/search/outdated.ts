import { keyBeside, keyOf, type Memory } from '../memory.js'
import { evidenceTerm, readIds, readKeys, tables } from '../records.js'
import type { Setup } from '../settings.js'
import type { Found } from './search.js'

const mostDrawn = 500

/** What a memory rests on. A reply is out of date with the message or the memory that it drew on. */
const groundsOf = ({ id, layer, evidence = [] }: Memory) => (layer === 'episode' ? [id, ...evidence] : [id])

/** The notes that these episodes drew on, or that were drawn from them. They may share no word with them. */
async function notesAround(setup: Setup, shelves: string[], episodes: Memory[]): Promise<Memory[]> {
  const ids = [...new Set(episodes.flatMap(groundsOf))]
  if (ids.length === 0) return []
  const query = { scopes: shelves, terms: ids.map(evidenceTerm), limit: mostDrawn }
  const hits = await setup.ctx.services.store.search(tables.memories, query)
  const notes = hits.flatMap(({ id: key }) => (keyBeside(key, 0) ? [] : key))
  const drawnOn = episodes.flatMap(({ evidence = [] }) => evidence)
  return [...(await readKeys(setup, notes)), ...(await readIds(setup, shelves, [...new Set(drawnOn)]))]
}

/** The version that is current, unless it has been forgotten. */
async function latestOf(setup: Setup, shelves: string[], memory: Memory): Promise<Memory | undefined> {
  const seen = new Set<string>()
  let version: Memory | undefined = memory
  // An import can hold versions that supersede each other.
  while (version?.supersededBy && !seen.has(version.id)) {
    seen.add(version.id)
    version = (await readIds(setup, shelves, [version.supersededBy])).at(0)
  }
  return version?.supersededBy ? undefined : version
}

/** Puts the current fact in the place of each superseded one, and of what was said for it. The order is kept. */
export async function updated(setup: Setup, shelves: string[], ranked: Found[]): Promise<Found[]> {
  const episodes = ranked.filter(({ layer }) => layer === 'episode')
  const outdated = new Map<string, Memory>()
  for (const memory of [...ranked, ...(await notesAround(setup, shelves, episodes))])
    if (memory.supersededBy)
      for (const id of [memory.id, ...(memory.evidence ?? [])]) outdated.set(id, memory)

  const current = new Map<string, Found>()
  for (const found of ranked) {
    const old = groundsOf(found).flatMap((id) => outdated.get(id) ?? [])[0]
    const memory = old ? await latestOf(setup, shelves, old) : found
    if (memory && !current.has(keyOf(memory)))
      current.set(keyOf(memory), { ...memory, score: found.score, signals: found.signals })
  }
  return [...current.values()]
}
