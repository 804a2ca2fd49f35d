import type { ChannelStatus } from '@hutch/transport/channel'
import type { Desk } from './desk.js'
import type { Mail } from './outbox.js'
import type { ChannelReport, GatewayReport } from './status-report.js'
import { tables } from './tables.js'

/** What a running gateway says of itself. It holds a lease that is named as the row is. */
export interface Presence {
  version: number
  pid: number
  since: number
  channels: Record<string, ChannelStatus & { since: number }>
}

/** The running gateways, oldest first. A killed one leaves its row behind, but not its lease. */
export async function presence({ store }: Desk): Promise<Presence[]> {
  const running: Presence[] = []
  for (const { key, value } of await store.records.list<Presence>(tables.presence)) {
    const lease = await store.lease(key)
    // Without the row, two who look at once cannot take each other's lease for a gateway's.
    if (lease)
      await store.commit([{ op: 'delete', table: tables.presence, key }]).finally(() => lease.release())
    else running.push(value)
  }
  return running.sort((one, other) => one.since - other.since)
}

const iso = (time?: number) => (time === undefined ? undefined : new Date(time).toISOString())

/** Whether a gateway runs, and what it has in hand. */
export async function gatewayStatus(desk: Desk): Promise<GatewayReport> {
  const { records } = desk.store
  const running = await presence(desk)
  return {
    running: running.length > 0,
    processes: running.length > 1 ? running.length : undefined,
    pid: running[0]?.pid,
    since: iso(running[0]?.since),
    unanswered: await records.count(tables.inbox),
    setAside: await records.count(tables.setAside),
  }
}

/** How each channel stands: those of this config, and those that the running gateway has. */
export async function channelStatus(desk: Desk): Promise<ChannelReport[]> {
  const gateways = await presence(desk)
  const running = gateways.length > 0
  const reports = gateways.flatMap(({ channels }) => Object.entries(channels))
  // One connection is enough for a channel to work.
  const states = new Map([...reports, ...reports.filter(([, { state }]) => state === 'connected')])
  const mail = async (group: string) =>
    (await desk.store.records.list<Mail>(tables.outbox, { group })).map(({ value }) => value)
  const [pending, failed] = [await mail('pending'), await mail('failed')]
  const channels = desk.bot.list('channel')
  const names = new Set([...channels.map(({ name }) => name), ...states.keys()])
  return [...names].map((name) => {
    const told = states.get(name)
    const sendsOnly = running && !told && !channels.find((channel) => channel.name === name)?.connect
    const own = (all: Mail[]) => all.filter(({ channel }) => channel === name)
    const absent = running ? 'The running gateway has not loaded it.' : 'No gateway is running.'
    return {
      name,
      state: told?.state ?? (sendsOnly ? 'send-only' : 'stopped'),
      detail: told || sendsOnly ? told?.detail : absent,
      since: iso(told?.since),
      unsent: own(pending).length,
      failed: own(failed).length,
      lastError: own([...failed, ...pending]).findLast(({ error }) => error)?.error,
    }
  })
}
