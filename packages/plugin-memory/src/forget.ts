import type { Change } from '@hutch/core'
import { termsOf } from '@hutch/text/search'
import { joinKey, keyOf, layers, type Memory, noteLayers, positionOf } from './memory.js'
import { plainForm } from './notes.js'
import {
  amending,
  droppingSpeakers,
  erasing,
  evidenceTerm,
  type Heir,
  listShelves,
  readIds,
  readKeys,
  readLayers,
  readMatches,
  readRows,
  tables,
} from './records.js'
import type { Setup } from './settings.js'
import { groupKeyPrefix, partsOf, sharedShelf, shelfFor } from './shelves.js'
import { burying, gistOf, lifting, restates } from './tombstones.js'

const mostCopies = 2_000

const distinct = (memories: Memory[]) => [...new Map(memories.map((each) => [keyOf(each), each])).values()]

const drawnFrom = (setup: Setup, shelves: string[], sources: Memory[]) =>
  readMatches(setup, shelves, [...new Set(sources.map(({ id }) => evidenceTerm(id)))], mostCopies)

/** Mail addresses, and numbers as long as a phone's. Whatever words are around one, it gives the fact away. */
function identifiersIn(text: string): string[] {
  const undated = text.toLowerCase().replace(/\b\d{4}-\d\d?-\d\d?\b/g, '.')
  const found = undated.match(/[\w.+-]{1,64}@[\w-]+(\.[\w-]+)+|\d([ -]?\d){6,}/g) ?? []
  return found.map((identifier) => identifier.replace(/[ -]/g, ''))
}

/** A memory with every copy of what it says. Another fact from the same message is no copy, and stays. */
async function withCopies(setup: Setup, target: Memory): Promise<Memory[]> {
  const shelves = await listShelves(setup, partsOf(target.shelf).audience)
  const derived = target.layer === 'episode' ? await drawnFrom(setup, shelves, [target]) : []
  const statements = [target, ...derived.filter((memory) => memory.layer !== 'episode')]
  const copies = [...statements]
  for (const { text, speaker, by, layer, origin, evidence = [] } of statements) {
    const gist = gistOf(text, speaker)
    const identifiers = identifiersIn(layer === 'episode' ? '' : text)
    // An imported message stands for itself: what resembles it in the same import is other data.
    const isCopy = (other: Memory) =>
      (other.by === by &&
        (origin !== 'import' || other.speaker === speaker) &&
        plainForm(other.text) === plainForm(text)) ||
      (other.origin !== 'import' &&
        (other.layer === 'episode' || (layer === 'episode' && other.by === by)) &&
        (restates(gistOf(other.text), gist) ||
          identifiersIn(other.text).some((each) => identifiers.includes(each))))
    copies.push(...(await readMatches(setup, shelves, termsOf(text).slice(0, 64), mostCopies)).filter(isCopy))
    if (layer !== 'episode') copies.push(...(await readIds(setup, shelves, evidence)))
  }
  // Any audience may have had a reply that drew on what was shared.
  const everywhere = target.shelf === sharedShelf ? await listShelves(setup) : shelves
  const replies = (await drawnFrom(setup, everywhere, copies)).filter(({ layer }) => layer === 'episode')
  return distinct([...copies, ...replies])
}

/** Erases a memory from every layer, and keeps it from being learnt again. */
export function forget(setup: Setup, target: Memory): Promise<number> {
  return setup.inOrder(async () => {
    const gone = await withCopies(setup, target)
    const buried = distinct([target, ...gone.filter((memory) => memory.layer !== 'episode')])
    await setup.ctx.services.store.commit([...erasing(gone), ...buried.flatMap(burying)])
    return gone.length
  })
}

/** Erases what came from a session alone, or from it after its first `turns`. A fact that it had superseded is current again. */
export function forgetSession(setup: Setup, audience: string, session: string, turns = 0): Promise<void> {
  return setup.inOrder(async () => {
    const heir = await setup.ctx.services.store.records.get<Heir>(tables.heirs, audience)
    const shelves = await listShelves(setup, audience)
    if (heir) shelves.push(...(await listShelves(setup, heir.value.audience)))
    const notes = await readLayers(setup, shelves, noteLayers)
    const said = await Promise.all(
      shelves.map((shelf) => readRows(setup, { keyPrefix: joinKey(shelf, session) })),
    )
    const later = said.flat().filter(({ place }) => Number(place?.position) >= positionOf(turns + 1))
    const ids = new Set(later.map(({ id }) => id))
    const drawn = notes.filter(({ evidence }) => turns === 0 || evidence?.every((id) => ids.has(id)))
    const own = [...drawn, ...later].filter((memory) => memory.session === session)
    const replies = (await drawnFrom(setup, shelves, own)).filter(({ layer }) => layer === 'episode')
    const successors = new Map(own.map((memory) => [memory.id, memory.supersededBy]))
    const restored = notes
      .filter(({ id, supersededBy = '' }) => successors.has(supersededBy) && !successors.has(id))
      .map((note) => amending({ ...note, supersededBy: successors.get(note.supersededBy ?? '') }))
    await setup.ctx.services.store.commit([...restored, ...erasing(distinct([...own, ...replies]))])
  })
}

/** What a user has said in groups, or has had remembered there. */
export async function keptInGroups(setup: Setup, user: string): Promise<Memory[]> {
  const query = { group: user, keyPrefix: groupKeyPrefix }
  const rows = await setup.ctx.services.store.records.list<string>(tables.ids, query)
  const keys = rows.map((row) => row.value)
  return readKeys(setup, keys)
}

/** All that is kept about a user, latest first: their private memory, and what they said in groups. */
export async function keptAbout(setup: Setup, user: string): Promise<Memory[]> {
  const theirs = await readLayers(setup, await listShelves(setup, `person:${user}`), layers)
  return [...theirs, ...(await keptInGroups(setup, user))].sort((first, second) => second.time - first.time)
}

/** Erases all that is kept about a user, in one transaction. What they published for everybody stays. */
export function forgetUser(setup: Setup, user: string): Promise<number> {
  return setup.inOrder(async () => {
    const { store } = setup.ctx.services
    const audience = `person:${user}`
    const kept = await keptAbout(setup, user)
    const own = [...new Set([shelfFor(audience), ...(await listShelves(setup, audience))])]
    const inGroups = kept.filter(({ shelf }) => !own.includes(shelf))
    const groups = [...new Set(inGroups.map(({ shelf }) => shelf))]
    const replies = (await drawnFrom(setup, groups, inGroups)).filter(({ layer }) => layer === 'episode')
    const tombstones = await store.records.list(tables.tombstones, { group: audience })
    await store.commit([
      ...erasing(distinct([...kept, ...replies])),
      ...(await droppingSpeakers(setup, inGroups)),
      ...own.map((key): Change => ({ op: 'delete', table: tables.shelves, key })),
      ...lifting(tombstones.map((row) => row.key)),
    ])
    return kept.length
  })
}
