import type { Change, Scope } from '@hutch/core'
import type { Desk } from './desk.js'
import { type Job, keyOf, zoneOf } from './job.js'
import { notices } from './notices.js'
import { mayReadAs } from './rights.js'
import { type Claim, tables, version } from './state.js'
import { knownZone, wallText } from './time/zone.js'
import type { RunView } from './views.js'

/** How many runs of a job are kept. */
const keptRuns = 100

/** A run, as it is stored. */
export interface Run extends RunView {
  version: number
  /** `error` speaks only of the job, and not of the owner's set-up. */
  plain?: boolean
}

/** What came of a run. */
export type Outcome = Pick<Run, 'status' | 'session' | 'output' | 'error' | 'plain' | 'refused'>

export const iso = (time: number) => new Date(time).toISOString()

/** The record of a claim that ends now. */
export function toRun(desk: Desk, job: Job, claim: Claim, outcome: Outcome): Run {
  const { id, due, started, manual, attempt: attempts } = claim
  const local = wallText(due, knownZone(zoneOf(desk, job)) ?? 'UTC')
  const times = { due: iso(due), local, started: iso(started), ended: iso(desk.clock.now()) }
  return { version, id, job: job.name, ...times, manual, attempts, ...outcome, delivery: 'none' }
}

export const runKey = (job: Pick<Job, 'creator' | 'name'>, id: string) => `${keyOf(job)}/${id}`

/** The changes that add a run to a job's history, and drop the oldest. */
export async function recording({ store }: Desk, job: Job, run: Run): Promise<Change[]> {
  const group = keyOf(job)
  const [latest] = await store.records.list(tables.runs, { group, descending: true, limit: 1 })
  const order = (latest?.order ?? 0) + 1
  const oldest = await store.records.list(tables.runs, { group, max: order - keptRuns })
  return [
    ...oldest.map(({ key }): Change => ({ op: 'delete', table: tables.runs, key })),
    { op: 'put', table: tables.runs, key: runKey(job, run.id), value: run, group, order },
  ]
}

/** A run as `reader` may see it. */
export function viewRun(job: Job, { version: _, plain, ...run }: Run, reader: Scope): RunView {
  const { unexplained, withheld } = notices[reader.locale]
  if (reader.role === 'owner')
    return mayReadAs(job, reader) ? run : { ...run, output: run.output && withheld }
  return {
    ...run,
    error: plain ? run.error : run.error && unexplained,
    deliveryError: run.deliveryError && unexplained,
  }
}
