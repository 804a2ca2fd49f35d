import type { Context, Inbound } from '@hutch/core'
import type { ChannelHost } from '@hutch/transport/channel'
import { call, signIn } from './api.js'
import { expand, nameOf } from './expand.js'
import { placeOfId } from './read-event.js'
import { createSender } from './sending.js'
import type { Settings } from './settings.js'

/** Puts an account's parts together. It makes no call, and only `connect` loads the Socket Mode client. */
export function openAccount(settings: Settings, { services: { clock }, log }: Context<'clock'>) {
  return {
    ...createSender(settings),
    signIn: (signal: AbortSignal) => signIn(settings, signal),
    connect: async (host: ChannelHost) =>
      (await import('./socket.js')).keepSocket({ settings, clock, log, host }),
    expand: (message: Inbound, options: { fileBytes: number; signal: AbortSignal }) =>
      expand(settings, message, options),
    nameOf: (user: string, _chat: string, signal: AbortSignal) => nameOf(settings, user, signal),

    async personOf(id: string, signal: AbortSignal) {
      if (/^[UW]/.test(id)) return id
      if (!id.startsWith('D')) return undefined
      const { channel } = await call(settings, signal, (client) => client.conversations.info({ channel: id }))
      return channel && 'user' in channel ? String(channel.user) : undefined
    },

    /** A bot has no typing sign, so it puts an emoji on the message. */
    async typing({ id }: Inbound) {
      const reaction = { ...placeOfId(id), name: 'eyes' }
      await call(settings, undefined, (client) => client.reactions.add(reaction))
      return () => call(settings, undefined, (client) => client.reactions.remove(reaction))
    },
  }
}
