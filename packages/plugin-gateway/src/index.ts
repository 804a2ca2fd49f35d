import { definePlugin } from '@hutch/core'
import type {} from '@hutch/plugin-workspace'
import { agentKeys } from './agent-keys.js'
import type { Desk } from './desk.js'
import type { Gateway, Receipt } from './service.js'
import type { Station } from './serving/station.js'
import type { Item } from './serving/ticket.js'
import { settingsSchema } from './settings.js'
import { printChannels, printGateway } from './status-report.js'
import { summon, tables, topics } from './tables.js'

export type * from './dispatcher.js'
export type * from './service.js'

/** Connects chat channels to agents, and lets other plugins reach chats. */
export default definePlugin({
  name: 'gateway',
  agentKeys,
  config: settingsSchema,
  needs: ['store', 'clock', 'workspace?', 'dispatcher?'],
  provides: ['gateway'],
  setup(ctx, settings) {
    const { bot, log, services } = ctx
    const desk: Desk = { ...services, bot, log, settings }
    const letters = () => import('./letters.js')
    const directory = () => import('./directory.js')
    const status = () => import('./status.js')
    let station: Station | undefined

    const gateway: Gateway = {
      send: async (...given) => (await letters()).send(desk, ...given),
      tell: async (...given) => (await letters()).tell(desk, ...given),
      tellOwners: async (...given) => (await letters()).tellOwners(desk, ...given),
      receipt: async (key) => (await letters()).receipt(desk, key),
      onReceipt: (listener) => desk.store.watch(topics.receipt, (receipt) => listener(receipt as Receipt)),
      locate: async (place) => (await directory()).locate(desk, place),
      roleOf: async (...given) => (await directory()).roleOf(desk, ...given),
      running: async () => (await (await status()).presence(desk)).length > 0,
    }
    ctx.provide('gateway', gateway)

    ctx.tool<import('./send-message.js').Arguments>({
      name: 'send_message',
      description:
        'Send files or an extra message to this chat, or to another. Your answer is sent without it.',
      input: {
        type: 'object',
        properties: {
          text: { type: 'string' },
          files: { type: 'array', items: { type: 'string' }, maxItems: 10, description: 'Paths' },
          to: { type: 'string', description: 'The id of another chat or of a user' },
          channel: { type: 'string' },
        },
        additionalProperties: false,
      },
      available: () => bot.list('channel').length > 0,
      effect: async (args, turn) => (await import('./send-message.js')).assess(desk, args, turn),
      run: async (args, turn) => (await import('./send-message.js')).sendMessage(desk, args, turn),
    })

    ctx.action({
      name: 'gateway.status',
      description: 'Show whether a gateway is running, and what it has yet to answer',
      run: async () => (await status()).gatewayStatus(desk),
      print: printGateway,
    })
    ctx.action({
      name: 'channels.status',
      description: 'Show how each channel stands',
      run: async () => (await status()).channelStatus(desk),
      print: printChannels,
    })

    // A chat's waiting turn may be resumed by anyone, in any process. Its answer still has to reach the chat.
    ctx.observe('turnEnd', async (_, turn) => {
      if (!turn.tags.chat?.sender || station?.lanes.find(turn.id)?.briefing) return
      const item = (await desk.store.records.get<Item>(tables.inbox, turn.id))?.value
      if (item?.wait) await desk.store.commit([summon({ kind: 'lane', key: item.conversation })])
    })

    ctx.on('sessionErase', async ({ session }) =>
      (await import('./erase.js')).eraseWaiting(desk, (item) => item.session === session),
    )
    ctx.on('userErase', async ({ user }) => (await import('./erase.js')).eraseUser(desk, user))

    ctx.serve(async () => {
      const serving = await (await import('./serving/serve.js')).serve(desk, ctx)
      station = serving.station
      return serving.stop
    })
  },
})
