import { type Change, isHutchError, type Row } from '@hutch/core'
import type { Desk } from './desk.js'
import { type Job, keyOf, scheduleOf, zoneOf } from './job.js'
import type { RunView } from './views.js'

/** The version of every row that this plugin stores. */
export const version = 1

export const tables = {
  /** One for each job. */
  states: 'cron.states',
  /** Grouped by job. */
  runs: 'cron.runs',
  /** Results that the gateway has yet to send, by the key of their letter. */
  deliveries: 'cron.deliveries',
}

/** A run that has been claimed, and has not ended. */
export interface Claim {
  id: string
  due: number
  started: number
  manual?: boolean
  attempt: number
  /** How often a process has begun this attempt and not come back. */
  begun: number
  /** It is waiting to be tried again. */
  notBefore?: number
  /** Since when its turn has been suspended. */
  waitingSince?: number
}

/** How a job stands. It is kept apart from the document, and changed only with `expect`. */
export interface State {
  version: number
  /** What `next` was worked out from. */
  plan: string
  next?: number
  /** The time up to which slots have been dealt with, so that none comes again when the clock is set back. */
  through?: number
  /** Its only run has been claimed. */
  spent?: boolean
  claim?: Claim
  lastRun?: Pick<RunView, 'due' | 'status'>
}

/** The plan of a job that is disabled or gone. */
export const noPlan = ''

/** All that a job's times depend on. */
export const planOf = (desk: Desk, job: Job) =>
  job.enabled ? [job.expr, zoneOf(desk, job), job.once ? 'once' : ''].join('|') : noPlan

/** A job's state once it follows the job's present plan. It rejects if the schedule is bad. */
export async function planned(desk: Desk, job: Job, state?: State): Promise<State> {
  const plan = planOf(desk, job)
  if (state?.plan === plan) return state
  const fresh = { ...state, version, plan, next: undefined, spent: undefined }
  if (plan === noPlan) return fresh
  const schedule = await scheduleOf(desk, job)
  const through = state?.through ?? 0
  // A single time that has passed unseen is still caught up, or reported as missed.
  const next = schedule.next(schedule.at ? through : Math.max(through, desk.clock.now()))
  return { ...fresh, next, spent: next === undefined || undefined }
}

/** The change that stores a state, provided that its row is still `row`. */
export function putState(key: string, value: State, row: Row | undefined): Change {
  return { op: 'put', table: tables.states, key, value, expect: row?.version ?? 0 }
}

/** The changes that delete these rows. */
export const deleting = (table: string, rows: { key: string }[]) =>
  rows.map(({ key }): Change => ({ op: 'delete', table, key }))

export const readState = ({ store }: Desk, job: Job) => store.records.get<State>(tables.states, keyOf(job))

/** Does `work` again for as long as another writer gets in between its reading and its writing. */
export async function despiteConflicts<Result>(work: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await work()
    } catch (error) {
      if (!isHutchError(error, 'store_conflict')) throw error
    }
  }
}

/** Brings a job's stored state in line with its plan. */
export function replan(desk: Desk, job: Job): Promise<State> {
  return despiteConflicts(async () => {
    const row = await readState(desk, job)
    const state = await planned(desk, job, row?.value)
    if (state !== row?.value) await desk.store.commit([putState(keyOf(job), state, row)])
    return state
  })
}
