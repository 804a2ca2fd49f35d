import * as z from 'zod'

/** The plugin's config. */
export const settings = z.strictObject({
  endpoint: z.url({ protocol: /^https?$/, error: 'Write an http or https URL.' }).optional(),
  headers: z.record(z.string(), z.string()).optional(),
  serviceName: z.string().default('hutch'),
  content: z.boolean().default(false),
})

export type Settings = z.infer<typeof settings>
