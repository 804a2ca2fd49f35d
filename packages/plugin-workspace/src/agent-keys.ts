import * as z from 'zod'

function isTimeZone(timeZone: string): boolean {
  // Intl takes many milliseconds to load, and a name in the system's own table does not need it.
  const listed = /^(UTC|[A-Z]\w+(\/[\w+-]+)+)$/.test(timeZone) && `/usr/share/zoneinfo/${timeZone}`
  if (listed && process.getBuiltinModule('node:fs').existsSync(listed)) return true
  try {
    return Boolean(new Date(0).toLocaleDateString('en', { timeZone }))
  } catch {
    return false
  }
}

const texts = () => z.array(z.string())

/** What this plugin adds to an agent in a config file. */
export const agentKeys = {
  timeZone: () => z.string().refine(isTimeZone, 'It is no time zone. Use a name such as Asia/Shanghai'),
  sandbox: () =>
    z.strictObject({
      enabled: z.boolean().optional(),
      readOnlyPaths: texts().optional(),
      readWritePaths: texts().optional(),
      env: z.union([z.record(z.string(), z.string()), texts()]).optional(),
    }),
}
