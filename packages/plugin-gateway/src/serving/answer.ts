import {
  type Change,
  isHutchError,
  type Row,
  type Scope,
  type TurnHandle,
  type TurnResult,
} from '@hutch/core'
import { sessionOf } from '../conversation.js'
import { audienceOf, identify } from '../directory.js'
import { stamp } from '../keys.js'
import { notices } from '../notices.js'
import { tables } from '../tables.js'
import { approver, pause, settling } from './approvals.js'
import { describe, reportFailure } from './failures.js'
import { takeIn } from './intake.js'
import { Progress } from './progress.js'
import { visitorOf } from './reception.js'
import type { Station } from './station.js'
import { forgetting, remembering, type Talk, talkBefore } from './talk.js'
import type { Item, Ticket } from './ticket.js'

/** Who an item's turn or command runs as, and where. */
export function askerOf({ item, place }: Ticket, speaker?: string) {
  const { user, role, audience, agent, locale, message } = item
  const chat = { channel: place.channel, to: place.to, sender: message.sender }
  return { user, role, audience, agent, locale, tags: { chat, speaker } }
}

/** The sender's standing may have changed in the queue. Gives nothing if they have lost it. */
async function placing(station: Station, ticket: Ticket): Promise<Partial<Item> | undefined> {
  const { item, channel } = ticket
  const visitor = visitorOf(channel, item.message)
  const standing = await identify(station, visitor)
  if (!standing) return undefined
  const audience = audienceOf(channel.name, standing.user, visitor.group)
  const session = await sessionOf(station, { ...item, audience }, item.order)
  // A new turn in that session would cancel the one that waits there.
  const taken = station.lanes.in(item.conversation).some((other) => other.item.session === session)
  return {
    ...standing,
    audience,
    ...(taken ? { session: `${session}/${item.key.slice(0, 8)}`, beside: session } : { session }),
  }
}

/** Starts the item's turn, or goes on with it from wherever its log stands. */
async function startTurn(
  station: Station,
  ticket: Ticket,
  talk: Row<Talk>[],
  signal: AbortSignal,
  fresh: boolean,
): Promise<TurnHandle> {
  const { bot } = station
  const { key: id, answer, beside, message } = ticket.item
  const session = String(ticket.item.session)
  const log = fresh ? undefined : await bot.sessions.read(session)
  const open = log?.open?.start.id === id ? log.open : undefined
  const options = { signal, approve: approver(station, ticket) }
  ticket.briefing = {}
  if (answer && open?.wait?.id === answer.id) {
    return bot.resume(session, { ...options, user: answer.user, role: answer.role, answer })
  }
  const asker = {
    ...askerOf(ticket, await station.names.of(ticket.channel, message)),
    ...options,
    session,
    id,
  }
  // The log has the message already, so this text is not used.
  if (open?.heard || log?.ended.has(id)) return bot.send('(resumed)', asker)
  const scope: Scope = bot.scope(asker)
  const { input, briefing } = await takeIn(station, ticket, talk, scope)
  const model = beside ? bot.model(scope.agent, (await bot.sessions.read(beside))?.model) : undefined
  ticket.briefing = briefing
  return bot.send(input, { ...asker, model })
}

function replyTo(result: TurnResult, { locale }: Item, told: string[]): string {
  const stopped = result.reason === 'stop' || result.reason === 'superseded'
  return [result.text, ...told.map((notice) => `> ${notice}`), stopped ? notices[locale].stopped : '']
    .filter(Boolean)
    .join('\n\n')
}

/** Stores the reply, and takes the message out of the inbox, in one transaction. */
async function finish(
  station: Station,
  ticket: Ticket,
  text: string,
  alongside: Change[] = [],
  progress?: Progress,
) {
  const say = notices[ticket.item.locale]
  const shown = text.trim() ? text : ticket.item.draft && say.done
  const reply = shown ? ticket.reply(shown, progress?.details) : []
  await ticket.close([...settling(station, ticket, say.withdrawn), ...reply, ...alongside])
}

/** Ends the item's turn if it is open. It gives the result of one that had ended by itself. */
async function abandon({ bot }: Station, { item }: Ticket): Promise<TurnResult | undefined> {
  const log = item.session ? await bot.sessions.read(item.session) : undefined
  if (log?.open?.start.id === item.key) await bot.stop(log.id)
  const ended = log?.ended.get(item.key)
  return ended && 'result' in ended && ended.result.status === 'done' ? ended.result : undefined
}

/** Gives up on a message that keeps killing the process, and tells its sender. */
export async function setAside(station: Station, ticket: Ticket) {
  const { item } = ticket
  const ended = await abandon(station, ticket)
  if (ended) return finish(station, ticket, ended.text)
  station.log.error('A message was set aside, as the process died three times on it.', {
    session: item.session,
  })
  const kept: Change = {
    op: 'put',
    table: tables.setAside,
    key: item.key,
    value: item,
    order: stamp(station.clock),
  }
  await finish(station, ticket, notices[item.locale].setAside, [kept])
}

/** Runs a message's turn to its end or its next wait. It is safe to repeat, wherever it was cut short. */
export async function answer(station: Station, ticket: Ticket, signal: AbortSignal, alone: boolean) {
  const { begun = 0, begunAlone = 0, session, stopped, locale } = ticket.item
  const say = notices[locale]
  if (stopped) return finish(station, ticket, (await abandon(station, ticket))?.text ?? say.stopped)
  const placed = session ? {} : await placing(station, ticket)
  if (!placed) return finish(station, ticket, say.notAdmitted)
  await ticket.update({ ...placed, begun: begun + 1, begunAlone: begunAlone + Number(alone) })

  const started = station.clock.now()
  const talk = await talkBefore(station, ticket.item)
  const progress = new Progress(station, ticket)
  let outcome: TurnResult | { status: 'failed'; error: unknown }
  try {
    const turn = await startTurn(station, ticket, talk, signal, !session)
    for await (const event of turn) progress.take(event)
    outcome = await turn.result
  } catch (error) {
    outcome = { status: 'failed', error }
  }
  ticket.briefing = undefined
  await progress.close()

  const { item } = ticket
  if (outcome.status === 'failed' ? signal.aborted : outcome.reason === 'closed') {
    // This was no crash, so it does not count as one.
    await ticket.update({ begun: 0, begunAlone: 0 })
    return
  }
  if (outcome.status === 'failed') {
    if (!(await ticket.held())) return
    // Another process wrote to the log, or the store was away: the turn goes on from wherever the log stands.
    if (isHutchError(outcome.error, 'store_conflict') || isHutchError(outcome.error, 'store_unreachable'))
      throw outcome.error
    return finish(station, ticket, await reportFailure(station, item, outcome.error))
  }
  const heard = item.beside || outcome.status === 'denied' ? [] : forgetting(talk)
  if (outcome.wait) return pause(station, ticket, outcome.wait, progress, heard)
  // A turn that was stopped before it got its session is still open there.
  if (item.stopped) await abandon(station, ticket)
  const aside =
    item.beside && outcome.status !== 'denied' ? await remembering(station, item, outcome.text) : []
  const told = [...progress.notices].map((notice) => describe(station, notice))
  await finish(station, ticket, replyTo(outcome, item, told), [...heard, ...aside], progress)
  station.log.info('Answered a message.', {
    session: item.session,
    status: outcome.status,
    ms: station.clock.now() - started,
  })
}
