import type { Agent, Asker, Scope } from '../contracts/scope.js'
import type { Approve } from '../contracts/tool.js'
import type { Input, ResumeOptions, SendOptions, TurnHandle, TurnResult } from '../contracts/turn.js'
import { HutchError, isHutchError } from '../errors.js'
import type { Host } from '../host/host.js'
import { newId } from '../id.js'
import { notices } from '../notices.js'
import { toScope } from '../scope.js'
import type { Session } from '../session/session.js'
import { admit, type Sessions } from '../session/sessions.js'
import type { OpenTurn } from '../session/view.js'
import { conduct } from './conduct.js'
import { endIdleTurn, replayEnd } from './ending.js'
import { Flight } from './flight.js'
import { readInput, type Said } from './intake.js'
import { createRun } from './run.js'

const stopTopic = 'session:stop'
type StopRequest = { session: string; turn: string }

function checkRight({ role, user, locale }: Scope, asker: string | undefined) {
  if (role === 'owner' || user === asker) return
  throw new HutchError('not_allowed', notices[locale][asker ? 'askerOrOwnerOnly' : 'ownersOnly'])
}

/** Starts, resumes, steers and stops the turns of one bot. */
export class Turns {
  readonly #host: Host
  readonly #sessions: Sessions
  readonly #agents: readonly Agent[]
  readonly #approve: Approve | undefined
  readonly #flights = new Set<Flight>()
  readonly #running = new Map<string, Flight>()
  #closed = false

  constructor(host: Host, sessions: Sessions, agents: readonly Agent[], approve: Approve | undefined) {
    this.#host = host
    this.#sessions = sessions
    this.#agents = agents
    this.#approve = approve
  }

  send(input: Input, options: SendOptions = {}): TurnHandle {
    const { id = newId(), session = newId() } = options
    return this.#launch(id, session, options, (flight) => {
      const said = readInput(input)
      return async (log) => {
        const scope = toScope(this.#agents, { ...options, agent: options.agent ?? log.agent }, flight.signal)
        admit(log, scope)
        const ended = log.ended.get(id)
        if (ended) return replayEnd(ended)
        if (log.open?.start.id === id) checkRight(scope, log.open.start.user)
        else {
          endIdleTurn(log, 'superseded')
          const { user, role, locale, tags, project } = scope
          const { model, overrides } = options
          const agent = scope.agent.name
          log.stage({ kind: 'turn', id, user, role, agent, locale, tags, project, model, overrides })
        }
        return this.#run(flight, log, options, log.open?.heard ? undefined : said)
      }
    })
  }

  resume(session: string, options: ResumeOptions = {}): TurnHandle {
    return this.#launch('', session, options, (flight) => async (log) => {
      const { open } = log
      const { answer } = options
      const scope = toScope(this.#agents, options, flight.signal)
      if (!open?.heard || (answer && open.wait?.id !== answer.id)) {
        const hint = 'It may have been answered or stopped already.'
        throw new HutchError('not_waiting', `The session "${session}" has no such unfinished turn.`, { hint })
      }
      checkRight(scope, answer && open.wait?.from !== 'asker' ? undefined : open.start.user)
      if (answer) log.stage({ kind: 'answer', id: answer.id, value: answer.value, by: scope.user })
      return this.#run(flight, log, options)
    })
  }

  async stop(session: string, scope: Scope): Promise<boolean> {
    const stopped = await this.#stopTurn(session, scope)
    const verdict = await this.#host.hooks.run('sessionStop', { session, stopped }, scope)
    return stopped || (verdict.denied === undefined && verdict.value.stopped)
  }

  async #stopTurn(session: string, scope: Scope): Promise<boolean> {
    const start = this.#running.get(session)?.start ?? (await this.#sessions.read(session))?.open?.start
    if (!start) return false
    checkRight(scope, start.user)
    const data = { session, turn: start.id }
    if (this.#stopHere(data)) return true
    await this.#host.service('store').commit([{ op: 'notify', topic: stopTopic, data }])
    return this.#sessions.hold({ session, signal: scope.signal, nested: true }, async (log) => {
      if (log.open?.start.id === start.id) endIdleTurn(log, 'stop')
      await log.flush()
      return true
    })
  }

  #stopHere({ session, turn }: StopRequest): boolean {
    const flight = this.#running.get(session)
    if (flight?.start?.id === turn) flight.stop()
    return flight?.start?.id === turn
  }

  /** Stops the turns that other processes ask to have stopped, until the returned function is called. */
  watchStops() {
    return this.#host.service('store').watch(stopTopic, (data) => this.#stopHere(data as StopRequest))
  }

  steer(session: string, input: Input, { user }: Pick<Asker, 'user'>): boolean {
    const flight = this.#running.get(session)
    return flight !== undefined && flight.start?.user === user && flight.steer(input)
  }

  async close() {
    this.#closed = true
    for (const flight of this.#flights) flight.interrupt()
    await Promise.allSettled(Array.from(this.#flights, (flight) => flight.result))
  }

  #launch(
    id: string,
    session: string,
    options: ResumeOptions,
    prepare: (flight: Flight) => (log: Session) => Promise<TurnResult>,
  ) {
    return new Flight(id, session, options.signal, async (flight) => {
      if (this.#closed) throw new HutchError('closed', 'The bot has been closed.')
      const onQueued = (place: number) => flight.events.push({ type: 'queued', place })
      this.#flights.add(flight)
      try {
        const slot = { session, signal: flight.signal, nested: options.nested, onQueued }
        return await this.#sessions.hold(slot, prepare(flight))
      } finally {
        this.#flights.delete(flight)
      }
    })
  }

  async #run(flight: Flight, log: Session, options: ResumeOptions, said?: Said): Promise<TurnResult> {
    const { start } = log.open as OpenTurn
    const asker = { ...start, audience: log.audience, context: options.context }
    const usual = toScope(this.#agents, asker, flight.signal)
    // An override that is undefined must not lift one of the agent's limits.
    const changes = Object.entries(start.overrides ?? {}).filter(([, value]) => value !== undefined)
    const scope = start.overrides
      ? { ...usual, agent: { ...usual.agent, ...Object.fromEntries(changes) } }
      : usual
    flight.start = start
    this.#running.set(log.id, flight)
    const run = createRun(this.#host, scope, log, flight, options.approve ?? this.#approve)
    const result = await conduct(run, said).finally(() => this.#running.delete(log.id))
    // A stop that came while the wait was being stored must not leave its approval to be answered.
    const stopped = isHutchError(flight.signal.reason, 'stopped') && endIdleTurn(log, 'stop')
    if (stopped) await log.flush()
    return stopped || result
  }
}
