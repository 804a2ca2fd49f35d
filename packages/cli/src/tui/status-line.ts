import { basename } from 'node:path'
import chalk from 'chalk'
import { inert } from '../output.js'
import type { ConversationStatus } from '../terminal/conversation.js'
import type { Words } from '../terminal/words.js'

const compact = new Intl.NumberFormat('en', { notation: 'compact' })
const nearlyFull = 80

/** The agent where there is a choice, the model, and the folder. */
export function whereabouts({ agent, model, project }: ConversationStatus): string {
  const parts = [agent === 'main' ? '' : agent, model, basename(project)]
  return chalk.dim(inert(parts.filter(Boolean).join(' · ')).replace(/\s/g, ' '))
}

/** How much of the model's window the latest call took. */
export function contextUse(
  { context: { used, limit } }: ConversationStatus,
  words: Words,
  columns: number,
): string {
  if (!used || columns < 24) return ''
  if (!limit) return chalk.dim(`${words.context} ${compact.format(used)}`)
  const percent = Math.round((100 * used) / limit)
  const tokens = columns < 60 ? '' : ` (${compact.format(used)}/${compact.format(limit)})`
  return (percent >= nearlyFull ? chalk.yellow : chalk.dim)(`${words.context} ${percent}%${tokens}`)
}
