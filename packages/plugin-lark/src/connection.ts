import { type Clock, explain, type Logger } from '@hutch/core'
import { type Attempt, type ChannelHost, stayConnected } from '@hutch/transport/channel'
import type { Api } from './api.js'
import { toClick, toInbound } from './events.js'
import type { Settings } from './settings.js'
import { holdSocket } from './socket.js'

interface ConnectionOptions {
  api: Api
  settings: Settings
  clock: Clock
  log: Logger
  host: ChannelHost
}

/** The SDK acknowledges an event when its handler resolves, so these wait for the host to store it, and for no more. */
function handlersFor({ settings, log, host }: ConnectionOptions, bot: string) {
  function read(event: unknown) {
    try {
      return toInbound(event, bot, settings.answerMentionAll)
    } catch (error) {
      log.error('Lark sent a message in a form that Hutch does not know.', { cause: explain(error) })
      return undefined
    }
  }
  return {
    async 'im.message.receive_v1'(event: unknown) {
      const message = read(event)
      if (message) await host.receive(message)
    },
    async 'card.action.trigger'(event: unknown) {
      const click = toClick(event)
      return click && { toast: { type: 'info', content: await host.click(click) } }
    },
  }
}

/**
 * Keeps the long connection up until the returned function is called. The SDK's own reconnecting waits up to half a
 * minute, then two minutes a try, and hides why it fails, so each connection gets a client of its own.
 */
export function keepConnection(options: ConnectionOptions): () => Promise<void> {
  const { api, settings, log } = options
  let bot: string | undefined
  async function hold(attempt: Attempt) {
    bot ??= (await api.bot(attempt.signal)).open_id
    const endpoint = await api.endpoint(attempt.signal)
    return holdSocket({ settings, endpoint, handlers: handlersFor(options, bot), log, ...attempt })
  }
  return stayConnected({ ...options, refusals: ['lark_credentials', 'lark_domain'], hold })
}
