import type { Change } from '@hutch/core'
import { applyChanges, type Dialect, dump, type Steps } from '@hutch/sql'
import { documentTable } from './documents.js'
import { type Query, run } from './driver.js'
import { Leases } from './leases.js'
import { Server } from './server.js'
import type { Rider } from './service.js'
import type { Settings } from './settings.js'
import { Writer } from './writer.js'

/** What a change reads and then writes. Indexes number their blocks together, so they share one name. */
function namesOf(change: Change): string[] {
  if ('log' in change) return [`log ${change.log}`]
  if ('table' in change) return [`row ${change.table} ${change.key}`]
  return 'index' in change ? ['search'] : []
}

/** Connects, and makes the tables if they are new. */
export async function openDatabase(
  { url, leaseSeconds, patienceSeconds }: Settings,
  riders: [string, Rider][],
) {
  const driver = url.startsWith('postgres')
    ? (await import('./postgres.js')).postgres(url)
    : (await import('./mysql.js')).mysql(url)
  const server = new Server(driver, url, patienceSeconds * 1000)
  await server.open()
  const writer = new Writer(server, riders)
  const leases = new Leases(server, writer, leaseSeconds * 1000)

  return {
    server,
    writer,
    leases,

    /** `together` gives several statements one snapshot. */
    read<Result>(steps: (dialect: Dialect) => Steps<Result>, together = false): Promise<Result> {
      return server.use(async (query) => {
        if (together) for (const statement of driver.snapshot) await query(statement)
        const result = await run(query, steps(driver.dialect))
        if (together) await query('commit')
        return result
      })
    },

    /** It is not tried again, since `take` may have acted on part of it. */
    dump(take: (changes: Change[]) => Promise<void>): Promise<void> {
      const work = async (query: Query) => {
        for (const statement of [driver.patient, ...driver.snapshot]) await query(statement)
        const rest = (changes: Change[]) =>
          changes.filter((change) => !('table' in change) || change.table !== documentTable)
        await dump(
          driver.dialect,
          (steps) => run(query, steps),
          (changes) => take(rest(changes)),
        )
        await query('commit')
      }
      return driver.borrow(work, { last: true }).catch((error) => Promise.reject(server.explained(error)))
    },

    commit(changes: readonly Change[]): Promise<void> {
      const notices = changes.filter((change) => change.op === 'notify')
      return writer.write({
        names: changes.flatMap(namesOf),
        notices,
        work: (query) => run(query, applyChanges(driver.dialect, changes)),
      })
    },

    async close() {
      server.closing = true
      await writer.idle()
      // Leases that cannot be ended now run out by themselves.
      await leases.close().catch(() => {})
      await driver.close()
    },
  }
}

/** An open database. */
export type Database = Awaited<ReturnType<typeof openDatabase>>
