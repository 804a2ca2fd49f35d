import { HutchError, staleRequest, suspension } from '@hutch/core'
import { collect, fakeClock, scriptedModel } from '@hutch/testing'
import { testBot } from '@hutch/testing/vitest'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import * as z from 'zod'

const dropped = new HutchError('provider_failed', 'The stream broke off.', { retryable: true })
const limited = (retryAfterMs) =>
  new HutchError('provider_rate_limit', 'Too fast.', { retryable: true, retryAfterMs })
const noWaiting = {
  name: 'no-waiting',
  provides: ['clock'],
  setup: (ctx) =>
    ctx.provide('clock', {
      now: Date.now,
      after(_, run) {
        queueMicrotask(run)
        return () => {}
      },
    }),
}
const withSpare = (script, spare) => ({
  script,
  plugins: [spare, noWaiting],
  agents: [{ name: 'main', model: 'big', fallbacks: [{ provider: 'spare' }] }],
})

test.each([
  ['goes on', 'three four.'],
  ['starts over', 'One two three four.'],
])('after a broken stream nothing is shown twice, when the model %s', async (_, second) => {
  const script = [
    { reasoning: 'Count.', text: 'One two ', error: dropped },
    { reasoning: 'Count.', text: second },
    'Yes.',
  ]
  const { say, requests } = await testBot({ script, plugins: [noWaiting] })
  const turn = await say('Count')
  expect([turn.streamed, turn.text]).toEqual(['One two three four.', 'One two three four.'])
  expect(turn.events.filter((event) => event.type === 'reasoning')).toHaveLength(1)
  expect(requests[1].messages[1]).toEqual({ role: 'assistant', text: 'One two ' })
  await say('Done?')
  expect(requests[2].messages.map((message) => message.text)).toEqual([
    'Count',
    'One two three four.',
    'Done?',
  ])
})

test('wherever the attempts at one answer break off, it is shown exactly once', async () => {
  const cuts = fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { maxLength: 3 })
  const property = fc.asyncProperty(fc.lorem({ maxCount: 12 }), cuts, async (text, shares) => {
    const broken = shares.map((share) => ({ text: text.slice(0, share * text.length), error: dropped }))
    const { say } = await testBot({ script: [...broken, text], plugins: [noWaiting] })
    expect(await say('Go')).toMatchObject({ text, streamed: text })
  })
  await fc.assert(property, { seed: 1, numRuns: 60 })
})

test('a fallback takes over mid-answer, with its own model', async () => {
  const spare = scriptedModel(['One two three.'], { name: 'spare' })
  const { say, requests } = await testBot(withSpare(() => ({ text: 'One two ', error: dropped }), spare))
  const turn = await say('Count')
  expect(turn.streamed).toBe('One two three.')
  expect([requests.length, requests[0].model, spare.requests[0].model]).toEqual([4, 'big', 'script'])
  expect(turn.events.at(-1)).toMatchObject({ type: 'step', provider: 'spare' })
})

test.each([limited(3_600_000), new HutchError('provider_quota', 'Spent.')])(
  '%s fails over at once',
  async (error) => {
    const { say, requests } = await testBot(withSpare([error], scriptedModel(['Hello.'], { name: 'spare' })))
    expect((await say('Hi')).text).toBe('Hello.')
    expect(requests).toHaveLength(1)
  },
)

test('a short Retry-After is honoured, and can be stopped', async () => {
  const clock = fakeClock()
  const { bot, requests } = await testBot({ script: () => limited(2_000), plugins: [clock] })
  const turn = bot.send('Hi')
  await clock.advance(1_999)
  expect(requests).toHaveLength(1)
  await clock.advance(300)
  expect(requests).toHaveLength(2)
  turn.stop()
  expect((await turn.result).status).toBe('stopped')
})

test('a failure rejects the result and the events, and leaves no half answer in the history', async () => {
  const error = new HutchError('provider_auth', 'Bad key.')
  const { bot, say, requests } = await testBot({ script: [{ text: 'Half', error }, 'Hello.'] })
  const turn = bot.send('Hi', { session: 'test' })
  await expect(collect(turn)).rejects.toBe(error)
  await expect(turn.result).rejects.toBe(error)
  await say('Again')
  expect(requests[1].messages.map((message) => message.text)).toEqual(['Hi', 'Again'])
})

test('a picture that the provider refuses becomes a note, for good', async () => {
  const refusal = new HutchError('image_rejected', 'Bad picture.')
  const { say, requests } = await testBot({
    script: ({ messages }) => (messages.some((one) => one.images) ? refusal : 'Fine.'),
  })
  expect((await say({ text: 'Look', images: [{ data: Buffer.from('GIF89a') }] })).text).toBe('Fine.')
  await say('And now?')
  expect(requests).toHaveLength(3)
  expect(requests[2].messages[0].text).toContain('could not take it')
})

test('a provider can suspend a turn, and is asked again under the same key', async () => {
  const { bot, say, requests } = await testBot({ script: [suspension({ id: '1', kind: 'reply' }), 'Hello.'] })
  expect(await say('Hi')).toMatchObject({ status: 'waiting', wait: { kind: 'reply' } })
  expect((await bot.resume('test').result).text).toBe('Hello.')
  expect(requests[1]).toEqual(requests[0])
})

test('a wrapper can compact the log and have the request built again', async () => {
  const compact = async ({ messages }, next, { log }) => {
    if (messages.length < 3) return next()
    await log.append({ kind: 'compact', through: log.positions[1], summary: 'They said hello.' })
    throw staleRequest()
  }
  const { say, requests } = await testBot({
    script: () => 'Hello.',
    plugins: [{ name: 'c', setup: (ctx) => ctx.wrap('model', compact) }],
  })
  await say('Hi')
  await say('Again')
  expect(requests[1].messages.map((message) => message.text)).toEqual(['They said hello.', 'Again'])
})

test('a history that a plugin cuts inside an exchange still reaches the provider paired', async () => {
  const asking = { role: 'assistant', text: '', toolCalls: [{ id: 'b', name: 'look', args: {} }] }
  const orphan = { role: 'tool', callId: 'a', name: 'look', text: 'A cat.' }
  const cut = (request, next) => next({ ...request, messages: [orphan, asking, ...request.messages] })
  const { bot, say, requests } = await testBot({
    script: () => 'Hello.',
    plugins: [{ name: 'cut', setup: (ctx) => ctx.wrap('model', cut, { inner: true }) }],
  })
  await say('Hi')
  await bot.generate({ purpose: 'summary', prompt: 'Hi' })
  const mended = [asking, { callId: 'b', text: expect.stringContaining('unknown') }, { text: 'Hi' }]
  expect(requests.map(({ messages }) => messages)).toMatchObject([mended, mended])
})

const question = { purpose: 'count', prompt: 'How many?', output: z.object({ count: z.number() }) }

test.each(['{"count":2}', 'Here [1]:\n```json\n{"count":2}\n```', 'It is {"count":2}.'])(
  'structured output is read from %j',
  async (text) => {
    const { bot, requests } = await testBot({ script: [text] })
    expect((await bot.generate(question)).value).toEqual({ count: 2 })
    expect(requests[0].system).toContain('"count"')
  },
)

test('structured output gets one repair, with the exact problem', async () => {
  const { bot, requests } = await testBot({ script: ['{"count":"two"}', '{"count":2}', 'Two', 'Two!'] })
  expect(await bot.generate(question)).toMatchObject({ value: { count: 2 }, usage: { input: 20 } })
  expect(requests[1].messages.at(-1).text).toMatch(/count: .*expected number/)
  await expect(bot.generate(question)).rejects.toMatchObject({ code: 'output_invalid' })
  expect(requests).toHaveLength(4)
})
