import { dirname, join } from 'node:path'
import {
  type Change,
  isHutchError,
  type Lease,
  type SearchHit,
  type SearchQuery,
  type Store,
} from '@hutch/core'
import {
  applyChanges,
  countRows,
  dump,
  getRows,
  listLogs,
  listRows,
  readLog,
  type Steps,
  search,
} from '@hutch/sql'
import { Cleaner, isErasure } from './cleaner.js'
import { damaged, patiently } from './failures.js'
import { Leases } from './leases.js'
import { NoticeReader, postNotice } from './notices.js'
import { dialect, prepare } from './schema.js'
import { Connection } from './sqlite.js'
import type { Feed } from './watchers.js'
import { Writer } from './writer.js'

/** Opens the database in `home`, and makes it if it is new. */
export async function openDatabase(home: string, warn: (error: unknown) => void): Promise<Database> {
  const path = join(home, 'store', 'hutch.db')
  const connection = await patiently(path, () => new Connection(path))
  try {
    await patiently(path, () => prepare(connection, path))
    return new Database(connection, path, warn)
  } catch (error) {
    connection.close()
    throw error
  }
}

/** All of a store but its documents. */
export class Database {
  readonly path: string
  readonly #connection: Connection
  readonly #writer: Writer
  readonly #leases: Leases
  readonly #cleaner: Cleaner
  readonly #notices: NoticeReader
  readonly #unfinished = new Set<Promise<unknown>>()

  constructor(connection: Connection, path: string, warn: (error: unknown) => void) {
    this.path = path
    this.#connection = connection
    this.#writer = new Writer(connection, path)
    this.#leases = new Leases(connection, this.#writer, join(dirname(path), 'holders'))
    this.#notices = new NoticeReader(connection)
    this.#cleaner = new Cleaner(connection, path, warn)
  }

  readonly logs: Store['logs'] = {
    read: (log, range) => this.#read(() => readLog(log, range)),
    list: (prefix) => this.#read(() => listLogs(prefix)),
  }

  readonly records: Store['records'] = {
    get: async <Value>(table: string, key: string) => (await this.records.getMany<Value>(table, [key]))[0],
    getMany: (table, keys) => this.#read(() => getRows(dialect, table, keys)),
    list: (table, query) => this.#read(() => listRows(dialect, table, query)),
    count: (table, query) => this.#read(() => countRows(dialect, table, query)),
  }

  search(index: string, query: SearchQuery): Promise<SearchHit[]> {
    return this.#read(() => search(dialect, index, query))
  }

  commit(changes: readonly Change[]): Promise<void> {
    return this.#track(this.#commit(changes))
  }

  /** On a connection of its own, whose snapshot holds while this one goes on writing. */
  async dump(take: (changes: Change[]) => Promise<void>) {
    const connection = new Connection(this.path)
    try {
      connection.script('pragma busy_timeout = 30000; begin')
      await dump(dialect, (steps) => connection.run(steps), take)
    } finally {
      connection.close()
    }
  }

  lease(name: string): Promise<Lease | undefined> {
    return this.#track(this.#leases.take(name))
  }

  follow(topic: string, since?: number): Feed {
    return this.#notices.follow(topic, since)
  }

  /** Reads every page, and tries a write. */
  async verify() {
    const [result] = await patiently(this.path, () =>
      this.#connection.select<{ quick_check: string }>('pragma quick_check(1)'),
    )
    if (result?.quick_check !== 'ok')
      throw damaged(this.path, String(result?.quick_check).replace(/.*\n/s, ''))
    await this.commit([{ op: 'notify', topic: 'store:check' }])
  }

  async close() {
    await Promise.allSettled(this.#unfinished)
    this.#leases.close()
    // Behind any release that is still on its way.
    await this.#writer.idle()
    await this.#cleaner.close()
    this.#writer.close()
    this.#connection.close()
  }

  #read<Result>(steps: () => Steps<Result>): Promise<Result> {
    const connection = this.#connection
    return patiently(this.path, () => connection.transaction('deferred', () => connection.run(steps())))
  }

  #track<Result>(work: Promise<Result>): Promise<Result> {
    this.#unfinished.add(work)
    return work.finally(() => this.#unfinished.delete(work))
  }

  async #commit(changes: readonly Change[]) {
    const erases = changes.some(isErasure)
    try {
      await this.#writer.write(() => {
        this.#connection.run(applyChanges(dialect, changes))
        if (erases) this.#cleaner.noteErasure()
        for (const change of changes)
          if (change.op === 'notify') postNotice(this.#connection, change.topic, change.data)
      })
    } catch (error) {
      // A caller may take a conflict to mean that the thing is stored already, so that must be durable too.
      if (isHutchError(error, 'store_conflict')) await this.#writer.sync()
      throw error
    }
    await this.#writer.sync()
    await this.#cleaner.afterCommit(erases)
  }
}
