import { type Clock, explain, isHutchError, type Logger, sleep } from '@hutch/core'
import type { ChannelHost } from '@hutch/transport/channel'
import type { Api } from './api.js'
import { toClick, toInbound } from './events.js'
import type { Settings } from './settings.js'
import { holdSocket } from './socket.js'

const firstPauseMs = 100
const longestPauseMs = 60_000
/** A connection that lasted this long was sound, so the next one need not wait. */
const soundMs = 1000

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

async function connectUntil(signal: AbortSignal, options: ConnectionOptions): Promise<void> {
  const { api, settings, clock, log, host } = options
  let bot: string | undefined
  let pauseMs = firstPauseMs
  let hasWorked = false
  for (;;) {
    let connectedAt = Infinity
    let detail: string
    try {
      bot ??= (await api.bot(signal)).open_id
      const endpoint = await api.endpoint(signal)
      const onOpen = () => {
        connectedAt = clock.now()
        hasWorked = true
        host.report({ state: 'connected' })
      }
      detail = await holdSocket({
        settings,
        endpoint,
        handlers: handlersFor(options, bot),
        log,
        signal,
        onOpen,
      })
    } catch (error) {
      detail = explain(error)
      const refused = isHutchError(error, 'lark_credentials') || isHutchError(error, 'lark_domain')
      // Settings that have worked are not given up on: the refusal may be a passing fault of Lark's.
      if (refused && !hasWorked) return host.report({ state: 'failed', detail })
    }
    if (signal.aborted) return
    host.report({ state: 'connecting', detail })
    pauseMs = clock.now() - connectedAt > soundMs ? firstPauseMs : Math.min(pauseMs * 2, longestPauseMs)
    await sleep(clock, pauseMs * (0.5 + Math.random() / 2), signal).catch(() => {})
  }
}

/**
 * Keeps the long connection up until the returned function is called. The SDK's own reconnecting waits up to half a
 * minute, then two minutes a try, and hides why it fails, so each connection gets a client of its own.
 */
export function stayConnected(options: ConnectionOptions): () => Promise<void> {
  const stop = new AbortController()
  const running = connectUntil(stop.signal, options)
  return () => {
    stop.abort()
    return running
  }
}
