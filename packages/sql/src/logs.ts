import { type Change, storeConflict } from '@hutch/core'
import {
  decodeName,
  encodeName,
  encodeValue,
  execute,
  insert,
  prefixRange,
  rowCount,
  type Steps,
  select,
} from './steps.js'

/** `Store.logs.read`. */
export function* readLog<Entry>(log: string, range: { from?: number; limit?: number } = {}): Steps<Entry[]> {
  const rows = yield* select<{ value: string }>(
    'select value from entries where log = ? and place >= ? order by place limit ?',
    encodeName(log),
    range.from ?? 0,
    rowCount(range.limit),
  )
  return rows.map((row) => JSON.parse(row.value))
}

/** `Store.logs.list`. */
export function* listLogs(prefix: string): Steps<{ name: string; length: number }[]> {
  const rows = yield* select<{ name: string; length: number }>(
    'select name, length from logs where name between ? and ? order by name',
    ...prefixRange(prefix),
  )
  return rows.map(({ name, length }) => ({ name: decodeName(name), length }))
}

export function* append({ log, at, entries }: Extract<Change, { op: 'append' }>): Steps {
  const name = encodeName(log)
  const [found] = yield* select<{ length: number }>('select length from logs where name = ?', name)
  const length = found?.length ?? 0
  if ((at ?? length) !== length) throw storeConflict(log)
  if (entries.length === 0) return
  const rows = entries.map((entry, index) => [name, length + index, encodeValue(entry)])
  yield* insert('entries (log, place, value)', rows)
  const sql = found
    ? 'update logs set length = ? where name = ?'
    : 'insert into logs (length, name) values (?, ?)'
  yield* execute(sql, length + entries.length, name)
}

export function* erase(log: string): Steps {
  yield* execute('delete from entries where log = ?', encodeName(log))
  yield* execute('delete from logs where name = ?', encodeName(log))
}
