import type { Desk } from './desk.js'
import type { SubagentEvent } from './events.js'
import { tables, version } from './records.js'
import { Slots } from './slots.js'

/** A child that has started. It is stored, so that the limits hold across a wait and a restart. */
export interface Member {
  version: number
  session: string
  parent: string
  user: string
  /** Only a branch has one. */
  label?: string
  /** No turn of `parent` waits for it. */
  detached: boolean
  status: 'running' | 'waiting' | 'done' | 'failed'
  /** How it was shown when it started, waited or ended. */
  event: SubagentEvent
}

/** All the children of one topmost turn, and the limits that they share. */
export class Tree {
  readonly #desk: Desk
  readonly #key: string
  readonly #members: Map<string, Member>
  readonly #slots: Slots
  /** Frees the slot of each child that holds one. */
  readonly #releases = new Map<string, () => void>()

  constructor(desk: Desk, key: string, members: Member[]) {
    this.#desk = desk
    this.#key = key
    this.#members = new Map(members.map((member) => [member.session, member]))
    this.#slots = new Slots(desk.config.concurrency)
  }

  /** Why no further child can start, if none can. */
  get full(): string | undefined {
    const { total } = this.#desk.config
    return this.#members.size < total
      ? undefined
      : `One turn may start ${total} subagents and branches in all.`
  }

  /** Counts a child in, or says which limit keeps it out. */
  admit(child: Omit<Member, 'version' | 'status'>): string | undefined {
    if (this.#members.has(child.session)) return undefined
    if (this.full) return this.full
    const member: Member = { ...child, version, status: 'running' }
    // A leaf counts from its start, so that those which run at once cannot all pass the limit together.
    const branches = [...this.#members.values(), member].filter(
      ({ label, status }) => label !== undefined && status !== 'failed',
    )
    const leaves = branches.filter(({ session }) => !branches.some(({ parent }) => parent === session))
    const { completed } = this.#desk.config
    if (member.label !== undefined && leaves.length > completed)
      return `One turn may complete ${completed} branches.`
    this.#members.set(member.session, member)
    return undefined
  }

  /** Stores how an admitted child stands. */
  async mark(session: string, status: Member['status'], event?: SubagentEvent) {
    const member = this.#members.get(session) as Member
    Object.assign(member, { status, event: event ?? member.event })
    const key = `${this.#key}/${session}`
    const { store } = this.#desk
    const order = [...this.#members.keys()].indexOf(session)
    await store.commit([
      { op: 'put', table: tables.children, key, value: { ...member }, group: member.parent, order },
    ])
  }

  /** The labels of the branches that failed anywhere below a child. */
  failuresBelow(session: string): string[] {
    return [...this.#members.values()]
      .filter(({ parent }) => parent === session)
      .flatMap((member) => [
        ...(member.label !== undefined && member.status === 'failed' ? [member.label] : []),
        ...this.failuresBelow(member.session),
      ])
  }

  /** Runs a child's `work` once it has a slot. */
  async inSlot<Result>(session: string, priority: number, signal: AbortSignal, work: () => Promise<Result>) {
    this.#releases.set(session, await this.#slots.take(priority, signal))
    try {
      return await work()
    } finally {
      this.#releases.get(session)?.()
      this.#releases.delete(session)
    }
  }

  /** A child lends its slot while it waits for its own children. Otherwise a full tree would wait for ever. */
  async lending<Result>(session: string, signal: AbortSignal, work: () => Promise<Result>) {
    const release = this.#releases.get(session)
    if (!release) return work()
    release()
    try {
      return await work()
    } finally {
      const again = await this.#slots.take(Infinity, signal)
      if (this.#releases.has(session)) this.#releases.set(session, again)
      else again()
    }
  }
}

/** Runs `work` with the tree that has this key, which all who use it at the same time share. */
export async function withTree<Result>(desk: Desk, key: string, work: (tree: Tree) => Promise<Result>) {
  const load = async () => {
    const rows = await desk.store.records.list<Member>(tables.children, { keyPrefix: `${key}/` })
    return new Tree(
      desk,
      key,
      rows.map(({ value }) => value),
    )
  }
  const shared = desk.trees.get(key) ?? { tree: load(), users: 0 }
  desk.trees.set(key, shared)
  shared.users++
  try {
    return await work(await shared.tree)
  } finally {
    if (--shared.users === 0) desk.trees.delete(key)
  }
}
