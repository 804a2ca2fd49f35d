import type { Change } from '@hutch/core'
import type { Desk } from './desk.js'
import type { Run } from './history.js'
import { jobsDocument, keyOf, prefixOf, sessionStart } from './job.js'
import { deleting, despiteConflicts, tables } from './state.js'

/** Takes what a job's session produced out of its runs. When each ran, and how it ended, stays. */
export async function eraseSession({ bot, store }: Desk, session: string) {
  const first = (await bot.sessions.entries(session, { limit: 10 })).find((entry) => entry.kind === 'turn')
  if (!first?.tags.job) return
  const group = keyOf({ creator: first.user, name: first.tags.job })
  await despiteConflicts(async () => {
    const rows = await store.records.list<Run>(tables.runs, { group })
    const blanked = rows
      .filter(({ value }) => value.session === session)
      .map(({ key, order, version, value: { output, error, session, ...value } }): Change => {
        return { op: 'put', table: tables.runs, key, value, group, order, expect: version }
      })
    if (blanked.length > 0) await store.commit(blanked)
  })
}

/** Drops a user's jobs, with their runs and their sessions. */
export async function eraseUser(desk: Desk, user: string) {
  const { store } = desk
  const document = jobsDocument(desk)
  if ((await document.read()).jobs.some(({ creator }) => creator === user)) {
    await document.update((all) => {
      all.jobs = all.jobs.filter(({ creator }) => creator !== user)
    })
  }
  for (const table of Object.values(tables))
    await store.commit(deleting(table, await store.records.list(table, { keyPrefix: prefixOf(user) })))
  await eraseSessions(desk, user)
}

/** Stops and erases the sessions of a creator's jobs, or of the one with this name. */
export async function eraseSessions({ bot }: Desk, creator: string, name?: string) {
  const start = sessionStart(creator)
  for (const { id } of await bot.sessions.list()) {
    // One user's id may be the start of another's, but no job's name has a colon.
    const job = id.startsWith(start) && /^([^:/]+)(\/|$)/.exec(id.slice(start.length))?.[1]
    if (!job || job.toLowerCase() !== (name ?? job).toLowerCase()) continue
    await bot.stop(id)
    await bot.sessions.erase(id, bot.scope())
  }
}
