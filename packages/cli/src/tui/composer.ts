import type { Completion } from '@hutch/commands'
import chalk from 'chalk'
import { inert } from '../output.js'
import type { Words } from '../terminal/words.js'
import { Editor } from './editor.js'
import type { History } from './history.js'
import type { Key } from './keys.js'
import { clip, widthOf } from './wrap.js'

/** The prompt: an editor, with the history and a menu of commands behind the arrow keys. */
export class Composer {
  readonly editor: Editor
  readonly #history: History
  readonly #complete: (line: string) => Completion[]
  #menu: Completion[] = []
  #selected = 0

  constructor(words: Words, history: History, complete: (line: string) => Completion[]) {
    this.editor = new Editor(words)
    this.#history = history
    this.#complete = complete
  }

  /** Takes a key, and gives the text if the key sends it. */
  press(key: Key, columns: number): string | undefined {
    const { editor } = this
    const before = editor.text
    const choice = this.#menu[this.#selected]
    if (key.name === 'return') {
      // After a space the menu only lists what may follow, and Enter sends what is there.
      const chosen = choice && (this.#selected > 0 || !before.endsWith(' '))
      return editor.continueLine() ? undefined : this.#send(chosen ? choice.line : before)
    }
    if (key.name === 'up' || key.name === 'ctrl-p') this.#step(-1, columns)
    else if (key.name === 'down' || key.name === 'ctrl-n') this.#step(1, columns)
    else if (key.name === 'tab' && choice) editor.text = `${choice.line} `
    else editor.press(key)
    if (editor.text !== before) this.#offer()
    return undefined
  }

  /** Empties the editor. False if it was empty. */
  clear(): boolean {
    const had = this.editor.text !== ''
    this.editor.text = ''
    this.#history.rewind()
    this.closeMenu()
    return had
  }

  /** False if the menu was not open. */
  closeMenu(): boolean {
    this.#selected = 0
    return this.#menu.splice(0).length > 0
  }

  /** The menu around the selected command, in at most `height` rows. */
  menu(columns: number, height: number): string[] {
    const top = Math.max(0, this.#selected - height + 1)
    const width = Math.max(0, ...this.#menu.map(({ line }) => widthOf(line)))
    return this.#menu.slice(top, top + height).map(({ line, description }, index) => {
      const name = inert(line).padEnd(Math.min(width, columns >> 1))
      const head = top + index === this.#selected ? chalk.cyan(`› ${name}`) : `  ${name}`
      return clip(`${head}  ${chalk.dim(inert(description))}`, columns)
    })
  }

  #offer() {
    const { text } = this.editor
    const found = this.#history.isShowing(text) || text.length > 200 ? [] : this.#complete(text)
    // What is typed in full comes first, so that Enter never runs a longer command in its place.
    const isExact = ({ line }: Completion) => Number(line.toLowerCase() === text.toLowerCase())
    this.#menu = found.sort((one, other) => isExact(other) - isExact(one))
    this.#selected = 0
  }

  #step(step: -1 | 1, columns: number) {
    const count = this.#menu.length
    if (count > 0) this.#selected = (this.#selected + step + count) % count
    else if (!this.editor.moveRow(step, columns)) {
      const entry = this.#history.step(step, this.editor.text)
      if (entry !== undefined) this.editor.text = entry
    }
  }

  #send(text: string): string | undefined {
    this.clear()
    if (!text.trim()) return undefined
    this.#history.add(text)
    return text
  }
}
