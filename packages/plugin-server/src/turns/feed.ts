import type { SessionEvent } from '@hutch/client'
import type { Audience, TurnEvent, TurnResult } from '@hutch/core'
import { Journal } from '../journal.js'

/** An event as it is kept. What a reader may see of it is decided when it is read. */
export type KeptEvent =
  | Exclude<SessionEvent, { type: 'sync' | 'end' }>
  | { type: 'end'; turn: string; result?: TurnResult; thrown?: unknown }

/** What is live in one session. A stretch is a turn from its start or an answer, to its end or a wait. */
export class Feed {
  readonly journal = new Journal<KeptEvent>()
  /** Known once a turn has been accepted, which is before the session is stored. */
  audience: Audience | undefined
  /** The turns whose stretch is queued or running, and how each comes out. */
  readonly pending = new Map<string, { result: Promise<TurnResult>; stopping: AbortController }>()
  /** The stretch that is running, and the one before it, by the place of their first event. */
  running: { turn: string; place: number } | undefined
  previous: { turn: string; place: number } | undefined
  /** How long the log was when the last stretch ended. */
  toldLength = 0
  readers = 0
  /** Stretches take turns here, so that each knows where in the log it starts. */
  queue: Promise<unknown> = Promise.resolve()
  cancelExpiry = () => {}

  begin(turn: string, position: number, text: string | undefined) {
    if (this.previous) this.journal.dropBefore(this.previous.place)
    this.running = { turn, place: this.journal.next }
    this.journal.push({ type: 'start', turn, position, text })
  }

  report(turn: string, event: TurnEvent) {
    this.journal.push({ ...event, turn })
  }

  end(turn: string, outcome: { result: TurnResult } | { thrown: unknown }) {
    this.previous = this.running ?? this.previous
    this.running = undefined
    this.pending.delete(turn)
    if (!this.journal.closed) this.journal.push({ type: 'end', turn, ...outcome })
  }

  /** Stops the stretch at the head of the queue. */
  stop() {
    this.pending.values().next().value?.stopping.abort()
  }

  /** Where the latest stretch of a turn starts, or will, if this feed has it. */
  startOf(turn: string): number | undefined {
    if (this.running?.turn === turn) return this.running.place
    if (this.pending.has(turn)) return this.journal.next
    return this.previous?.turn === turn ? this.previous.place : undefined
  }
}
