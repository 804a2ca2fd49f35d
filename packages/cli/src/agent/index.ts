import { type Bot, HutchError } from '@hutch/core'
import { type Invocation, openBot, withBot } from '../invocation.js'
import { hasTerminal } from '../output.js'
import { answerOnce } from './answer-once.js'
import { chooseModel, chooseSession } from './choose.js'
import { type AgentFlags, readMessage } from './message.js'

const addAKey =
  'Run `hutch onboard`, or set a key such as OPENAI_API_KEY, ANTHROPIC_API_KEY or DEEPSEEK_API_KEY.'

async function talk(bot: Bot, flags: AgentFlags, invocation: Invocation) {
  const { json, project } = invocation
  const interactive = flags.message === undefined && !json && !flags.stdin && hasTerminal()
  if (bot.list('provider').length === 0) {
    const error = new HutchError('provider_missing', 'No model is set up yet.', { hint: addAKey })
    const idle = !json && flags.message === undefined
    // A message that was piped in must not seem to have been answered.
    if (!idle || (!interactive && (await readMessage(flags, { wait: false })).text.trim().length > 3))
      throw error
    return (await import('./tour.js')).offerTour(error)
  }
  const { session, agent } = await chooseSession(bot, flags, invocation)
  const options = { session, agent, project, model: chooseModel(bot, flags.model), yes: flags.yes }
  if (interactive) return (await import('./interactive.js')).converse(bot, options, flags)
  const message = await readMessage(flags, { wait: flags.message === undefined && !session })
  // What is piped in may be anybody's text, so it is never a command, nor a part of one.
  const mayBeCommand = message.text === flags.message && /^\s*[/／]/.test(message.text)
  const text = mayBeCommand
    ? await (await import('./command-once.js')).commandOnce(bot, message.text, options, json)
    : message.text
  if (text !== undefined) await answerOnce(bot, { ...message, text }, options, json)
}

/** `hutch agent`. */
export async function run(flags: AgentFlags, invocation: Invocation) {
  await withBot(await openBot(invocation), (bot) => talk(bot, flags, invocation))
}
