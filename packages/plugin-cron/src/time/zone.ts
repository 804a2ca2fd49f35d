import { minutesAhead } from '@hutch/text/zone'
import { dayMs, minuteMs, secondMs } from './duration.js'

const known = new Set(['UTC'])
const shifts = new Map<string, Shift>()
const mostShifts = 20_000

/** Intl takes `CST` for Chicago, and newer versions take fixed offsets, which ignore clock changes. */
const ambiguous = /^(?!(utc|gmt|prc)$)([a-z]{3}$|[+-])/i

/** A zone's offsets from UTC around one day. They are equal unless the clocks change, which they do `at`. */
interface Shift {
  before: number
  after: number
  at: number
}

/** The usual spelling of an IANA zone, or nothing if there is no such zone. */
export function knownZone(zone: string): string | undefined {
  if (known.has(zone)) return zone
  if (ambiguous.test(zone)) return undefined
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions()
    const spelt = timeZone.toLowerCase() === zone.toLowerCase() ? timeZone : zone
    known.add(spelt)
    return spelt
  } catch {
    return undefined
  }
}

let system: string | undefined

/** The zone of this machine. */
export function systemZone(): string {
  system ??= knownZone(new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC') ?? 'UTC'
  return system
}

const askOffset = (zone: string, time: number) => (zone === 'UTC' ? 0 : minutesAhead(time, zone) * minuteMs)

/** Kept by the day, since asking Intl is what would make a thousand jobs slow. */
export function shiftAround(zone: string, time: number): Shift {
  const day = Math.floor(time / dayMs) * dayMs
  const key = `${zone} ${day}`
  const kept = shifts.get(key)
  if (kept) return kept
  let [early, at] = [day - dayMs, day + 2 * dayMs]
  const [before, after] = [askOffset(zone, early), askOffset(zone, at)]
  while (before !== after && at - early > secondMs) {
    const middle = Math.floor((early + at) / 2 / secondMs) * secondMs
    if (askOffset(zone, middle) === before) early = middle
    else at = middle
  }
  if (shifts.size >= mostShifts) shifts.clear()
  shifts.set(key, { before, after, at })
  return { before, after, at }
}

/**
 * The moments at which a zone's clocks show `wall`: two in a repeated hour. A skipped time is read by the old
 * offset, so that 02:30 comes at 03:30.
 */
export function momentsOf(wall: number, { before, after, at }: Shift): number[] {
  const [old, changed] = [wall - before, wall - after]
  if (changed < at) return [old]
  return old < at ? [old, changed] : [changed]
}

/** What a zone's clocks show at `time`, such as `2030-01-07 09:00`. */
export function wallText(time: number, zone: string): string {
  const { before, after, at } = shiftAround(zone, time)
  const wall = new Date(time + (time < at ? before : after))
  return wall.toISOString().slice(0, 19).replace('T', ' ').replace(/:00$/, '')
}
