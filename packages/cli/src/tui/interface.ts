import { join } from 'node:path'
import chalk from 'chalk'
import type { Conversation, ConversationStatus } from '../terminal/conversation.js'
import { duration, type Words } from '../terminal/words.js'
import { Composer } from './composer.js'
import { Feed } from './feed.js'
import { History } from './history.js'
import type { Key } from './keys.js'
import { Question } from './question.js'
import type { Screen } from './screen.js'
import { contextUse, whereabouts } from './status-line.js'
import { type Frame, promptIndent } from './view.js'
import { clip } from './wrap.js'

const spinner = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'
/** How often something that moves by itself is drawn. */
export const tickMs = 100
const flashMs = 2500
/** A command that ends sooner than this shows no spinner. */
const patienceMs = 200

/** What each key does to a conversation, and what the foot of the screen shows of it. */
export class Interface {
  readonly feed: Feed
  readonly #conversation: Conversation
  readonly #screen: Screen
  readonly #words: Words
  readonly #composer: Composer
  readonly #changed: () => void
  #status: ConversationStatus
  #question?: Question
  #flash?: { text: string; until: number }
  /** Lines that were sent and have not been dealt with. */
  #sent = 0
  #began = 0
  #stopping = false
  /** What was said while the model wrote. It goes into the feed after that text, which it would cut in two. */
  #held: string[] = []

  constructor(parts: {
    conversation: Conversation
    status: ConversationStatus
    screen: Screen
    words: Words
    changed(): void
  }) {
    const { conversation, screen, words } = parts
    this.#conversation = conversation
    this.#status = parts.status
    this.#screen = screen
    this.#words = words
    this.#changed = parts.changed
    this.feed = new Feed(words, screen)
    const history = new History(join(conversation.bot.home, 'history.jsonl'))
    this.#composer = new Composer(words, history, (line) => conversation.complete(line))
    this.#listen()
  }

  /** Whether the frame changes with time alone. */
  get moving(): boolean {
    return this.#question ? !this.#question.open || Boolean(this.#flash) : this.#busy || Boolean(this.#flash)
  }

  get #busy() {
    return this.#sent > 0 || this.#conversation.running
  }

  press(key: Key) {
    const question = this.#question
    const leaving = this.#flash?.text === this.#words.again
    this.#flash = undefined
    if (key.name === 'ctrl-c') this.#interrupt(leaving)
    else if (key.name === 'ctrl-o') {
      this.feed.toggle()
      this.#show(this.feed.unfolded ? this.#words.unfolded : this.#words.folded)
    } else if (question?.open) this.#answer(question, key)
    else if (key.name === 'ctrl-d' && !this.#composer.editor.text) void this.#conversation.close()
    else if (key.name === 'escape') {
      if (!this.#composer.closeMenu() && !question) this.#stop()
    } else {
      question?.stir()
      const line = this.#composer.press(key, this.#screen.columns - promptIndent)
      if (line) void this.#submit(line)
    }
  }

  frame(): Frame {
    const { columns, rows } = this.#screen
    const words = this.#words
    const question = this.#question
    if (this.#flash && Date.now() > this.#flash.until) this.#flash = undefined
    const menu = question ? [] : this.#composer.menu(columns, Math.max(1, Math.min(8, Math.floor(rows / 3))))
    const height = Math.max(1, Math.floor(rows / (question ? 8 : 3)))
    const lay = () =>
      (question?.open ? question : this.#composer).editor.layout(columns - promptIndent, height)
    const room = Math.max(1, rows - lay().rows.length - 2 - Math.max(1, menu.length))
    // Drawing a question may open it, which changes whose editor is shown.
    const above = question ? ['', ...question.rows(columns, room - 1)] : this.#activity(columns)
    const prompt = lay()
    const asking = Boolean(question?.open)
    if (prompt.rows.length === 1 && !prompt.rows[0]) {
      const idle = this.#conversation.running ? words.steerPlaceholder : words.placeholder
      const placeholder = question ? (asking ? words.answerPlaceholder : '') : idle
      prompt.rows = [chalk.dim(clip(placeholder, columns - promptIndent))]
    }
    const status = this.#flash
      ? { left: chalk.yellow(this.#flash.text), right: '' }
      : { left: whereabouts(this.#status), right: contextUse(this.#status, words, columns) }
    return { above: above.slice(-room), prompt, asking, menu, status }
  }

  #activity(columns: number): string[] {
    const elapsed = Date.now() - this.#began
    if (!this.#busy || (!this.#conversation.running && elapsed < patienceMs)) return ['']
    const mark = spinner.charAt(Math.floor(Date.now() / tickMs) % spinner.length)
    const doing = this.#stopping ? this.#words.stopping : this.feed.activity
    const line = `${chalk.cyan(mark)} ${doing}… ${chalk.dim(`${duration(elapsed)} · ${this.#words.stopHint}`)}`
    const held = this.#held.map((text) => chalk.dim(clip(`❯ ${text}`, columns)))
    return [...this.feed.live(mark), '', ...held, clip(line, columns)]
  }

  #listen() {
    const { feed } = this
    const conversation = this.#conversation
    const over = () => {
      if (!conversation.running) feed.settle()
      this.#stopping = false
      this.#release()
    }
    conversation
      .on('started', () => {
        this.#began = Date.now()
        feed.begin()
      })
      .on('event', (event) => {
        feed.show(event)
        if (event.type === 'step') void this.#refresh()
        if (!feed.writing) this.#release()
      })
      .on('ended', (result) => {
        feed.end(result)
        over()
      })
      .on('failed', (error) => {
        over()
        feed.failure(error)
      })
      .on('steered', () => this.#show(this.#words.steered))
      .on('reply', (text) => {
        feed.endText()
        this.#release()
        feed.reply(text)
      })
      .on('approval', (request) => {
        feed.endText()
        this.#question = request && new Question(request, this.#words)
      })
    for (const name of ['started', 'event', 'ended', 'failed', 'steered', 'reply', 'approval'] as const)
      conversation.on(name, this.#changed)
  }

  #release() {
    for (const text of this.#held.splice(0)) this.feed.said(text)
  }

  async #submit(line: string) {
    if (!this.#busy) this.#began = Date.now()
    this.#held.push(line)
    if (!this.feed.writing) this.#release()
    this.#sent++
    await this.#conversation.submit(line)
    this.#sent--
    if (!this.#busy) {
      this.feed.settle()
      this.#stopping = false
    }
    await this.#refresh()
  }

  async #refresh() {
    // A store that is failing has already failed the turn, with its cause.
    this.#status = await this.#conversation.status().catch(() => this.#status)
    this.#changed()
  }

  #answer(question: Question, key: Key) {
    const { request, editor } = question
    const { text } = editor
    // Commands such as `/diff` help to decide, and leave the question standing.
    if (key.name === 'return' && this.#conversation.complete(text.split(' ')[0] ?? '').length > 0) {
      editor.text = ''
      return void this.#submit(text)
    }
    const approval = question.press(key)
    if (!approval) return
    if (approval.remember) {
      const lasting = this.#words.choices[approval.remember === 'always' ? 'a' : 's']
      this.feed.note(`${this.#words.allowed(request.name)} · ${lasting}`)
    }
    this.#conversation.answer(approval)
  }

  #stop() {
    this.#stopping = this.#busy
    this.#conversation.stop()
  }

  #interrupt(leaving: boolean) {
    if (leaving) return void this.#conversation.close()
    if (this.#busy && !this.#stopping) this.#stop()
    else if (!this.#composer.clear()) this.#show(this.#words.again)
  }

  #show(text: string) {
    this.#flash = { text, until: Date.now() + flashMs }
  }
}
