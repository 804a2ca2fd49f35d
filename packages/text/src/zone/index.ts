const formats = new Map<string, Intl.DateTimeFormat>()

function isSystemZone(timeZone: string): boolean {
  if (process.env.TZ !== undefined) return process.env.TZ === timeZone
  try {
    return process.getBuiltinModule('node:fs').readlinkSync('/etc/localtime').endsWith(`zoneinfo/${timeZone}`)
  } catch {
    // It is missing, or a copy that does not tell its name.
    return false
  }
}

/** How far a zone's clocks are ahead of UTC at a time. The system's by default. An unknown name throws a `RangeError`. */
export function minutesAhead(time: number, timeZone?: string): number {
  // Intl takes many milliseconds to load, and the system's zone does not need it.
  if (!timeZone || (!formats.has(timeZone) && isSystemZone(timeZone)))
    return -new Date(time).getTimezoneOffset()
  const format =
    formats.get(timeZone) ?? new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' })
  formats.set(timeZone, format)
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(time)) ?? []
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes))
}
