import { HutchError } from '@hutch/core'
import { minutesAhead } from '@hutch/text/zone'

const weekdays = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday']

function offsetIn(time: number, timeZone: string | undefined): number {
  try {
    return minutesAhead(time, timeZone)
  } catch (cause) {
    const hint = 'Give the agent a `timeZone` such as "Asia/Shanghai".'
    throw new HutchError('config_invalid', `There is no time zone "${timeZone}".`, { cause, hint })
  }
}

/** A time as `Tuesday 2030-01-01 08:00 UTC+08:00 (Asia/Shanghai)`. */
export function timeOfDay(time: number, timeZone?: string): string {
  const ahead = offsetIn(time, timeZone)
  const local = new Date(time + ahead * 60_000)
  const offset = (ahead < 0 ? '-' : '+') + new Date(Math.abs(ahead) * 60_000).toISOString().slice(11, 16)
  const clock = local.toISOString().slice(0, 16).replace('T', ' ')
  return `${weekdays[local.getUTCDay()]} ${clock} UTC${offset}${timeZone ? ` (${timeZone})` : ''}`
}
