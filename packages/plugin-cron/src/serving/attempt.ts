import { explain, HutchError, isHutchError, type TurnResult } from '@hutch/core'
import type { Destination } from '@hutch/plugin-gateway'
import type { Desk } from '../desk.js'
import { heartbeatTask, worthSaying } from '../heartbeat.js'
import type { Outcome } from '../history.js'
import { defaults, type Job, localeOf, sessionStart } from '../job.js'
import { refusal } from '../refusals.js'
import { isPlain, presentRights } from '../rights.js'
import type { Claim } from '../state.js'
import { minuteMs, readDuration } from '../time/duration.js'

/** How an attempt ended. After `closed` and `waiting` its turn is still open, and after `idle` there was none. */
export type Ending =
  | { kind: 'closed' | 'waiting' | 'idle' }
  | { kind: 'ended'; outcome: Outcome; destination?: Destination; hindrance?: string; retry?: boolean }

/** The ending that an error stands for. */
export function failure(error: unknown, session?: string): Ending {
  const code = isHutchError(error) ? error.code : 'unexpected'
  // After trouble with the store, or with a process that was taken for dead, the same turn goes on from its log.
  if (['closed', 'store_conflict', 'store_unreachable'].includes(code)) return { kind: 'closed' }
  const outcome = { status: 'failed', session, error: explain(error), plain: isPlain({ code }) } as const
  return {
    kind: 'ended',
    outcome,
    retry: !/^(denied|not_allowed|job_crashed|\w+_(unknown|invalid))$/.test(code),
  }
}

/** A session's audience is fixed, so a job that now reports elsewhere goes on in another, without the history. */
async function sessionFor(
  { bot }: Desk,
  { heartbeat, creator, name }: Job,
  audience: string,
): Promise<string> {
  const usual = heartbeat ? name : sessionStart(creator) + name
  const found = (await bot.sessions.read(usual))?.audience
  return found === undefined || found === audience ? usual : `${usual}/${audience}`
}

function taskOf(desk: Desk, job: Job, { attempt, due, started }: Claim) {
  if (job.heartbeat) return heartbeatTask(desk, job)
  const late = Math.floor((started - due) / minuteMs)
  const notes = [
    `This is the scheduled job "${job.name}", which is due now. Do it; do not schedule it.`,
    'Nobody can answer questions. Your answer is the result, and is delivered as it is.',
    late >= 5 && `It is ${late} minutes late.`,
    attempt > 1 && 'The last attempt failed: do not repeat what it has already done.',
  ]
  return `${job.prompt}\n\n[${notes.filter(Boolean).join(' ')}]`
}

/** Runs the turn of a claim's present attempt, or goes on with it from wherever its log stands. */
export async function attempt(desk: Desk, job: Job, claim: Claim, signal?: AbortSignal): Promise<Ending> {
  const { bot, clock } = desk
  const limit = job.timeout ?? defaults.timeout
  let session: string | undefined
  try {
    const task = await taskOf(desk, job, claim)
    if (!task) return { kind: 'idle' }
    const { role, audience, destination, approve, refused } = await presentRights(desk, job)
    const chat = destination && { channel: destination.channel, to: destination.to }
    session = await sessionFor(desk, job, audience)
    const turn = bot.send(task, {
      id: `${claim.id}.${claim.attempt}`,
      session,
      user: job.creator,
      role,
      audience,
      agent: job.agent ?? destination?.agent,
      locale: job.locale ?? destination?.locale,
      tags: { job: job.name, unattended: true, chat },
      approve,
      signal,
    })
    const deadline = (claim.waitingSince ?? clock.now()) + Number(readDuration(limit))
    let overran = false
    const cancel = clock.after(deadline - clock.now(), () => {
      overran = true
      turn.stop()
    })
    const { status, reason, text }: TurnResult = await turn.result.finally(cancel)
    if (reason === 'closed') return { kind: 'closed' }
    if (status === 'waiting' && clock.now() < deadline) return { kind: 'waiting' }
    if (status === 'waiting' || (status === 'stopped' && overran)) {
      await bot.stop(session)
      throw refusal(localeOf(desk, job), 'timedOut', limit)
    }
    if (status === 'denied') throw new HutchError('denied', text)
    if (reason === 'stop' || reason === 'superseded')
      return { kind: 'ended', outcome: { status: 'stopped', session } }
    const output = job.heartbeat ? worthSaying(text) : text
    const outcome = {
      status: 'done',
      session,
      output,
      refused: refused.size > 0 ? [...refused.keys()] : undefined,
    } as const
    return { kind: 'ended', outcome, destination, hindrance: [...refused.values()][0] }
  } catch (error) {
    return failure(error, session)
  }
}
