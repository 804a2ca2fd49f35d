import { isHutchError, type TurnEvent } from '@hutch/core'
import { splitMarkdown } from '@hutch/text/markdown'
import type { Outbound } from '@hutch/transport/channel'
import { notices } from '../notices.js'
import { callChannel } from './deadline.js'
import { describe, isPassing, ownerAlone } from './failures.js'
import type { Station } from './station.js'
import type { Ticket } from './ticket.js'

/** A turn that ends sooner than this costs the channel one call. */
const quickMs = 200
const firstNoteMs = 30_000
const editCallMs = 10_000
const reasoningLength = 1000
const mostActivity = 8
/** Each edit lengthens the pause before the next by this much, so that a long answer costs few calls. */
const slowing = 0.1

type Activity = NonNullable<Outbound['activity']>[number]

/** Shows a turn's chat how it is going: a typing sign, a live preview, and without a preview, a note now and then. */
export class Progress {
  /** The text of the current step. */
  text = ''
  /** What the turn had to tell the person. */
  readonly notices = new Set<string>()
  readonly #station: Station
  readonly #ticket: Ticket
  readonly #activity = new Map<string, Activity & { name: string }>()
  readonly #timers = new Map<'typing' | 'note' | 'preview', () => void>()
  #reasoning = ''
  #stepEnded = false
  #previewing: boolean
  #edits = 0
  #shown = ''
  #changed = false
  #showing: Promise<void> | undefined
  #typing: Promise<(() => unknown) | undefined> | undefined

  constructor(station: Station, ticket: Ticket) {
    const { channel, item } = ticket
    this.#station = station
    this.#ticket = ticket
    this.#previewing = station.settings.previews && channel.limits.editMs !== undefined
    this.#after('typing', quickMs, () => {
      this.#typing = (async () => channel.typing?.(item.message))().catch(() => undefined)
    })
    this.#noteAfter(firstNoteMs, 0)
  }

  /** The reasoning and the tool calls, for a channel to fold away. */
  get details(): Pick<Outbound, 'reasoning' | 'activity'> {
    const activity = Array.from(this.#activity.values(), ({ text, state }) => ({ text, state }))
    return { reasoning: this.#reasoning || undefined, activity: activity.length > 0 ? activity : undefined }
  }

  take(event: TurnEvent) {
    if (event.type === 'text') {
      this.text = this.#stepEnded ? event.text : this.text + event.text
      this.#stepEnded = false
    } else if (event.type === 'reasoning') {
      this.#reasoning = (this.#reasoning + event.text).slice(-reasoningLength).replace(/^\p{Cs}/u, '')
    } else if (event.type === 'toolCall' || event.type === 'toolResult' || event.type === 'progress') {
      this.#noteActivity(event)
    } else {
      if (event.type === 'step') this.#stepEnded = true
      if (event.type === 'notice' && (!event.internal || ownerAlone(this.#ticket.item)))
        this.notices.add(event.text)
      return
    }
    this.#changed = true
    if (this.#previewing && !this.#timers.has('preview')) this.#showAfter(quickMs)
  }

  /** Resolves once no edit is in flight, so that none can land on top of the answer. */
  async close() {
    this.#previewing = false
    for (const cancel of this.#timers.values()) cancel()
    this.#typing?.then((stop) => stop?.()).catch(() => {})
    await this.#showing
  }

  #noteActivity(event: TurnEvent & { type: 'toolCall' | 'toolResult' | 'progress' }) {
    const id = event.id ?? ''
    const known = this.#activity.get(id)
    if (event.type === 'toolResult') {
      if (known) known.state = event.isError ? 'failed' : 'done'
      return
    }
    const name = event.type === 'toolCall' ? event.name : (known?.name ?? '')
    const text = [...`${name} ${event.text.slice(0, 240)}`.replace(/\s+/g, ' ').trim()].slice(0, 120).join('')
    this.#activity.set(id, { name, text, state: 'running' })
    if (this.#activity.size > mostActivity) this.#activity.delete(String(this.#activity.keys().next().value))
  }

  #after(name: 'typing' | 'note' | 'preview', ms: number, run: () => void) {
    this.#timers.set(name, this.#station.clock.after(ms, run))
  }

  #noteAfter(ms: number, spentMs: number) {
    this.#after('note', ms, () => {
      const { item, place } = this.#ticket
      const doing = [...this.#activity.values()].findLast(({ state }) => state === 'running')?.name
      const note = notices[item.locale].working((spentMs + ms) / 1000, doing)
      const remark = (held: boolean) => held && this.#station.courier.remark(place, note)
      if (!this.#previewing || !item.draft) this.#ticket.held().then(remark, () => {})
      this.#noteAfter(ms * 2, spentMs + ms)
    })
  }

  #showAfter(ms: number) {
    this.#after('preview', ms, () => {
      if (!this.#changed) return void this.#timers.delete('preview')
      const pause = Number(this.#ticket.channel.limits.editMs) * (1 + slowing * this.#edits)
      this.#showing = this.#show()
        .then(
          () => pause,
          (error) => {
            this.#station.log.debug(`A preview failed: ${describe(this.#station, error)}`)
            this.#previewing &&= isPassing(error)
            this.#changed = true
            this.#edits += 10
            return Math.max(2 * pause, (isHutchError(error) && error.retryAfterMs) || 0)
          },
        )
        .then((ms) => (this.#previewing ? this.#showAfter(ms) : undefined))
    })
  }

  async #show() {
    const ticket = this.#ticket
    const { channel, place } = ticket
    // It must not overtake an earlier answer.
    if (ticket.item.draft?.sent === undefined && (await this.#station.courier.busy(place))) return
    this.#changed = false
    const [text = ''] = splitMarkdown(this.text.slice(0, 2 * channel.limits.size), channel.limits)
    const content = { text, ...this.details }
    const shown = JSON.stringify(content)
    // Nor may it land on the answer of a process that has taken over.
    if (shown === this.#shown || !(await ticket.held())) return
    const call = <Result>(work: (signal: AbortSignal) => Promise<Result>) =>
      callChannel(undefined, work, editCallMs)
    const preview: Outbound = {
      to: place.to,
      replyTo: place.replyTo,
      key: ticket.replyKey,
      live: true,
      ...content,
    }
    if (!ticket.item.draft) {
      await ticket.update({
        draft: { reserved: await call(async (signal) => channel.reserve?.(preview, signal)) },
      })
    }
    const { reserved, sent } = ticket.item.draft ?? {}
    const message = { ...preview, reserved }
    if (sent !== undefined) await call(async (signal) => channel.edit?.(sent, message, signal))
    else
      await ticket.update({
        draft: { reserved, sent: await call((signal) => channel.send(message, signal)) },
      })
    this.#shown = shown
    this.#edits++
  }
}
