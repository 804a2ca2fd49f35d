import { type Change, type Row, type RowQuery, storeConflict } from '@hutch/core'
import {
  type Dialect,
  decodeName,
  encodeName,
  encodeValue,
  execute,
  prefixRange,
  type RecordIndex,
  rowCount,
  type Statement,
  type Steps,
  select,
} from './steps.js'

export interface StoredRow {
  name: string
  value: string
  grouped: string
  place: number
  version: number
}

export const columns = 'name, value, grouped, place, version'
const oneRow = 'collection = ? and name = ?'
/** Up to this many rows are quicker to fetch by key and sort than to find by walking in order. */
const fewRows = 20_000

export function toRow<Value>({ name, value, grouped, place, version }: StoredRow): Row<Value> {
  return {
    key: decodeName(name),
    value: JSON.parse(value),
    group: decodeName(grouped),
    order: place,
    version,
  }
}

/** `Store.records.getMany`. */
export function* getRows<Value>(
  { members, recordsBy }: Dialect,
  table: string,
  keys: readonly string[],
): Steps<Row<Value>[]> {
  const names = keys.map(encodeName)
  const [condition, wanted] =
    names.length === 1 ? ['= ?', String(names[0])] : [`in ${members}`, JSON.stringify(names)]
  const sql = `select ${columns} from ${recordsBy('key')} where collection = ? and name ${condition}`
  const found = new Map(
    (yield* select<StoredRow>(sql, encodeName(table), wanted)).map((row) => [row.name, row]),
  )
  return names.flatMap((name) => found.get(name) ?? []).map(toRow<Value>)
}

/** A planner cannot know how many keys have a prefix, and its wrong guess reads the whole table. */
function* bestIndex(table: string, { keyPrefix, group, limit }: RowQuery): Steps<RecordIndex> {
  const inOrder = group === undefined ? 'order' : 'group'
  if (!keyPrefix) return inOrder
  if (group === undefined && limit === undefined) return 'key'
  const beyond = yield* select(
    `select 1 from records where collection = ? and name between ? and ? limit 1 offset ${fewRows}`,
    encodeName(table),
    ...prefixRange(keyPrefix),
  )
  return beyond.length === 0 ? 'key' : inOrder
}

function* matching(dialect: Dialect, table: string, query: RowQuery) {
  let source = `${dialect.recordsBy(yield* bestIndex(table, query))} where collection = ?`
  const parameters: Statement['parameters'] = [encodeName(table)]
  const narrow = (condition: string, ...values: Statement['parameters']) => {
    source += ` and ${condition}`
    parameters.push(...values)
  }
  if (query.group !== undefined) narrow('grouped = ?', encodeName(query.group))
  if (query.keyPrefix) narrow('name between ? and ?', ...prefixRange(query.keyPrefix))
  if (query.min !== undefined) narrow('place >= ?', query.min)
  if (query.max !== undefined) narrow('place <= ?', query.max)
  return { source, parameters }
}

/** `Store.records.list`. */
export function* listRows<Value>(dialect: Dialect, table: string, query: RowQuery = {}): Steps<Row<Value>[]> {
  const { source, parameters } = yield* matching(dialect, table, query)
  const direction = query.descending ? 'desc' : 'asc'
  const rows = yield* select<StoredRow>(
    `select ${columns} from ${source} order by place ${direction}, name ${direction} limit ? offset ?`,
    ...parameters,
    rowCount(query.limit),
    rowCount(query.offset ?? 0),
  )
  return rows.map(toRow<Value>)
}

/** `Store.records.count`. */
export function* countRows(dialect: Dialect, table: string, query: RowQuery = {}): Steps<number> {
  const { source, parameters } = yield* matching(dialect, table, { ...query, limit: undefined })
  const [found] = yield* select<{ total: number }>(`select count(*) as total from ${source}`, ...parameters)
  return Number(found?.total)
}

function* checkVersion({ table, key, expect }: Extract<Change, { op: 'put' | 'delete' }>): Steps {
  if (expect === undefined) return
  const sql = `select version from records where ${oneRow}`
  const [found] = yield* select<{ version: number }>(sql, encodeName(table), encodeName(key))
  if (expect !== (found?.version ?? 0)) throw storeConflict(key)
}

export function* putRow({ overwriting }: Dialect, change: Extract<Change, { op: 'put' }>): Steps {
  const { table, key, value, group = '', order = 0 } = change
  yield* checkVersion(change)
  yield* execute(
    `insert into records (value, grouped, place, collection, name, version) values (?, ?, ?, ?, ?, 1)
      ${overwriting('collection, name', ['value', 'grouped', 'place'])}, version = records.version + 1`,
    encodeValue(value),
    encodeName(group),
    order,
    encodeName(table),
    encodeName(key),
  )
}

export function* deleteRow(change: Extract<Change, { op: 'delete' }>): Steps {
  yield* checkVersion(change)
  yield* execute(`delete from records where ${oneRow}`, encodeName(change.table), encodeName(change.key))
}
