import { definePlugin } from '@hutch/core'
import type {} from '@hutch/plugin-workspace'
import { config } from './config.js'
import { environment } from './environment.js'
import type { Jobs } from './jobs.js'
import type { Runner } from './runner.js'
import { projectLastPath } from './search-path.js'
import type { Sandbox } from './service.js'
import { type JobArguments, jobTool, type ShellArguments, shellTool } from './tools.js'

export type * from './service.js'

/** The `shell` tool, and the service through which other plugins run commands. */
export default definePlugin({
  name: 'sandbox',
  config,
  needs: ['workspace'],
  provides: ['sandbox'],
  setup(ctx, settings) {
    let loadedRunner: Promise<Runner> | undefined
    let loadedJobs: Promise<Jobs> | undefined
    const runner = () => {
      loadedRunner ??= import('./runner.js').then(
        ({ Runner }) => new Runner(ctx.home, settings, ctx.services.workspace),
      )
      return loadedRunner
    }
    const jobs = () => {
      loadedJobs ??= import('./jobs.js').then(({ Jobs }) => new Jobs(sandbox))
      return loadedJobs
    }

    const sandbox: Sandbox = {
      assess: async (command, turn) => (await runner()).assess(command, turn),
      run: async (options, scope) => (await runner()).run(options, scope),
      start: async (options, scope) => (await runner()).start({ ...options, input: true }, scope),
      environment: (extra) => environment({ PATH: projectLastPath(), ...extra }),
    }
    ctx.provide('sandbox', sandbox)

    ctx.tool<ShellArguments>({
      ...shellTool,
      effect: sandbox.assess,
      run: async (args, turn) => (await import('./shell.js')).runShell(sandbox, await jobs(), args, turn),
    })
    ctx.tool<JobArguments>({
      ...jobTool,
      effect: async (args, turn) => (await jobs()).assess(args, turn),
      run: async (args, turn) => (await jobs()).control(args, turn),
    })

    ctx.register('check', {
      name: 'sandbox',
      run: async () => [await (await import('./self-test.js')).diagnose(settings.program)],
    })
    for (const hook of ['toolCall', 'turnEnd'] as const)
      ctx.observe(hook, () => loadedRunner?.then((loaded) => loaded.tidy()))
    ctx.observe('sessionErase', async ({ session }) => (await loadedJobs)?.erase(session))
    ctx.observe('turnEnd', async ({ status }, turn) => {
      if (turn.tags.parent && status !== 'waiting') await (await loadedRunner)?.leaveChild(turn)
    })
    ctx.observe(
      'sessionStop',
      async ({ session, stopped }) => stopped && (await loadedRunner)?.endChild(session),
    )
    ctx.on('userErase', async (_, { audience }) => (await runner()).eraseAudience(audience), {
      timeoutMs: 120_000,
    })
    ctx.onClose(async () => (await loadedRunner)?.close())
  },
})
