import type { TurnEvents } from '@hutch/core'
import chalk from 'chalk'
import { inert } from '../output.js'
import { duration, type Words } from '../terminal/words.js'
import { diffLine } from './code.js'
import { clip, hang } from './wrap.js'

/** How many lines of a tool's output, or of each side of an edit, are shown while it is folded. */
export const shownLines = 3

/** A call as it was announced. */
export type Call = Pick<TurnEvents['toolCall'], 'name' | 'text' | 'args'>

/** How a call ended. */
export type Outcome = Pick<TurnEvents['toolResult'], 'text' | 'isError' | 'ms'>

/** The row that names a call, behind a mark for its state. */
export function callRow(mark: string, { name, text }: Call, columns: number, ms = 0): string {
  const time = ms >= 1000 ? ` ${duration(ms)}` : ''
  return clip(`${mark} ${chalk.bold(inert(name))} ${inert(text)}`, columns - time.length) + chalk.dim(time)
}

/** A row under a call. */
export const detailRow = (line: string, columns: number) => `  ${clip(line, columns - 2)}`

const linesOf = (text: string) => (text ? inert(text).trimEnd().split('\n') : [])

/** What is worth showing of a call that has ended: the two sides of an edit, or else its output. */
function details(
  { args }: Call,
  { text, isError }: Outcome,
): { lines: string[]; style(line: string): string }[] {
  const { old_string: before, new_string: after } = args ?? {}
  if (isError || typeof before !== 'string' || typeof after !== 'string')
    return [{ lines: linesOf(text), style: isError ? chalk.red : chalk.dim }]
  return [
    { lines: linesOf(before), style: (line) => diffLine(`- ${line}`) },
    { lines: linesOf(after), style: (line) => diffLine(`+ ${line}`) },
  ]
}

/** Draws a call that has ended. Without `whole`, each part is cut to a few rows, and every cut shows as `…`. */
export function endedCall(
  call: Call,
  outcome: Outcome,
  view: { columns: number; words: Words; whole: boolean },
): string[] {
  const { columns, words, whole } = view
  const body = details(call, outcome).flatMap(({ lines, style }) => {
    // A short error is often the fix, so it is never cut.
    if (whole || (outcome.isError && lines.length <= shownLines && outcome.text.length < 600))
      return lines.flatMap((line) => hang(style(line), columns, '  '))
    const count = lines.length > shownLines + 1 ? shownLines : lines.length
    const more =
      count < lines.length
        ? [chalk.dim(`${words.moreLines(lines.length - count)} · ${words.unfoldHint}`)]
        : []
    return [...lines.slice(0, count).map((line) => style(line)), ...more].map((line) =>
      detailRow(line, columns),
    )
  })
  return [callRow(outcome.isError ? chalk.red('✗') : chalk.green('✓'), call, columns, outcome.ms), ...body]
}
