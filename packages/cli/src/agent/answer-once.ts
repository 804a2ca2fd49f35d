import { type Approve, type Bot, HutchError } from '@hutch/core'
import { interruption } from '../interrupt.js'
import { hasTerminal, print, printJson, report } from '../output.js'
import { approveAll, type ConversationOptions } from '../terminal/conversation-options.js'
import { Transcript } from '../terminal/transcript.js'
import { wordsFor } from '../terminal/words.js'
import type { Message } from './message.js'

function approver({ yes }: ConversationOptions, transcript: Transcript): Approve {
  if (yes) return approveAll
  return async (request, turn) => {
    if (!hasTerminal())
      return {
        approved: false,
        reason: 'It needs approval, and there is no terminal to ask in. Use one, or pass --yes.',
      }
    const { askOnce } = await import('../terminal/plain-approval.js')
    transcript.endLine()
    return askOnce(request, wordsFor[turn.locale], turn.signal)
  }
}

/** Runs one turn. With no message, it finishes the turn that the session was left in. */
export async function answerOnce(bot: Bot, message: Message, options: ConversationOptions, json: boolean) {
  const live = !json && process.stdout.isTTY
  const transcript = new Transcript({ live, words: wordsFor[bot.scope({ agent: options.agent }).locale] })
  const { yes: _, ...sending } = options
  const common = { signal: interruption(), approve: approver(options, transcript) }
  const empty = !message.text.trim() && message.images.length === 0
  const unfinished = empty && options.session && (await bot.sessions.read(options.session))?.open
  if (empty && !unfinished)
    throw new HutchError('input_invalid', 'There is no message.', {
      hint: 'Give one with -m "…", or pipe it in.',
    })

  const turn = unfinished
    ? bot.resume(String(options.session), common)
    : bot.send(message, { ...sending, ...common })
  try {
    for await (const event of turn) transcript.show(event)
  } finally {
    transcript.endLine()
  }
  const result = await turn.result
  const { status, session, text, usage, wait } = result
  // Another program is to answer this, so it is told how, with or without --json.
  if (wait?.kind === 'agent_response') return printJson({ session, text, usage, ...Object(wait.data) })
  if (json) printJson({ status, session, text, usage })
  else if (!live && text && status !== 'denied') print(text)
  transcript.end(result)
  if (status === 'denied' || status === 'stopped') process.exitCode ||= 1
  if (!json && status !== 'denied' && process.stderr.isTTY) report(`hutch agent --resume ${session}`, 'dim')
}
