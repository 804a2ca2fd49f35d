import type { Methods, TurnAddress } from '@hutch/client'
import {
  type Caller,
  explain,
  HutchError,
  type Input,
  isHutchError,
  newId,
  type ResumeOptions,
  type Scope,
  type SendOptions,
  type Session,
  type TurnHandle,
  type TurnResult,
} from '@hutch/core'
import { conceal } from '../conceal.js'
import type { ServerContext } from '../service.js'
import { tables } from '../tables.js'
import { Feed } from './feed.js'

/** An unfinished turn, as it is stored. */
interface Ticket extends TurnAddress {
  /** What to send, unless the turn has begun. */
  send?: { input: Input; options: SendOptions }
  /** How often a server has taken it up after a restart. Without this, none will. */
  restarts?: number
}

const table = tables.turns
const maxQueued = 20
const maxRestarts = 3
const feedLifeMs = 5 * 60_000
const later = () => 'later' as const
const keyOf = ({ session, turn }: TurnAddress) => JSON.stringify([session, turn])
const textOf = (input: Input | undefined) => (typeof input === 'object' ? input.text : input)

/** The turns that clients have started. They run on when a client leaves, and go on after a restart. */
export class Turns {
  readonly #ctx: ServerContext
  readonly #feeds = new Map<string, Feed>()
  /** Only HTTP clients come back after a restart. One on stdio has ended with the process. */
  #lasting = false

  constructor(ctx: ServerContext) {
    this.#ctx = ctx
  }

  /**
   * A session's log, if it has one yet. A member reaches only their own sessions, and cannot name a new one, which
   * would take that name from whoever it was meant for.
   */
  async reach(session: string, scope: Scope): Promise<Session | undefined> {
    const { sessions } = this.#ctx.bot
    const log = await sessions.read(session)
    const audience = log?.audience ?? this.#feeds.get(session)?.audience
    if (scope.role === 'owner' || audience === scope.audience) return log
    throw new HutchError('session_unknown', `There is no session "${session}".`, {
      hint: 'See session/list, or leave `session` out to start a new one.',
    })
  }

  feed(session: string): Feed {
    const feed = this.#feeds.get(session) ?? new Feed()
    this.#feeds.set(session, feed)
    this.release(session, feed)
    return feed
  }

  /** Drops a feed once nobody has used it for a while. */
  release(session: string, feed: Feed) {
    feed.cancelExpiry()
    if (feed.journal.closed) return
    const expire = () => feed.readers + feed.pending.size === 0 && this.forget(session)
    const timer = setTimeout(expire, feedLifeMs).unref()
    feed.cancelExpiry = () => clearTimeout(timer)
  }

  forget(session: string) {
    const feed = this.#feeds.get(session)
    feed?.cancelExpiry()
    feed?.journal.close()
    for (const { stopping } of feed?.pending.values() ?? []) stopping.abort()
    this.#feeds.delete(session)
  }

  /** Accepts a message. It is stored before this resolves. */
  async start(asked: Methods['turn/start'][0], caller: Caller): Promise<TurnAddress> {
    const { id: turn = newId(), model, images } = asked
    const text = conceal(this.#ctx, asked.text)
    const named = asked.session ?? caller.session
    const log = named === undefined ? undefined : await this.reach(named, caller)
    const session = named ?? newId()
    const feed = this.feed(session)
    const { user, role, audience, locale } = caller
    if ((log?.audience ?? feed.audience ?? audience) !== audience) {
      throw new HutchError('not_allowed', `The session "${session}" belongs to another audience.`, {
        hint: 'Use a session of your own.',
      })
    }
    if (model && role !== 'owner') throw new HutchError('not_allowed', 'Only an owner may choose the model.')
    if (feed.pending.size >= maxQueued) {
      throw new HutchError('rate_limited', `The session has ${maxQueued} turns in its queue.`, {
        hint: 'Wait for one to end.',
      })
    }
    if (feed.pending.has(turn) || log?.ended.has(turn)) return { session, turn }
    feed.audience = audience
    const project = caller.project ?? log?.project
    const options = {
      user,
      role,
      audience,
      locale,
      project,
      model,
      agent: caller.agent.name,
      tags: { rpc: true },
    }
    await this.#enqueue({ session, turn, send: { input: { text, images }, options } })
    return { session, turn }
  }

  /** Answers the approval that a session waits for. */
  async answer({ session, wait, ...value }: Methods['turn/answer'][0], caller: Caller): Promise<TurnAddress> {
    const { open } = await this.#ctx.bot.sessions.find(session, caller)
    const isAsked = open?.wait?.id === wait && open.wait.kind === 'approval'
    if (!isAsked || this.feed(session).pending.has(open.start.id)) {
      throw new HutchError('not_waiting', `The session "${session}" is not waiting for that approval.`, {
        hint: 'It may have been answered or stopped already.',
      })
    }
    if (!open.start.tags.rpc) {
      throw new HutchError('not_allowed', 'That approval was asked for elsewhere, where its reply is due.', {
        hint: 'Answer it in its chat.',
      })
    }
    const address = { session, turn: open.start.id }
    await this.#enqueue(address, { user: caller.user, role: caller.role, answer: { id: wait, value } })
    return address
  }

  async steer(session: string, input: Exclude<Input, string>, caller: Caller): Promise<boolean> {
    await this.reach(session, caller)
    const steered = this.#ctx.bot.steer(session, input, { user: caller.user, role: caller.role })
    const { running, journal } = this.feed(session)
    if (steered && running) journal.push({ type: 'steer', turn: running.turn, text: input.text })
    return steered
  }

  async interrupt(session: string, caller: Caller): Promise<boolean> {
    const open = (await this.reach(session, caller))?.open
    const waits = open?.wait !== undefined
    const feed = this.feed(session)
    // One that has only just been accepted is not yet known to the bot.
    if (feed.pending.size > 0 && !waits) {
      feed.stop()
      return true
    }
    const stopped = await this.#ctx.bot.stop(session, { user: caller.user, role: caller.role })
    // A waiting turn ends with no stretch to tell of it.
    if (stopped && open && waits && feed.pending.size === 0)
      await this.#enqueue({ session, turn: open.start.id })
    return stopped
  }

  /** How a turn has ended or paused, by the log. */
  async outcome({ session, turn }: TurnAddress): Promise<TurnResult> {
    const log = await this.#ctx.bot.sessions.read(session)
    const end = log?.ended.get(turn)
    if (end && 'result' in end) return end.result
    if (end) throw new HutchError(end.failure.code, end.failure.message, { hint: end.failure.hint })
    const open = log?.open?.start.id === turn ? log.open : undefined
    if (open?.wait)
      return { id: turn, session, status: 'waiting', text: '', usage: open.usage, wait: open.wait }
    throw new HutchError('input_invalid', `The turn "${turn}" is not running here, and has no result.`, {
      hint: "The results of a session's last 50 turns are kept.",
    })
  }

  /** The turns that clients have started and that now wait. */
  async waiting(): Promise<Methods['turn/waiting'][1]> {
    const found = await Promise.all(
      (await this.#tickets()).map(async ({ session, turn }) => {
        const open = (await this.#ctx.bot.sessions.read(session))?.open
        return open?.wait && open.start.id === turn
          ? [{ session, turn, user: open.start.user, wait: open.wait }]
          : []
      }),
    )
    return found.flat()
  }

  /** Takes up the turns that the last server left unfinished. */
  async recover() {
    this.#lasting = true
    for (const ticket of await this.#tickets()) {
      const { session, turn, send, restarts } = ticket
      const log = await this.#ctx.bot.sessions.read(session)
      if ((log?.open?.start.id === turn && log.open.wait) || this.#feeds.get(session)?.pending.has(turn))
        continue
      const isOver = send ? log?.ended.has(turn) : log?.open?.start.id !== turn
      if (isOver || (restarts ?? 0) >= maxRestarts) await this.#discard(ticket)
      else if (restarts !== undefined) {
        this.feed(session).audience = log?.audience ?? this.#ctx.bot.scope(send?.options).audience
        await this.#enqueue({ ...ticket, restarts: restarts + 1 })
      }
    }
  }

  /** Resolves once no turn is queued or running. */
  async idle() {
    await Promise.all(Array.from(this.#feeds.values(), ({ queue }) => queue))
  }

  async close() {
    await this.idle()
    for (const session of this.#feeds.keys()) this.forget(session)
  }

  async #tickets(): Promise<Ticket[]> {
    return (await this.#ctx.services.store.records.list<Ticket>(table)).map(({ value }) => value)
  }

  #keep(ticket: Ticket) {
    const { store, clock } = this.#ctx.services
    const value = { restarts: this.#lasting ? 0 : undefined, ...ticket }
    return store.commit([
      { op: 'put', table, key: keyOf(ticket), value, group: ticket.session, order: clock.now() },
    ])
  }

  #discard(ticket: Ticket) {
    return this.#ctx.services.store.commit([{ op: 'delete', table, key: keyOf(ticket) }])
  }

  /** Queues a stretch, and resolves once its ticket is stored. */
  #enqueue(ticket: Ticket, resuming: ResumeOptions = {}): Promise<void> {
    const feed = this.feed(ticket.session)
    const stored = this.#keep(ticket)
    const stopping = new AbortController()
    const result = feed.queue.then(() =>
      this.#run(feed, ticket, stored, { ...resuming, signal: stopping.signal }),
    )
    feed.pending.set(ticket.turn, { result, stopping })
    feed.queue = result.catch(() => {})
    return stored
  }

  async #run(feed: Feed, ticket: Ticket, stored: Promise<void>, options: ResumeOptions): Promise<TurnResult> {
    const { session, turn, send } = ticket
    let outcome: { result: TurnResult } | { thrown: unknown }
    try {
      await stored
      const log = await this.#ctx.bot.sessions.read(session)
      const isHeard = log?.open?.start.id === turn && log.open.heard
      feed.begin(turn, log?.length ?? 0, isHeard ? undefined : textOf(send?.input))
      const handle = log?.ended.has(turn) ? undefined : this.#launch(ticket, options)
      for await (const event of handle ?? []) feed.report(turn, event)
      outcome = { result: await (handle?.result ?? this.outcome(ticket)) }
    } catch (thrown) {
      outcome = { thrown }
    }
    const isCut =
      'result' in outcome ? outcome.result.reason === 'closed' : isHutchError(outcome.thrown, 'closed')
    const waits = 'result' in outcome && outcome.result.status === 'waiting'
    if (isCut) feed.journal.close()
    else {
      const settling = waits && !feed.journal.closed ? this.#keep({ session, turn }) : this.#discard(ticket)
      await settling.catch((error) =>
        this.#ctx.log.warn(`A turn's ticket was not updated: ${explain(error)}`),
      )
    }
    feed.toldLength = (await this.#ctx.bot.sessions.read(session).catch(() => undefined))?.length ?? 0
    feed.end(turn, outcome)
    this.release(session, feed)
    if ('thrown' in outcome) throw outcome.thrown
    return outcome.result
  }

  #launch({ session, turn, send }: Ticket, options: ResumeOptions): TurnHandle {
    const { bot } = this.#ctx
    if (!send) return bot.resume(session, { ...options, approve: later })
    return bot.send(send.input, { ...send.options, ...options, session, id: turn, approve: later })
  }
}
