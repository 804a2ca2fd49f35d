import { type Clock, explain, isHutchError, sleep } from '@hutch/core'
import type { ChannelHost } from './contract.js'

const firstPauseMs = 100
const longestPauseMs = 60_000
const openingMs = 30_000
/** A connection that lasted this long was sound, so the next one need not wait. */
const soundMs = 1000

/** One try at holding a connection. */
export interface Attempt {
  /** Aborts when the channel stops, or if the connection takes too long to open. */
  signal: AbortSignal
  opened(): void
}

interface Connection {
  clock: Clock
  host: ChannelHost
  /** The codes of the errors that mean that the settings are wrong. */
  refusals: string[]
  /** Holds one connection. Resolves with the reason, or rejects, once it is lost. */
  hold(attempt: Attempt): Promise<string>
}

async function connectUntil(stopping: AbortSignal, { clock, host, refusals, hold }: Connection) {
  let pauseMs = firstPauseMs
  let hasWorked = false
  while (!stopping.aborted) {
    const attempt = new AbortController()
    const stop = () => attempt.abort()
    stopping.addEventListener('abort', stop)
    const cancel = clock.after(openingMs, () =>
      attempt.abort(
        new Error(`No connection was made in ${openingMs / 1000} s. Check the firewall and the proxy.`),
      ),
    )
    let openedAt = Infinity
    function opened() {
      if (openedAt < Infinity) return
      cancel()
      openedAt = clock.now()
      hasWorked = true
      host.report({ state: 'connected' })
    }
    const end: unknown = await hold({ signal: attempt.signal, opened }).catch((error) => error)
    cancel()
    stopping.removeEventListener('abort', stop)
    if (stopping.aborted) return
    const detail = explain(attempt.signal.reason ?? end)
    // Settings that have worked are not given up on: the refusal may be a passing fault of the service's.
    if (isHutchError(end) && refusals.includes(end.code) && !hasWorked)
      return host.report({ state: 'failed', detail })
    host.report({ state: 'connecting', detail })
    pauseMs = clock.now() - openedAt > soundMs ? firstPauseMs : Math.min(pauseMs * 2, longestPauseMs)
    const askedMs = (isHutchError(end) && end.retryAfterMs) || 0
    await sleep(clock, Math.max(askedMs, pauseMs * (0.5 + Math.random() / 2)), stopping).catch(() => {})
  }
}

/** Connects again and again, with growing pauses, and reports each change, until the returned function is called. */
export function stayConnected(connection: Connection): () => Promise<void> {
  const stop = new AbortController()
  const running = connectUntil(stop.signal, connection)
  return () => {
    stop.abort()
    return running
  }
}
