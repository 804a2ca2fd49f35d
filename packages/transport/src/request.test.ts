import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { createServer as createSecureServer } from 'node:https'
import { connect } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib'
import { needsProgram, tempFolder } from '@hutch/testing/vitest'
import { agentFor, fetch, request } from '@hutch/transport'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'

afterEach(() => vi.unstubAllEnvs())

async function serve(handle, server = createServer()) {
  const seen = { connections: 0, requests: [], server, port: 0, url: '' }
  server.on('connection', () => seen.connections++)
  server.on('request', async (incoming, response) => {
    const { method, url, headers } = incoming
    seen.requests.push({ method, url, headers, body: await text(incoming) })
    handle(response, url)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  seen.port = server.address().port
  return Object.assign(seen, { url: `http://127.0.0.1:${seen.port}` })
}
const hello = (response) => response.end('你好')
const redirect = (status, location) => (response) => response.writeHead(status, { location }).end()
const toLoopback = (_, { all }, done) =>
  all ? done(null, [{ address: '127.0.0.1', family: 4 }]) : done(null, '127.0.0.1', 4)
function useProxy(url, except = '') {
  for (const name of ['http_proxy', 'https_proxy']) vi.stubEnv(name, url)
  for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, except)
}

test('requests share one connection', async () => {
  const site = await serve(hello)
  for (let count = 0; count < 5; count++) expect(await (await request(site.url)).text()).toBe('你好')
  expect(site.connections).toBe(1)
})

test('a time limit covers the wait for the answer, and the reading of its body', async () => {
  const site = await serve((response, url) => url === '/slow' && response.write('It'))
  const options = { timeoutMs: 200, signal: new AbortController().signal }
  await expect(fetch(site.url, options)).rejects.toThrow('0.2 s')
  await expect(request(`${site.url}/slow`, options).then((reply) => reply.text())).rejects.toThrow('0.2 s')
})

test('bytes are read up to a limit, and an endless body is left there', async () => {
  const site = await serve((response, url) => response[url === '/endless' ? 'write' : 'end']('12345'))
  expect(await (await request(site.url)).bytes(5)).toEqual({ bytes: Buffer.from('12345'), cut: false })
  expect(await (await request(`${site.url}/endless`)).bytes(4)).toEqual({
    bytes: Buffer.from('1234'),
    cut: true,
  })
})

test('fetch takes and gives what the global one does', async () => {
  const site = await serve((response, url) =>
    response.writeHead(url === '/none' ? 204 : 201, { 'set-cookie': ['a=1', 'b=2'] }).end('{"ok":true}'),
  )
  const response = await fetch(
    new Request(site.url, { method: 'POST', body: new URLSearchParams({ q: '茶' }) }),
  )
  expect([response.status, response.headers.getSetCookie(), await response.json()]).toEqual([
    201,
    ['a=1', 'b=2'],
    { ok: true },
  ])
  expect(site.requests[0]).toMatchObject({ body: 'q=%E8%8C%B6', headers: { 'content-length': '11' } })
  expect((await fetch(`${site.url}/none`)).body).toBeNull()
})

test.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
])('a %s body is decompressed', async (encoding, compress) => {
  const site = await serve((response) =>
    response.setHeader('content-encoding', encoding).end(compress('你好')),
  )
  expect(await (await fetch(site.url)).text()).toBe('你好')
})

test('a body that is corrupt or cut short is an error', async () => {
  const corrupt = await serve((response) => response.setHeader('content-encoding', 'gzip').end('Not gzip'))
  const cut = await serve((response) => response.write('Half', () => response.destroy()))
  for (const { url } of [corrupt, cut]) await expect((await request(url)).text()).rejects.toThrow()
})

test('a redirect to another origin carries the body, and no credentials', async () => {
  const other = await serve(hello)
  const site = await serve((response, url) => redirect(307, url === '/' ? '/again' : other.url)(response))
  const headers = { authorization: 'secret', 'x-custom-key': 'secret', cookie: 'secret' }
  const response = await fetch(site.url, { method: 'POST', body: 'Hi', headers })
  expect([response.url, response.redirected]).toEqual([`${other.url}/`, true])
  expect(site.requests[1].headers).toMatchObject(headers)
  expect(other.requests[0].body).toBe('Hi')
  expect(JSON.stringify(other.requests)).not.toContain('secret')
})

test('a 303 is followed with GET, a manual redirect is not followed, and a loop ends', async () => {
  const other = await serve(hello)
  const site = await serve(redirect(303, other.url))
  await (await request(site.url, { method: 'POST', body: 'Hi' })).text()
  expect((await fetch(site.url, { redirect: 'manual' })).status).toBe(303)
  expect(other.requests).toMatchObject([{ method: 'GET', body: '' }])
  await expect(request((await serve(redirect(302, '/'))).url)).rejects.toThrow('too often')
  await expect(request((await serve(redirect(302, 'data:,hi'))).url)).rejects.toMatchObject({
    code: 'url_invalid',
  })
})

test('an abort ends the wait for the headers, and for the body', async () => {
  const site = await serve((response, url) => url === '/body' && response.write('Half'))
  await expect(request(site.url, { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({
    name: 'TimeoutError',
  })
  const controller = new AbortController()
  const body = (await fetch(`${site.url}/body`, { signal: controller.signal })).text()
  controller.abort(new Error('Enough'))
  await expect(body).rejects.toThrow('Enough')
})

test('lookup resolves names, and can refuse an address that has a pooled connection', async () => {
  useProxy('', '*')
  const site = await serve(hello)
  await (await request(`http://site.test:${site.port}`, { lookup: toLoopback })).text()
  expect(site.requests[0].headers.host).toBe(`site.test:${site.port}`)
  await (await request(site.url)).text()
  const lookup = (_host, _options, done) => done(new Error('Refused'))
  for (const url of [site.url, `http://site.test:${site.port}`])
    await expect(request(url, { lookup })).rejects.toThrow('Refused')
  expect(site.requests).toHaveLength(2)
})

test('the proxy is used, but not for loopback or NO_PROXY', async () => {
  const [proxy, site] = [await serve(hello), await serve(hello)]
  useProxy(proxy.url, 'direct.test')
  for (const url of ['http://far.test/page', site.url]) await (await request(url)).text()
  await (await request(`http://direct.test:${site.port}`, { lookup: toLoopback })).text()
  expect(proxy.requests.map(({ url }) => url)).toEqual(['http://far.test/page'])
  expect(site.requests).toHaveLength(2)
  expect(await agentFor('wss://far.test')).toBe(await agentFor('https://far.test'))
})

test('TLS is verified, directly and through a tunnel', async (context) => {
  const openssl = needsProgram(context, 'openssl')
  const file = join(tempFolder(), 'site.pem')
  const subject = '-subj /CN=secure.test -addext subjectAltName=DNS:secure.test'
  execFileSync(
    openssl,
    [...`req -x509 -newkey rsa:2048 -nodes ${subject}`.split(' '), '-keyout', `${file}.key`, '-out', file],
    { stdio: 'ignore' },
  )
  const cert = readFileSync(file)
  const site = await serve(hello, createSecureServer({ cert, key: readFileSync(`${file}.key`) }))
  const url = `https://secure.test:${site.port}`
  useProxy('', '*')
  await expect(request(url, { lookup: toLoopback })).rejects.toThrow(/self.signed/)
  ;(await agentFor(url, toLoopback)).options.ca = cert
  expect(await (await request(url, { lookup: toLoopback })).text()).toBe('你好')

  const proxy = await serve(hello)
  const tunnels = []
  proxy.server.on('connect', (incoming, socket) => {
    tunnels.push(incoming.url)
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    const onward = connect(site.port, '127.0.0.1')
    for (const end of [socket, onward]) end.on('error', () => {})
    socket.pipe(onward).pipe(socket)
  })
  useProxy(proxy.url)
  await expect(request(url)).rejects.toThrow(/self.signed/)
  expect(tunnels).toEqual([`secure.test:${site.port}`])
})
