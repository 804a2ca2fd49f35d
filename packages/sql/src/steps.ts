/** SQL with `?` for each parameter. */
export interface Statement {
  sql: string
  parameters: (string | number)[]
  returnsRows: boolean
}

/**
 * Work on a database: it yields statements, and is given the rows of each. So the same code serves a driver
 * that answers at once, with no promise for each statement, and one that awaits a server.
 */
export type Steps<Result = void> = Generator<Statement, Result, unknown[]>

/** The indexes of the records table. */
export type RecordIndex = 'key' | 'order' | 'group'

/** Where databases differ. */
export interface Dialect {
  /** Follows `in`: the members of a JSON array, which is its one parameter. */
  members: string
  /** Follows `from`: the records table, read through one of its indexes. */
  recordsBy(index: RecordIndex): string
  /** Follows an insert: where a row with this `key` exists, it takes these columns. More assignments may follow. */
  overwriting(key: string, columns: string[]): string
}

/** `Dialect.overwriting`, as SQLite and PostgreSQL spell it. */
export const onConflict: Dialect['overwriting'] = (key, columns) =>
  `on conflict (${key}) do update set ${columns.map((column) => `${column} = excluded.${column}`).join(', ')}`

/** Runs a query, and gives its rows. */
export function* select<Found>(sql: string, ...parameters: Statement['parameters']): Steps<Found[]> {
  return (yield { sql, parameters, returnsRows: true }) as Found[]
}

/** Runs a statement that has no rows to give. */
export function* execute(sql: string, ...parameters: Statement['parameters']): Steps {
  yield { sql, parameters, returnsRows: false }
}

/** They bound the number of prepared statements, and the size of a packet. */
const perInsert = { rows: 32, characters: 1_000_000 }

/** Inserts rows, many to a statement. `into` is a table with its columns, and `ending` follows the values. */
export function* insert(into: string, rows: readonly Statement['parameters'][], ending = ''): Steps {
  for (let next = 0; next < rows.length; ) {
    const first = next
    const values: Statement['parameters'] = []
    let characters = 0
    while (next < rows.length && next - first < perInsert.rows && characters < perInsert.characters) {
      for (const value of rows[next++] ?? []) {
        values.push(value)
        if (typeof value === 'string') characters += value.length
      }
    }
    const marks = `(${rows[first]?.map(() => '?').join()})`
    yield* execute(
      `insert into ${into} values ${marks}${`,${marks}`.repeat(next - first - 1)} ${ending}`,
      ...values,
    )
  }
}

// Databases cut text at NUL, merge lone surrogates, and sort by code point where JavaScript sorts by code
// unit. Moving each such unit to a stand-in that keeps its place in the order mends all three.
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to replace
const awkward = /[\x00\x01\ud800-\uffff]/g
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to restore
const standIns = /\x01[01]|[\u{1d800}-\u{1ffff}]/gu
const plane = 0x10000

/** Any string, as text that a database stores, compares and sorts as JavaScript does the string. */
export function encodeName(name: string): string {
  return name.replace(awkward, (character) => {
    const unit = character.charCodeAt(0)
    return unit <= 1 ? `\x01${unit}` : String.fromCodePoint(plane + unit)
  })
}

/** The reverse of `encodeName`. */
export function decodeName(text: string): string {
  return text.replace(standIns, (standIn) =>
    String.fromCharCode(standIn[0] === '\x01' ? Number(standIn[1]) : Number(standIn.codePointAt(0)) - plane),
  )
}

/** Inclusive bounds on the encoded names that start with `prefix`. Unlike `like`, they can use an index. */
export function prefixRange(prefix: string): [string, string] {
  const first = encodeName(prefix)
  return [first, `${first}\u{10ffff}`]
}

/** A value as JSON, in which `undefined` has no form of its own. */
export function encodeValue(value: unknown): string {
  return JSON.stringify(value) ?? 'null'
}

/** A number that `limit` and `offset` accept, whatever was asked for. */
export function rowCount(count = Infinity): number {
  return Math.min(Math.max(Math.trunc(count) || 0, 0), Number.MAX_SAFE_INTEGER)
}
