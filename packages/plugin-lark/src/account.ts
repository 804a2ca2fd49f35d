import type { Context } from '@hutch/core'
import type { Account } from '@hutch/transport/channel'
import { Api } from './api.js'
import { checkPermissions, signIn } from './check.js'
import { createExpander } from './expand.js'
import { sendFile } from './files.js'
import { hasMember, nameOf, personOf } from './people.js'
import { createSender } from './sending.js'
import { localeOf, type Settings } from './settings.js'
import { showTyping } from './typing.js'

/** Puts an account's parts together. It makes no call, and only `connect` loads the SDK. */
export function openAccount(
  settings: Settings,
  { services: { clock }, log }: Context<'clock'>,
): Account & { api: Api } {
  const api = new Api(settings, () => clock.now())
  return {
    api,
    ...createSender({ api, clock, log, locale: localeOf(settings) }),
    connect: async (host) =>
      (await import('./connection.js')).keepConnection({ api, settings, clock, log, host }),
    expand: createExpander(api),
    typing: (message) => showTyping(api, message.id),
    sendFile: (file, signal) => sendFile(api, file, signal),
    nameOf: (user, chat, signal) => nameOf(api, user, chat, signal),
    personOf: (id, signal) => personOf(api, id, signal),
    hasMember: (chat, user, signal) => hasMember(api, chat, user, signal),
    signIn: (signal) => signIn(api, signal),
    check: (signal) => checkPermissions(api, signal),
  }
}
