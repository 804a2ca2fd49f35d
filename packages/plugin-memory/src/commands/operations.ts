import { type Caller, explain, HutchError, type Scope, sleep } from '@hutch/core'
import { drain } from '../classifier.js'
import { forget, forgetUser, keptAbout, keptInGroups } from '../forget.js'
import { passRecall } from '../hooks.js'
import { confidenceOf, readLessons } from '../lessons.js'
import { joinKey, layers, type Memory, noteLayers, toRecalled } from '../memory.js'
import { addNote, findMemory, mayChange, plainForm, refuseUnknown } from '../notes.js'
import { notices } from '../notices.js'
import {
  amending,
  countLayers,
  erasing,
  listShelves,
  readIds,
  readLayers,
  readRows,
  tables,
} from '../records.js'
import { embedAll, embedWaiting } from '../search/embeddings.js'
import { search } from '../search/search.js'
import type { Layer, MemoryService, Reach } from '../service.js'
import type { Setup } from '../settings.js'
import { partsOf, sharedShelf, shelvesInView } from '../shelves.js'

const dayMs = 86_400_000

/** A memory in full, as commands give it. */
export function describe({ ctx }: Setup, memory: Memory) {
  const { shelf, origin, evidence, links, supersededBy, disabled, layer } = memory
  const { project } = partsOf(shelf)
  const scope: Reach = shelf === sharedShelf ? 'shared' : project ? 'project' : 'private'
  const confidence =
    layer === 'lesson' ? Number(confidenceOf(memory, ctx.services.clock.now()).toFixed(2)) : undefined
  return {
    ...toRecalled(memory),
    scope,
    project,
    origin,
    evidence,
    links,
    supersededBy,
    confidence,
    disabled,
  }
}

export type Described = ReturnType<typeof describe>

async function shown(setup: Setup, scope: Scope, memories: Memory[]): Promise<Described[]> {
  return (await passRecall(setup, scope, '', memories)).map((memory) => describe(setup, memory))
}

/** Embeds what has just been written, since a command's process may not live to do it later. */
export async function embedNow(setup: Setup) {
  await embedWaiting(setup).catch((error) => setup.ctx.log.warn(explain(error)))
}

export async function add(setup: Setup, scope: Scope, note: Parameters<MemoryService['add']>[1]) {
  const { text, layer, reach, replaces } = note
  const memory = await addNote(setup, scope, {
    text,
    layer,
    reach,
    replaces,
    origin: 'person',
    insisted: true,
  })
  await embedNow(setup)
  return describe(setup, memory)
}

export async function find(
  setup: Setup,
  scope: Scope,
  query: string,
  options: { limit?: number; layer?: Layer } = {},
) {
  const only = ({ layer }: Memory) => layer === (options.layer ?? layer)
  const found = await search(setup, scope, query, { limit: options.limit, only })
  return found.map((memory) => ({ ...toRecalled(memory), score: Number(memory.score.toFixed(3)) }))
}

export async function get(setup: Setup, scope: Scope, id: string) {
  return (await shown(setup, scope, await readIds(setup, shelvesInView(scope), [id])))[0]
}

export async function list(
  setup: Setup,
  scope: Scope,
  { layer, limit = 50, superseded = false }: { layer?: Layer; limit?: number; superseded?: boolean } = {},
) {
  const shelves = shelvesInView(scope)
  // Notes come first, or a day's messages would push every fact off the list.
  const notes = await readLayers(
    setup,
    shelves,
    noteLayers.filter((each) => each === (layer ?? each)),
    limit * 4,
  )
  const episodes =
    (layer ?? 'episode') === 'episode' ? await readLayers(setup, shelves, ['episode'], limit) : []
  const memories = [...notes, ...episodes].filter((memory) => superseded || !memory.supersededBy)
  return shown(setup, scope, memories.slice(0, limit))
}

/** Forgets a memory that is in view, or that the asker's `/memory` shows. */
export async function remove(setup: Setup, scope: Scope, id: string) {
  const [inView] = await readIds(setup, shelvesInView(scope), [id])
  if (inView) return { id, erased: await forget(setup, mayChange(scope, inView)) }
  const own = (await keptAbout(setup, scope.user)).find((memory) => memory.id === id)
  return { id, erased: await forget(setup, own ?? refuseUnknown(scope, id)) }
}

export async function about(setup: Setup, scope: Scope, limit: number) {
  const shelves = await listShelves(setup, `person:${scope.user}`)
  const inGroups = await keptInGroups(setup, scope.user)
  const notes = await readLayers(setup, shelves, noteLayers, limit)
  const episodes = await readLayers(setup, shelves, ['episode'], limit)
  const notesFirst = [...notes, ...episodes, ...inGroups].sort(
    (first, second) =>
      Number(first.layer === 'episode') - Number(second.layer === 'episode') || second.time - first.time,
  )
  const total = inGroups.length + (await countLayers(setup, shelves, layers))
  return { total, memories: await shown(setup, scope, notesFirst.slice(0, limit)) }
}

/** A chat service's own id would erase nothing, and seem to have worked. */
async function requireWholeId(setup: Setup, { locale }: Scope, user: string) {
  const audiences = (await listShelves(setup)).map((shelf) => partsOf(shelf).audience)
  const meant = audiences.find((each) => each.startsWith('person:') && each.endsWith(`:${user}`))
  if (!meant || audiences.includes(`person:${user}`)) return
  const say = notices[locale]
  throw new HutchError('input_invalid', say.nobody(user), { hint: say.meant(meant.slice('person:'.length)) })
}

export async function erase(
  setup: Setup,
  scope: Scope,
  { user = scope.user, confirm }: { user?: string; confirm: boolean },
) {
  const say = notices[scope.locale]
  if (user !== scope.user && scope.role !== 'owner') throw new HutchError('not_allowed', say.notYours)
  if (user !== scope.user) await requireWholeId(setup, scope, user)
  if (confirm) return { erased: await forgetUser(setup, user) }
  throw new HutchError('input_invalid', say.confirm((await keptAbout(setup, user)).length), {
    hint: say.addConfirm,
  })
}

/** All the versions of a memory, the current one first. */
async function versionsOf(setup: Setup, scope: Scope, id: string): Promise<Memory[]> {
  const versions = new Map([[id, await findMemory(setup, scope, id)]])
  const notes = await readLayers(setup, shelvesInView(scope), noteLayers)
  for (const version of versions.values()) {
    for (const note of notes) {
      if (note.id === version.supersededBy || note.supersededBy === version.id) versions.set(note.id, note)
    }
  }
  const rank = (memory: Memory) => (memory.supersededBy ? memory.time : Number.MAX_SAFE_INTEGER)
  return [...versions.values()].sort((first, second) => rank(second) - rank(first))
}

/** A memory's versions, then what they were drawn from and are linked to. */
export async function history(setup: Setup, scope: Scope, id: string) {
  const versions = await versionsOf(setup, scope, id)
  const ids = new Set(versions.flatMap(({ evidence = [], links = [] }) => [...evidence, ...links]))
  for (const version of versions) ids.delete(version.id)
  return shown(setup, scope, [...versions, ...(await readIds(setup, shelvesInView(scope), [...ids]))])
}

/** Makes a superseded version the current one. */
export function restore(setup: Setup, scope: Scope, id: string) {
  return setup.inOrder(async () => {
    const old = mayChange(scope, await findMemory(setup, scope, id))
    const current = (await versionsOf(setup, scope, id)).filter(
      (each) => !each.supersededBy && each.id !== id,
    )
    for (const each of current) if (each.shelf === sharedShelf) mayChange(scope, each)
    await setup.ctx.services.store.commit([
      amending({ ...old, supersededBy: undefined }),
      ...current.map((each) => amending({ ...each, supersededBy: id })),
    ])
    return { id }
  })
}

export async function status(setup: Setup, scope: Scope) {
  const { records } = setup.ctx.services.store
  const counts: Record<string, number> = {}
  for (const layer of layers) counts[layer] = await countLayers(setup, shelvesInView(scope), [layer])
  const { embeddings } = setup.config
  return {
    ...counts,
    queued: await records.count(tables.queue),
    search: embeddings ? `words and ${embeddings.model}` : 'words',
    ...(embeddings && { unembedded: await records.count(tables.unembedded) }),
  }
}

export async function flush(setup: Setup, caller: Caller) {
  let done = await drain(setup, { all: true })
  if (!done) caller.progress('Waiting for the classifier that is already running.')
  while (!done) {
    await sleep(setup.ctx.services.clock, 100, caller.signal)
    done = await drain(setup, { all: true })
  }
  return { ...done, embedded: await embedAll(setup) }
}

/** Tidies every audience's memory with no model, and erases no fact. */
export function compact(setup: Setup, olderThan?: number) {
  return setup.inOrder(async () => {
    const { store, clock } = setup.ctx.services
    const [folded, faded, old]: [Memory[], Memory[], Memory[][]] = [[], [], []]
    for (const shelf of await listShelves(setup)) {
      const latest = new Map<string, string>()
      for (const note of await readLayers(setup, [shelf], noteLayers)) {
        const form = joinKey(note.layer, note.by, plainForm(note.text))
        if (note.layer === 'lesson' && !note.disabled && confidenceOf(note, clock.now()) < 0.05)
          faded.push(note)
        else if (note.supersededBy) continue
        else if (latest.has(form)) folded.push({ ...note, supersededBy: latest.get(form) })
        else latest.set(form, note.id)
      }
      if (olderThan)
        old.push(
          await readRows(setup, { group: joinKey(shelf, 'episode'), max: clock.now() - olderThan * dayMs }),
        )
    }
    await store.commit([...folded.map(amending), ...erasing([...faded, ...old.flat()])])
    return { duplicates: folded.length, lessons: faded.length, episodes: old.flat().length }
  })
}

export const lessons = async (setup: Setup, scope: Scope) =>
  shown(setup, scope, await readLessons(setup, scope))

async function findLesson(setup: Setup, scope: Scope, id: string): Promise<Memory> {
  const lesson = await findMemory(setup, scope, id)
  return lesson.layer === 'lesson' ? mayChange(scope, lesson) : refuseUnknown(scope, id)
}

export async function changeLesson(
  setup: Setup,
  scope: Scope,
  change: 'enable' | 'disable' | 'delete' | 'share',
  id: string,
) {
  const lesson = await findLesson(setup, scope, id)
  if (change === 'share') return add(setup, scope, { text: lesson.text, reach: 'shared', replaces: id })
  if (change === 'delete') await forget(setup, lesson)
  else
    await setup.inOrder(async () => {
      // It may have been erased or changed meanwhile.
      const present = await findLesson(setup, scope, id)
      await setup.ctx.services.store.commit([amending({ ...present, disabled: change === 'disable' })])
    })
  return { id }
}

/** Erases the lessons that the asker may change, apart from the shared ones. They can be learnt again. */
export function resetLessons(setup: Setup, scope: Scope) {
  return setup.inOrder(async () => {
    const all = await readLayers(setup, shelvesInView(scope), ['lesson'])
    const own = all.filter(
      ({ shelf, by }) => shelf !== sharedShelf && (scope.role === 'owner' || by === scope.user),
    )
    await setup.ctx.services.store.commit(erasing(own))
    return { erased: own.length }
  }, scope.audience)
}
