import type { Approval, Permission } from '@hutch/core'
import chalk from 'chalk'
import { revealed } from '../output.js'
import { choicesFor, describeRequest, letterOf, readAnswer } from '../terminal/approval.js'
import type { Words } from '../terminal/words.js'
import { diffLine } from './code.js'
import { Editor } from './editor.js'
import type { Key } from './keys.js'
import { clip, hang } from './wrap.js'

/** How long the keyboard must have been still before it answers. */
const stillMs = 600

function bodyOf(request: Permission): string[] {
  const { preview, isDiff, others } = describeRequest(request)
  if (preview.length === 0) return others
  return [...(isDiff ? preview.map(diffLine) : preview), ...others.map((line) => chalk.dim(line))]
}

/** A request for approval on the screen. It is answered by a letter and Enter, so that no stray key can say yes. */
export class Question {
  readonly request: Permission
  readonly editor: Editor
  readonly #words: Words
  #stirred: number | undefined
  #open = false
  #top = 0
  #page = 1
  #wrapped?: { columns: number; rows: string[] }

  constructor(request: Permission, words: Words) {
    this.request = request
    this.editor = new Editor(words)
    this.#words = words
  }

  /** Whether keys are meant for it. Until it has been on screen with the keyboard still, they were typed ahead. */
  get open(): boolean {
    return this.#open
  }

  /** Notes a key that was typed ahead. */
  stir() {
    this.#stirred = Date.now()
  }

  /** Takes a key, and gives the answer if the key completes one. */
  press(key: Key): Approval | undefined {
    const scroll = { up: -1, down: 1, pageup: -this.#page, pagedown: this.#page }[key.name]
    const { text } = this.editor
    if (scroll) this.#top += scroll
    else if (key.name === 'escape') return readAnswer(this.request, 'n')
    else if (key.name !== 'return') this.editor.press(key)
    // An answer that is not on offer is a slip, not a no.
    else if (this.request.once && /[sa]/.test(letterOf(text) ?? '')) this.editor.text = ''
    else if (text.trim()) return readAnswer(this.request, text)
    return undefined
  }

  /** Draws it in at most `height` rows. What does not fit scrolls. */
  rows(columns: number, height: number): string[] {
    this.#stirred ??= Date.now()
    this.#open ||= Date.now() - this.#stirred >= stillMs
    const words = this.#words
    const keyStyle = this.#open ? chalk.bold.yellow : chalk.dim
    // No-break spaces keep each choice on one row.
    const choices = Array.from(choicesFor(this.request).keys(), (key) =>
      `${keyStyle(`[${key}]`)} ${words.choices[key]}`.replaceAll(' ', '\u00a0'),
    )
    const foot = hang(choices.join('  '), columns).map((row) => row.replaceAll('\u00a0', ' '))
    const title = chalk.bold.yellow(clip(words.allow(revealed(this.request.name)), columns))
    const body = this.#body(columns)
    const room = height - foot.length - 1
    if (body.length <= room) return [title, ...body, ...foot]
    this.#page = Math.max(1, room - 1)
    this.#top = Math.max(0, Math.min(this.#top, body.length - this.#page))
    const end = this.#top + this.#page
    const place = chalk.yellow(clip(words.scroll(this.#top + 1, end, body.length), columns))
    return [title, ...body.slice(this.#top, end), place, ...foot]
  }

  #body(columns: number): string[] {
    if (this.#wrapped?.columns === columns) return this.#wrapped.rows
    const { reason, covers, once } = this.request
    // The bar keeps a line of the request from passing for one of ours.
    const bar = chalk.yellow('│ ')
    const rest = chalk.yellow('┆ ')
    const rows = [
      ...(reason ? hang(revealed(reason), columns) : []),
      ...bodyOf(this.request).flatMap((line) => hang(line, columns, bar, { rest, exact: true })),
      ...(covers && !once ? hang(chalk.dim(this.#words.covers(revealed(covers))), columns) : []),
    ]
    this.#wrapped = { columns, rows }
    return rows
  }
}
