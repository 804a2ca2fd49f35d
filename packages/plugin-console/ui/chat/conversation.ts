import {
  type Meta,
  type Methods,
  type PagedMessage,
  type Problem,
  RpcError,
  type SessionEvent,
} from '@hutch/client'
import type { SessionSummary, TurnResult, Wait } from '@hutch/core'
import type { SubagentEvent } from '@hutch/plugin-subagent'
import { call, refresh } from '../actions.js'
import { explain } from '../format.js'
import { t } from '../preferences.js'
import { createStore } from '../store.js'
import { type Row, rowsOf, withEvent } from './rows.js'

const pageSize = 200

type Page = Omit<Methods['session/messages'][1], 'summary'> & Pick<State, 'summary'>

interface State {
  /** Missing until the first page has loaded. */
  rows?: Row[]
  /** Missing until the session has been stored. */
  summary?: SessionSummary
  /** How many messages come before those that are loaded. */
  earlier: number
  /** The last change added rows at the top, so that the list must hold its place from the end. */
  prepended?: boolean
  running: boolean
  wait?: Wait
  /** Why the last turn failed. */
  error?: Problem
  branches: SubagentEvent[]
}

function noticeOf({ status, reason, text }: TurnResult): string | undefined {
  if (status === 'denied') return text
  if (reason === 'length') return t('The reply reached the model’s limit.', '回复达到了模型的长度上限。')
  return status === 'stopped' ? t('Stopped.', '已停止。') : undefined
}

/** One session as the chat shows it: the stored messages, and on top of them the events of a running turn. */
export class Conversation {
  readonly meta: Meta & { session: string }
  readonly state = createStore<State>({ earlier: 0, running: false, branches: [] })
  #messages: PagedMessage[] = []
  /** Notices and the answers to commands, which the session does not store. */
  #asides: Row[] = []
  #position = 0
  #loadingEarlier = false

  constructor(session: string) {
    this.meta = { session }
  }

  /** Takes in one event of the session. */
  async receive(event: SessionEvent) {
    const { rows = [], branches } = this.state.get()
    if (event.type === 'sync') {
      const isKnown = this.state.get().rows !== undefined
      this.#update({ ...(await this.#latest()), running: event.running, wait: event.wait })
      // Something has happened elsewhere, which the lists and the drawers may show too.
      if (isKnown) void refresh()
    } else if (event.type === 'start') {
      this.#position = event.position
      const kept = rows.filter(({ position }) => position < event.position)
      this.#update({
        rows: withEvent(kept, event, event.position),
        running: true,
        wait: undefined,
        error: undefined,
      })
    } else if (event.type === 'end') {
      this.#update({ ...(await this.#latest()), running: false, wait: event.result?.wait })
      const notice = event.result && noticeOf(event.result)
      if (notice) this.aside('notice', notice)
      // A turn that failed before it began has left nothing in the session.
      if (event.error && !this.state.get().error) this.aside('error', explain(event.error))
      void refresh()
    } else if (event.type === 'subagent') {
      const known = branches.findIndex(({ id }) => id === event.id)
      this.#update({ branches: known < 0 ? [...branches, event] : branches.with(known, event) })
    } else if (event.type === 'notice') this.aside('notice', event.text)
    else this.#update({ rows: withEvent(rows, event, this.#position) })
  }

  /** Shows something that is no part of the session. */
  aside(kind: 'notice' | 'error' | 'output', text: string) {
    const { rows = [] } = this.state.get()
    const row = { key: `aside.${this.#asides.length}`, position: rows.at(-1)?.position ?? 0, kind, text }
    this.#asides.push(row)
    this.#update({ rows: [...rows, row] })
  }

  /** Reads the messages again, after something other than a turn has changed them. */
  async reload() {
    const latest = await this.#latest()
    const { running, summary } = this.state.get()
    this.#update(running ? { summary: latest.summary ?? summary } : latest)
  }

  /** Loads the page before the oldest message that is shown. */
  async loadEarlier() {
    const before = this.#messages[0]?.position
    if (this.#loadingEarlier || this.state.get().earlier === 0 || before === undefined) return
    this.#loadingEarlier = true
    try {
      const { messages, earlier } = await this.#page({ before })
      if (this.#messages[0]?.position !== before) return
      this.#messages = [...messages, ...this.#messages]
      // The page may end with calls whose results begin the next.
      const older = rowsOf(this.#messages.slice(0, 2 * pageSize)).filter(({ position }) => position < before)
      this.#update({ rows: [...older, ...(this.state.get().rows ?? [])], earlier, prepended: true })
    } finally {
      this.#loadingEarlier = false
    }
  }

  /** The last page, after whatever was loaded before it and still joins on. */
  async #latest(): Promise<Partial<State>> {
    const [page, branches] = await Promise.all([
      this.#page({}).catch(() => undefined),
      // There is no such action while the subagent plugin is off.
      call<SubagentEvent[]>('subagent.tree', { session: this.meta.session }).catch(() => []),
    ])
    // The server has gone away. The stream will sync again once it is back.
    if (!page) return {}
    const joint = Math.max(
      0,
      this.#messages.findIndex(({ position }) => position === page.messages[0]?.position),
    )
    this.#messages = [...this.#messages.slice(0, joint), ...page.messages]
    const rows = [...rowsOf(this.#messages), ...this.#asides].sort(
      (one, other) => one.position - other.position,
    )
    return { rows, earlier: page.earlier - joint, summary: page.summary, error: page.error, branches }
  }

  async #page(range: { before?: number }): Promise<Page> {
    try {
      return await call<Page>('session.messages', { session: this.meta.session, limit: pageSize, ...range })
    } catch (error) {
      if (!(error instanceof RpcError)) throw error
      if (error.code === 'session_unknown') return { messages: [], total: 0, earlier: 0 }
      this.aside('error', explain(error))
      throw error
    }
  }

  #update(change: Partial<State>) {
    this.state.set({ ...this.state.get(), prepended: false, ...change })
  }
}
