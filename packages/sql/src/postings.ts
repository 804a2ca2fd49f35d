import type { Change } from '@hutch/core'
import { type Dialect, encodeName, execute, insert, type Steps, select } from './steps.js'

// The items of a scope fill blocks, and a term has one row in each block, which lists the items that have it.
// So a search reads a few long rows, however common its terms, and never a row of another scope.

export type IndexChange = Extract<Change, { op: 'index' | 'unindex' }>

/** An item's number is its block's id times this, plus its slot. */
export const blockSize = 4096

/** A posting is ASCII in base 64: two digits of slot, two of the item's length, one of the term's count. */
export const postingWidth = 5
const zero = 48
const digit = (value: number) => String.fromCharCode(zero + value)
const twoDigits = (value: number) => digit(value >> 6) + digit(value & 63)
const digitAt = (list: string, at: number) => list.charCodeAt(at) - zero
export const slotAt = (list: string, at: number) => digitAt(list, at) * 64 + digitAt(list, at + 1)
export const lengthAt = (list: string, at: number) => slotAt(list, at + 2)
export const countAt = (list: string, at: number) => digitAt(list, at + 4)

export interface Block {
  id: number
  /** The slots given out. None is used twice. */
  slots: number
  items: number
  /** The total length of its items. */
  terms: number
}

/** What a transaction does to one block. Gathering it first writes each row once, however many items change. */
interface BlockEdit {
  block: Block
  freed: Set<number>
  /** The new postings of each term whose row changes. */
  added: Map<string, string>
}

type Edits = Map<number, BlockEdit>

function* editOf(edits: Edits, id: number): Steps<BlockEdit> {
  let edit = edits.get(id)
  if (!edit) {
    const [block] = yield* select<Block>('select id, slots, items, terms from search_blocks where id = ?', id)
    edit = { block: block as Block, freed: new Set(), added: new Map() }
    edits.set(id, edit)
  }
  return edit
}

function* blockWithRoom(edits: Edits, index: string, scope: string): Steps<BlockEdit> {
  const place = [encodeName(index), encodeName(scope)]
  const [last] = yield* select<{ id: number }>(
    'select id from search_blocks where collection = ? and scope = ? order by id desc limit 1',
    ...place,
  )
  const edit = last && (yield* editOf(edits, last.id))
  if (edit && edit.block.slots < blockSize) return edit
  const [highest] = yield* select<{ id: number | null }>('select max(id) as id from search_blocks')
  const id = (highest?.id ?? 0) + 1
  const sql =
    'insert into search_blocks (id, collection, scope, slots, items, terms) values (?, ?, ?, 0, 0, 0)'
  yield* execute(sql, id, ...place)
  return yield* editOf(edits, id)
}

function* addItem(edits: Edits, { index, id, scope, terms }: Extract<Change, { op: 'index' }>): Steps {
  const { block, added } = yield* blockWithRoom(edits, index, scope)
  const slot = block.slots++
  block.items++
  block.terms += terms.length
  yield* execute(
    'insert into search_items (id, collection, name, terms) values (?, ?, ?, ?)',
    block.id * blockSize + slot,
    encodeName(index),
    encodeName(id),
    JSON.stringify(terms),
  )
  const counts = new Map<string, number>()
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1)
  const item = twoDigits(slot) + twoDigits(Math.min(terms.length, 4095))
  for (const [term, count] of counts)
    added.set(term, (added.get(term) ?? '') + item + digit(Math.min(count, 63)))
}

function* removeItem(edits: Edits, { index, id }: IndexChange): Steps {
  const [item] = yield* select<{ id: number; terms: string }>(
    'select id, terms from search_items where collection = ? and name = ?',
    encodeName(index),
    encodeName(id),
  )
  if (!item) return
  yield* execute('delete from search_items where id = ?', item.id)
  const { block, freed, added } = yield* editOf(edits, Math.floor(item.id / blockSize))
  const terms: string[] = JSON.parse(item.terms)
  block.items--
  block.terms -= terms.length
  freed.add(item.id % blockSize)
  for (const term of terms) added.set(term, added.get(term) ?? '')
}

function without(freed: Set<number>, list: string): string {
  if (freed.size === 0) return list
  let kept = ''
  let from = 0
  for (let at = 0; at < list.length; at += postingWidth) {
    if (!freed.has(slotAt(list, at))) continue
    kept += list.slice(from, at)
    from = at + postingWidth
  }
  return kept + list.slice(from)
}

function* save({ members, overwriting }: Dialect, { block, freed, added }: BlockEdit): Steps {
  const { id, slots, items, terms } = block
  const these = `search_postings where block = ? and term in ${members}`
  const lists = new Map(Array.from(added, ([term, postings]) => [encodeName(term), postings]))
  // In the order of the table's key, which touches each of its pages once.
  const changed = [...lists.keys()].sort()
  type Stored = { term: string; list: string }
  for (const { term, list } of yield* select<Stored>(
    `select term, list from ${these}`,
    id,
    JSON.stringify(changed),
  ))
    lists.set(term, list + lists.get(term))
  const rows = changed.map((term): [number, string, string] => [
    id,
    term,
    without(freed, lists.get(term) ?? ''),
  ])
  const emptied = rows.flatMap(([, term, list]) => (list ? [] : term))
  if (emptied.length > 0) yield* execute(`delete from ${these}`, id, JSON.stringify(emptied))
  yield* insert(
    'search_postings (block, term, list)',
    rows.filter(([, , list]) => list),
    overwriting('block, term', ['list']),
  )
  if (items === 0) return yield* execute('delete from search_blocks where id = ?', id)
  yield* execute(
    'update search_blocks set slots = ?, items = ?, terms = ? where id = ?',
    slots,
    items,
    terms,
    id,
  )
}

export function* updateIndexes(dialect: Dialect, changes: readonly IndexChange[]): Steps {
  const edits: Edits = new Map()
  for (const change of changes) {
    yield* removeItem(edits, change)
    if (change.op === 'index') yield* addItem(edits, change)
  }
  for (const edit of edits.values()) yield* save(dialect, edit)
}
