import { isHutchError, type Message, type TurnEvent, type TurnEvents, type TurnResult } from '@hutch/core'
import chalk from 'chalk'
import { inert } from '../output.js'
import { duration, type Words } from '../terminal/words.js'
import { MarkdownStream, markdown } from './markdown.js'
import { replyRows } from './reply.js'
import { type Children, treeRows } from './subagent-tree.js'
import { type Call, callRow, detailRow, endedCall, shownLines } from './tool-call.js'
import { clip, hang } from './wrap.js'

const recalledMessages = 6
const recalledRows = 30
const echoedLines = 12

/**
 * Turns what happens in a conversation into rows; every kind of event is drawn here. Final rows are taken once
 * and left to the terminal's scrollback. Only what may still change is drawn again.
 */
export class Feed {
  /** Whether reasoning and tool output are shown in full. */
  unfolded = false
  readonly #words: Words
  readonly #size: { readonly columns: number }
  readonly #calls = new Map<string, Call & { began: number; progress: string[]; children: Children }>()
  #final: string[][] = []
  #answer?: { stream: MarkdownStream; begun: boolean }
  /** Whether text has come since the last tool call. If not, the answer was held back from streaming. */
  #streamed = false
  #thought?: { text: string; began: number }
  /** Draws in full what the latest turn has folded. */
  #folds: (() => string[])[] = []
  #progress: string[] = []
  #queued = false
  #notice?: string

  constructor(words: Words, size: { readonly columns: number }) {
    this.#words = words
    this.#size = size
  }

  get #columns() {
    return this.#size.columns
  }

  /** What the turn is doing, in a word or two. */
  get activity(): string {
    if (this.#queued) return this.#words.queued
    return this.#thought ? this.#words.thinking : this.#words.working
  }

  /** Whether the model is in the middle of a text. */
  get writing(): boolean {
    return this.#answer !== undefined
  }

  /** The rows that have become final since the last call. */
  take(): string[] {
    return this.#final.splice(0).flat()
  }

  /** The rows that may still change. */
  live(spinner: string): string[] {
    const columns = this.#columns
    const details = (lines: string[]) => lines.map((line) => detailRow(chalk.dim(line), columns))
    const answer = this.#answer?.stream.preview(columns) ?? []
    return [
      ...(answer.length > 0 && !this.#answer?.begun ? ['', ...answer] : answer),
      ...this.#liveThought(),
      ...[...this.#calls.values()].flatMap((call) => [
        '',
        callRow(chalk.cyan(spinner), call, columns, Date.now() - call.began),
        ...this.#tree(call.children, spinner),
        ...details(call.progress),
      ]),
      ...details(this.#progress),
    ]
  }

  /** Adds rows as a paragraph of their own. */
  add(rows: string[]) {
    if (rows.length > 0) this.#final.push([''], rows)
  }

  /** Adds a remark of Hutch's own. */
  note(text: string, style = chalk.dim) {
    this.add(hang(style(inert(text)), this.#columns))
  }

  /** Adds what the person sent. */
  said(text: string) {
    const lines = inert(text).trim().split('\n')
    const shown = lines
      .slice(0, echoedLines)
      .map((line) => (line.length > 2000 ? `${line.slice(0, 2000)}…` : line))
    const more =
      lines.length > echoedLines ? `\n${chalk.dim(this.#words.moreLines(lines.length - echoedLines))}` : ''
    this.add(hang(chalk.bold(shown.join('\n')) + more, this.#columns, chalk.cyan('❯ ')))
  }

  /** Adds the answer to a command. */
  reply(text: string) {
    this.add(replyRows(inert(text), this.#columns))
  }

  /** Adds a failure, with its fix. */
  failure(error: unknown) {
    const cause = inert(error instanceof Error ? error.message : String(error))
    const fix = isHutchError(error) && error.hint ? `\n${inert(error.hint)}` : ''
    this.add(hang(chalk.red(cause) + fix, this.#columns, chalk.red('✗ ')))
  }

  /** Adds the last few messages of a session that is resumed. */
  recall(messages: readonly Message[]) {
    const spoken = messages.filter(
      (message) =>
        message.text.trim() && (message.role === 'user' ? !message.note : message.role === 'assistant'),
    )
    if (spoken.length > recalledMessages) this.note(this.#words.earlier(spoken.length - recalledMessages))
    for (const { role, text } of spoken.slice(-recalledMessages)) {
      if (role === 'user') {
        this.said(text)
        continue
      }
      const rows = markdown(inert(text), this.#columns)
      const hidden = rows.length - recalledRows
      this.add(hidden > 1 ? [chalk.dim(this.#words.moreLines(hidden)), ...rows.slice(hidden)] : rows)
    }
  }

  /** Folds or unfolds from here on. Unfolding also shows what the latest turn has folded. */
  toggle() {
    this.unfolded = !this.unfolded
    if (this.unfolded) for (const draw of this.#folds.splice(0)) this.add(draw())
  }

  begin() {
    this.#folds = []
    this.#streamed = false
  }

  show(event: TurnEvent) {
    this.#queued = event.type === 'queued'
    switch (event.type) {
      case 'text':
        return this.#write(event.text)
      case 'reasoning':
        this.#thought ??= { text: '', began: Date.now() }
        this.#thought.text += inert(event.text)
        return
      case 'toolCall':
        this.endText()
        this.#streamed = false
        this.#calls.set(event.id, { ...event, began: Date.now(), progress: [], children: new Map() })
        return
      case 'subagent':
        this.#calls.get(event.call)?.children.set(event.id, event)
        return
      case 'progress': {
        const progress = this.#calls.get(event.id ?? '')?.progress ?? this.#progress
        progress.push(...inert(event.text.replace(/\r\n?/g, '\n')).trimEnd().split('\n').slice(-shownLines))
        progress.splice(0, progress.length - shownLines)
        return
      }
      case 'toolResult':
        return this.#endCall(event)
      case 'notice':
        this.endText()
        this.#notice = event.text
        return this.note(event.text, chalk.yellow)
      case 'step':
        return this.endText()
    }
  }

  /** Makes the reasoning and the text so far final. */
  endText() {
    this.#endThought()
    this.#addAnswer(this.#answer?.stream.end(this.#columns) ?? [])
    this.#answer = undefined
  }

  /** Leaves nothing live: the turn or the command is over. */
  settle() {
    this.endText()
    for (const call of this.#calls.values())
      this.add([callRow(chalk.yellow('■'), call, this.#columns), ...this.#tree(call.children)])
    this.#calls.clear()
    this.#progress = []
    this.#queued = false
  }

  /** Says how a turn ended. */
  end({ status, text, reason, wait }: TurnResult) {
    if (status === 'done' && !this.#streamed) this.#write(text)
    this.settle()
    if (status === 'denied') this.note(this.#words.denied(text), chalk.red)
    else if (reason === 'stop') this.note(this.#words.stopped, chalk.yellow)
    else if (status === 'stopped' && !this.#streamed) this.reply(text)
    if (wait) this.note(this.#words.waiting(`${wait.kind} ${wait.id}`), chalk.yellow)
  }

  #tree(children: Children | undefined, spinner?: string): string[] {
    return children ? treeRows(children, { columns: this.#columns, words: this.#words, spinner }) : []
  }

  #write(text: string) {
    this.#endThought()
    this.#streamed ||= text.trim() !== ''
    this.#answer ??= { stream: new MarkdownStream(), begun: false }
    this.#addAnswer(this.#answer.stream.write(inert(text), this.#columns))
  }

  #addAnswer(rows: string[]) {
    if (!this.#answer || rows.length === 0) return
    if (this.#answer.begun) this.#final.push(rows)
    else this.add(rows)
    this.#answer.begun = true
  }

  #thoughtRows(text: string): string[] {
    const bar = chalk.dim('┊ ')
    return hang(chalk.dim.italic(text.trim()), this.#columns, bar, { rest: bar })
  }

  #liveThought(): string[] {
    const text = this.#thought?.text
    if (!text) return []
    // The window moves in steps, or its rows would wrap anew with each word.
    const rows = this.#thoughtRows(text.slice(Math.max(0, Math.floor(text.length / 2000) - 1) * 2000))
    return ['', ...(this.unfolded ? rows : rows.slice(-1))]
  }

  #endThought() {
    const thought = this.#thought
    this.#thought = undefined
    if (!thought?.text.trim()) return
    const summary = `┊ ${this.#words.thought(duration(Date.now() - thought.began))} · ${this.#words.unfoldHint}`
    const whole = () => this.#thoughtRows(thought.text)
    this.add(this.unfolded ? whole() : [chalk.dim(clip(summary, this.#columns))])
    if (!this.unfolded) this.#folds.push(whole)
  }

  #endCall(result: TurnEvents['toolResult']) {
    const call = this.#calls.get(result.id) ?? { name: result.name, text: '' }
    // A refusal comes as a notice and again as the result.
    const outcome = result.text === this.#notice ? { ...result, text: '' } : result
    const draw = (whole: boolean) =>
      endedCall(call, outcome, { columns: this.#columns, words: this.#words, whole })
    const rows = draw(this.unfolded)
    this.add(rows.toSpliced(1, 0, ...this.#tree(this.#calls.get(result.id)?.children)))
    this.#calls.delete(result.id)
    if (!this.unfolded && rows.slice(1).some((row) => row.includes('…'))) this.#folds.push(() => draw(true))
  }
}
