import anthropic from '@hutch/plugin-anthropic'
import models from '@hutch/plugin-models'
import { call } from '@hutch/testing'
import { eventStream, fakeAnthropic, wireReply } from '@hutch/testing/anthropic'
import { testBot } from '@hutch/testing/vitest'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'

afterEach(() => vi.unstubAllEnvs())

const now = {
  name: 'now',
  description: 'The time',
  effect: 'read',
  input: { type: 'object' },
  run: () => 'Noon',
}
const thoughtful = { reasoning: 'Look it\n up. ', ...call('now') }

async function start(script, settings = {}) {
  const fake = await fakeAnthropic(script)
  onTestFinished(fake.close)
  const plugin = anthropic({ ...fake.settings, enableThinking: true, ...settings })
  const { bot, say } = await testBot({
    plugins: [plugin, models, { name: 'tools', setup: (ctx) => ctx.tool(now) }],
    agents: [{ name: 'main', instructions: 'Be brief.' }],
  })
  const thoughts = () =>
    fake.requests.map(({ messages }) => messages.flatMap((message) => message.reasoning ?? []))
  return { fake, bot, say, thoughts }
}

test('signed thinking goes back exactly, to its own model alone', async () => {
  const { say, bot, fake, thoughts } = await start([thoughtful, 'Noon.', 'Yes.'])
  await say('Time?')
  await bot.call('model.set', { provider: 'anthropic', model: 'other' }, { session: 'test' })
  await say('Sure?')
  expect([thoughts(), fake.refusals]).toEqual([[[], ['Look it\n up. '], []], []])
})

test('thinking from before a compaction is not sent', async () => {
  const { say, bot, fake, thoughts } = await start(['Hello.', 'Hello.', thoughtful, 'Noon.', 'Yes.'])
  for (const text of ['Hi', 'Hi again', 'Time?']) await say(text)
  const compact = (log) =>
    log.append({ kind: 'compact', through: log.positions[3], summary: 'They said hello.' })
  await bot.sessions.update('test', bot.scope(), compact)
  await say('Sure?')
  expect([thoughts().at(-1), fake.refusals]).toEqual([[], []])
})

test('thinking whose signature is refused is left out from then on, and newer thinking is kept', async () => {
  const refusal = wireReply(400, { error: { message: 'Invalid `signature` in `thinking` block' } })
  const { say, thoughts } = await start([thoughtful, refusal, { reasoning: 'New.', text: 'Noon.' }, 'Yes.'])
  await say('Time?')
  await say('Sure?')
  expect(thoughts().slice(1)).toEqual([['Look it\n up. '], [], ['New.']])
})

test('unsigned thinking is shown, and never sent back', async () => {
  const blocks = [
    { type: 'thinking', thinking: 'Hm.' },
    { type: 'text', text: 'Hi.' },
  ]
  const starts = blocks.map((content_block, index) => ({ type: 'content_block_start', index, content_block }))
  const stream = eventStream([...starts, { type: 'message_delta', delta: { stop_reason: 'end_turn' } }])
  const { say, fake } = await start([wireReply(200, stream), 'Yes.'])
  expect((await say('Hi')).events).toContainEqual(expect.objectContaining({ type: 'reasoning', text: 'Hm.' }))
  await say('Sure?')
  expect(fake.refusals).toEqual([])
})

test.each([
  ['claude-haiku-4-5', { type: 'enabled', budget_tokens: 16_000 }],
  ['claude-opus-4-20250514', { type: 'enabled', budget_tokens: 16_000 }],
  ['claude-opus-4-7', { type: 'adaptive', display: 'summarized' }],
])('%s is asked to think in its own way, with no temperature', async (defaultModel, thinking) => {
  const { say, fake } = await start(['Hi.'], { defaultModel, temperature: 0.2 })
  await say('Hi')
  expect(fake.received[0].body.thinking).toEqual(thinking)
})

test.each([
  ['claude-haiku-4-5', { thinking: { type: 'disabled' }, temperature: 0.2 }, 0],
  ['claude-sonnet-5-6', { thinking: { type: 'between_tools' } }, 2],
  ['claude-opus-5-5', {}, 3],
])('%s gets as much of a temperature and no thinking as it takes', async (defaultModel, sent, refusals) => {
  const { say, fake } = await start(() => 'Hi.', { defaultModel, temperature: 0.2, enableThinking: false })
  await say('Hi')
  await say('Again')
  const { thinking, temperature } = fake.received.at(-1).body
  expect([{ thinking, temperature }, fake.refusals.length]).toEqual([sent, refusals])
})

test('the prompt, the newest message and the end of the last request are marked for the cache', async () => {
  const usage = { input: 1000, cacheRead: 900, cacheWrite: 90 }
  const { say, fake } = await start(['One.', 'Two.', { text: 'Three.', usage }])
  await say('First')
  await say('Second')
  expect((await say('Third')).usage).toMatchObject(usage)
  const { system, messages } = fake.received[2].body
  const marked = [...system, ...messages.flatMap(({ content }) => content)].filter(
    (block) => block.cache_control,
  )
  expect(marked.map(({ text }) => text)).toEqual(
    ['Be brief.', 'Second', 'Third'].map((text) => expect.stringContaining(text)),
  )
})

test('caching can be switched off', async () => {
  const { say, fake } = await start(['Hi.'], { cache: false })
  await say('Hi')
  expect(fake.received[0].text).not.toContain('cache_control')
})

test('an overload reported in the stream is retried', async () => {
  const overload = eventStream([
    { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
  ])
  expect((await (await start([wireReply(200, overload), 'Hi.'])).say('Hi')).text).toBe('Hi.')
})

test('a picture over the service’s limit becomes a note', async () => {
  const { say, fake } = await start(() => 'Fine.')
  await say({ text: 'Look', images: [{ data: Buffer.alloc(6 * 1024 * 1024, 'GIF89a') }] })
  expect([(await say('And now?')).text, fake.refusals.length]).toEqual(['Fine.', 1])
})

test('another service gets nothing from Anthropic’s variables', async () => {
  for (const name of ['API_KEY', 'AUTH_TOKEN']) vi.stubEnv(`ANTHROPIC_${name}`, 'private')
  vi.stubEnv('ANTHROPIC_CUSTOM_HEADERS', 'X-Token: private')
  const { say, fake, bot } = await start(['Hi.'], { name: 'local', apiKey: undefined })
  await say('Hi')
  expect(JSON.stringify(fake.received[0].headers)).not.toMatch(/private|x-api-key/)
  expect(await bot.call('model.list', { provider: 'local' })).toHaveLength(2)
})
