import { json } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { serve, webBot } from '../test/web-bot.js'

const key = 'dummy-search-key'
const only = (given, known) => Object.keys(given).every((name) => known.includes(name))
const isQuery = (query) => typeof query === 'string' && query.length > 0 && query.length <= 400

/** Each gives `[status, body]`, and refuses what the real service refuses. */
const fakes = {
  async tavily(request, url, find) {
    if (request.method !== 'POST' || url.pathname !== '/search')
      return [405, { detail: 'Method Not Allowed' }]
    const { authorization } = request.headers
    if (authorization !== `Bearer ${key}`)
      return [401, { detail: { error: `Unauthorized: ${authorization}` } }]
    if (request.headers['content-type'] !== 'application/json') return [422, { detail: 'Not JSON' }]
    const body = await json(request)
    if (!only(body, ['query', 'max_results']) || !isQuery(body.query) || body.max_results > 20)
      return [400, {}]
    return [200, { query: body.query, answer: null, results: find(body.query, 'content') }]
  },
  async brave(request, url, find) {
    const query = Object.fromEntries(url.searchParams)
    if (request.method !== 'GET' || url.pathname !== '/res/v1/web/search') return [404, {}]
    if (request.headers['x-subscription-token'] !== key)
      return [422, { error: { code: 'SUBSCRIPTION_TOKEN_INVALID' } }]
    if (!only(query, ['q', 'count', 'text_decorations']) || !isQuery(query.q) || query.count > 20)
      return [422, {}]
    if (query.q.split(' ').length > 50) return [422, {}]
    const results = find(
      query.text_decorations === 'false' ? query.q : `<strong>${query.q}</strong>`,
      'description',
    )
    return [200, { type: 'search', ...(results.length > 0 && { web: { results } }) }]
  },
  async searxng(_, url, find) {
    if (url.pathname !== '/search') return [404, {}]
    if (url.searchParams.get('format') !== 'json') return [200, '<html>']
    return [200, { results: find(url.searchParams.get('q'), 'content'), unresponsive_engines: [] }]
  },
}

async function service(provider, fake = fakes[provider]) {
  const { port } = await serve(async (request, response) => {
    if (request.url === '/found') return response.end('the page')
    const find = (query, field) =>
      query === 'nothing' ? [] : [{ title: 'Found', url: `${baseURL}/found`, [field]: `About\n${query}` }]
    const [status, body] = await fake(request, new URL(request.url, baseURL), find)
    response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body))
  })
  const baseURL = `http://127.0.0.1:${port}`
  return { provider, baseURL, apiKey: key }
}

test.each(Object.keys(fakes))('%s gives results, whose pages are then fetched unasked', async (provider) => {
  const search = await service(provider)
  const { use, fetch, asked } = await webBot({ search, allowPrivate: ['127.0.0.1'] })
  expect(await use('web_search', { query: '天气 & "a=b"#' })).toContain(
    `1. Found\n${search.baseURL}/found\nAbout 天气 & "a=b"#`,
  )
  expect(await use('web_search', { query: 'nothing' })).toBe('No results.')
  expect(await fetch(`${search.baseURL}/found`)).toMatch(/the page/)
  expect(asked).toEqual([])
})

test('a limit of one search a second is waited out, and a long one is not', async () => {
  const waits = ['1, 1419704', undefined, '3600']
  const { port, hits } = await serve((_, response) => {
    const wait = waits.shift()
    response.writeHead(wait ? 429 : 200, wait && { 'x-ratelimit-reset': wait }).end('{"type":"search"}')
  })
  const { use } = await webBot({
    search: { provider: 'brave', baseURL: `http://127.0.0.1:${port}`, apiKey: key },
  })
  expect(await use('web_search', { query: 'one' })).toBe('No results.')
  expect(await use('web_search', { query: 'two' })).toContain('rate limit')
  expect(hits).toHaveLength(3)
})

test.each([
  ['tavily', undefined, /status 401.*TAVILY_API_KEY/],
  ['brave', undefined, /TOKEN_INVALID.*BRAVE_API_KEY/],
  ['tavily', () => [432, {}], /quota is used up/],
  ['brave', () => [503, ''], /Try again later/],
  ['searxng', () => [403, 'Forbidden'], /status 403.*settings.yml has json/],
  ['searxng', () => [200, { results: [], unresponsive_engines: [['google', 'CAPTCHA']] }], /google: CAPTCHA/],
  ['searxng', () => [200, '<html>'], /did not answer with search results/],
])('a failure of %s names the fix, and never the key', async (provider, fake, told) => {
  const { use } = await webBot({ search: { ...(await service(provider, fake)), apiKey: 'wrong-key' } })
  const text = await use('web_search', { query: 'a' })
  expect(text).toMatch(told)
  expect(text).not.toContain('wrong-key')
})

test.each([
  [{}, {}, false],
  [{}, { TAVILY_API_KEY: '' }, false],
  [{}, { TAVILY_API_KEY: key }, true],
  [{}, { BRAVE_API_KEY: key }, true],
  [{ search: false }, { BRAVE_API_KEY: key }, false],
])('with settings %j and variables %j, web_search exists: %s', async (settings, env, exists) => {
  const { fetch, requests } = await webBot(settings, { env })
  await fetch('')
  expect(requests[0].tools.some(({ name }) => name === 'web_search')).toBe(exists)
})

test('a query of more words than Brave takes is still searched', async () => {
  const { use } = await webBot({ search: await service('brave') })
  expect(await use('web_search', { query: 'word '.repeat(60) })).toContain('1. Found')
})

test('what the config leaves out comes from the usual variable', async () => {
  const { baseURL } = await service('tavily')
  const tavily = await webBot({ search: { provider: 'tavily', baseURL } }, { env: { TAVILY_API_KEY: key } })
  expect(await tavily.use('web_search', { query: 'a' })).toMatch(/Found/)
  const searxng = await webBot({}, { env: { SEARXNG_URL: `${(await service('searxng')).baseURL}/` } })
  expect(await searxng.use('web_search', { query: 'a' })).toMatch(/Found/)
})
