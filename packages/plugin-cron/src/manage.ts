import { type Scope, storeConflict } from '@hutch/core'
import { describe, timeIn } from './describe.js'
import type { Desk } from './desk.js'
import { draft, typedSchedule } from './draft.js'
import { eraseSessions } from './erase.js'
import { heartbeats } from './heartbeat.js'
import { type Run, viewRun } from './history.js'
import type { Changes, Named } from './inputs.js'
import { type Job, jobsDocument, keyOf } from './job.js'
import { refusal } from './refusals.js'
import { requirePerson } from './rights.js'
import { deleting, despiteConflicts, replan, type State, tables } from './state.js'
import { timesFrom } from './time/schedule.js'
import type { JobView, Preview, RunView, Saved } from './views.js'

const mostJobs = 50_000

/** The jobs that a caller may see and change. */
export async function visibleJobs(desk: Desk, { user, role }: Scope): Promise<Job[]> {
  const { jobs } = await jobsDocument(desk).read()
  return role === 'owner' ? jobs : jobs.filter(({ creator }) => creator === user)
}

/** The job that is meant among `jobs`: the caller's own, or else the only one of that name. */
export function pick(jobs: Job[], { name, creator }: Named, { user, locale }: Scope): Job {
  const wanted = name.normalize('NFC').trim().toLowerCase()
  const named = jobs.filter(
    (job) => job.name.toLowerCase() === wanted && (!creator || job.creator === creator),
  )
  const job = named.find((one) => one.creator === user) ?? named[0]
  if (!job) throw refusal(locale, 'unknown', name)
  if (job.creator === user || named.length === 1) return job
  throw refusal(locale, 'whose', name, named.map((one) => one.creator).join(', '))
}

/** A job, or for an owner a heartbeat. */
export async function findRunnable(desk: Desk, named: Named, caller: Scope): Promise<Job> {
  const beats = caller.role === 'owner' ? heartbeats(desk) : []
  return pick([...(await visibleJobs(desk, caller)), ...beats], named, caller)
}

/** Whether anything is there to run jobs and send their results. */
export const isServed = async (desk: Desk) => desk.serving || ((await desk.gateway?.running()) ?? false)

/** Jobs as people see them. */
export async function describeAll(desk: Desk, jobs: Job[]): Promise<JobView[]> {
  const rows = await desk.store.records.getMany<State>(tables.states, jobs.map(keyOf))
  const states = new Map(rows.map(({ key, value }) => [key, value]))
  return Promise.all(jobs.map((job) => describe(desk, job, states.get(keyOf(job)))))
}

export const list = async (desk: Desk, caller: Scope) => describeAll(desk, await visibleJobs(desk, caller))

async function saved(desk: Desk, job: Job): Promise<Saved> {
  return { ...(await describe(desk, job, await replan(desk, job), 3)), gatewayRunning: await isServed(desk) }
}

/** Refuses a new job whose name is taken, or that is one too many. */
export function checkRoom({ settings }: Desk, jobs: Job[], job: Job, { role, locale }: Scope) {
  const own = jobs.filter(({ creator }) => creator === job.creator)
  const name = job.name.toLowerCase()
  if (own.some((other) => other.name.toLowerCase() === name)) throw refusal(locale, 'taken', job.name)
  if (role !== 'owner' && own.length >= settings.jobsPerMember)
    throw refusal(locale, 'tooMany', settings.jobsPerMember)
  if (jobs.length >= mostJobs) throw refusal(locale, 'tooMany', mostJobs)
}

export async function add(desk: Desk, changes: Changes, caller: Scope): Promise<Saved> {
  const job = await draft(desk, undefined, changes, caller)
  await jobsDocument(desk).update(({ jobs }) => {
    checkRoom(desk, jobs, job, caller)
    jobs.push(job)
  })
  return saved(desk, job)
}

export async function edit(desk: Desk, changes: Changes, caller: Scope): Promise<Saved> {
  const edited = await despiteConflicts(async () => {
    const before = pick(await visibleJobs(desk, caller), changes, caller)
    const job = await draft(desk, before, changes, caller)
    await jobsDocument(desk).update(({ jobs }) => {
      const index = jobs.findIndex((other) => keyOf(other) === keyOf(before))
      // The draft was made outside the lock, and must not undo somebody else's change.
      if (JSON.stringify(jobs[index]) !== JSON.stringify(before)) throw storeConflict(`the job "${job.name}"`)
      jobs[index] = job
    })
    return job
  })
  return saved(desk, edited)
}

export async function remove(desk: Desk, named: Named, caller: Scope): Promise<{ name: string }> {
  requirePerson(caller)
  const job = pick(await visibleJobs(desk, caller), named, caller)
  const key = keyOf(job)
  await jobsDocument(desk).update((document) => {
    document.jobs = document.jobs.filter((other) => keyOf(other) !== key)
  })
  // Without its state, a run that is under way can store nothing more.
  await desk.store.commit(deleting(tables.states, [{ key }]))
  await desk.store.commit(deleting(tables.runs, await desk.store.records.list(tables.runs, { group: key })))
  await eraseSessions(desk, job.creator, job.name)
  return { name: job.name }
}

/** A job's runs, latest first. */
export async function runs(
  desk: Desk,
  { limit, ...named }: Named & { limit: number },
  caller: Scope,
): Promise<RunView[]> {
  const job = await findRunnable(desk, named, caller)
  const rows = await desk.store.records.list<Run>(tables.runs, { group: keyOf(job), limit, descending: true })
  return rows.map(({ value }) => viewRun(job, value, caller))
}

/** The next times of an expression. */
export async function preview(
  desk: Desk,
  typed: { expr: string; tz?: string; count: number },
  caller: Scope,
): Promise<Preview> {
  const schedule = await typedSchedule(desk, { ...typed, agent: caller.agent.name }, caller)
  const times = timesFrom(schedule, schedule.next(desk.clock.now()), typed.count)
  return { expr: schedule.expr, tz: schedule.tz, times: times.map((time) => timeIn(schedule.tz, time)) }
}
