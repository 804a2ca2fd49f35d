import { type Clock, explain, type Logger, untilAborted } from '@hutch/core'
import type { ChannelHost } from '@hutch/transport/channel'
import { type Attempt, proxyFor, stayConnected } from '@hutch/transport/channel'
import { SocketModeClient } from '@slack/socket-mode'
import { ProxyAgent } from 'undici'
import { call, clientOptions, silence, toFailure } from './api.js'
import { contentOf } from './blocks.js'
import { toInbound, toPress } from './read-event.js'
import type { Settings } from './settings.js'

interface SocketOptions {
  settings: Settings
  clock: Clock
  log: Logger
  host: ChannelHost
}

/** What the SDK gives for each envelope. */
interface Delivery {
  type: string
  body: unknown
  ack(): Promise<void>
}

async function take({ type, body, ack }: Delivery, bot: string, { settings, host }: SocketOptions) {
  const message = type === 'events_api' && toInbound(body, bot)
  if (message) await host.receive(message)
  const press = type === 'interactive' && toPress(body)
  if (!press) return ack()
  const text = await host.click(press.click)
  await ack()
  const content = contentOf([{ kind: 'text', spans: [{ text }] }])
  if (text)
    await call(settings, undefined, (client) => client.chat.postEphemeral({ ...press.place, ...content }))
}

async function hold({ signal, opened }: Attempt, options: SocketOptions): Promise<string> {
  const { settings, log } = options
  const { user_id: bot = '' } = await call(settings, signal, (client) => client.auth.test())
  const proxy = proxyFor(new URL(settings.apiUrl))
  const dispatcher = proxy ? new ProxyAgent(proxy) : undefined
  const client = new SocketModeClient({
    appToken: settings.appToken,
    // Its own reconnecting ends in an unhandled rejection when the network is down.
    autoReconnectEnabled: false,
    clientOptions: clientOptions(settings, signal),
    logger: silence,
    dispatcher,
  })
  client.on('connected', opened)
  client.on('slack_event', (delivery: Delivery) =>
    take(delivery, bot, options).catch((error) =>
      log.warn('An event from Slack was not handled.', { cause: explain(error) }),
    ),
  )
  const lost = new Promise<string>((resolve, reject) => {
    client.on('disconnected', () => resolve('The WebSocket to Slack was closed, or could not be opened.'))
    client.start().catch((error) => reject(toFailure(error, settings)))
  })
  try {
    return await untilAborted(lost, signal)
  } finally {
    await client.disconnect()
    await dispatcher?.destroy()
  }
}

/** Keeps a socket open until the returned function is called. An envelope is acknowledged once its message is stored. */
export function keepSocket(options: SocketOptions): () => Promise<void> {
  return stayConnected({
    ...options,
    refusals: ['slack_settings'],
    hold: (attempt) => hold(attempt, options),
  })
}
