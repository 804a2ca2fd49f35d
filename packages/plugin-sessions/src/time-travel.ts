import { type Bot, type Caller, HutchError, newId, type Session, self, viewOf } from '@hutch/core'
import { pickTurn } from './history.js'

const unfinished = {
  en: 'The session has an unfinished turn. Stop it first, with /stop.',
  zh: '会话中还有未结束的一轮，请先用 /stop 停止。',
}

/** The caller, in the audience of a session that they found. From a chat, only the terminal's user enters another. */
export function within(bot: Bot, caller: Caller, { id, audience }: Session) {
  const isConfined = caller.surface === 'chat' && caller.user !== self
  return bot.scope({
    ...caller,
    agent: caller.agent.name,
    session: id,
    audience: isConfined ? caller.audience : audience,
  })
}

/** Copies a session up to the end of a turn. The copy has the same audience. */
export async function fork(
  bot: Bot,
  caller: Caller,
  from: Session,
  turn: number | undefined,
  session = newId(),
) {
  if (await bot.sessions.read(session))
    throw new HutchError('input_invalid', `The session "${session}" exists.`, {
      hint: 'Name another with --as.',
    })
  const entries = await bot.sessions.entries(from.id)
  const { number, to } = pickTurn(entries, turn)
  // The log is the store's own, so it may be taken whole, which is otherwise for owners.
  const asker = {
    user: caller.user,
    role: 'owner' as const,
    audience: from.audience,
    agent: caller.agent.name,
  }
  await bot.call('session.import', { session, log: entries.slice(0, to) }, asker)
  return { session, from: from.id, turn: number }
}

/** Takes a turn, and all after it, out of the conversation. They stay in the log. */
export function rollBack(bot: Bot, caller: Caller, session: Session, turn: number | undefined) {
  const scope = within(bot, caller, session)
  return bot.sessions.update(session.id, scope, async (log) => {
    if (log.open) throw new HutchError('input_invalid', unfinished[caller.locale])
    const entries = await bot.sessions.entries(log.id)
    const { number, from } = pickTurn(entries, turn, caller.locale)
    const { messages, positions, state, turns } = viewOf(entries.slice(0, from))
    const { denied } = await bot.hook('sessionRollback', { session: log.id, turns }, scope)
    if (denied !== undefined) throw new HutchError('denied', denied)
    log.stage({ kind: 'rollback', to: from, messages, positions, state: [...state], turns })
    return { session: log.id, turns: number - 1 }
  })
}
