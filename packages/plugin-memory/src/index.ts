import { definePlugin, staleRequest, type Turn } from '@hutch/core'
import { addActions } from './commands/actions.js'
import { settings } from './settings.js'
import { createSetup, engine } from './setup.js'

export type * from './service.js'

const catchUpMs = 60_000
const patiently = { timeoutMs: 120_000 }

/** Remembers what people say, for each audience apart, and brings it back when it bears on a message. */
export default definePlugin({
  name: 'memory',
  config: settings,
  needs: ['store', 'clock', 'workspace?'],
  provides: ['memory'],
  setup(ctx, config) {
    const setup = createSetup(ctx, config)

    ctx.provide('memory', {
      search: async (...args) => (await engine()).find(setup, ...args),
      get: async (...args) => (await engine()).get(setup, ...args),
      list: async (...args) => (await engine()).list(setup, ...args),
      add: async (...args) => (await engine()).add(setup, ...args),
      forget: async (...args) => void (await (await engine()).remove(setup, ...args)),
    })

    ctx.prompt(async (scope) => (await engine()).longTermPrompt(setup, scope), {
      name: 'long-term memory',
      order: 30,
    })
    ctx.prompt(async (scope) => (await engine()).lessonsPrompt(setup, scope), { name: 'lessons', order: 90 })
    ctx.on('turnStart', async (start, turn) => (await engine()).startTurn(setup, start, turn), {
      timeoutMs: 60_000,
    })
    // Before the turn's end is stored: after that, a crash would not bring it back here.
    ctx.wrap('turn', async (turn, next) => {
      const result = await next()
      if (result.status === 'done') await (await engine()).keepAnswered(setup, turn, result.text)
      return result
    })
    ctx.observe('turnEnd', async (end, turn) => (await engine()).endTurn(setup, end, turn))
    ctx.observe('toolResult', async ({ name, text, isError }, turn) => {
      if (isError && !turn.signal.aborted) await (await engine()).learnFromError(setup, turn, name, text)
    })

    ctx.wrap('model', async (request, next, scope) => {
      if (request.purpose === 'turn' && (await (await engine()).withdrawErased(setup, scope as Turn)))
        throw staleRequest()
      return next()
    })
    ctx.on('toolResult', async ({ name, args, isError }, turn) => {
      if (name !== 'load_ref' || isError || !(await (await engine()).refersToRecall(setup, turn, args.ref)))
        return undefined
      return { text: 'That was a result of recall, which may have changed. Call recall again.' }
    })
    // Not observers, so that nothing is called erased while its memories remain.
    ctx.on(
      'sessionErase',
      async ({ session }, { audience }) => (await engine()).forgetSession(setup, audience, session),
      patiently,
    )
    ctx.on(
      'sessionRollback',
      async ({ session, turns }, { audience }) =>
        (await engine()).forgetSession(setup, audience, session, turns),
      patiently,
    )
    ctx.on('userErase', async ({ user }) => void (await (await engine()).forgetUser(setup, user)), patiently)
    ctx.on('userLink', async ({ user }, heir) => (await engine()).handOver(setup, user, heir), patiently)

    ctx.serve(() => {
      const tick = () => {
        cancel = ctx.services.clock.after(catchUpMs, tick)
        setup.inBackground('timer', async () => (await engine()).catchUp(setup))
      }
      let cancel = ctx.services.clock.after(catchUpMs, tick)
      return () => cancel()
    })

    ctx.tool<{
      text: string
      layer?: 'knowledge' | 'preference' | 'procedure'
      project?: boolean
      replaces?: string
    }>({
      name: 'remember',
      description:
        'Keep a fact for later conversations. project: for this project only. replaces: id of an outdated one',
      input: {
        type: 'object',
        properties: {
          text: { type: 'string' },
          layer: { type: 'string', enum: ['knowledge', 'preference', 'procedure'] },
          project: { type: 'boolean' },
          replaces: { type: 'string' },
        },
        required: ['text'],
      },
      effect: async (args, turn) => (await engine()).assessRemember(args, turn),
      run: async (args, turn) => (await engine()).remember(setup, turn, args),
    })
    ctx.tool<{ query: string }>({
      name: 'recall',
      description: 'Search memory and past conversations',
      input: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
      effect: 'read',
      run: async ({ query }, turn) => (await engine()).recall(setup, turn, query),
    })
    ctx.tool<{ id: string }>({
      name: 'forget',
      description: 'Erase a memory for good',
      input: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
      effect: async ({ id }, turn) => (await engine()).assessForget(setup, id, turn),
      run: async ({ id }, turn) => (await engine()).forgetById(setup, turn, id),
    })

    addActions(setup)
  },
})
