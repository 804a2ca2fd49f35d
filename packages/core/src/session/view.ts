import type { Message, ModelChoice, ToolCall } from '../contracts/message.js'
import { addUsage, noUsage, type ToolSpec, type Usage } from '../contracts/provider.js'
import type { Audience } from '../contracts/scope.js'
import type { Wait } from '../contracts/turn.js'
import { HutchError } from '../errors.js'
import { type Entries, type Entry, logVersion } from './entries.js'

/** The key under which a session keeps the model chosen for it. */
export const modelKey = 'model'

/** How many ended turns are remembered by id. */
const rememberedTurns = 50

/** A turn that has begun and not ended. */
export interface OpenTurn {
  readonly start: Entries['turn']
  /** Its message is in the log. A crash during `turnStart` can leave a turn without one. */
  heard: boolean
  /** The model calls made so far. */
  steps: number
  usage: Usage
  /** The last text that the model wrote, after `overtaken`. */
  text: string
  /** The answers that a steering message came after. The asker is still owed them. */
  overtaken?: string
  /** The model's last reply called no tool, and nobody has spoken since. */
  answered: boolean
  /** The call whose intent is stored and whose outcome is not. */
  running?: string
  wait?: Wait
  /** The waits of the current step that have been answered. */
  answers: { wait: Wait; value: unknown; by: string; at: number }[]
}

/** Roughly the characters that a value takes in memory. */
function weigh(value: unknown): number {
  if (typeof value === 'string') return value.length
  if (typeof value !== 'object' || value === null) return 8
  let sum = 100
  for (const key in value) sum += weigh(value[key as keyof typeof value])
  return sum
}

/** What follows from a log. It is brought up to date entry by entry, so that a step costs what it adds. */
export class SessionView {
  /** The number of entries, which is the position of the next. */
  length = 0
  /** Missing until the session is made. */
  audience?: Audience
  /** The agent of the last turn. */
  agent?: string
  project?: string
  /** The start of the first thing said. */
  title = ''
  archived = false
  created = 0
  updated = 0
  turns = 0
  system = ''
  tools: readonly ToolSpec[] = []
  /** What the model sees. */
  messages: Message[] = []
  /** The position in the log of each of `messages`. */
  positions: number[] = []
  /** The calls that have no result yet. */
  pending: ToolCall[] = []
  open?: OpenTurn
  /** A rough measure of the memory that this holds. */
  weight = 0
  state = new Map<string, unknown>()
  readonly ended = new Map<string, Entries['end']>()
  /** Messages that came while calls were pending. They follow the results, since nothing may come between. */
  #held: [Message, number][] = []

  /** The model that was asked for, for the open turn or else for the session. */
  get model(): Partial<ModelChoice> | undefined {
    return this.open?.start.model ?? (this.state.get(modelKey) as ModelChoice | undefined)
  }

  apply(entry: Entry) {
    const position = this.length++
    const { open } = this
    this.updated = entry.at
    switch (entry.kind) {
      case 'session':
        if (position > 0) break
        if (entry.version > logVersion) {
          throw new HutchError('format_newer', 'This session was written by a newer Hutch.', {
            hint: 'Upgrade Hutch.',
          })
        }
        this.audience = entry.audience
        this.agent = entry.agent
        this.created = entry.at
        break
      case 'prompt':
        this.system = entry.system ?? this.system
        this.tools = entry.tools ?? this.tools
        break
      case 'turn':
        this.open = {
          start: entry,
          heard: false,
          steps: 0,
          usage: noUsage,
          text: '',
          answered: false,
          answers: [],
        }
        this.agent = entry.agent
        this.project = entry.project
        this.archived = false
        this.turns++
        break
      case 'message':
        if (open) advance(open, entry)
        this.#add(entry.message, position)
        break
      case 'intent':
        if (open) open.running = entry.callId
        break
      case 'wait':
        if (open) Object.assign(open, { wait: entry.wait, running: undefined })
        break
      case 'answer':
        if (open?.wait) open.answers.push({ ...entry, wait: open.wait })
        if (open) open.wait = undefined
        break
      case 'end':
        this.open = undefined
        this.ended.set(entry.id, entry)
        if (this.ended.size > rememberedTurns) this.ended.delete(String(this.ended.keys().next().value))
        break
      case 'state':
        if (entry.value === undefined) this.state.delete(entry.key)
        else this.state.set(entry.key, entry.value)
        break
      case 'replace':
        this.#replace(entry)
        break
      case 'compact':
        this.#compact(entry, position)
        break
      case 'rollback':
        this.#show([...entry.messages], [...entry.positions])
        this.state = new Map(entry.state)
        this.turns = entry.turns
        break
      case 'label':
        this.title = entry.title ?? this.title
        this.archived = entry.archived ?? this.archived
    }
  }

  #add(message: Message, position: number) {
    if (message.role === 'user' && this.pending.length > 0) {
      this.#held.push([message, position])
      return
    }
    if (message.role === 'assistant') {
      // Providers refuse a reply with nothing in it.
      if (!message.text.trim() && !message.toolCalls?.length) return
      this.pending = message.toolCalls ?? []
    }
    if (message.role === 'user' && !message.note)
      this.title ||= message.text.slice(0, 200).trim().replace(/\s+/g, ' ').slice(0, 60)
    this.messages.push(message)
    this.positions.push(position)
    this.weight += weigh(message)
    if (message.role !== 'tool') return
    this.pending = this.pending.filter((call) => call.id !== message.callId)
    if (this.pending.length === 0) for (const held of this.#held.splice(0)) this.#add(...held)
  }

  #replace({ position, message }: Entries['replace']) {
    const index = this.positions.lastIndexOf(position)
    const old = this.messages[index]
    if (!old) return
    this.messages[index] = message
    this.weight += weigh(message) - weigh(old)
  }

  #compact({ through, summary }: Entries['compact'], position: number) {
    const cut = this.positions.indexOf(through) + 1
    const kept = this.messages
      .slice(cut)
      .map((message) => ('native' in message ? { ...message, native: undefined } : message))
    this.#show(
      [{ role: 'user', text: summary, note: true }, ...kept],
      [position, ...this.positions.slice(cut)],
    )
  }

  #show(messages: Message[], positions: number[]) {
    this.messages = messages
    this.positions = positions
    this.weight = weigh(messages)
  }
}

/** What follows from some entries, from the first on. */
export function viewOf(entries: Iterable<Entry>): SessionView {
  const view = new SessionView()
  for (const entry of entries) view.apply(entry)
  return view
}

function advance(open: OpenTurn, { message, usage }: Entries['message']) {
  if (message.role === 'user') {
    if (message.note) return
    if (open.answered && open.text) open.overtaken = `${open.text}\n\n`
    open.heard = true
    open.answered = false
  } else if (message.role === 'tool') {
    if (open.running === message.callId) open.running = undefined
    open.wait = undefined
  } else if (usage) {
    open.steps++
    open.usage = addUsage(open.usage, usage)
    if (message.text.trim()) open.text = (open.overtaken ?? '') + message.text
    open.answered = !message.toolCalls?.length
    open.wait = undefined
    open.answers = []
  }
}
