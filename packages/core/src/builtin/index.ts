import type { Context } from '../contracts/plugin.js'
import type { HookSet } from '../host/hooks.js'
import type { Turns } from '../turn/turns.js'
import { addToolFinder } from './find-tools.js'
import { addSessionImport } from './session-import.js'

/** What every bot has, as a plugin like any other. */
export function builtins(hooks: HookSet, turns: Turns) {
  return {
    name: 'core',
    setup(ctx: Context) {
      addToolFinder(ctx)
      addSessionImport(ctx)
      ctx.serve(() => turns.watchStops())
      ctx.register('check', {
        name: 'streaming',
        run: () =>
          hooks.holders.map((plugin) => ({
            level: 'warning',
            text: `The plugin "${plugin}" checks whole answers, so answers do not stream.`,
            fix: 'If it can judge them piece by piece, tap `delivery` with { partial: true }.',
          })),
      })
    },
  }
}
