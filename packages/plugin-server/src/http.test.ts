import { once } from 'node:events'
import { request } from 'node:http'
import { json } from 'node:stream/consumers'
import { createClient, login } from '@hutch/client'
import { fakeClock } from '@hutch/testing'
import { testBot } from '@hutch/testing/vitest'
import { Hono } from 'hono'
import { expect, test } from 'vitest'
import server from './index.js'
import { servedBot } from './server.fixture.js'

const authorization = 'Bearer owner-token'
const hello = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'protocol/hello' })

/** `fetch` would not let a test choose the Host. */
async function post(url, headers, body = hello) {
  const sent = request(url, { method: 'POST', headers })
  sent.write(body)
  const [response] = await once(sent.end(), 'response')
  return { status: response.statusCode, headers: response.headers, body: await json(response) }
}

const routes = {
  name: 'routes',
  setup(ctx) {
    const handle = async (request, scope) => Response.json({ body: await request.text(), user: scope?.user })
    ctx.register('route', { name: 'hook', path: '/hook', method: 'POST', access: 'public', handle })
    ctx.register('route', {
      name: 'page',
      path: '/*',
      method: 'GET',
      access: 'public',
      handle: () => new Response('page'),
    })
    ctx.register('route', { name: 'admin', path: '/admin/*', handle })
  },
}

test('all but health needs a token, even from loopback and through a proxy', async () => {
  const { url } = await servedBot({ script: [] })
  expect(new URL(url).hostname).toBe('127.0.0.1')
  for (const path of ['/health', '/ready']) expect((await fetch(url + path)).status).toBe(200)
  for (const path of ['/v1/models', '/files?path=a', '/', '/v1/models?token=owner-token'])
    expect((await fetch(url + path)).status).toBe(401)
  for (const headers of [
    {},
    { authorization: 'Bearer wrong' },
    { authorization: 'Bearer ' },
    { 'x-forwarded-for': '127.0.0.1' },
  ])
    for (const path of ['/rpc', '/v1/chat/completions'])
      expect((await post(url + path, headers)).status).toBe(401)
  expect((await post(`${url}/rpc`, { authorization })).body.result).toMatchObject({
    user: 'self',
    role: 'owner',
  })
})

test('a stream ends when its token runs out', async () => {
  const clock = fakeClock()
  const { url, owner } = await servedBot({ script: ['Hello'], plugins: [clock] })
  const member = createClient({
    url,
    token: (await owner.call('token/issue', { name: 'app', days: 1 })).token,
  })
  const turn = await member.call('turn/start', { text: 'Hi' })
  await member.call('turn/result', turn)
  const events = member.stream('turn/events', { session: turn.session })
  expect((await events.next()).value.type).toBe('sync')
  await clock.advance(86_400_000)
  await expect(events.next()).rejects.toMatchObject({ code: 'unauthorized' })
})

test('a bot with no model is healthy, and not ready', async () => {
  const { url } = await servedBot()
  expect([(await fetch(`${url}/health`)).status, (await fetch(`${url}/ready`)).status]).toEqual([200, 503])
})

test('a foreign Origin or Host is refused, token or not', async () => {
  const { url } = await servedBot({ settings: { hosts: ['bot.example'], origins: ['https://app.example'] } })
  const status = async (headers) => (await post(`${url}/rpc`, { authorization, ...headers })).status
  for (const origin of [
    'https://evil.example',
    'null',
    'http://127.0.0.1:1',
    `${url}.evil.example`,
    'https://app.example.org',
  ])
    expect(await status({ origin }), origin).toBe(403)
  for (const host of ['evil.example', 'localhost.evil.example', '192.0.2.1'])
    expect(await status({ host, origin: `http://${host}` }), host).toBe(403)
  expect(await status({ origin: url })).toBe(200)
  expect(await status({ host: 'bot.example', origin: 'https://bot.example' })).toBe(200)
  const invited = await post(`${url}/rpc`, { authorization, origin: 'https://app.example' })
  expect(invited.headers['access-control-allow-origin']).toBe('https://app.example')
})

test('an oversized body is refused, whether or not it says its length', async () => {
  const { url } = await servedBot({ settings: { maxBodyBytes: 1000 }, plugins: [routes] })
  const body = 'x'.repeat(200_000)
  for (const path of ['/rpc', '/v1/chat/completions', '/hook', '/login']) {
    const chunked = await post(url + path, { authorization }, body)
    const declared = await fetch(url + path, { method: 'POST', headers: { authorization }, body })
    expect([chunked.status, declared.status], path).toEqual([413, 413])
  }
})

test('a body far over the usual limit is refused, and the connection goes on working', async () => {
  const { owner } = await servedBot()
  await expect(owner.call('turn/start', { text: 'x'.repeat(20_000_000) })).rejects.toMatchObject({
    status: 413,
  })
  expect(await owner.call('protocol/hello')).toMatchObject({ protocol: 1 })
})

test('each token has a rate of its own, which a batch cannot get round', async () => {
  const clock = fakeClock()
  const { url, owner, member } = await servedBot({ settings: { requestsPerMinute: 3 }, plugins: [clock] })
  const app = await member()
  const headers = { authorization: `Bearer ${app.token}` }
  const refused = await post(`${url}/rpc`, headers, `[${Array(4).fill(hello)}]`)
  expect(refused).toMatchObject({ status: 429, headers: { 'retry-after': '60' } })
  await owner.call('protocol/hello')
  await clock.advance(60_000)
  expect((await post(`${url}/rpc`, headers, `[${Array(3).fill(hello)}]`)).body).toHaveLength(3)
})

test('a login link works once and for ten minutes, and its code is no token', async () => {
  const clock = fakeClock()
  const { url, service, owner } = await servedBot({ plugins: [clock] })
  const newCode = async () => (await service.loginLink()).split('#login=')[1]
  const [code, late] = [await newCode(), await newCode()]
  await expect(createClient({ url, token: code }).call('protocol/hello')).rejects.toMatchObject({
    status: 401,
  })
  const tries = await Promise.allSettled([login(url, code), login(url, code)])
  expect(tries.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected'])
  const { token, name } = tries.find(({ value }) => value).value
  await expect(login(url, token)).rejects.toMatchObject({ status: 401 })
  await clock.advance(11 * 60_000)
  await expect(login(url, late)).rejects.toMatchObject({ status: 401 })

  const browser = createClient({ url, token })
  expect(await browser.call('protocol/hello')).toMatchObject({ role: 'owner' })
  await owner.call('token/revoke', { name })
  await expect(browser.call('protocol/hello')).rejects.toMatchObject({ status: 401 })
})

test("a plugin's route takes the owner's token unless it is public, and gets the body as it was sent", async () => {
  const { url, owner, member } = await servedBot({ plugins: [routes] })
  expect((await post(`${url}/hook`, {}, '{ "a":1 }')).body).toEqual({ body: '{ "a":1 }' })
  expect(await (await fetch(`${url}/any/page`)).text()).toBe('page')
  for (const path of ['/admin', '/admin/users', '/v1/models'])
    expect((await fetch(url + path)).status).toBe(401)
  await expect((await member()).request('/admin/users')).rejects.toMatchObject({ status: 403 })
  expect(await (await owner.request('/admin/users')).json()).toMatchObject({ user: 'self' })
})

test('the handler can be mounted in an app, and then opens no port', async () => {
  const { bot } = await testBot({ script: ['Hello'], plugins: [server({ token: 'owner-token' })] })
  const app = new Hono().mount('/hutch', bot.service('server').fetch)
  const client = createClient({ url: 'http://localhost/hutch', token: 'owner-token', fetch: app.request })
  expect(await client.call('turn/result', await client.call('turn/start', { text: 'Hi' }))).toMatchObject({
    text: 'Hello',
  })
  expect((await app.request('/hutch/v1/models')).status).toBe(401)
  expect(await bot.service('server').address()).toBeUndefined()
})

test('an action whose model answers later is a 202', async () => {
  const result = { status: 'need_agent_response' }
  const slow = {
    name: 'slow',
    setup: (ctx) => ctx.action({ name: 'slow', description: 'Slow', run: () => result }),
  }
  const { url } = await servedBot({ plugins: [slow] })
  const body = hello.replace('protocol/hello', 'slow')
  expect(await post(`${url}/rpc`, { authorization }, body)).toMatchObject({ status: 202, body: { result } })
})

test('a port that is taken is named, with the fix', async () => {
  const port = Number(new URL((await servedBot()).url).port)
  await expect(servedBot({ settings: { port } })).rejects.toMatchObject({
    code: 'port_unavailable',
    message: expect.stringContaining(String(port)),
  })
})
