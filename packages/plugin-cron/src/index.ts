import { definePlugin } from '@hutch/core'
import { addActions } from './actions.js'
import { agentKeys } from './agent-keys.js'
import { type Desk, settingsSchema } from './desk.js'

export type * from './views.js'

const text = { type: 'string' }
const erasing = () => import('./erase.js')

/** Runs prompts on a schedule, and delivers what comes of them. */
export default definePlugin({
  name: 'cron',
  agentKeys,
  config: settingsSchema,
  needs: ['store', 'clock', 'gateway?', 'workspace?'],
  setup(ctx, settings) {
    const desk: Desk = { ...ctx.services, bot: ctx.bot, log: ctx.log, settings }
    addActions(ctx, desk)

    ctx.tool<import('./tool.js').Arguments>({
      name: 'cron',
      description: 'Schedule tasks and reminders. Results come to this chat. The user is asked to confirm.',
      input: {
        type: 'object',
        properties: {
          action: { type: 'string', enum: ['add', 'edit', 'delete', 'list'] },
          name: text,
          expr: {
            ...text,
            description: 'Local time: "0 18 * * 1-5", "@every 2h", "2030-01-31 09:00" or "in 20m"',
          },
          prompt: { ...text, description: 'What to do then, complete in itself' },
          tz: text,
          enabled: { type: 'boolean' },
          allow: { type: 'array', items: text, description: 'Tools it needs that ask for approval' },
          to: { ...text, description: 'Id of another chat' },
          channel: text,
        },
        required: ['action'],
        additionalProperties: false,
      },
      effect: async (args, turn) => (await import('./tool.js')).assess(desk, args, turn),
      run: async (args, turn) => (await import('./tool.js')).runTool(desk, args, turn),
    })

    ctx.register('check', { name: 'cron', run: async () => (await import('./check.js')).checkJobs(desk) })
    ctx.on('sessionErase', async ({ session }) => (await erasing()).eraseSession(desk, session))
    ctx.on('userErase', async ({ user }) => (await erasing()).eraseUser(desk, user), { timeoutMs: 120_000 })

    ctx.serve(async () => {
      const timetable = new (await import('./serving/timetable.js')).Timetable(desk)
      // Runs end only once the bot has interrupted their turns, which is after serving has stopped.
      ctx.onClose(() => timetable.idle())
      await timetable.start()
      return () => timetable.stop()
    })
  },
})
