import { definePlugin } from '@hutch/core'
import { addActions } from './actions.js'
import type { Desk } from './desk.js'
import { page } from './page.js'
import { withoutSecrets } from './secrets.js'
import { needs, returnPath, settingsSchema } from './settings.js'
import { addTools } from './tools.js'

export type { Connection, Report } from './connection.js'

/** Lets each person connect their own GitHub and Gmail, for their own turns and jobs. */
export default definePlugin({
  name: 'connect',
  config: settingsSchema,
  needs,
  setup(ctx, config) {
    const setup = { ctx, config }
    let opened: Promise<Desk> | undefined
    const desk = () => (opened ??= import('./desk.js').then(({ openDesk }) => openDesk(setup)))

    addActions(setup, desk)
    addTools(setup, desk)

    for (const hook of ['inbound', 'turnStart', 'memoryWrite'] as const)
      ctx.on(hook, ({ text }) => ({ text: withoutSecrets(text) }))
    ctx.register('admission', {
      name: 'connect',
      conceal: withoutSecrets,
      admit: async (arrival, entrance) =>
        withoutSecrets(arrival.text) === arrival.text
          ? entrance
          : (await import('./door.js')).intercept(setup, arrival, entrance),
    })
    ctx.register('route', {
      name: 'connect',
      path: returnPath,
      method: 'GET',
      access: 'public',
      handle: async (request) => (await import('./gmail/login.js')).welcomeBack(await desk(), request),
    })
    ctx.register('page', page)
    ctx.on('userErase', async ({ user }) => (await import('./disconnect.js')).eraseUser(await desk(), user))
  },
})
