import type { TurnEvent, TurnResult } from '@hutch/core'
import { inert, report } from '../output.js'
import type { Words } from './words.js'

function firstLine(text: string): string {
  const [line = ''] = inert(text.slice(0, 1000)).trim().split('\n')
  return line.length > 160 ? `${line.slice(0, 159)}…` : line
}

/** Writes a turn as plain lines. The answer streams to standard output if `live`; all else goes to standard error. */
export class Transcript {
  readonly #live: boolean
  readonly #words: Words
  /** The model's text since its last tool call. Only the end shows whether it was the answer. */
  #text = ''
  #midLine = false
  #thinking = false
  /** A refused call's result repeats the notice that was given for it. */
  readonly #noticed = new Set<string>()

  constructor({ live, words }: { live: boolean; words: Words }) {
    this.#words = words
    this.#live = live
  }

  /** Ends a line of the answer, so that something else can be written. */
  endLine() {
    if (this.#midLine) process.stdout.write('\n')
    this.#midLine = false
  }

  show(event: TurnEvent) {
    if (event.type === 'text') this.#write(event.text)
    else if (event.type === 'toolCall') {
      if (!this.#live && this.#text.trim()) report(this.#text.trim())
      this.#text = ''
      this.#note(`→ ${event.name} ${firstLine(event.text)}`)
    } else if (event.type === 'toolResult') {
      const summary = this.#noticed.has(event.text) ? this.#words.notRun : firstLine(event.text)
      this.#note(`  ${event.isError ? '✗' : '✓'} ${summary}`, event.isError ? 'red' : 'dim')
    } else if (event.type === 'progress') this.#note(event.text.trimEnd().replace(/^/gm, '  '))
    else if (event.type === 'notice') this.#note(event.text, 'yellow')
    else if (event.type === 'queued') this.#note(`${this.#words.queued}…`)
    else if (event.type === 'reasoning' && this.#live && !this.#thinking)
      this.#note(`${this.#words.thinking}…`)
    if (event.type === 'notice') this.#noticed.add(event.text)
    this.#thinking = event.type === 'reasoning'
  }

  /** Says how the turn ended, and shows an answer that was held back from streaming. */
  end({ status, text, reason, wait, session }: TurnResult) {
    if (status === 'denied') this.#note(this.#words.denied(text), 'red')
    else if (!this.#text.trim()) this.#write(text)
    if (reason === 'stop') this.#note(this.#words.stopped, 'yellow')
    if (wait) {
      const { waiting, resume } = this.#words
      this.#note(`${waiting(`${wait.kind} ${wait.id}`)} ${resume} hutch agent --resume ${session}`, 'yellow')
    }
    this.endLine()
    this.#text = ''
  }

  #write(text: string) {
    this.#text += text
    const shown = this.#live && inert(text)
    if (!shown) return
    process.stdout.write(shown)
    this.#midLine = !shown.endsWith('\n')
  }

  #note(text: string, style: Parameters<typeof report>[1] = 'dim') {
    this.endLine()
    report(text, style)
  }
}
