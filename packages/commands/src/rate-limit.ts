import type { Clock } from '@hutch/core'

const minuteMs = 60_000

/** How far something is over its limit. */
export interface Excess {
  retryAfterMs: number
  /** It was within the limit until now, so whoever sent it has not been told yet. */
  first: boolean
}

/** Makes a counter of requests, for a minute from each key's first. It gives nothing while a key is within `limit`. */
export function createRateLimit(clock: Clock) {
  // In order of their ends, so that those which are over can be dropped from the front.
  const minutes = new Map<string, { end: number; count: number }>()
  return (key: string, limit: number, requests = 1): Excess | undefined => {
    const now = clock.now()
    for (const [oldest, { end }] of minutes) {
      if (end > now) break
      minutes.delete(oldest)
    }
    const { end, count } = minutes.get(key) ?? { end: now + minuteMs, count: 0 }
    minutes.set(key, { end, count: count + requests })
    return count + requests > limit ? { retryAfterMs: end - now, first: count <= limit } : undefined
  }
}
