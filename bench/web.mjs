// Times web_fetch, web_search and the connect tools through a bot, against loopback: node bench/web.mjs [NAME…]
// "held" is the longest that the process could do nothing else, such as acknowledge a chat's message.
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as delay } from 'node:timers/promises'
import { createBot } from '@hutch/core'
import connect from '@hutch/plugin-connect'
import web from '@hutch/plugin-web'
import { call, scriptedModel } from '@hutch/testing'

/** @template Item @param {number} length @param {(n: number) => Item} make */
const many = (length, make) => Array.from({ length }, (_, n) => make(n))
/** @param {number} length @param {(n: number) => string} make */
const lines = (length, make) => many(length, make).join('')
const prose = 'Sales <b>rose</b> again, 销售额再次上升 &amp; more. '.repeat(8)
const article = (/** @type {number} */ count) =>
  lines(count, (n) => `<h2>Part ${n}</h2><p>${prose}<a href="/part/${n}">More</a></p>`)
const table = (/** @type {number} */ rows, /** @type {number} */ columns) =>
  `<table>${lines(rows, (row) => `<tr>${lines(columns, (column) => `<td>${row * column}</td>`)}</tr>`)}</table>`

/** @type {Record<string, string>} */
const pages = {
  'small page': article(40),
  '500 KB page': article(1000),
  '5 MB page': article(10_000),
  '5 MB of script': `<script>${'render(1 < 2);'.repeat(350_000)}</script>${article(40)}`,
  'long table': table(35_000, 10),
  'wide table': table(10, 35_000),
  'nested blocks': `${'<div>'.repeat(400_000)}Deep${'</div>'.repeat(400_000)}`,
  'nested lists': '<ul><li>Item'.repeat(100_000),
  'nested tables': '<table><tr><td>Cell'.repeat(100_000),
  'nested quotes': '<blockquote>Said\n'.repeat(100_000),
  'long list': `<ol>${lines(100_000, (n) => `<li><a href="/item/${n}">Item ${n}</a>`)}</ol>`,
  'long code': `<pre><code>${'<span>let</span> x = `1`\n'.repeat(190_000)}</code></pre>`,
}

/** An email in both of Gmail's forms. @param {string} type @param {string} text @param {number} attached */
function email(type, text, attached = 0) {
  const file = Buffer.alloc(attached, 'file').toString('base64').replace(/.{76}/g, '$&\r\n')
  const raw = [
    'From: ann@example.com\r\nSubject: Plan\r\nContent-Type: multipart/mixed; boundary=part\r\n',
    `Content-Type: ${type}; charset=utf-8\r\n\r\n${text}`,
    `Content-Type: application/pdf; name=a.pdf\r\nContent-Transfer-Encoding: base64\r\n\r\n${file}`,
  ].join('\r\n--part\r\n')
  const parts = [
    { mimeType: type, filename: '', body: { data: Buffer.from(text).toString('base64url') } },
    { mimeType: 'application/pdf', filename: 'a.pdf', body: { attachmentId: 'a', size: attached } },
  ]
  const headers = [{ name: 'Subject', value: 'Plan' }]
  return {
    raw: { raw: Buffer.from(`${raw}\r\n--part--\r\n`).toString('base64url') },
    full: { threadId: 't', payload: { mimeType: 'multipart/mixed', headers, parts } },
  }
}
const emails = {
  'small email': email('text/plain', 'Ship it.'),
  '2 MB of HTML mail': email('text/html', article(4000)),
  'nested HTML mail': email('text/html', '<div>Deep'.repeat(100_000)),
  '25 MB attached': email('text/plain', 'Ship it.', 25_000_000),
}
const hits = (/** @type {number} */ count) => ({
  results: many(count, (n) => ({ url: `https://example.com/${n}`, title: `Hit ${n}`, content: prose })),
})
const issues = (/** @type {number} */ count) =>
  many(count, (number) => ({ number, body: prose.repeat(10), user: { login: 'ann', url: 'u' }, url: 'u' }))

/** Every answer is ready before the clock starts, by its path and query. @type {Map<string, Buffer>} */
const answers = new Map()
/** @param {string} path @param {unknown} body */
const offer = (path, body) =>
  answers.set(path, Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)))
const server = createServer(({ url = '' }, response) => {
  const body = answers.get(decodeURIComponent(url))
  response.writeHead(body ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' }).end(body)
})
await once(server.listen(0, '127.0.0.1'), 'listening')
const url = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`
const mail = '/gmail/v1/users/me'

/** A name, a tool, its arguments, and what its result must hold. @type {[string, string, Record<string, unknown>, RegExp][]} */
const cases = []
for (const [name, html] of Object.entries(pages)) {
  offer(`/${name}`, html)
  cases.push([name, 'web_fetch', { url: `${url}/${name}` }, /^\[From/])
}
for (const count of [8, 8000]) {
  offer(`/search?q=${count}&format=json`, hits(count))
  cases.push([`${count} hits`, 'web_search', { query: String(count) }, /8\. Hit 7/])
}
for (const count of [1, 1000]) {
  offer(`/repos/a/${count}/issues`, issues(count))
  cases.push([`${count} issues`, 'github_public', { path: `/repos/a/${count}/issues` }, /"user":"ann"/])
}
for (const [index, [name, { raw, full }]] of Object.entries(emails).entries()) {
  offer(`${mail}/messages/${index}?format=raw`, raw)
  offer(`${mail}/messages/${index}?format=full`, full)
  cases.push([name, 'gmail_read', { id: String(index) }, /a\.pdf/])
}
offer(`${mail}/messages/0?format=metadata`, emails['small email'].full)
offer(`${mail}/messages?q=all&maxResults=50`, { messages: many(50, () => ({ id: '0' })) })
cases.push(['50 emails', 'gmail_search', { query: 'all', limit: 50 }, /Plan/])
offer('/token', { access_token: 'token', scope: 'https://www.googleapis.com/auth/gmail.readonly' })
offer(`${mail}/profile`, { emailAddress: 'me@example.com' })

let next = call('none')
const model = scriptedModel(({ messages }) =>
  messages.at(-1)?.role === 'tool' ? String(messages.at(-1)?.text) : next,
)
const home = mkdtempSync(join(tmpdir(), 'hutch-bench-'))
const hosts = ['127.0.0.1']
const bot = await createBot({
  home,
  plugins: [
    model,
    web({ allowHosts: hosts, allowPrivate: hosts, search: { provider: 'searxng', baseURL: url } }),
    connect({ github: { apiURL: url }, gmail: { clientId: 'bench', oauthURL: url, apiURL: url } }),
  ],
})

let sessions = 0
/** @param {(typeof cases)[number]} one */
async function timed([, tool, args, expected]) {
  next = call(tool, args)
  const stalls = monitorEventLoopDelay({ resolution: 1 })
  stalls.enable()
  await delay(5)
  const began = performance.now()
  const { text } = await bot.send('Go', { session: String(sessions++) }).result
  const ms = performance.now() - began
  await delay(5)
  stalls.disable()
  if (!expected.test(text)) throw new Error(text.slice(0, 500))
  return { ms: Math.round(ms), held: Math.round(stalls.max / 1e6) }
}

try {
  const began = performance.now()
  const login = /** @type {{ url: string }} */ (await bot.call('connect.gmail', {}))
  console.log(`connect.gmail, first use: ${Math.round(performance.now() - began)} ms`)
  await bot.call('connect.gmail', {
    address: `${url}/?code=1&state=${new URL(login.url).searchParams.get('state')}`,
  })
  const wanted = process.argv.slice(2)
  for (const one of cases.filter(([name]) => wanted.length === 0 || wanted.includes(name))) {
    const first = await timed(one)
    const [, { ms, held }] = /** @type {[unknown, typeof first]} */ (
      [first, await timed(one), await timed(one)].sort((a, b) => a.ms - b.ms).slice(0, 2)
    )
    console.log(`${one[1]}, ${one[0]}: ${ms} ms, held ${held} ms (first ${first.ms} ms)`)
  }
} finally {
  await bot.close()
  server.close().closeAllConnections()
  rmSync(home, { recursive: true, force: true })
}
