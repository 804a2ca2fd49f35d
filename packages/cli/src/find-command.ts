import { type Command, matchCommand, type Word } from '@hutch/commands'
import { HutchError, isHutchError } from '@hutch/core'

/** What other programs call these commands. No spelling would lead from one to the other. */
const otherNames: [RegExp, string][] = [
  [/^(chat|talk|run|ask) /, 'agent'],
  [/^(init|setup|login|configure) /, 'onboard'],
  [/^(serve|start|daemon|gateway (start|run)) /, 'gateway'],
  [/^(web|console|dashboard) /, 'ui'],
  [/^config (get|list) /, 'config show'],
  [/^plugin install /, 'plugin add'],
  [/^plugin uninstall /, 'plugin remove'],
]

function hintFor(words: Word[], off: string[], usual = ''): string {
  const plugin = off.find((name) => name === words[0]?.text)
  if (plugin) return `The plugin "${plugin}" is off. Switch it on: hutch plugin add ${plugin}`
  const line = words.map(({ text }) => `${text} `).join('')
  const meant = otherNames.find(([pattern]) => pattern.test(line))?.[1]
  if (meant) return `Did you mean "hutch ${meant}"?`
  const isMessage = line.startsWith('agent ') || /\s|[^ -~]/.test(words[0]?.text ?? '')
  return isMessage ? `${usual} To send a message: hutch agent -m "…"` : usual
}

/**
 * The command or the group that the words name. A newcomer's likely guesses are answered with what they meant, and
 * so is the name of a plugin that is `off`.
 */
export function findCommand<Found extends Command>(
  commands: readonly Found[],
  words: Word[],
  off: string[] = [],
) {
  try {
    return matchCommand(commands, words, { surface: 'cli' })
  } catch (error) {
    if (!isHutchError(error, 'command_unknown')) throw error
    throw new HutchError('command_unknown', error.message, { hint: hintFor(words, off, error.hint) })
  }
}
