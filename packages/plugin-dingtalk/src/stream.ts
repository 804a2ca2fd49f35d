import { type Clock, explain, type Logger, sleep, untilAborted } from '@hutch/core'
import { agentFor } from '@hutch/transport'
import type { ChannelHost } from '@hutch/transport/channel'
import { type Attempt, stayConnected } from '@hutch/transport/channel'
import { DWClient, type DWClientDownStream, TOPIC_CARD, TOPIC_ROBOT } from 'dingtalk-stream'
import type { Api } from './api.js'
import { postMessage } from './messages.js'
import { toClick, toInbound } from './read-callback.js'
import type { Settings } from './settings.js'

const storePausesMs = [200, 1000, 5000, 25_000]
const replyMs = 30_000
const pingMs = 8000

/** What is used of the SDK's WebSocket. */
type Socket = NodeJS.EventEmitter & { ping(): void; terminate(): void }

interface StreamOptions {
  api: Api
  settings: Settings
  clock: Clock
  log: Logger
  host: ChannelHost
}

/**
 * One connection. The SDK has its lookup's address built in, takes no proxy, hides why it fails, and prints as its
 * socket opens and ends. So Hutch makes the lookup and watches the socket, by way of three of the SDK's private fields,
 * which is why its version is pinned.
 */
class Stream extends DWClient {
  /** Resolves with the reason once the connection is lost. */
  async hold(address: string, { signal, opened }: Attempt, clock: Clock): Promise<string> {
    Object.assign(this, { dw_url: address, sslopts: { agent: await agentFor(address) } })
    this.config.autoReconnect = false
    signal.throwIfAborted()
    // It would settle by the listeners that print, which are taken off.
    this._connect().catch(() => {})
    const socket: Socket = Reflect.get(this, 'socket')
    socket.removeAllListeners('open').removeAllListeners('error')
    let cancel = () => {}
    const lost = new Promise<string>((resolve) => {
      let answered = true
      function beat() {
        if (!answered) return resolve('DingTalk stopped answering.')
        answered = false
        socket.ping()
        cancel = clock.after(pingMs, beat)
      }
      socket.on('open', opened).on('open', beat)
      socket.on('pong', () => {
        answered = true
      })
      socket.on('error', (error) => resolve(`The WebSocket to DingTalk failed: ${explain(error)}.`))
      socket.on('close', () => resolve('The connection to DingTalk was lost.'))
      this.once('dismissed', () => resolve('DingTalk asked for a new connection.'))
    })
    try {
      return await untilAborted(lost, signal)
    } finally {
      cancel()
      socket.terminate()
    }
  }

  /** By itself the SDK would end the process on a frame that it cannot read. */
  override onDownStream(data: string) {
    try {
      super.onDownStream(data)
    } catch {
      this.emit('unreadable')
    }
  }

  /** After `disconnect` DingTalk sends nothing more, but leaves the socket open for a while. */
  override onSystem(frame: DWClientDownStream) {
    super.onSystem(frame)
    if (frame.headers.topic === 'disconnect') this.emit('dismissed')
  }
}

/** DingTalk does not deliver a robot's message again, so a failure to store it is tried again here. */
async function receive(data: string, { host, clock }: StreamOptions, signal: AbortSignal) {
  const message = toInbound(data)
  for (const pauseMs of storePausesMs) {
    try {
      return await host.receive(message)
    } catch {
      await sleep(clock, pauseMs, signal)
    }
  }
  return host.receive(message)
}

async function hold(attempt: Attempt, options: StreamOptions): Promise<string> {
  const { api, settings, clock, host, log } = options
  const { signal } = attempt
  const address = await api.streamAddress([TOPIC_ROBOT, TOPIC_CARD], signal)
  const stream = new Stream({
    clientId: settings.clientId,
    clientSecret: settings.clientSecret,
  })
  const complain = (error: unknown) =>
    log.error('A callback from DingTalk was not handled.', { cause: explain(error) })

  async function onMessage({ headers, data }: DWClientDownStream) {
    await receive(data, options, signal)
    stream.socketCallBackResponse(headers.messageId, {})
  }
  async function onPress({ headers, data }: DWClientDownStream) {
    const click = toClick(data)
    const content = await host.click(click)
    stream.socketCallBackResponse(headers.messageId, {})
    if (content)
      await postMessage(
        api,
        { user: click.sender.id },
        ['sampleText', { content }],
        AbortSignal.timeout(replyMs),
      )
  }
  stream.on(TOPIC_ROBOT, (frame) => onMessage(frame).catch(complain))
  stream.on(TOPIC_CARD, (frame) => onPress(frame).catch(complain))
  stream.on('unreadable', () => complain('Its frame could not be read.'))
  return stream.hold(address, attempt, clock)
}

/** Keeps a stream open until the returned function is called. A message is acknowledged once it is stored. */
export function keepStream(options: StreamOptions): () => Promise<void> {
  return stayConnected({
    ...options,
    refusals: ['dingtalk_settings'],
    hold: (attempt) => hold(attempt, options),
  })
}
