import type { ChannelStatus } from '@hutch/transport/channel'

/** What `gateway.status` gives. */
export interface GatewayReport {
  running: boolean
  /** How many serve from this store, if several do. `pid` and `since` are the oldest one's. */
  processes?: number
  pid?: number
  since?: string
  unanswered: number
  setAside: number
}

/** What `channels.status` gives for each channel. */
export interface ChannelReport {
  name: string
  state: ChannelStatus['state'] | 'send-only' | 'stopped'
  detail?: string
  since?: string
  unsent: number
  /** Given up in the last 7 days. */
  failed: number
  lastError?: string
}

const counts = (all: Record<string, number>) =>
  Object.entries(all).flatMap(([what, count]) => (count > 0 ? `${count} ${what}.` : []))

/** A gateway's status in a line. */
export function printGateway(report: GatewayReport): string {
  const { running, processes, pid, since, unanswered, setAside } = report
  const who = processes ? `${processes} processes` : `process ${pid}`
  const state = running ? `Running since ${since} (${who}).` : 'Not running.'
  return [state, ...counts({ unanswered, 'set aside': setAside })].join(' ')
}

/** A line for each channel. */
export function printChannels(reports: ChannelReport[]): string {
  const lines = reports.map(({ name, state, detail, since, unsent, failed, lastError }) =>
    [
      `${name}  ${state}${since ? ` since ${since}` : ''}.`,
      ...(detail ? [detail] : []),
      ...counts({ unsent, 'given up': failed }),
      ...(lastError ? [`Last failure to send: ${lastError}`] : []),
    ].join(' '),
  )
  return lines.join('\n') || 'No channel is set up.'
}
