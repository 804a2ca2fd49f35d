import type { Context, Inbound } from '@hutch/core'
import type { ChannelHost } from '@hutch/transport/channel'
import { enclosuresOf, fetchEnclosures } from '@hutch/transport/channel'
import * as z from 'zod'
import { Api } from './api.js'
import { isGroup } from './recipient.js'
import { createSender } from './sending.js'
import type { Settings } from './settings.js'

const location = z.object({ downloadUrl: z.url() })

/** Puts an account's parts together. It makes no call, and only `connect` loads the SDK. */
export function openAccount(settings: Settings, { services: { clock }, log }: Context<'clock'>) {
  const api = new Api(settings, () => clock.now())
  return {
    ...createSender(api, settings.locale, log),
    signIn: (signal: AbortSignal) => api.signIn(signal),
    connect: async (host: ChannelHost) =>
      (await import('./stream.js')).keepStream({ api, settings, clock, log, host }),
    personOf: async (id: string) => (isGroup(id) ? undefined : id),
    expand: (message: Inbound, options: { fileBytes: number; signal: AbortSignal }) =>
      fetchEnclosures(enclosuresOf(message), {
        ...options,
        async locate(downloadCode) {
          const body = { downloadCode, robotCode: api.robotCode }
          const reply = await api.call('POST', 'robot/messageFiles/download', body, options.signal)
          return { url: location.parse(reply).downloadUrl }
        },
      }),
  }
}
