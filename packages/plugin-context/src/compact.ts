import { type Caller, HutchError, self } from '@hutch/core'
import { learntOf, roomFor, sizeOf } from './measure.js'
import type { Setup } from './settings.js'
import { summarise, summaryRoom } from './summarise.js'

/** Summarises all of a session that is not still in progress, and gives its estimated tokens before and after. */
export async function compact(
  setup: Setup,
  caller: Caller,
  id: string | undefined,
  focus: string | undefined,
) {
  const { bot } = setup.ctx
  const hint = 'Name one from `hutch session list`.'
  if (!id) throw new HutchError('input_invalid', 'There is no session to compact.', { hint })
  if (id === caller.session && !(await bot.sessions.read(id))) return { session: id, before: 0, after: 0 }
  const found = await bot.sessions.find(id, caller)
  // From a chat, only the terminal's user may change the session of another audience.
  const { audience } = caller.surface === 'chat' && caller.user !== self ? caller : found
  const scope = bot.scope({ ...caller, session: id, agent: found.agent, audience })
  return bot.sessions.update(id, scope, async (log) => {
    const before = sizeOf(log.messages)
    const tokens = summaryRoom(roomFor(setup, learntOf(log, bot.model(scope.agent, log.model))))
    const { messages, pending } = log
    const count =
      pending.length > 0 ? messages.findLastIndex(({ role }) => role === 'assistant') : messages.length
    await summarise(setup, { scope, log, tokens, focus }, count)
    return { session: id, before, after: sizeOf(log.messages) }
  })
}
