import type { Caller } from '@hutch/core'
import type { Desk } from './desk.js'
import type { SubagentEvent } from './events.js'
import { childrenOf } from './stop.js'

async function eventsBelow(desk: Desk, session: string, call?: string): Promise<SubagentEvent[]> {
  const events: SubagentEvent[] = []
  for (const { value: member } of await childrenOf(desk, session)) {
    const { status, event } = member
    // A stop ends a child's turn, and stores nothing here.
    const wasStopped =
      (status === 'running' || status === 'waiting') && !(await desk.bot.sessions.read(member.session))?.open
    const own = { ...event, call: call ?? event.call, status: wasStopped ? ('failed' as const) : status }
    events.push(own, ...(await eventsBelow(desk, member.session, own.call)))
  }
  return events
}

/** The last event of each child that a session has started, at any depth, parents first. */
export async function storedTree(desk: Desk, session: string, caller: Caller): Promise<SubagentEvent[]> {
  if (!(await desk.bot.sessions.read(session))) return []
  return eventsBelow(desk, (await desk.bot.sessions.find(session, caller)).id)
}
