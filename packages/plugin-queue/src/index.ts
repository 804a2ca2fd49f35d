import { definePlugin } from '@hutch/core'
import { addActions } from './actions.js'
import { settings } from './settings.js'
import { toReply } from './task.js'
import type { Ticket } from './tickets.js'

export type { Need } from './tickets.js'

/** A provider whose work a desktop agent does: through files, or by a command that answers each request. */
export default definePlugin({
  name: 'queue',
  config: settings,
  needs: ['store', 'sandbox?'],
  setup(ctx, config) {
    const setup = { ctx, config }
    const { name, command, defaultModel, windowLimit } = config

    ctx.provider({
      name,
      defaultModel,
      suspends: true,
      windowLimit: () => windowLimit,
      async complete(request, { signal }) {
        const output = command
          ? await (await import('./by-command.js')).askByCommand(setup, command, request, signal)
          : await (await import('./by-files.js')).askByFiles(setup, request)
        return toReply(request, output)
      },
    })
    // A provider is not told the session, which is what a waiting turn is resumed and erased by.
    ctx.wrap(
      'model',
      (request, next, { session }) =>
        next(
          request.provider === name ? { ...request, data: { ...Object(request.data), session } } : request,
        ),
      { inner: true },
    )
    const erase = async (isChosen: (ticket: Ticket) => boolean) =>
      (await import('./tickets.js')).ticketsOf(setup).erase(isChosen)
    const eraseOf = (owner: string) => erase(({ session, run }) => session === owner || run === owner)
    ctx.on('sessionErase', ({ session }) => eraseOf(session))
    ctx.on('runDiscard', ({ run }) => eraseOf(run))
    // A request of any session may quote the person, and one that has been settled is not needed again.
    ctx.on('userErase', () => erase(({ session, run, state }) => session === run && state !== 'waiting'))
    addActions(setup)
  },
})
