import { definePlugin } from '@hutch/core'
import { addFileActions } from './actions/files.js'
import { addGeneralActions } from './actions/general.js'
import { addProcessActions } from './actions/processes.js'
import { addServingActions } from './actions/serving.js'
import { addTurnActions } from './actions/turns.js'
import type { Runtime } from './runtime.js'
import { needs } from './service.js'
import { findingsFor, settings } from './settings.js'

export type { Logs, Route, Server } from './service.js'

/** JSON-RPC on stdio and HTTP, an OpenAI-compatible API and an MCP server, all derived from the bot's actions. */
export default definePlugin({
  name: 'server',
  config: settings,
  needs,
  provides: ['server'],
  setup(ctx, config) {
    let loading: Promise<Runtime> | undefined
    const runtime = () => (loading ??= import('./runtime.js').then(({ Runtime }) => new Runtime(ctx, config)))

    ctx.provide('server', {
      fetch: async (request) => (await runtime()).port.fetch(request),
      listen: async (options) => (await runtime()).port.ask(options?.port),
      address: async () => (await runtime()).port.address(),
      summon: async (options) => (await runtime()).port.summon(options?.port),
      loginLink: async () => (await runtime()).loginLink(),
    })

    addGeneralActions(ctx, runtime)
    addTurnActions(ctx, runtime)
    addServingActions(ctx, runtime)
    if (ctx.services.workspace) addFileActions(ctx, runtime, ctx.services.workspace)
    if (ctx.services.sandbox) addProcessActions(ctx, ctx.services.sandbox)

    ctx.register('check', { name: 'server', run: () => findingsFor(config) })
    ctx.guard('turnStart', (_, { user }) =>
      user.startsWith('api:') ? runtime().then(({ tokens }) => tokens.refusalFor(user)) : undefined,
    )
    ctx.on('sessionErase', async ({ session }) => (await runtime()).forget(session))
    ctx.serve(async () => (await runtime()).port.serve())
    ctx.onClose(async () => (await loading)?.close())
  },
})
