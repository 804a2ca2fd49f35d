import type { Methods, PagedMessage } from '@hutch/client'
import { type Caller, type Context, HutchError, type Session } from '@hutch/core'
import { problemOf } from '../problem.js'

type Page = Methods['session/messages'][1]

/** A transcript is kept for as long as the bot keeps its session in memory, so that scrolling reads the log once. */
const transcripts = new WeakMap<Session, { length: number; reader: string; messages: PagedMessage[] }>()

/** The last messages of a session, or those before a position, oldest first. */
export async function pageOf(
  { bot, log: logger }: Pick<Context, 'bot' | 'log'>,
  { session, before = Infinity, limit }: { session: string; before?: number; limit: number },
  caller: Caller,
): Promise<Page> {
  const log = await bot.sessions.find(session, caller)
  const { length, held } = log
  let kept = transcripts.get(log)
  const { user, role, audience } = caller
  // Each reader is shown their own copy, since a member's has passed `delivery`.
  const reader = `${role} ${user}`
  if (kept?.length !== length || kept.reader !== reader) {
    const shown = await bot.call<Pick<Page, 'messages'>>(
      'session.show',
      { session },
      { user, role, audience },
    )
    kept = { length, reader, messages: shown.messages }
    // While a turn holds the session, its length counts entries that are not stored yet.
    if (!held) transcripts.set(log, kept)
  }
  const { messages } = kept
  const end = messages.findLastIndex(({ position }) => position < before) + 1
  const earlier = Math.max(0, end - limit)
  const last = log.open ? undefined : [...log.ended.values()].at(-1)
  const failure = last && 'failure' in last ? last.failure : undefined
  const error =
    failure && problemOf(new HutchError(failure.code, failure.message, failure), caller.role, logger)
  return {
    messages: messages.slice(earlier, end),
    total: messages.length,
    earlier,
    summary: log.summary,
    error,
  }
}
