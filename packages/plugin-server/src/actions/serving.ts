import * as z from 'zod'
import type { LazyRuntime } from '../runtime.js'
import type { ServerContext } from '../service.js'

const day = (time: number) => new Date(time).toISOString().slice(0, 10)

/** Standard output is the protocol's, so what a plugin prints goes to standard error. */
function clearOutput() {
  console.log = console.info = console.debug = console.error
}

/** Registers `hutch rpc`, `hutch mcp serve`, and the actions that look after tokens. */
export function addServingActions(ctx: ServerContext, runtime: LazyRuntime) {
  const tokens = async () => (await runtime()).tokens

  ctx.action({
    name: 'rpc',
    description: 'Speak JSON-RPC 2.0 on standard input and output, one message a line',
    offer: ['cli'],
    async run(_, caller) {
      clearOutput()
      return (await import('../rpc/stdio.js')).serveStdio(await runtime(), caller)
    },
  })
  ctx.action({
    name: 'mcp.serve',
    description: 'Offer the agent and chosen actions to an MCP client, on standard input and output',
    offer: ['cli'],
    input: () =>
      z.strictObject({
        action: z
          .array(z.string())
          .default([])
          .describe('Also offer this action, such as cron.list or memory.*'),
      }),
    async run({ action }, caller) {
      clearOutput()
      return (await import('../mcp.js')).serveMcp(await runtime(), action, caller)
    },
  })
  ctx.action({
    name: 'token.show',
    description: "Print the owner's token for the server",
    offer: ['cli'],
    run: async () => ({ token: await (await tokens()).ownerToken() }),
    print: ({ token }) => token,
  })
  ctx.action({
    name: 'token.issue',
    description: 'Make a token for the server that acts as a member, and cannot approve',
    input: () =>
      z.strictObject({
        name: z.string().regex(/^[a-z0-9_-]{1,64}$/, 'Use up to 64 small letters, digits, "_" and "-"'),
        days: z.number().positive().max(36_500).optional().describe('How long it works. For good by default'),
        renew: z.boolean().optional().describe("Replace the token of this name, and reach its users' data"),
      }),
    command: { words: ['name'] },
    run: async (input) => (await tokens()).issue(input),
    print: ({ token }) => token,
  })
  ctx.action({
    name: 'token.list',
    description: "List the server's issued tokens, and the browsers that are logged in",
    run: async () => (await tokens()).list(),
    print: (list) =>
      list
        .map(({ name, role, expires }) => `${name}  ${role}${expires ? `  until ${day(expires)}` : ''}`)
        .join('\n') || 'No token has been issued.',
  })
  ctx.action({
    name: 'token.revoke',
    description: 'End an issued token, or log a browser out',
    input: () => z.strictObject({ name: z.string() }),
    command: { words: ['name'] },
    async run({ name }) {
      await (await tokens()).revoke(name)
      return { revoked: name }
    },
    print: ({ revoked }) => `Revoked ${revoked}.`,
  })
}
