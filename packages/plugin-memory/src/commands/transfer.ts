import { type Caller, HutchError, newId } from '@hutch/core'
import { passRecall, passWrite } from '../hooks.js'
import {
  fingerprint,
  formatVersion,
  inOrderSaid,
  joinKey,
  layers,
  type Memory,
  toRecalled,
} from '../memory.js'
import { listShelves, readIds, readLayers, storing, tables } from '../records.js'
import type { Reach } from '../service.js'
import type { Setup } from '../settings.js'
import { partsOf, sharedShelf, shelfFor, shelfToWrite } from '../shelves.js'
import { tombstonesOf } from '../tombstones.js'
import type { Item } from './items.js'
import { embedNow } from './operations.js'

/** Items in one transaction. Other processes can write between two. */
const batchSize = 4_096

const speakerIn = ({ origin, place, speaker }: Memory) =>
  origin === 'assistant' && place ? 'assistant' : speaker

/** Gives each item its shelf and an id that is the same whenever it is imported. */
function identify(caller: Caller, items: Item[], reach?: Reach) {
  const target = shelfToWrite(caller, reach)
  const repeats = new Map<string, number>()
  const contents = new Map<string, string>()
  return items.flatMap((item) => {
    const shelf = item.project && !reach ? shelfFor(caller.audience, item.project) : target
    const content = JSON.stringify([item.text, item.speaker, item.time, item.conversation])
    if (!item.id) repeats.set(content, (repeats.get(content) ?? 0) + 1)
    const id = item.id ?? fingerprint(content + repeats.get(content))
    const earlier = contents.get(joinKey(shelf, id))
    if (earlier !== undefined && earlier !== content) {
      throw new HutchError('input_invalid', `Two items have the id "${id}". Nothing was imported.`, {
        hint: 'Give each its own id, or none.',
      })
    }
    contents.set(joinKey(shelf, id), content)
    return earlier === undefined ? [{ ...item, id, shelf }] : []
  })
}

/** Imports items. Importing them again changes nothing, so an import that was cut short can be repeated. */
export async function importItems(setup: Setup, caller: Caller, items: Item[], reach?: Reach) {
  const { store, clock } = setup.ctx.services
  const identified = identify(caller, items, reach)
  const counts = { imported: 0, unchanged: items.length - identified.length, refused: 0 }
  const lengths = new Map<string, number>()
  const unnamed = newId()

  /** The next place in a conversation. Imported ones are named apart from sessions, whose places are fixed. */
  async function nextPlace(shelf: string, name: string) {
    const conversation = `import:${name}`
    const keyPrefix = joinKey(shelf, conversation)
    let position = lengths.get(keyPrefix)
    if (position === undefined) {
      const rows = await store.records.list<Memory>(tables.memories, { keyPrefix })
      position = rows.reduce((next, row) => Math.max(next, (row.value.place?.position ?? 0) + 1), 0)
    }
    lengths.set(keyPrefix, position + 1)
    return { conversation, position }
  }

  async function toMemory(
    item: (typeof identified)[number],
    known?: Memory,
  ): Promise<Memory | 'unchanged' | 'refused'> {
    const { conversation, project: _, speaker, time, ...fields } = item
    const layer = known?.layer ?? item.layer ?? ((conversation ?? speaker) ? 'episode' : 'knowledge')
    const { text } = await passWrite(setup, caller, item.text, layer)
    const isSame = known && text === known.text && (time ?? known.time) === known.time
    if (isSame && (!speaker || speaker === speakerIn(known))) return 'unchanged'
    if (text === undefined || (known && known.by !== caller.user && caller.role !== 'owner')) return 'refused'
    if ((await tombstonesOf(setup, caller.audience, text)).length > 0) return 'refused'
    return {
      ...fields,
      version: formatVersion,
      layer,
      text,
      time: time ?? clock.now(),
      by: caller.user,
      origin: 'import',
      speaker: speaker || undefined,
      place:
        layer === 'episode'
          ? (known?.place ?? (await nextPlace(item.shelf, conversation ?? unnamed)))
          : undefined,
      ...(layer === 'lesson' && { confidence: item.confidence ?? 0.6, fromMember: caller.role !== 'owner' }),
    }
  }

  for (let start = 0; start < identified.length; start += batchSize) {
    caller.signal.throwIfAborted()
    if (start > 0) caller.progress(`${start} of ${identified.length}`)
    await setup.inOrder(async () => {
      const memories: Memory[] = []
      for (const item of identified.slice(start, start + batchSize)) {
        const outcome = await toMemory(item, (await readIds(setup, [item.shelf], [item.id]))[0])
        if (typeof outcome === 'string') counts[outcome]++
        else memories.push(outcome)
      }
      await store.commit(await storing(setup, memories))
      counts.imported += memories.length
    })
  }
  await embedNow(setup)
  return counts
}

/** The audience's memories in all its projects, or the shared ones, in the order said. */
export async function exportItems(setup: Setup, caller: Caller, shared: boolean) {
  const shelves = shared ? [sharedShelf] : await listShelves(setup, caller.audience)
  const memories = (await readLayers(setup, shelves, layers)).sort(inOrderSaid)
  return (await passRecall(setup, caller, '', memories)).map((memory) => {
    const { shelf, place, evidence, links, supersededBy, confidence, disabled } = memory
    const conversation = place?.conversation.replace(/^import:/, '')
    const { project } = partsOf(shelf)
    return {
      ...toRecalled(memory),
      speaker: speakerIn(memory),
      conversation,
      project,
      evidence,
      links,
      supersededBy,
      confidence,
      disabled,
    }
  })
}
