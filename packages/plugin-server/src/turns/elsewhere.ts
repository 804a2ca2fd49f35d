import { setTimeout as delay } from 'node:timers/promises'
import type { Session, Sessions } from '@hutch/core'
import type { Feed } from './feed.js'

const pollMs = 400

/** What a follower has been told of a session. */
export interface Seen {
  /** The length of its log. */
  length: number
  /** A turn that no client started is running in it: a chat's, a job's, or another process's. */
  busy: boolean
}

/** Whether somebody is at work on a session's open turn. One that a crash cut short is open too, but is not held. */
export async function isBusy(sessions: Sessions, log: Session | undefined): Promise<boolean> {
  if (!log?.open || log.open.wait) return false
  const taken = new AbortController()
  const slot = { session: log.id, nested: true, signal: taken.signal, onQueued: () => taken.abort() }
  return sessions
    .hold(slot, async () => false)
    .catch((error) => taken.signal.aborted || Promise.reject(error))
}

/**
 * Resolves once a session has changed in a way that its feed does not tell. It reads the log, which every process
 * writes anyway, so that a turn which nobody follows pays nothing.
 */
export async function changeElsewhere(
  sessions: Sessions,
  { session, feed, seen }: { session: string; feed: Feed; seen: Seen },
  signal: AbortSignal,
): Promise<void> {
  for (;;) {
    await delay(pollMs, undefined, { signal, ref: false })
    if (feed.pending.size > 0) continue
    const log = await sessions.read(session)
    const length = log?.length ?? 0
    const isTold = length === seen.length || length === feed.toldLength
    const hasChanged = !isTold || (seen.busy && !(await isBusy(sessions, log)))
    if (hasChanged && feed.pending.size === 0) return
  }
}
