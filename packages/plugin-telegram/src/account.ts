import type { Context, Inbound } from '@hutch/core'
import type { ChannelHost } from '@hutch/transport/channel'
import { enclosuresOf, fetchEnclosures } from '@hutch/transport/channel'
import { call, signIn } from './api.js'
import { keepPolling } from './polling.js'
import { createSender } from './sending.js'
import type { Settings } from './settings.js'

/** Telegram shows the typing sign for five seconds. */
const typingMs = 4500

/** Puts an account's parts together. It makes no call. */
export function openAccount(settings: Settings, { services: { clock }, log }: Context<'clock'>) {
  return {
    ...createSender(settings),
    signIn: (signal: AbortSignal) => signIn(settings, signal),
    connect: async (host: ChannelHost) => keepPolling(settings, clock, log, host),
    // A private chat has its user's id, and a group's id is negative.
    personOf: async (id: string) => (/^\d+$/.test(id) ? id : undefined),

    expand: (message: Inbound, options: { fileBytes: number; signal: AbortSignal }) =>
      fetchEnclosures(enclosuresOf(message), {
        ...options,
        async locate(id) {
          const { file_path } = await call(settings, options.signal, (api) => api.getFile(id))
          return { url: `${settings.apiUrl}/file/bot${settings.token}/${file_path}` }
        },
      }),

    async typing({ chat, thread }: Inbound) {
      const topic = thread ? { message_thread_id: Number(thread) } : {}
      let cancel = () => {}
      function show() {
        call(settings, undefined, (api) => api.sendChatAction(chat, 'typing', topic)).catch(() => {})
        cancel = clock.after(typingMs, show)
      }
      show()
      return () => cancel()
    },
  }
}
