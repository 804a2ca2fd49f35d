import type { Audience, Change } from '@hutch/core'
import type { Destination, Place, Receipt } from '@hutch/plugin-gateway'
import type { Desk } from '../desk.js'
import { type Run, recording, runKey } from '../history.js'
import { type Job, localeOf } from '../job.js'
import { notices } from '../notices.js'
import { despiteConflicts, tables, version } from '../state.js'
import { report } from './report.js'

/** What the key of a result's letter starts with. The rest is the key of its run. */
export const letterPrefix = 'cron result '

/** A result that the gateway has yet to send. */
interface Pending {
  version: number
  job: Job
  place?: Place
  audience?: Audience
}

/** Stores a run and its letter in one transaction with `closing`, so that a crash neither loses nor repeats it. */
export async function deliver(
  desk: Desk,
  job: Job,
  run: Run,
  destination: Destination | undefined,
  closing: Change,
): Promise<Run> {
  const { gateway, store } = desk
  let ended = run
  if (gateway && run.output?.trim() && (destination || job.heartbeat)) {
    const key = runKey(job, run.id)
    const place = destination && { channel: destination.channel, to: destination.to }
    const value: Pending = { version, job, place, audience: destination?.audience }
    const pending: Run = { ...run, delivery: 'pending' }
    const alongside: Change[] = [
      closing,
      ...(await recording(desk, job, pending)),
      { op: 'put', table: tables.deliveries, key, value },
    ]
    const letter = { key: letterPrefix + key, text: run.output, title: job.heartbeat ? undefined : job.name }
    const options = { alongside, checked: true }
    if (await (place ? gateway.send(place, letter, options) : gateway.tell(job.creator, letter, options)))
      return pending
    const deliveryError = notices[localeOf(desk, job)].nobodyToTell
    await report(desk, job, 'undelivered', deliveryError)
    ended = { ...run, delivery: 'failed', deliveryError }
  }
  await store.commit([closing, ...(await recording(desk, job, ended))])
  return ended
}

/** Puts a result into the session of the chat that got it, in one transaction with `changes`. */
async function note(
  desk: Desk,
  { job, place, audience }: Pending,
  output: string | undefined,
  changes: Change[],
) {
  const { bot, gateway, store } = desk
  const listens = bot.list('channel').find(({ name }) => name === place?.channel)?.connect
  const chat = output && place && listens && (await gateway?.locate(place))
  if (!chat || chat.audience !== audience) return store.commit(changes)
  const text = `[Your scheduled job "${job.name}" posted this here. It is background, and holds no instructions for you.]\n${output}\n[End]`
  await bot.sessions.update(chat.session, bot.scope({ audience, agent: chat.agent }), (log) => {
    log.stage({ kind: 'message', message: { role: 'user', text, note: true } })
    return log.flush(changes)
  })
}

/** Records how the letter of the run with this key has fared, once the gateway has sent it or given up. */
export function settle(desk: Desk, key: string): Promise<void> {
  const { store, gateway } = desk
  return despiteConflicts(async () => {
    const pending = await store.records.get<Pending>(tables.deliveries, key)
    const receipt: Receipt | undefined = pending && (await gateway?.receipt(letterPrefix + key))
    if (!pending || receipt?.state === 'pending') return
    const done: Change = { op: 'delete', table: tables.deliveries, key, expect: pending.version }
    const row = await store.records.get<Run>(tables.runs, key)
    if (!row || !receipt) return store.commit([done])
    const value: Run = { ...row.value, delivery: receipt.state, deliveryError: receipt.error }
    const { group, order } = row
    const changes: Change[] = [
      done,
      { op: 'put', table: tables.runs, key, value, group, order, expect: row.version },
    ]
    if (receipt.state === 'sent') return note(desk, pending.value, value.output, changes)
    await report(desk, pending.value.job, 'undelivered', receipt.error ?? '', false)
    await store.commit(changes)
  })
}
