import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { HutchError } from '@hutch/core'
import otel from '@hutch/plugin-otel'
import { call } from '@hutch/testing'
import { testHutch } from '@hutch/testing/binary'
import { fakeOpenAI } from '@hutch/testing/openai'
import { testBot } from '@hutch/testing/vitest'
import * as conventions from '@opentelemetry/semantic-conventions/incubating'
import { expect, onTestFinished, test, vi } from 'vitest'

async function collector() {
  const bodies = []
  const server = createServer(async (request, response) => {
    const known = ['/v1/traces', '/v1/metrics'].includes(request.url) && request.headers['x-key'] === 'k'
    if (known) bodies.push(await json(request))
    response.writeHead(known ? 200 : 404).end('{}')
  })
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => void server.close().closeAllConnections())
  const valuesOf = ({ attributes }) =>
    Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]))
  return {
    bodies,
    settings: { endpoint: `http://127.0.0.1:${server.address().port}/`, headers: { 'x-key': 'k' } },
    spans: () =>
      bodies
        .flatMap((body) => body.resourceSpans?.[0].scopeSpans[0].spans ?? [])
        .map((span) => ({ ...span, ...valuesOf(span) })),
    metric: (name) =>
      bodies
        .flatMap((body) => body.resourceMetrics?.[0].scopeMetrics[0].metrics ?? [])
        .find((metric) => metric.name === name)
        .histogram.dataPoints.map((point) => ({ ...point, ...valuesOf(point) })),
  }
}

async function converse(more) {
  const received = await collector()
  const look = { name: 'look', description: '', effect: 'read', run: () => 'zqresult' }
  const { bot, say } = await testBot({
    plugins: [otel({ ...received.settings, ...more }), { name: 'look', setup: (ctx) => ctx.tool(look) }],
    script: [
      new HutchError('provider_failed', 'zqerror', { retryable: true }),
      call('look', { at: 'zqargument' }),
      'zqanswer',
    ],
  })
  await say('zqquestion')
  await bot.close()
  return received
}

test('a turn is one trace, with a span for each attempt and tool, and none of its words', async () => {
  const { spans, metric, bodies } = await converse()
  const [failed, first, tool, second, turn] = spans()
  expect(spans().map(({ name }) => name)).toEqual([
    'chat script',
    'chat script',
    'execute_tool look',
    'chat script',
    'invoke_agent main',
  ])
  for (const child of [failed, first, tool, second])
    expect(child).toMatchObject({ traceId: turn.traceId, parentSpanId: turn.spanId })
  expect(failed).toMatchObject({ 'error.type': 'provider_failed', status: { code: 2 } })
  expect(turn).toMatchObject({ 'gen_ai.usage.input_tokens': 20, 'gen_ai.conversation.id': 'test' })
  expect(metric('gen_ai.client.token.usage')).toMatchObject([
    { 'gen_ai.token.type': 'input', sum: 20 },
    { 'gen_ai.token.type': 'output', sum: 10 },
  ])
  expect(metric('gen_ai.client.operation.duration').map(({ count }) => count)).toEqual([1, 2, 1, 1])
  expect(JSON.stringify(bodies)).not.toContain('zq')
})

test("with content on, the words are there, and every GenAI name is the conventions' own", async () => {
  const text = JSON.stringify((await converse({ content: true })).bodies)
  for (const word of ['zqquestion', 'zqargument', 'zqresult', 'zqanswer']) expect(text).toContain(word)
  const known = new Set(Object.values(conventions))
  expect(text.match(/gen_ai\.[\w.]+/g).filter((name) => !known.has(name))).toEqual([])
})

test('the address of the traces will do as the endpoint', async () => {
  const { settings, spans } = await collector()
  const { bot, say } = await testBot({
    plugins: [otel({ ...settings, endpoint: `${settings.endpoint}v1/traces` })],
    script: ['Hi.'],
  })
  await say('Hi')
  await bot.close()
  expect(spans()).toHaveLength(2)
})

test('a collector that refuses is logged while the bot still runs', async () => {
  vi.stubEnv('OTEL_BSP_SCHEDULE_DELAY', '10')
  onTestFinished(() => void vi.unstubAllEnvs())
  const warned = []
  const log = { debug() {}, info() {}, error() {}, warn: (text) => warned.push(text) }
  const logger = { name: 'logger', provides: ['logger'], setup: (ctx) => ctx.provide('logger', log) }
  const { say } = await testBot({
    plugins: [logger, otel({ ...(await collector()).settings, headers: {} })],
    script: ['Hi.'],
  })
  await say('Hi')
  await expect.poll(() => warned).toEqual([expect.stringMatching(/traces: Not Found.*`headers`/)])
})

test('the command sends its spans before it exits', async () => {
  const [received, model] = await Promise.all([collector(), fakeOpenAI(['Hello.'])])
  onTestFinished(() => model.close())
  await testHutch({
    config: { providers: { openai: model.settings }, plugins: { otel: received.settings } },
  }).json('agent -m Hi')
  expect(received.spans().map((span) => span['gen_ai.operation.name'])).toEqual(['chat', 'invoke_agent'])
})
