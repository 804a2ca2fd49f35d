import {
  addUsage,
  explain,
  isHutchError,
  type ModelChoice,
  type ModelReply,
  type ModelRequest,
  noUsage,
  type Scope,
  type Usage,
} from '@hutch/core'
import { dayOf } from './calendar.js'
import type { Ledger, Line } from './ledger.js'
import { type Amount, jobOf, type Meter, metersFor } from './meters.js'
import { costOf, requirePrice } from './prices.js'
import type { Reservation } from './reserve.js'
import type { Price, Setup } from './settings.js'
import { mostInput, mostTokens, noteCount } from './upper-bound.js'

/** A day's calls that have the same user, agent, job and model. */
export interface Tally extends ModelChoice, Usage {
  version: 1
  user: string
  agent: string
  job?: string
  calls: number
  /** Missing if the model had no price. */
  cost?: number
}

interface Call {
  request: ModelRequest
  scope: Scope
  day: number
  price?: Price
  reservation?: Reservation
}

/** Puts what a call spent in place of its reservation, and if it was answered, into the tallies. */
function settle(
  { ctx, config }: Setup,
  ledger: Ledger,
  { request, scope, day, price, reservation }: Call,
  spent: Amount,
  usage?: Usage,
) {
  const names = {
    user: scope.user,
    agent: scope.agent.name,
    job: jobOf(scope),
    provider: request.provider,
    model: request.model,
  }
  const initial: Tally = { version: 1, ...names, calls: 0, ...noUsage }
  const tallyLine: Line = {
    key: JSON.stringify([day, ...Object.values(names), Boolean(price)]),
    group: 'tally',
    day,
    initial,
  }
  const apply = ([first, ...meters]: (Tally | Meter)[]) => {
    for (const meter of meters as Meter[]) {
      meter.tokens += spent.tokens
      meter.cost += spent.cost
      if (reservation) delete meter.holds[reservation.id]
    }
    const tally = first as Tally
    if (usage)
      Object.assign(tally, addUsage(tally, usage), {
        calls: tally.calls + 1,
        cost: price && (tally.cost ?? 0) + spent.cost,
      })
  }
  // Nobody waits for this: until it is stored, the reservation stands for it.
  ledger
    .post([tallyLine, ...metersFor(scope, day, config.caps)], apply)
    .catch((error) => ctx.log.error(`Usage was not stored: ${explain(error)}`))
}

/** Runs a model call within the caps, and counts it. */
export async function account(
  setup: Setup,
  ledger: Ledger,
  request: ModelRequest,
  next: (request: ModelRequest) => Promise<ModelReply>,
  scope: Scope,
): Promise<ModelReply> {
  const { ctx, config } = setup
  const price = requirePrice(config, request)
  const capped =
    Object.keys(config.caps).length > 0 &&
    metersFor(scope, 0, config.caps).some(({ cap }) => config.caps[cap])
  const reservation = capped
    ? await (await import('./reserve.js')).reserve(setup, ledger, request, scope, price)
    : undefined
  const { day } = reservation ?? dayOf(ctx.services.clock.now(), config.timeZone)
  const call = { request, scope, day, price, reservation }
  const amountOf = (usage: Usage) => ({
    tokens: usage.input + usage.output,
    cost: price ? costOf(price, usage) : 0,
  })
  try {
    const reply = await next(reservation ? { ...request, maxTokens: reservation.maxTokens } : request)
    const { usage } = reply
    if (reservation && usage.input > 0) noteCount(request, usage.input)
    // A server that reports no usage must not make its calls free.
    const bound = () => ({
      ...usage,
      input: mostInput(request),
      output: Math.min(reservation?.maxTokens ?? 0, mostTokens(reply.message, request.model)),
    })
    settle(setup, ledger, call, amountOf(reservation && usage.input === 0 ? bound() : usage), usage)
    return reply
  } catch (error) {
    // A call that broke off is billed, and nobody is told how much.
    const billed = scope.signal.aborted || (isHutchError(error) && error.midAnswer)
    if (reservation) settle(setup, ledger, call, billed ? reservation : amountOf(noUsage))
    throw error
  }
}
