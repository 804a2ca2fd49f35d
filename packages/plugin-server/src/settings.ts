import type { Finding } from '@hutch/core'
import * as z from 'zod'

/** The port, where none is named. */
export const usualPort = 18790

const mebibyte = 1024 * 1024

/** The plugin's settings. */
export const settings = z.strictObject({
  port: z.int().min(0).max(65_535).optional(),
  host: z.string().min(1).default('127.0.0.1'),
  token: z.string().trim().min(1).optional(),
  hosts: z.array(z.string()).default([]),
  origins: z.array(z.string()).default([]),
  maxBodyBytes: z
    .int()
    .positive()
    .default(8 * mebibyte),
  maxUploadBytes: z
    .int()
    .positive()
    .default(1024 * mebibyte),
  maxMemberBytes: z
    .int()
    .positive()
    .default(1024 * mebibyte),
  requestsPerMinute: z.int().positive().default(600),
  mcpActions: z.array(z.string()).default([]),
})

export type Settings = z.output<typeof settings>

/** What `hutch doctor` says of the settings. */
export function findingsFor({ token }: Settings): Finding[] {
  if (token === undefined || token.length >= 16) return []
  const fix = 'Run `hutch config unset plugins.server.token`, and the server makes a long one.'
  return [{ level: 'warning', text: 'The token is short enough to be guessed.', fix }]
}
