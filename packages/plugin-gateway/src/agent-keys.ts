import * as z from 'zod'

/** What this plugin adds to an agent in a config file. */
export const agentKeys = {
  binding() {
    const account = z.string().optional()
    const chatIds = z.array(z.string()).optional()
    const binding = z.strictObject({ match: z.strictObject({ channel: z.string(), account, chatIds }) })
    return z.union([binding, z.array(binding)])
  },
}
