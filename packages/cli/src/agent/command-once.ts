import { runSlash } from '@hutch/commands'
import { type Action, type Bot, HutchError, noUsage } from '@hutch/core'
import { interruption } from '../interrupt.js'
import { print, printJson, report } from '../output.js'
import { Conversation } from '../terminal/conversation.js'
import type { ConversationOptions } from '../terminal/conversation-options.js'
import { slashCommands } from '../terminal/slash-commands.js'

/** Commands that act on what is typed next, with what does their job outside the prompt. */
const flagsFor: Record<string, string> = {
  new: 'Each message starts a new session, unless you pass --continue or --resume.',
  continue: 'Pass --resume ID and no message.',
  image: 'Pass --image FILE.',
}

function withoutPrompt(action: Action): Action {
  const hint = flagsFor[action.name]
  if (!hint) return action
  const run = () => {
    throw new HutchError('input_invalid', `/${action.name} works only at the prompt.`, { hint })
  }
  return { ...action, run }
}

/** Runs the line of `-m` if it is a slash command. Gives what is left to send to the model, if anything. */
export async function commandOnce(bot: Bot, line: string, options: ConversationOptions, json: boolean) {
  const conversation = new Conversation(bot, options)
  const { session } = conversation
  const reply = await runSlash(bot, line, {
    agent: options.agent,
    project: options.project,
    session,
    own: slashCommands(conversation).map(withoutPrompt),
    signal: interruption(),
    progress: (text) => report(text, 'dim'),
  })
  if (!reply) return line
  if (reply.message !== undefined) return reply.message
  if (json) printJson({ status: 'done', session, text: reply.text, usage: noUsage })
  else print(reply.text)
  return undefined
}
