import {
  type Approval,
  type Audience,
  type Change,
  type Channel,
  type Inbound,
  isHutchError,
  type Locale,
  type Role,
  type Row,
  type Store,
} from '@hutch/core'
import { keyOf } from '../keys.js'
import { notices } from '../notices.js'
import { type Draft, type Mail, posting } from '../outbox.js'
import type { Place } from '../service.js'
import { tables, version } from '../tables.js'
import type { Lane } from './lane.js'
import type { Station } from './station.js'

/** An approval that has been asked for. */
export interface Request {
  /** What people type after `/approve`. */
  code: string
  tool: string
  /** The start of what the cards show. */
  summary: string
  approver: 'owner' | 'asker'
  expires: number
  once?: boolean
  /** The cards that still have their buttons, and the conversations that they are in. */
  cards: (Place & { key: string; conversation: string })[]
}

/** A message in the inbox. */
export interface Item {
  version: number
  /** Also the id of its turn. */
  key: string
  order: number
  channel: string
  conversation: string
  message: Inbound
  command: boolean
  /** Its text came from a command, so the channel's own does not replace it. */
  rewritten?: boolean
  user: string
  role: Role
  audience: Audience
  agent: string
  locale: Locale
  /** Chosen when it first runs. */
  session?: string
  /** The conversation's own session, if that was waiting and this runs beside it. */
  beside?: string
  /** How often it was begun and not seen to an end, and how often of those it ran alone. */
  begun?: number
  begunAlone?: number
  /** How often its turn has paused. Each stretch has a reply of its own. */
  pauses?: number
  draft?: Draft
  /** The id of what its turn waits for. */
  wait?: string
  request?: Request
  answer?: { id: string; value: Approval; user?: string; role?: Role }
  stopped?: boolean
}

/** The change that stores an item. */
export function putItem(item: Item): Change & { op: 'put' } {
  const { key, conversation: group, order } = item
  return { op: 'put', table: tables.inbox, key, value: item, group, order }
}

/** Whether an item's turn waits, and has not been told to go on. */
export const isWaiting = ({ wait, answer, stopped }: Item) => Boolean(wait) && !answer && !stopped

/** A ticket for a row of the inbox, unless it is from a newer Hutch or its channel is not set up. */
export function ticketFor(station: Station, row: Row<Item>, lane?: Lane): Ticket | undefined {
  const channel = station.bot.list('channel').find(({ name }) => name === row.value.channel)
  return channel && row.value.version <= version ? new Ticket(station, channel, row, lane) : undefined
}

/** The rows of the messages whose turns have paused. Some may have been told to go on. */
export async function pausedRows({ records }: Store): Promise<Row<Item>[]> {
  const keys = (await records.list(tables.waiting)).map(({ key }) => key)
  return records.getMany<Item>(tables.inbox, keys)
}

/** The messages whose turns wait, whichever process has their conversations in hand. */
export async function waitingTickets(station: Station): Promise<Ticket[]> {
  const rows = await pausedRows(station.store)
  return rows.flatMap((row) => (isWaiting(row.value) && ticketFor(station, row)) || [])
}

/** Where the answer to a message goes. */
export function replyPlace(channel: string, { id, chat, thread }: Inbound) {
  return { channel, to: thread ? { chat, thread } : { chat }, replyTo: id }
}

/** A message of the inbox, as this process knows it. Each write fails if another process has written since. */
export class Ticket {
  item: Item
  readonly channel: Channel
  state: 'queued' | 'running' | 'parked' | 'closed' = 'queued'
  /** Something happened while it ran that it has to look at. */
  woken = false
  controller?: AbortController
  /** Set while its turn runs here: the text that rides with the message, by name. */
  briefing?: Record<string, string>
  /** Messages that its turn has taken in with `/steer`. They leave the inbox with its reply. */
  readonly steering: Ticket[] = []
  /** Cancels the timer that it has while it is queued or parked. */
  cancelTimer?: () => void
  /** Set if this process has its conversation in hand. */
  readonly lane?: Lane
  readonly #station: Station
  #version: number
  #written: Promise<unknown> = Promise.resolve()

  constructor(station: Station, channel: Channel, row: Row<Item>, lane?: Lane) {
    this.#station = station
    this.channel = channel
    this.item = row.value
    this.#version = row.version
    this.lane = lane
  }

  /** Takes in what was stored from outside its lane, as the answer to an approval is. */
  catchUp(row: Row<Item>) {
    if (row.version <= this.#version) return
    this.item = row.value
    this.#version = row.version
  }

  /** Whether it is still this process's to answer. One that was frozen may have been taken for dead. */
  async held(): Promise<boolean> {
    const known = this.#version
    const row = await this.#station.store.records.get(tables.inbox, this.item.key)
    await this.#written
    if (row && row.version >= known && row.version <= this.#version) return this.state !== 'closed'
    if (this.state !== 'closed')
      this.lane?.drop(new Error('Another process has taken the conversation over.'))
    return false
  }

  get place() {
    return replyPlace(this.item.channel, this.item.message)
  }

  /** The key of this stretch's reply, and so of its preview. */
  get replyKey(): string {
    return keyOf(this.item.key, 'reply', this.item.pauses ?? 0)
  }

  /** The changes that send this stretch's reply, in the place of its preview if it has one. */
  reply(text: string, more?: Partial<Mail>): Change[] {
    const { draft, locale } = this.item
    const apology = notices[locale].undelivered
    return posting(this.#station, { ...this.place, key: this.replyKey, draft, text, apology, ...more })
  }

  /** Changes the item at once, and in the store together with `alongside`. */
  update(changed: Partial<Item>, alongside: Change[] = []): Promise<void> {
    const before = this.item
    const after = { ...before, ...changed }
    this.item = after
    return this.#write(after, alongside).catch((error) => {
      if (this.item === after) this.item = before
      throw error
    })
  }

  /** Turns a command into the ordinary message that it stands for, at its own place in the queue. */
  becomeMessage(text: string): Promise<void> {
    return this.update({ command: false, rewritten: true, begun: 0, message: { ...this.item.message, text } })
  }

  /** Takes the item out of the inbox, together with `alongside`. */
  close(alongside: Change[]): Promise<void> {
    return this.#write(undefined, alongside)
  }

  #write(item: Item | undefined, alongside: Change[]): Promise<void> {
    const writing = this.#written.then(async () => {
      if (this.state === 'closed') return
      const { key, wait } = item ?? this.item
      const expect = this.#version
      // Once the turn has left off, what steered it is in the session's log.
      const steered = this.briefing ? [] : this.steering
      const changes: Change[] = [
        item ? { ...putItem(item), expect } : { op: 'delete', table: tables.inbox, key, expect },
        ...steered.map(({ item: { key } }): Change => ({ op: 'delete', table: tables.inbox, key })),
      ]
      const listed = { table: tables.waiting, key }
      if (wait) changes.push(item ? { op: 'put', ...listed, value: version } : { op: 'delete', ...listed })
      await this.#station.store.commit([...changes, ...alongside]).catch((error) => {
        if (isHutchError(error, 'store_conflict')) this.lane?.drop(error)
        throw error
      })
      this.#version = expect + 1
      for (const ticket of item ? steered : [...steered, this]) ticket.state = 'closed'
    })
    this.#written = writing.catch(() => {})
    return writing
  }
}
