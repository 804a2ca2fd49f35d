import type { Context } from '@hutch/core'
import type {} from '@hutch/plugin-workspace'
import * as z from 'zod'

export const settings = z.strictObject({
  attachTokens: z.int().min(0).default(600),
  classifier: z
    .strictObject({
      enabled: z.boolean().default(true),
      provider: z.string().optional(),
      model: z.string().optional(),
      batch: z.int().min(1).max(50).default(10),
      waitMinutes: z.number().min(0).default(30),
    })
    .prefault({}),
  embeddings: z
    .strictObject({
      baseURL: z.string().regex(/^https?:\/\/\S+$/, 'Give an http or https address'),
      model: z.string(),
      apiKey: z.string().optional(),
      dimensions: z.int().positive().optional(),
      batch: z.int().min(1).max(2_048).default(10),
      minSimilarity: z.number().min(0).max(0.99).default(0.3),
      timeoutMs: z.int().positive().default(1_500),
    })
    .optional(),
})

/** One instance of the plugin. */
export interface Setup {
  ctx: Context<'store' | 'clock' | 'workspace?', 'memory'>
  config: z.output<typeof settings>
  /** Runs work that nobody waits for, unless work of that name is running or has lately failed. */
  inBackground(name: string, work: () => Promise<unknown>): void
  /** Runs work that reads and then writes, after any other such work. Work for one `audience` waits for no other's. */
  inOrder<Result>(work: () => Promise<Result>, audience?: string): Promise<Result>
}
