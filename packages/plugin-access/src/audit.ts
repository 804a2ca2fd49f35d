import { type Change, explain, newId, type Permission, type Turn } from '@hutch/core'
import type { Setup } from './settings.js'

const table = 'audit'
const dayMs = 86_400_000
const batch = 1_000

/** One line of the audit log. */
export interface AuditEntry {
  version: 1
  time: string
  /** `asked`, `allowed` and `refused` are decisions; the others are outcomes of a call that ran. */
  event: 'asked' | 'allowed' | 'refused' | 'succeeded' | 'failed' | 'interrupted'
  user: string
  audience: string
  session: string
  tool: string
  call: string
  /** Who answered. */
  by?: string
  reason?: string
  /** Shortened, and blanked when the session is erased. */
  args?: string
}

/** A call's arguments in one line. Each is shortened by itself, so that a long one cannot hide the next. */
export function describeArguments(args: Record<string, unknown>): string {
  const shorten = (text: string, length: number) =>
    text.length > length ? `${text.slice(0, length)}…` : text
  return shorten(
    JSON.stringify(args, (_, value) => (typeof value === 'string' ? shorten(value, 1_000) : value)),
    4_000,
  )
}

/** The record of every call and decision. */
export function createAudit({ ctx, config }: Setup) {
  const { store, clock } = ctx.services
  const writing = new Set<Promise<void>>()
  const prefix = newId()
  let count = 0
  let prunedAt = -Infinity

  function track(work: Promise<void>) {
    const settled = work
      .catch((error) => ctx.log.error(`The audit log could not be written: ${explain(error)}`))
      .finally(() => writing.delete(settled))
    writing.add(settled)
  }
  const settle = () => Promise.all(writing)

  async function prune(max: number) {
    for (;;) {
      const old = await store.records.list(table, { max, limit: batch })
      if (old.length > 0) await store.commit(old.map(({ key }) => ({ op: 'delete', table, key })))
      if (old.length < batch) return
    }
  }

  return {
    settle,

    /** It does not wait: the store commits in order, so the entry is durable no later than the call's intent. */
    add(turn: Turn, entry: Pick<AuditEntry, 'event' | 'tool' | 'call' | 'by' | 'reason' | 'args'>) {
      const now = clock.now()
      const { user, audience, session } = turn
      const value: AuditEntry = {
        version: 1,
        time: new Date(now).toISOString(),
        user,
        audience,
        session,
        ...entry,
      }
      const key = `${prefix}-${String(count++).padStart(12, '0')}`
      track(store.commit([{ op: 'put', table, key, value, group: session, order: now }]))
      if (now - prunedAt < dayMs) return
      prunedAt = now
      track(prune(now - config.auditDays * dayMs))
    },

    async list(session: string | undefined, limit: number): Promise<AuditEntry[]> {
      await settle()
      const rows = await store.records.list<AuditEntry>(table, { group: session, limit, descending: true })
      return rows.map((row) => row.value).reverse()
    },

    /** Who called what, and when, stays. What was said goes with the session or the user. */
    async blank({ session, user }: { session?: string; user?: string }) {
      await settle()
      const rows = await store.records.list<AuditEntry>(table, { group: session })
      const blanked = ({
        key,
        group,
        order,
        value: { args, reason, ...value },
      }: (typeof rows)[number]): Change => ({
        op: 'put',
        table,
        key,
        group,
        order,
        value,
      })
      const telling = rows.filter(
        ({ value }) => (value.args ?? value.reason) && value.user === (user ?? value.user),
      )
      if (telling.length > 0) await store.commit(telling.map(blanked))
    },
  }
}

/** The record of every call and decision. */
export type Audit = ReturnType<typeof createAudit>

/** Records each question, decision and outcome. */
export function keepAudit({ ctx }: Setup, audit: Audit) {
  ctx.observe('toolDecision', ({ id, name, args, approved, by, reason, permission }, turn) => {
    const why =
      reason ??
      (permission?.ask
        ? 'approved'
        : permission?.effect === 'external'
          ? 'by a rule or an earlier approval'
          : undefined)
    const event = approved ? 'allowed' : 'refused'
    audit.add(turn, { event, tool: name, call: id, by, reason: why, args: describeArguments(args) })
  })
  ctx.observe('turnEnd', ({ wait }, turn) => {
    if (wait?.kind !== 'approval') return
    const { id, name, args } = wait.data as Permission
    audit.add(turn, { event: 'asked', tool: name, call: id, args: describeArguments(args) })
  })
  ctx.wrap('tool', async ({ id, name }, next, turn) => {
    let failed = true
    try {
      const outcome = await next()
      failed = outcome.isError
      return outcome
    } finally {
      const event = turn.signal.aborted ? 'interrupted' : failed ? 'failed' : 'succeeded'
      if (!ctx.signal.aborted) audit.add(turn, { event, tool: name, call: id })
    }
  })
  ctx.on('sessionErase', audit.blank)
  ctx.on('userErase', audit.blank, { timeoutMs: 120_000 })
  ctx.onClose(audit.settle)
}
