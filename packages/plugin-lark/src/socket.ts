import { type Logger, untilAborted } from '@hutch/core'
import { agentFor } from '@hutch/transport'
import type { Attempt } from '@hutch/transport/channel'
import type { HttpInstance } from '@larksuiteoapi/node-sdk'
import { EventDispatcher, WSClient } from '#sdk'
import type { Endpoint } from './api.js'
import { baseUrl, type Credentials } from './settings.js'

const handshakeTimeoutMs = 15_000
const pongSeconds = 10

interface SocketOptions extends Attempt {
  settings: Credentials
  endpoint: Endpoint
  handlers: Record<string, (event: unknown) => Promise<unknown>>
  log: Logger
}

/** By itself the SDK writes to stdout, and at lower levels it logs the socket's address, which holds a ticket. */
function sdkLogger(log: Logger) {
  const ignore = () => {}
  const passOn =
    (level: keyof Logger) =>
    (...parts: unknown[]) => {
      const words = parts.flat().filter((part) => typeof part === 'string')
      log[level](`Lark's SDK: ${words.join(' ')}`)
    }
  return { error: passOn('warn'), warn: passOn('debug'), info: ignore, debug: ignore, trace: ignore }
}

/** Holds one socket, through the SDK. Resolves, with the reason, once it is lost. */
export async function holdSocket({
  settings,
  endpoint,
  handlers,
  log,
  signal,
  opened,
}: SocketOptions): Promise<string> {
  const logger = sdkLogger(log)
  const agent = await agentFor(endpoint.URL)
  let end: (reason: string) => void = () => {}
  const ended = new Promise<string>((resolve) => {
    end = resolve
  })
  let lookups = 0
  // The SDK is handed the address that was just looked up. It asks again only if the handshake has failed.
  async function request() {
    if (lookups++ === 0)
      return { code: 0, data: { ...endpoint, ClientConfig: { ...endpoint.ClientConfig, ReconnectNonce: 0 } } }
    end(`No WebSocket could be opened to ${new URL(endpoint.URL).host}. Check the firewall and the proxy.`)
    throw new Error('the handshake failed')
  }
  const client = new WSClient({
    appId: settings.appId,
    appSecret: settings.appSecret,
    domain: baseUrl(settings),
    httpInstance: { request } as unknown as HttpInstance,
    agent,
    logger,
    handshakeTimeoutMs,
    // Each ping starts this deadline anew, so one that is longer than their interval would never pass.
    wsConfig: { pingTimeout: Math.min(pongSeconds, endpoint.ClientConfig.PingInterval / 2) },
    onReady: opened,
    onReconnecting: () => end('The connection to Lark was lost.'),
    onError: (error) => end(error.message),
  })
  try {
    signal.throwIfAborted()
    await client.start({ eventDispatcher: new EventDispatcher({ logger }).register(handlers) })
    return await untilAborted(ended, signal)
  } finally {
    client.close({ force: true })
  }
}
