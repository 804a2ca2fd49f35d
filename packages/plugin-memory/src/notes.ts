import { type Change, HutchError, newId, type Scope } from '@hutch/core'
import { termsOf } from '@hutch/text/search'
import { passWrite } from './hooks.js'
import { strengthened } from './lessons.js'
import { fingerprint, formatVersion, longestText, type Memory, speakerOf } from './memory.js'
import { notices } from './notices.js'
import { amending, readIds, readMatches, storing } from './records.js'
import type { Layer, Reach } from './service.js'
import type { Setup } from './settings.js'
import { likelyReach, partsOf, sharedShelf, shelfToWrite, shelvesInView } from './shelves.js'
import { tombstonesOf } from './tombstones.js'

/** A note that is yet to be stored. */
export type Draft = Pick<Memory, 'shelf' | 'layer' | 'text' | 'origin'> &
  Partial<Pick<Memory, 'id' | 'session' | 'evidence' | 'links'>> & {
    replaces?: Memory
    /** A person has asked for it just now, so it is kept even if it was once forgotten. */
    insisted?: boolean
  }

const mostEvidence = 20

/** A text without what does not change its sense: case, spacing and a final stop. */
export const plainForm = (text: string) =>
  text
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[.。!！]$/, '')

/** Finds a memory on the shelves in view, or on `shelves`. */
export async function findMemory(setup: Setup, scope: Scope, id: string, shelves = shelvesInView(scope)) {
  const [memory] = await readIds(setup, shelves, [id])
  return memory ?? refuseUnknown(scope, id)
}

export function refuseUnknown({ locale }: Scope, id: string): never {
  const say = notices[locale]
  throw new HutchError('memory_unknown', say.unknown(id.slice(0, 100)), { hint: say.seeList })
}

/** Lets an owner change any memory that they can see, and a member their own. */
export function mayChange({ role, user, audience, locale }: Scope, memory: Memory): Memory {
  if (role === 'owner') return memory
  if (memory.shelf === sharedShelf) throw new HutchError('not_allowed', notices[locale].ownersShare)
  const isTheirs = audience === `person:${user}` && partsOf(memory.shelf).audience === audience
  if (memory.by !== user && !isTheirs) throw new HutchError('not_allowed', notices[locale].notYours)
  return memory
}

async function findSame(setup: Setup, scope: Scope, { id, shelf, layer, text }: Draft) {
  if (id) return (await readIds(setup, [shelf], [id]))[0]
  const similar = await readMatches(setup, [shelf], termsOf(text).slice(0, 64), 30)
  const isSame = (other: Memory) =>
    other.layer === layer && other.by === scope.user && plainForm(other.text) === plainForm(text)
  return similar.find((other) => isSame(other) && !other.supersededBy)
}

const merged = (...lists: (string[] | undefined)[]) => {
  const ids = [...new Set(lists.flatMap((list) => list ?? []))].slice(-mostEvidence)
  return ids.length > 0 ? ids : undefined
}

/** The changes that keep a note, or that strengthen the same one if it is known. Call it within `inOrder`. */
export async function noting(
  setup: Setup,
  scope: Scope,
  draft: Draft,
): Promise<{ memory: Memory; changes: Change[] } | { denied: string }> {
  const { replaces, insisted, ...fields } = draft
  if (!draft.text.trim() || draft.text.length > longestText) {
    throw new HutchError('input_invalid', `A memory has from 1 to ${longestText} characters.`)
  }
  if (!insisted && (await tombstonesOf(setup, scope.audience, draft.text)).length > 0) {
    return { denied: 'That was forgotten on request. It is kept again only if a person says it anew.' }
  }
  const { text, denied } = await passWrite(setup, scope, draft.text.trim(), draft.layer)
  if (denied !== undefined) return { denied }
  const time = setup.ctx.services.clock.now()
  const same = await findSame(setup, scope, { ...draft, text })
  const memory: Memory = same
    ? {
        ...same,
        time,
        session: same.session === draft.session ? same.session : undefined,
        evidence: merged(same.evidence, draft.evidence),
        links: merged(same.links, draft.links),
      }
    : {
        ...fields,
        version: formatVersion,
        id: draft.id ?? fingerprint(newId()),
        text,
        time,
        by: scope.user,
        speaker: speakerOf(scope),
      }
  if (memory.layer === 'lesson') {
    memory.confidence = strengthened(same, draft.origin, time)
    memory.fromMember = scope.role !== 'owner' && draft.origin !== 'tool'
  }
  const changes = await storing(setup, [memory])
  if (replaces && replaces.id !== memory.id) changes.push(amending({ ...replaces, supersededBy: memory.id }))
  return { memory, changes }
}

/** What a person or the model asks to have kept. `replaces` is an id. */
type Wish = Omit<Draft, 'shelf' | 'layer' | 'replaces'> &
  Partial<{ layer: Layer; reach: Reach; replaces: string }>

/** Keeps a note. One that replaces another has its layer and its place, unless it is given its own. */
export function addNote(setup: Setup, scope: Scope, { layer, reach, replaces, ...draft }: Wish) {
  const audience = reach === 'shared' ? undefined : scope.audience
  return setup.inOrder(async () => {
    const old = replaces ? mayChange(scope, await findMemory(setup, scope, replaces)) : undefined
    if (old?.shelf === sharedShelf && reach !== 'shared') {
      throw new HutchError('not_allowed', 'Only a shared memory can replace a shared one.', {
        hint: 'Use `memory add --scope shared --replaces ID`.',
      })
    }
    const note = old?.layer === 'episode' ? undefined : old
    const noted = await noting(setup, scope, {
      ...draft,
      shelf: note && !reach ? note.shelf : shelfToWrite(scope, reach ?? likelyReach(scope, draft.text)),
      layer: layer ?? note?.layer ?? 'knowledge',
      replaces: old,
    })
    if ('denied' in noted) throw new HutchError('denied', noted.denied)
    await setup.ctx.services.store.commit(noted.changes)
    return noted.memory
  }, audience)
}
