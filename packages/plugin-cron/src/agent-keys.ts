import * as z from 'zod'

const text = () => z.string().optional()

/** What this plugin adds to an agent in a config file. */
export const agentKeys = {
  heartbeat: () => z.strictObject({ every: text(), target: text(), to: text(), prompt: text() }),
}
