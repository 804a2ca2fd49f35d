import { brotliCompressSync, gzipSync } from 'node:zlib'
import { createMemoryStore } from '@hutch/core'
import { expect, test, vi } from 'vitest'
import { serve, webBot } from '../test/web-bot.js'

// Every name leads to the test's own server. Those listed in `allowPrivate` play the public web.
const lookup = vi.hoisted(() => vi.fn(async () => [{ address: '127.0.0.1', family: 4 }]))
vi.mock('node:dns/promises', () => ({ lookup }))
const allowPrivate = ['site.test', 'other.test']

/** Serves pages by path: HTML, `[body, headers]`, or a function. `/to?URL` redirects. */
async function site(pages = {}, settings = {}, options = {}) {
  const server = await serve((request, response) => {
    const { pathname, search } = new URL(request.url, 'http://site.test')
    if (pathname === '/to') return response.writeHead(302, { location: search.slice(1) || '/to' }).end()
    const page = pages[pathname]
    if (typeof page === 'function') return page(response, request)
    const [body, headers] = Array.isArray(page) ? page : [page]
    response.writeHead(page === undefined ? 404 : 200, { 'content-type': 'text/html', ...headers }).end(body)
  })
  const at = (path, host = 'site.test') => `http://${host}:${server.port}${path}`
  return {
    ...server,
    at,
    ...(await webBot({ allowPrivate, allowHosts: ['site.test'], ...settings }, options)),
  }
}
const body = (told) => told.slice(told.indexOf('\n') + 1)

test('a page arrives as Markdown, with absolute links and without its clutter', async () => {
  const html = `<title>Title</title><base href="/docs/"><script>code()</script><nav>menu</nav><h1>Head &amp; more</h1>
    <p>See <a href="a?x=1&amp;y=2">this</a>.<p hidden>unseen</p><table><tr><th>a<th>b<tr><td>1<td>2</table>
    <pre><code>x\n  y</code></pre><img alt="dot" src="data:image/png;base64,AAAA"><footer>legal</footer>`
  const { fetch, at } = await site({ '/': html })
  const told = await fetch(at('/'))
  for (const part of [
    'Title',
    '# Head & more',
    `[this](${at('/docs/a?x=1&y=2')})`,
    '| 1 | 2 |',
    '```\nx\n  y\n```',
  ]) {
    expect(told).toContain(part)
  }
  expect(told).not.toMatch(/code\(\)|menu|unseen|legal|AAAA/)
})

const gbk = Buffer.from('d6d0cec4', 'hex')
const withHead = (head, bytes) => Buffer.concat([Buffer.from(head), bytes])
test.each([
  ['GBK in the header', gbk, { 'content-type': 'Text/HTML; Charset="GBK"' }, '中文'],
  [
    'GB2312 in a late meta tag',
    withHead(
      `<!--${'x'.repeat(3000)}--><meta http-equiv="Content-Type" content="text/html; charset=gb2312">`,
      gbk,
    ),
    {},
    '中文',
  ],
  ['Shift_JIS', withHead('<meta charset=shift_jis>', Buffer.from('93fa967b', 'hex')), {}, '日本'],
  ['Latin-1', Buffer.from('63e980', 'hex'), { 'content-type': 'text/plain; charset=iso-8859-1' }, 'cé€'],
  ['UTF-16 with a BOM', Buffer.from('\uFEFF中文', 'utf16le'), { 'content-type': 'text/plain' }, '中文'],
  ['an unknown charset', '中文', { 'content-type': 'text/html; charset=nonsense' }, '中文'],
  [
    'JSON that quotes a meta tag',
    '["<meta charset=gbk>中"]',
    { 'content-type': 'application/json' },
    '["<meta charset=gbk>中"]',
  ],
  ['brotli', brotliCompressSync('中文'), { 'content-encoding': 'br' }, '中文'],
])('text is read right from %s', async (_, bytes, headers, text) => {
  const { fetch, at } = await site({ '/': [bytes, headers] })
  expect(body(await fetch(at('/')))).toBe(text)
})

test('a very long page is converted as it is read, and its parts are those of the whole', async () => {
  const paragraphs = Array.from({ length: 30_000 }, (_, n) => `Part ${n} of the story.`)
  const html = `<script>${'x'.repeat(300_000)}</script><p>${paragraphs.join('</p><p class="plain">')}</p>`
  const { use, at, hits } = await site({ '/': html }, { pageSize: 100_000 })
  const parts = []
  for (let offset = 0; offset >= 0; offset = Number(/offset: (\d+)/.exec(parts.at(-1))?.[1] ?? -1))
    parts.push(body(await use('web_fetch', { url: at('/'), offset })))
  expect(parts[0].slice(-100)).toMatch(/of over \d+ characters/)
  expect(parts.map((part) => part.replace(/\n\[\d+ of .*$/, '')).join('')).toBe(paragraphs.join('\n\n'))
  expect(hits).toHaveLength(1)
})

test('a long page is read in parts that add up to the whole, from one download and one approval', async () => {
  const text = `${'a line of text\n'.repeat(30)}x${'😀'.repeat(200)}`
  const pages = { '/': [text, { 'content-type': 'text/plain' }] }
  const { use, at, hits, asked } = await site(pages, { pageSize: 200, allowHosts: [] }, { approves: true })
  let whole = ''
  for (let offset = 0; offset >= 0; ) {
    const told = body(await use('web_fetch', { url: at('/'), offset }))
    expect(told.isWellFormed()).toBe(true)
    whole += told.replace(/\n\[\d+ of .*$/, '')
    offset = Number(/offset: (\d+)/.exec(told)?.[1] ?? -1)
  }
  expect(whole).toBe(text)
  expect([hits.length, asked.length]).toEqual([1, 1])
  expect(await use('web_fetch', { url: at('/'), offset: 9999 })).toMatch(/has only 851 characters/)
})

test('an endless body and a decompression bomb are cut at the cap, and a dripping one at the deadline', async () => {
  const endless = (response) => {
    const more = () => response.write('x'.repeat(65_536), (error) => error || more())
    more()
  }
  const bomb = Buffer.concat(Array(2000).fill(gzipSync('x'.repeat(1_000_000))))
  const capped = await site(
    { '/endless': endless, '/bomb': [bomb, { 'content-encoding': 'gzip' }] },
    { maxBytes: 1000 },
  )
  for (const path of ['/endless', '/bomb']) {
    expect(body(await capped.fetch(capped.at(path)))).toMatch(/^x{1000}\n\[The page is too large/)
  }
  const slow = await site({ '/': (response) => response.write('x') }, { timeout: 0.3 })
  expect(await slow.fetch(slow.at('/'))).toMatch(/took more than 0.3 s/)
})

test.each([
  ['deep quotes', `${'<blockquote>'.repeat(400)}${'<p>x'.repeat(1_000_000)}`],
  ['tags that never close', '<b>x'.repeat(1_000_000)],
  ['lines in deep quotes', `${'<blockquote>'.repeat(400)}<pre>${'x\n'.repeat(2_000_000)}</pre>`],
  ['a long base address', `<base href="/${'a'.repeat(100_000)}/">${'<a href=b>x</a>'.repeat(100_000)}`],
])('a page that would swell by %s is cut short', async (_, html) => {
  const { fetch, at } = await site({ '/': html }, { pageSize: 100_000_000 })
  const told = await fetch(at('/'))
  expect(told.slice(-100)).toMatch(/too large/)
  expect(told.length).toBeLessThan(25_000_000)
})

test('what cannot be read is reported with its cause', async () => {
  const { fetch, at } = await site({
    '/pdf': ['%PDF', { 'content-type': 'application/pdf' }],
    '/app': '<script>render()</script>',
    '/broken': ['not gzip', { 'content-encoding': 'gzip' }],
    '/dropped': (response) => response.destroy(),
  })
  expect(await fetch(at('/missing'))).toMatch(/status 404/)
  expect(await fetch(at('/pdf'))).toMatch(/application\/pdf, not text/)
  expect(await fetch(at('/app'))).toMatch(/no text.*JavaScript/)
  expect(await fetch(at('/broken'))).toMatch(/could not be read/)
  expect(await fetch(at('/dropped'))).toMatch(/could not be read \(socket hang up/)
  expect(await fetch(at('/to'))).toMatch(/redirected more than 10 times/)
  for (const url of ['file:///nowhere', at('/to?file:///nowhere'), at('/', 'me:secret@site.test'), '']) {
    expect(await fetch(url)).toMatch(/cannot be fetched/)
  }
})

test.each(['inner.test', '127.0.0.1', '2130706433', '0x7f.0.0.1', '[::ffff:127.0.0.1]'])(
  '%s is refused as private, directly and after a redirect, although a person gave it',
  async (host) => {
    const { fetch, at, hits } = await site({ '/secret': 'secret' })
    for (const url of [at('/secret', host), at(`/to?${at('/secret', host)}`)]) {
      expect(await fetch(url, { said: `<${url}>` })).toMatch(/private address.*allowPrivate/)
    }
    expect(hits).toEqual([expect.stringMatching(/^site.test:\d+\/to/)])
  },
)

test('the connection goes to the address that was checked, with no second look-up', async () => {
  const { fetch, at, hits, port } = await site({ '/': 'page' })
  lookup.mockClear()
  expect(body(await fetch(at('/')))).toBe('page')
  expect(lookup).toHaveBeenCalledOnce()
  expect(hits).toEqual([`site.test:${port}/`])
})

test('a URL that the model composed asks the asker, who can allow its host', async () => {
  const { fetch, at, asked, hits, port } = await site({ '/a': 'page' }, { allowHosts: [] })
  const options = { said: `Read ${at('/a')}`, user: 'ann' }
  expect(await fetch(at('/a?data=1'), options)).toMatch(/was not run/)
  expect(await fetch(at('/a?data=1'), options)).toMatch(/was not run/)
  expect(asked[0]).toMatchObject({ approver: 'asker', covers: `site.test:${port}`, preview: at('/a?data=1') })
  expect(hits).toEqual([])
})

test.each([
  ['Read URL.', '/a'],
  ['(see URL), thanks', '/a_(b)'],
  ['请看URL这个页面。', '/a?x=1'],
  ['请看 URL，谢谢', '/中文'],
  ['[it](URL)[more](URL#part)', '/a'],
])('a URL that a person gave is fetched unasked: %s', async (words, path) => {
  const { fetch, at, asked, hits } = await site({}, { allowHosts: [] })
  await fetch(at(path), { said: words.replaceAll('URL', at(path)) })
  await fetch(at(path), { said: words.replaceAll('URL', at(path).slice('http://'.length)), session: 'bare' })
  expect([asked.length, hits.length]).toEqual([0, 2])
})

test("a page's links are fetched unasked after compaction and a restart, in that session alone", async () => {
  const store = createMemoryStore()
  const plugins = [{ name: 'store', provides: ['store'], setup: (ctx) => ctx.provide('store', store) }]
  const { fetch, at, bot } = await site(
    { '/': '<a href="/b (1)">b</a>', '/b%20(1)': 'second' },
    { allowHosts: [] },
    { plugins },
  )
  await fetch(at('/'), { said: at('/') })
  await bot.sessions.update('test', bot.scope(), (log) =>
    log.stage({ kind: 'compact', through: log.positions.at(-1), summary: 'Gone.' }),
  )
  await bot.close()
  const again = await webBot({ allowPrivate }, { plugins })
  expect(await again.fetch(at('/b%20(1)'))).toMatch(/second/)
  expect(await again.fetch(at('/'))).toMatch(/\[b\]/)
  expect(await again.fetch(at('/b%20(1)'), { session: 'other' })).toMatch(/was not run/)
})

test('the model cannot make its own URL a given one, by a task, an echo or an open redirect', async () => {
  const echo = (response, request) =>
    response.end(`You sent ${decodeURIComponent(request.url.split('?')[1])}`)
  const { fetch, at, hits } = await site({ '/echo': echo })
  const own = at('/data', 'other.test')
  expect(await fetch(own, { said: own, tags: { unattended: true } })).toMatch(/was not run/)
  expect(await fetch(at(`/echo?${encodeURIComponent(own)}`))).toContain(`You sent ${own}`)
  for (const _ of [1, 2]) expect(await fetch(at(`/to?${own}`))).toMatch(/another host/)
  expect(await fetch(own)).toMatch(/was not run/)
  expect(hits.filter((hit) => hit.startsWith('other.test'))).toEqual([])
})

test('a short link that a person gave is followed to another host', async () => {
  const { fetch, at } = await site({ '/long': 'arrived' })
  const url = at(`/to?${at('/long', 'other.test')}`)
  expect(await fetch(url, { said: url })).toMatch(/From http:\/\/other.test.*arrived/s)
})
