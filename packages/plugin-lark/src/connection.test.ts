import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { connect as connectTo } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { larkChannel, patience, png, signal } from '../test/lark-channel.js'
import { baseUrl } from './settings.js'

test('a half-dead socket is noticed, reported and replaced, and what was sent meanwhile arrives', async () => {
  const { lark, ann, connect, received, statuses } = await larkChannel({ pingSeconds: 1 })
  await connect()
  await lark.connected()
  lark.stallSockets()
  await ann.says('Are you there?')
  expect(received[0].text).toBe('Are you there?')
  expect(statuses.slice(0, 3).map(({ state }) => state)).toEqual(['connected', 'connecting', 'connected'])
})

test('it keeps trying, ever more slowly, and says why it is not connected', async () => {
  const { lark, clock, connect, statuses } = await larkChannel({ frozen: true })
  lark.failWhen(({ name }) => (name === 'endpoint' ? { status: 503 } : undefined))
  await connect()
  const waits = []
  for (let tries = 1; tries <= 12; tries++) {
    await expect.poll(() => statuses.length, { ...patience, interval: 2 }).toBe(tries)
    const pause = Math.min(100 * 2 ** tries, 60_000)
    await clock.advance(pause / 2 - 1)
    waits.push(lark.calls.endpoint)
    if (tries === 12) lark.failWhen()
    await clock.advance(pause / 2 + 1)
  }
  expect(waits).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12])
  expect(statuses[0]).toEqual({ state: 'connecting', detail: expect.stringContaining('Lark answered') })
  await lark.connected()
})

test('a wrong secret is reported as a failure with its fix, and not tried again', async () => {
  const { lark, connect, statuses } = await larkChannel({ settings: { appSecret: 'mistyped' } })
  const disconnect = await connect()
  await expect
    .poll(() => statuses, patience)
    .toEqual([{ state: 'failed', detail: expect.stringMatching(/10014.*App Secret/) }])
  await disconnect()
  expect(lark.calls).toEqual({ token: 1 })
})

test('credentials that have worked are tried again after a refusal', async () => {
  const { lark, ann, connect, statuses } = await larkChannel()
  await connect()
  await lark.connected()
  lark.failNext('endpoint', { status: 200, code: 514 })
  lark.dropSockets()
  await ann.says('Back again?')
  expect(statuses.at(-2)).toEqual({ state: 'connecting', detail: expect.stringContaining('514') })
})

test('an app of the other service gets a hint about `domain`', async () => {
  const { lark, connect, statuses } = await larkChannel()
  lark.failNext('endpoint', { status: 200, code: 1000040351 })
  await connect()
  await expect
    .poll(() => statuses[0], patience)
    .toMatchObject({ state: 'failed', detail: expect.stringContaining('Set `domain` to "lark"') })
})

test('`domain` names one host, and notices are Chinese on Feishu unless told otherwise', async () => {
  expect(['feishu', 'lark', 'https://lark.example/'].map((domain) => baseUrl({ domain }))).toEqual([
    'https://open.feishu.cn',
    'https://open.larksuite.com',
    'https://lark.example',
  ])
  // Loading makes no call, so these channels never reach for their hosts.
  const { load } = await larkChannel()
  const localeWith = async (settings) => (await load(settings)).channel.settings.locale
  expect(await localeWith({ domain: undefined })).toBe('zh')
  expect(await localeWith({ domain: 'Lark' })).toBe('en')
  expect(await localeWith({ domain: 'feishu', locale: 'en' })).toBe('en')
})

test('an App ID that the SDK would ignore is refused at start', async () => {
  const { load } = await larkChannel()
  await expect(load({ appId: 'cli_short' })).rejects.toThrow(/appId.*16 hex digits/s)
})

test('a day of idling makes no call', async () => {
  const { lark, clock, connect } = await larkChannel({ frozen: true })
  expect(lark.calls).toEqual({})
  await connect()
  await lark.connected()
  await clock.advance(24 * 60 * 60_000)
  await lark.person('Bob').says('Still there?')
  expect(lark.calls).toEqual({ token: 1, bot: 1, endpoint: 1 })
})

test('once disconnected, it holds no socket and makes no new one', async () => {
  const { lark, connect, statuses } = await larkChannel()
  const disconnect = await connect()
  await lark.connected()
  await disconnect()
  await expect.poll(() => lark.connections, patience).toBe(0)
  expect(statuses).toEqual([{ state: 'connected' }])
})

test('the SDK prints nothing, and no secret or ticket is logged', async () => {
  const printed = ['log', 'info', 'debug', 'warn', 'error'].map((level) => vi.spyOn(console, level))
  onTestFinished(() => vi.restoreAllMocks())
  const { lark, ann, connect, logged, statuses } = await larkChannel({ pingSeconds: 0.5 })
  lark.failNext('endpoint', { hangUp: true })
  await connect()
  await lark.connected()
  lark.stallSockets()
  await ann.says('hello')
  expect(logged.join()).toContain('no pong')
  expect(JSON.stringify([logged, statuses])).not.toMatch(/app-secret|tenant-token|socket-ticket/)
  for (const spy of printed) expect(spy).not.toHaveBeenCalled()
})

/** A proxy that takes every request to the fake, whatever host it names. */
async function proxyTo(domain) {
  const { port } = new URL(domain)
  const proxy = { seen: [], refusesSockets: false }
  const pathOf = (url) => url.replace(/^\w+:\/\/[^/]+/, '')
  const server = createServer(({ url, method, headers }, response) => {
    proxy.seen.push(url)
    const onward = request({ host: '127.0.0.1', port, path: pathOf(url), method, headers }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode, reply.headers))
    })
    response.req.pipe(onward)
  })
  server.on('upgrade', ({ url, headers }, socket) => {
    proxy.seen.push(url)
    if (proxy.refusesSockets) return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')
    const onward = connectTo(port, '127.0.0.1').on('error', () => socket.destroy())
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`)
    onward.write(`GET ${pathOf(url)} HTTP/1.1\r\n${lines.join('')}\r\n`)
    socket
      .on('error', () => onward.destroy())
      .pipe(onward)
      .pipe(socket)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  for (const name of ['http_proxy', 'HTTP_PROXY'])
    vi.stubEnv(name, `http://127.0.0.1:${server.address().port}`)
  for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '')
  onTestFinished(() => {
    vi.unstubAllEnvs()
    server.close().closeAllConnections()
  })
  return proxy
}

test('the token, REST, the lookup and the socket all take one domain through the proxy, also on reconnecting', async () => {
  const { lark, ann, load, connect, received } = await larkChannel()
  const proxy = await proxyTo(lark.account.domain)
  const { channel } = await load({ domain: 'http://lark.invalid' })
  await connect(channel)
  await lark.connected()
  lark.dropSockets()
  await ann.says('Through the proxy')
  await channel.sendFile({ to: { user: ann.id }, key: 'picture', name: 'a.png', data: png }, signal)
  expect(received).toHaveLength(1)
  expect(proxy.seen.map((url) => url.replace(/\?.*/, ''))).toEqual(
    [
      'open-apis/auth/v3/tenant_access_token/internal',
      'open-apis/bot/v3/info',
      'callback/ws/endpoint',
      'ws',
      'callback/ws/endpoint',
      'ws',
      'open-apis/im/v1/images',
      'open-apis/im/v1/messages',
    ].map((path) => `http://lark.invalid/${path}`),
  )
})

test('a proxy that refuses WebSockets is named in the status, until it relents', async () => {
  const { lark, load, connect, statuses } = await larkChannel()
  const proxy = await proxyTo(lark.account.domain)
  proxy.refusesSockets = true
  await connect((await load({ domain: 'http://lark.invalid' })).channel)
  await expect
    .poll(() => statuses[0], patience)
    .toMatchObject({ state: 'connecting', detail: expect.stringMatching(/No WebSocket.*proxy/) })
  proxy.refusesSockets = false
  await lark.connected()
})
