import { HutchError } from '@hutch/core'
import { minutesAhead } from '@hutch/text/zone'

function wallMinutes(time: number, timeZone: string | undefined): number {
  try {
    return Math.floor(time / 60_000) + minutesAhead(time, timeZone)
  } catch (cause) {
    const hint = 'Give a name such as "Asia/Shanghai".'
    throw new HutchError('config_invalid', `plugins.usage.timeZone: There is no zone "${timeZone}".`, {
      cause,
      hint,
    })
  }
}

/** The day that `time` falls in, counted from 1970, and the minutes that are left of it. */
export function dayOf(time: number, timeZone: string | undefined): { day: number; minutesLeft: number } {
  const minutes = wallMinutes(time, timeZone)
  return { day: Math.floor(minutes / 1_440), minutesLeft: 1_440 - (minutes % 1_440) }
}

/** A day as `2030-01-01`. */
export const dateOf = (day: number) => new Date(day * 86_400_000).toISOString().slice(0, 10)
