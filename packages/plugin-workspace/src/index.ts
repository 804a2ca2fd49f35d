import { definePlugin } from '@hutch/core'
import * as z from 'zod'
import { agentKeys } from './agent-keys.js'
import type { History } from './history/history.js'
import { addHistoryActions, followTurns } from './history/index.js'
import { type Layout, workspaceFolder } from './paths/layout.js'
import { absolute } from './paths/real-path.js'
import { basePrompt, filesPrompt, folderPrompt } from './prompt.js'
import { timeOfDay } from './time-of-day.js'
import { addTools } from './tools/index.js'

export type { Diff } from './history/diff.js'
export type { Undone } from './history/undo.js'
export type { Version } from './history/versions.js'
export type * from './service.js'
export type { Todo } from './tools/index.js'

const files = () => import('./files.js')

/** The prompt files, the file tools with undo, and a folder for each audience behind one check on paths. */
export default definePlugin({
  name: 'workspace',
  agentKeys,
  config: z.strictObject({
    hidden: z.array(z.string()).default([]),
    protected: z.array(z.string()).default([]),
    snapshots: z
      .strictObject({
        days: z.number().positive().default(14),
        maxFiles: z.number().positive().default(50_000),
        maxBytes: z
          .number()
          .positive()
          .default(512 * 1024 * 1024),
      })
      .prefault({}),
  }),
  needs: ['clock', 'store'],
  provides: ['workspace'],
  setup(ctx, config) {
    const layout: Layout = {
      home: ctx.home,
      hidden: config.hidden.map((path) => absolute(path, ctx.home)),
      protected: config.protected.map((path) => absolute(path, ctx.home)),
      sources: new Set(),
    }

    const history = {
      loaded: undefined as History | undefined,
      async load() {
        const { History } = await import('./history/history.js')
        history.loaded ??= new History(layout, config.snapshots, ctx.services, ctx.log)
        return history.loaded
      },
    }

    ctx.provide('workspace', {
      folderOf: (agent) => workspaceFolder(ctx.home, agent),
      folders: async (scope) => (await files()).folders(layout, scope),
      check: async (...args) => (await files()).check(layout, ...args),
      open: async (...args) => (await files()).open(layout, ...args),
      list: async (...args) => (await files()).list(layout, ...args),
      async *find(...args) {
        yield* (await import('./tools/glob.js')).find(layout, ...args)
      },
      write: async (...args) => (await files()).write(layout, ...args),
      save: async (...args) => (await files()).save(await history.load(), ...args),
      addReadOnly(source) {
        layout.sources.add(source)
        return () => layout.sources.delete(source)
      },
      checkpoint: async (turn) => (await history.load()).checkpoint(turn),
    })

    ctx.prompt(basePrompt, { name: 'base', order: -100 })
    ctx.prompt((scope) => filesPrompt(layout, scope, ctx.log), { name: 'prompt files', order: 10 })
    ctx.prompt((scope) => folderPrompt(layout, scope), { name: 'folders', order: 20 })
    ctx.on('turnStart', (_, turn) => {
      turn.attach(`[${timeOfDay(ctx.services.clock.now(), turn.agent.timeZone)}]`, 'time')
    })

    ctx.on(
      'userErase',
      async (_, { audience }) => (await import('./erase-audience.js')).eraseFolders(ctx.home, audience),
      { timeoutMs: 120_000 },
    )

    addTools(ctx, layout, history.load)
    addHistoryActions(ctx, history)
    followTurns(ctx, history)
  },
})
