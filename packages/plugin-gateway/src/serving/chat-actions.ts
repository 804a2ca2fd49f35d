import { type Action, type Caller, HutchError, type Locale, type ModelChoice } from '@hutch/core'
import * as z from 'zod'
import { type Renewal, sessionOf } from '../conversation.js'
import { notices } from '../notices.js'
import { tables, version } from '../tables.js'
import { decide } from './approvals.js'
import type { Station } from './station.js'
import { forgetting, talkBefore } from './talk.js'
import type { Ticket } from './ticket.js'

const code = z.string().optional().describe('The code on the card, if several are waiting')
const remember = z.enum(['session', 'always']).optional().describe('Allow the same again: session or always')
const approval = z.strictObject({ code, remember })
const denial = z.strictObject({ code, reason: z.string().optional() })
const steering = z.strictObject({ text: z.string() })

const label = ({ provider, model }: ModelChoice) => `${provider} ${model}`
const modelOf = async ({ bot }: Station, { agent, session }: Caller) =>
  bot.model(agent, (await bot.sessions.read(String(session)))?.model)
const asOptions = (caller: Caller) => ({ ...caller, agent: caller.agent.name })

function turnsBefore({ lanes }: Station, { item }: Ticket): Ticket[] {
  return lanes.in(item.conversation).filter((other) => !other.item.command && other.item.order < item.order)
}

/** Stops what runs, or else what waits, or else the caller's own queued messages. Each says so in its own reply. */
async function stop(station: Station, command: Ticket, caller: Caller): Promise<string> {
  const say = notices[caller.locale]
  const turns = turnsBefore(station, command).filter(({ item }) => !item.stopped)
  const own = turns.filter(({ item }) => item.user === caller.user)
  const allowed = caller.role === 'owner' ? turns : own
  const targets = [
    allowed.filter(({ state, item }) => state === 'running' || (item.session && !item.wait)),
    allowed.filter(({ item }) => item.wait),
    own,
  ].find((found) => found.length > 0)
  if (!targets) {
    if (turns.length > 0) return say.notYours
    return (await station.bot.stop(String(caller.session), asOptions(caller)))
      ? say.stopped
      : say.nothingToStop
  }
  for (const ticket of targets) {
    const stored = ticket.update({ stopped: true })
    ticket.controller?.abort(new HutchError('stopped', 'The turn was stopped.'))
    ticket.lane?.wake(ticket)
    await stored
  }
  return ''
}

async function renew(station: Station, { item }: Ticket, caller: Caller): Promise<string> {
  const { bot, store } = station
  const { conversation: key, order: since } = item
  const last = (await store.records.get<Renewal>(tables.conversations, key))?.value
  // After a crash, it may have been done already.
  if (last?.since !== since) {
    const model = await modelOf(station, caller)
    const value: Renewal = { version, count: (last?.count ?? 0) + 1, since }
    await store.commit([
      { op: 'put', table: tables.conversations, key, value },
      ...forgetting(await talkBefore(station, item)),
    ])
    // The model was chosen for the chat, by an owner, so it outlasts the session.
    if (label(model) !== label(bot.model(caller.agent))) {
      const session = await sessionOf(station, item)
      await bot.call('model.set', model, { session, audience: item.audience, agent: item.agent })
    }
  }
  return notices[caller.locale].newSession
}

/** It stays in the inbox as an ordinary message until the turn that took it in has ended, so a crash cannot lose it. */
async function steer(station: Station, command: Ticket, text: string, caller: Caller): Promise<string> {
  await command.becomeMessage(text)
  const running = turnsBefore(station, command).find(
    ({ briefing, item }) => briefing && item.user === caller.user,
  )
  if (running && station.bot.steer(String(running.item.session), text, asOptions(caller)))
    running.steering.push(command)
  return ''
}

async function status(station: Station, command: Ticket, caller: Caller): Promise<string> {
  const say = notices[caller.locale]
  const count = (wanted: Ticket['state']) =>
    turnsBefore(station, command).filter(({ state }) => state === wanted).length
  return say.status({
    agent: caller.agent.name,
    model: label(await modelOf(station, caller)),
    user: caller.user,
    role: say.roles[caller.role],
    turns: (await station.bot.sessions.read(String(caller.session)))?.turns ?? 0,
    running: count('running'),
    queued: count('queued'),
    waiting: count('parked'),
  })
}

/** `/approve` and `/deny`, which buttons use too. */
export function answerActions(station: Station, locale: Locale, conversation?: string): Action[] {
  const { commands } = notices[locale]
  const approve: Action<z.output<typeof approval>> = {
    name: 'approve',
    description: commands.approve,
    input: approval,
    command: { words: ['code', 'remember'] },
    run(input, caller) {
      // `/approve always` has no code.
      const bare = remember.safeParse(input.code).data
      const value = { approved: true, remember: bare ?? remember.safeParse(input.remember).data }
      return decide(station, { code: bare ? undefined : input.code, conversation }, value, caller)
    },
  }
  const deny: Action<z.output<typeof denial>> = {
    name: 'deny',
    description: commands.deny,
    input: denial,
    command: { words: ['code', 'reason...'] },
    run({ code, reason }, caller) {
      const coded = /^[\da-f]{6}$/i.test(code ?? '')
      const value = {
        approved: false,
        reason: (coded ? reason : [code, reason].join(' ').trim()) || undefined,
      }
      return decide(station, { code: coded ? code : undefined, conversation }, value, caller)
    },
  }
  return [approve, deny]
}

/** The gateway's own commands, for the message that holds one. An empty answer is not sent. */
export function chatActions(station: Station, command: Ticket): Action[] {
  const { locale, conversation } = command.item
  const { commands } = notices[locale]
  const steers: Action<z.output<typeof steering>> = {
    name: 'steer',
    description: commands.steer,
    input: steering,
    command: { words: ['text...'] },
    run: ({ text }, caller) => steer(station, command, text, caller),
  }
  return [
    { name: 'stop', description: commands.stop, run: (_, caller) => stop(station, command, caller) },
    { name: 'new', description: commands.new, run: (_, caller) => renew(station, command, caller) },
    { name: 'status', description: commands.status, run: (_, caller) => status(station, command, caller) },
    steers,
    ...answerActions(station, locale, conversation),
  ]
}
