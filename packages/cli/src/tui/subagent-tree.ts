import type { SubagentEvent } from '@hutch/plugin-subagent'
import chalk from 'chalk'
import { inert } from '../output.js'
import type { Words } from '../terminal/words.js'
import { detailRow } from './tool-call.js'

/** The children of one tool call, by id, in the order that they appeared. */
export type Children = Map<string, SubagentEvent>

/** Draws children as a tree. With no `spinner` the call is over, so whatever has not ended was cut short. */
export function treeRows(
  children: Children,
  view: { columns: number; words: Words; spinner?: string },
): string[] {
  const { columns, words, spinner } = view
  const marks = {
    queued: chalk.dim('○'),
    running: spinner ? chalk.cyan(spinner) : chalk.yellow('■'),
    waiting: chalk.yellow('?'),
    done: chalk.green('✓'),
    failed: chalk.red('✗'),
    skipped: chalk.dim('–'),
  }
  const all = [...children.values()]
  const draw = (siblings: SubagentEvent[], indent: string): string[] =>
    siblings.flatMap(({ id, text, status, steps, maxSteps, tool }, index) => {
      const isLast = index === siblings.length - 1
      const facts = [
        words.childStatus[status],
        steps > 0 && words.steps(steps, maxSteps),
        tool && inert(tool),
      ]
      const stem = chalk.dim(indent + (isLast ? '└ ' : '├ '))
      const row = `${stem}${marks[status]} ${inert(text)}  ${chalk.dim(facts.filter(Boolean).join(' · '))}`
      const below = all.filter(({ parent }) => parent === id)
      return [detailRow(row.trimEnd(), columns), ...draw(below, indent + (isLast ? '  ' : '│ '))]
    })
  return draw(
    all.filter(({ parent }) => !children.has(parent)),
    '',
  )
}
