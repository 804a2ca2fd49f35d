import chalk from 'chalk'
import { inert } from '../output.js'
import type { Words } from '../terminal/words.js'
import type { Key } from './keys.js'
import { clip, graphemes, graphemeWidth, widthOf } from './wrap.js'

/** Text beyond either limit is folded into one cell. */
const foldedCharacters = 1000
const foldedLines = 10

const wordSegmenter = new Intl.Segmenter(undefined, { granularity: 'word' })
const lineCount = (text: string) => text.trimEnd().split('\n').length
const isFolded = (text: string) =>
  text.length > foldedCharacters || (text.length > foldedLines && lineCount(text) > foldedLines)

/** The editor's rows, and the cursor's place in them. */
export interface Layout {
  rows: string[]
  x: number
  y: number
}

/** The text that is being typed. It is a list of cells, each a grapheme or a large paste, which move and go as one. */
export class Editor {
  readonly #words: Words
  #cells: string[] = []
  #cursor = 0
  #killed: string[] = []

  constructor(words: Words) {
    this.#words = words
  }

  get text(): string {
    return this.#cells.join('')
  }

  set text(text: string) {
    this.#cells = []
    this.#cursor = 0
    this.#insert(text)
  }

  /** Moves or edits as the key says. */
  press({ name, text }: Key) {
    if (text) return this.#insert(text)
    switch (name) {
      case 'enter':
      case 'alt-return':
        return this.#insert('\n')
      case 'left':
      case 'ctrl-b':
        return this.#move(this.#cursor - 1)
      case 'right':
      case 'ctrl-f':
        return this.#move(this.#cursor + 1)
      case 'ctrl-left':
      case 'alt-left':
      case 'alt-b':
        return this.#move(this.#wordEdge(-1))
      case 'ctrl-right':
      case 'alt-right':
      case 'alt-f':
        return this.#move(this.#wordEdge(1))
      case 'home':
      case 'ctrl-a':
        return this.#move(this.#lineStart())
      case 'end':
      case 'ctrl-e':
        return this.#move(this.#lineEnd())
      case 'backspace':
        return void this.#remove(Math.max(0, this.#cursor - 1))
      case 'delete':
      case 'ctrl-d':
        return void this.#remove(this.#cursor + 1)
      case 'ctrl-w':
      case 'alt-backspace':
        return this.#kill(this.#wordEdge(-1))
      case 'alt-d':
      case 'ctrl-delete':
        return this.#kill(this.#wordEdge(1))
      case 'ctrl-u':
        return this.#kill(this.#lineStart())
      case 'ctrl-k':
        return this.#kill(Math.max(this.#lineEnd(), this.#cursor + 1))
      case 'ctrl-y':
        return this.#put(this.#killed)
    }
  }

  /** Turns a backslash before the cursor into a new line. False if there is none. */
  continueLine(): boolean {
    if (this.#cells[this.#cursor - 1] !== '\\') return false
    this.#cells[this.#cursor - 1] = '\n'
    return true
  }

  /** Moves one row up or down. False if there is no such row. */
  moveRow(step: -1 | 1, columns: number): boolean {
    const { places } = this.#arrange(columns)
    const { x = 0, y = 0 } = places[this.#cursor] ?? {}
    const target = places.findLastIndex((place) => place.y === y + step && place.x <= x)
    if (target >= 0) this.#cursor = target
    return target >= 0
  }

  /** The rows around the cursor, at most `height`. */
  layout(columns: number, height: number): Layout {
    const { rows, places } = this.#arrange(columns)
    const { x = 0, y = 0 } = places[this.#cursor] ?? {}
    const top = Math.max(0, Math.min(y - (height >> 1), rows.length - height))
    return { rows: rows.slice(top, top + height), x, y: y - top }
  }

  #arrange(columns: number) {
    const rows = ['']
    const places: { x: number; y: number }[] = []
    let x = 0
    for (const cell of [...this.#cells, '']) {
      const shown = this.#shown(cell, columns)
      const width = shown === cell ? graphemeWidth(cell) : widthOf(shown)
      if (x + Math.max(1, width) > columns) {
        rows.push('')
        x = 0
      }
      places.push({ x, y: rows.length - 1 })
      if (cell === '\n') rows.push('')
      else rows[rows.length - 1] += shown
      x = cell === '\n' ? 0 : x + width
    }
    return { rows, places }
  }

  #shown(cell: string, columns: number): string {
    if (!isFolded(cell)) return cell === '\t' ? '    ' : cell
    const lines = lineCount(cell)
    const label = lines > 1 ? this.#words.pastedLines(lines) : this.#words.pastedCharacters(cell.length)
    return chalk.cyan(clip(label, columns))
  }

  #insert(typed: string) {
    const text = inert(typed)
    if (isFolded(text)) return this.#put([text])
    // An accent or the rest of an emoji may come after its start.
    const before = this.#cells[this.#cursor - 1]
    const start = before && !isFolded(before) ? this.#remove(this.#cursor - 1).join('') : ''
    this.#put(graphemes(start + text))
  }

  #put(cells: string[]) {
    this.#cells = this.#cells.slice(0, this.#cursor).concat(cells, this.#cells.slice(this.#cursor))
    this.#cursor += cells.length
  }

  #move(to: number) {
    this.#cursor = Math.max(0, Math.min(to, this.#cells.length))
  }

  #remove(to: number): string[] {
    const count = Math.abs(to - this.#cursor)
    this.#cursor = Math.min(to, this.#cursor)
    return this.#cells.splice(this.#cursor, count)
  }

  #kill(to: number) {
    const removed = this.#remove(to)
    if (removed.length > 0) this.#killed = removed
  }

  #lineStart(): number {
    return this.#cells.slice(0, this.#cursor).lastIndexOf('\n') + 1
  }

  #lineEnd(): number {
    const end = this.#cells.indexOf('\n', this.#cursor)
    return end < 0 ? this.#cells.length : end
  }

  /** The start of the word before the cursor, or the end of the one after it. Chinese has words too. */
  #wordEdge(step: -1 | 1): number {
    const from = step < 0 ? Math.max(0, this.#cursor - 200) : this.#cursor
    const near = this.#cells.slice(from, step < 0 ? this.#cursor : from + 200)
    // One code unit for each cell, so that an index into the text is an index into the cells.
    const text = near.map((cell) => (cell.length === 1 ? cell : '\ufffc')).join('')
    const words = [...wordSegmenter.segment(text)].filter(
      (word) => word.isWordLike || word.segment === '\ufffc',
    )
    const word = words.at(step < 0 ? -1 : 0)
    if (step < 0) return from + (word?.index ?? 0)
    return from + (word ? word.index + word.segment.length : near.length)
  }
}
