import * as z from 'zod'

/** The longest that any command may run, in seconds. */
export const maxSeconds = 24 * 60 * 60

/** The plugin's settings. */
export const config = z.strictObject({
  /** Seconds. */
  timeout: z.number().positive().max(maxSeconds).default(120),
  /** Characters. */
  maxOutput: z.number().int().min(300).default(30_000),
  /** For a member's command on Linux. */
  memberLimits: z
    .strictObject({
      fileMiB: z.int().positive().default(1024),
      processes: z.int().min(16).default(1024),
    })
    .prefault({}),
  /** The path of bwrap, or on macOS of sandbox-exec. */
  program: z.string().startsWith('/').optional(),
})

/** The plugin's settings, parsed. */
export type Config = z.output<typeof config>
