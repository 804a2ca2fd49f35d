import { EventEmitter } from 'node:events'
import { type Completion, complete, isSlashCommand, runSlash } from '@hutch/commands'
import {
  type Action,
  type Approval,
  type Approve,
  type Bot,
  type ImageInput,
  type Input,
  type ModelChoice,
  newId,
  type Permission,
  type TurnEvent,
  type TurnHandle,
  type TurnResult,
} from '@hutch/core'
import { approveAll, type ConversationOptions } from './conversation-options.js'
import { slashCommands } from './slash-commands.js'

/** What a conversation tells whatever draws it. No text here is safe to draw until it has passed `inert`. */
export interface ConversationEvents {
  /** A turn has begun. Exactly one `ended` or `failed` follows. */
  started: []
  event: [TurnEvent]
  ended: [TurnResult]
  /** A turn or a command has failed. */
  failed: [unknown]
  /** A message has joined the running turn. */
  steered: [string]
  /** The answer to a slash command, in Markdown. */
  reply: [string]
  /** The request that waits for `answer`, or nothing once none does. */
  approval: [Permission | undefined]
  closed: []
}

/** Where a conversation stands. */
export interface ConversationStatus extends ModelChoice {
  session: string
  agent: string
  project: string
  turns: number
  /** The tokens of the latest model call that was seen, and how many the model can take. */
  context: { used?: number; limit?: number }
}

/** The terminal's side of a talk with a bot: the session, commands, steering and approvals. It draws nothing. */
export class Conversation extends EventEmitter<ConversationEvents> {
  readonly bot: Bot
  session: string
  readonly #options: ConversationOptions
  readonly #own: Action[] = slashCommands(this)
  readonly #waiting: { request: Permission; resolve(approval: Approval): void }[] = []
  readonly #turns = new Set<TurnHandle>()
  #images: ImageInput[] = []
  #commands = new AbortController()
  #drawn: Promise<void> = Promise.resolve()
  #modelSet = false
  #used: number | undefined

  constructor(bot: Bot, options: ConversationOptions) {
    super()
    this.bot = bot
    this.session = options.session ?? newId()
    this.#options = options
  }

  /** Whether a turn is running. */
  get running(): boolean {
    return this.#turns.size > 0
  }

  /** The request that waits for `answer`. */
  get approval(): Permission | undefined {
    return this.#waiting[0]?.request
  }

  get #asker() {
    const { agent, project } = this.#options
    return { agent, project, session: this.session }
  }

  /** Makes `--model` the session's model, so that `/model` shows it and `/model set` can change it. */
  async open() {
    const { agent } = this.bot.scope(this.#asker)
    const choice = this.bot.model(agent, this.#options.model)
    if (!this.#options.model || this.#modelSet) return
    this.#modelSet = true
    await this.bot.call('model.set', choice, this.#asker)
  }

  /** Takes a line that the person typed: a command, or a message that steers the running turn or starts one. */
  async submit(line: string): Promise<void> {
    if (!line.trim()) return
    try {
      const text = isSlashCommand(line, this.#slashActions()) ? await this.#command(line) : line
      if (text === undefined) return
      const input = { text, images: this.#images.splice(0) }
      if ([...this.#turns].some((turn) => turn.steer(input))) return void this.emit('steered', line)
      await this.#send(input)
    } catch (error) {
      this.emit('failed', error)
    }
  }

  /** Goes on with a turn that was waiting or was cut short. */
  resume(): Promise<void> {
    return this.#follow(this.bot.resume(this.session, { approve: this.#approve }))
  }

  /** Stops the running turn and commands. False if no turn was running. */
  stop(): boolean {
    this.#commands.abort(new Error('Stopped.'))
    this.#commands = new AbortController()
    for (const turn of this.#turns) turn.stop()
    return this.running
  }

  /** Answers the request that waits. False if none does. */
  answer(approval: Approval): boolean {
    const waiting = this.#waiting.shift()
    if (!waiting) return false
    this.emit('approval', this.approval)
    waiting.resolve(approval)
    return true
  }

  /** Sends a picture along with the next message. */
  attach(image: ImageInput) {
    this.#images.push(image)
  }

  /** Leaves this session for a new one. */
  async startAnew() {
    for (const turn of this.#turns) turn.stop()
    await this.#drawn
    this.session = newId()
    this.#images = []
    this.#used = undefined
    this.#modelSet = false
    await this.open()
  }

  /** The ways to go on with a line that starts with a slash. */
  complete(line: string): Completion[] {
    return complete(line, this.#slashActions(), { locale: this.bot.scope(this.#asker).locale })
  }

  /** Whether the session has a turn that `resume` would go on with. */
  async unfinished(): Promise<boolean> {
    return !this.running && Boolean((await this.bot.sessions.read(this.session))?.open?.heard)
  }

  async status(): Promise<ConversationStatus> {
    const log = await this.bot.sessions.read(this.session)
    const choice = this.bot.model(this.bot.scope(this.#asker).agent, log?.model)
    const provider = this.bot.list('provider').find(({ name }) => name === choice.provider)
    const turns = log?.turns ?? 0
    return {
      ...this.#asker,
      ...choice,
      turns,
      context: { used: this.#used, limit: provider?.windowLimit?.(choice.model) },
    }
  }

  /** Stops what runs, then tells whatever draws the conversation to end. */
  async close() {
    this.stop()
    await this.#drawn
    this.emit('closed')
  }

  #slashActions(): Action[] {
    return [...this.#own, ...this.bot.list('action')]
  }

  /** Runs a command, and gives the message that it wants sent, if any. */
  async #command(line: string): Promise<string | undefined> {
    const progress = (text: string) => this.emit('event', { type: 'progress', text })
    const reply = await runSlash(this.bot, line, {
      ...this.#asker,
      own: this.#own,
      progress,
      signal: this.#commands.signal,
    })
    if (reply?.text) this.emit('reply', reply.text)
    return reply?.message
  }

  #send(input: Input): Promise<void> {
    return this.#follow(this.bot.send(input, { ...this.#asker, approve: this.#approve }))
  }

  /** A turn that was sent just as the last one ended is told only after it. */
  #follow(turn: TurnHandle): Promise<void> {
    this.#turns.add(turn)
    this.#drawn = this.#drawn.then(async () => {
      this.emit('started')
      const outcome = await this.#relay(turn).then(
        (result) => () => this.emit('ended', result),
        (error) => () => this.emit('failed', error),
      )
      this.#turns.delete(turn)
      if (this.#waiting.splice(0).length > 0) this.emit('approval', undefined)
      outcome()
    })
    return this.#drawn
  }

  async #relay(turn: TurnHandle): Promise<TurnResult> {
    for await (const event of turn) {
      if (event.type === 'step') this.#used = event.usage.input + event.usage.output
      this.emit('event', event)
    }
    return turn.result
  }

  readonly #approve: Approve = async (request, turn) => {
    if (this.#options.yes) return approveAll(request, turn)
    // The events before the request are still on their way to the screen.
    await new Promise(setImmediate)
    turn.signal.throwIfAborted()
    return new Promise<Approval>((resolve) => {
      if (this.#waiting.push({ request, resolve }) === 1) this.emit('approval', request)
    })
  }
}
