import type { Bot } from '@hutch/core'
import { interruption } from '../interrupt.js'
import { report } from '../output.js'
import { Conversation } from '../terminal/conversation.js'
import type { ConversationOptions } from '../terminal/conversation-options.js'
import { plainPrompt } from '../terminal/plain-prompt.js'
import { wordsFor } from '../terminal/words.js'
import { type AgentFlags, readImage } from './message.js'

/** Ink reads these as it loads, and then draws nothing live or looks for a debugger. But a person is here. */
const misleading = ['CI', 'CONTINUOUS_INTEGRATION', 'DEV']

async function loadInterface() {
  const hidden = Object.entries(process.env).filter(([name]) => misleading.includes(name))
  for (const [name] of hidden) delete process.env[name]
  try {
    return await import('../tui/index.js')
  } finally {
    Object.assign(process.env, Object.fromEntries(hidden))
  }
}

/** Talks with the person at the terminal until they leave. */
export async function converse(bot: Bot, options: ConversationOptions, flags: AgentFlags) {
  const conversation = new Conversation(bot, options)
  const words = wordsFor[bot.scope({ agent: options.agent }).locale]
  const plain = flags.plain || process.env.TERM === 'dumb' || !process.stdout.isTTY
  const tui = plain ? undefined : await loadInterface()
  for (const file of flags.image ?? []) conversation.attach(await readImage(file))
  await conversation.open()
  // The plain prompt takes SIGINT for Ctrl-C.
  const ending = interruption(plain ? ['SIGHUP', 'SIGTERM'] : undefined)
  ending.addEventListener('abort', () => conversation.close())
  await (tui ? tui.runInterface(conversation, words) : plainPrompt(conversation, words))
  await conversation.close()
  const { session, turns } = await conversation.status()
  if (turns > 0) report(`${words.resume} hutch agent --resume ${session}`, 'dim')
}
