import { setTimeout as delay } from 'node:timers/promises'
import { explain, HutchError } from '@hutch/core'
import usage from '@hutch/plugin-usage'
import { call, fakeClock, scriptedModel } from '@hutch/testing'
import { testBot } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'

const prices = { script: { input: 2, output: 10, cacheRead: 0.5 } }
const spending = (counts) => () => ({ text: 'Done.', usage: counts })
const start = (config, { plugins = [], ...options }) =>
  testBot({ ...options, plugins: [usage({ timeZone: 'UTC', ...config }), plugins] })
/** A model that uses all of the output that it is allowed. */
const greedy = ({ maxTokens }) => ({ text: 'Done.', usage: { input: 100, output: maxTokens } })

test('usage is split by user, job, model and day, with cache hits and cost, and a member sees only their own', async () => {
  const clock = fakeClock('2030-01-01T15:00:00Z')
  const script = spending({ input: 1_000_000, cacheRead: 500_000, output: 100_000 })
  const { bot, say } = await start({ prices, timeZone: 'Asia/Shanghai' }, { script, plugins: [clock] })
  await say('Hi')
  await clock.advance(3_600_000)
  await say('Hi', { user: 'a', session: 'a', tags: { job: 'digest' } })
  await bot.generate({ purpose: 'summary', prompt: 'Hi' })
  const split = async (by, asker) =>
    (await bot.call('usage', { by }, asker)).map(({ name, calls, cost }) => [name, calls, cost])
  expect(await bot.call('usage')).toMatchObject([
    { name: 'scripted/script', input: 3_000_000, cacheRead: 1_500_000, cost: 6.75 },
  ])
  expect(await split('user')).toEqual([
    ['self', 2, 4.5],
    ['a', 1, 2.25],
  ])
  expect(await split('day')).toEqual([
    ['2030-01-01', 1, 2.25],
    ['2030-01-02', 2, 4.5],
  ])
  expect(await split('job')).toEqual([['digest', 1, 2.25]])
  expect(await split('user', { user: 'a' })).toEqual([['a', 1, 2.25]])
  await bot.hook('userErase', { user: 'a' }, bot.scope())
  expect(await split('job')).toEqual([['(erased)', 1, 2.25]])
  expect(await split('user')).toEqual([
    ['self', 2, 4.5],
    ['(erased)', 1, 2.25],
  ])
})

test('without caps, the request is left as it is', async () => {
  const { say, requests } = await start({}, { script: ['Done.'] })
  await say('Hi')
  expect(requests[0].maxTokens).toBeUndefined()
})

test('a cap on cost with no price fails at boot, or for a model chosen later, before its call', async () => {
  const caps = { day: { cost: 1 } }
  expect(await start({ caps }, { script: [] }).catch(explain)).toContain('no price for scripted/script')
  const { say, requests } = await start({ caps, prices }, { script: [] })
  await expect(say('Hi', { model: { model: 'other' } })).rejects.toMatchObject({ code: 'config_invalid' })
  expect(requests).toEqual([])
})

test("a user's cap limits the output, stops them alone, says when it resets, and resets", async () => {
  const clock = fakeClock('2030-01-01T20:30:00Z')
  const { bot, say, requests } = await start(
    { caps: { user: { tokens: 5_000 } } },
    { script: greedy, plugins: [clock] },
  )
  const ask = (user, locale) => say('Hi', { user, locale, session: user })
  await ask('a')
  expect(requests[0].maxTokens).toBeLessThan(4_900)
  await ask('a')
  expect(await ask('a')).toMatchObject({
    status: 'denied',
    text: 'Your daily cap, 5000 tokens, has too little left to go on. It resets at midnight, in 3 h 30 min.',
  })
  expect((await ask('a', 'zh')).text).toContain('你的每日上限')
  expect((await bot.call('usage.caps', {}, { user: 'a' }))[0].used).toBeLessThanOrEqual(5_000)
  expect((await ask('b')).status).toBe('done')
  await clock.advance(4 * 3_600_000)
  expect((await ask('a')).status).toBe('done')
})

test("a turn's cap counts its steps, its side calls and the turns that it starts", async () => {
  const setup = (ctx) =>
    ctx.tool({
      name: 'work',
      description: '',
      effect: 'read',
      async run(_, turn) {
        await ctx.bot.generate({ purpose: 'side', prompt: 'Hi' }, turn)
        return (
          await ctx.bot.send('child', {
            nested: true,
            tags: { root: { session: turn.session, turn: turn.id } },
          }).result
        ).status
      },
    })
  const script = ({ purpose, messages }) => ({
    ...(purpose === 'turn' && messages[0].text === 'Go'
      ? call('work', { step: messages.length })
      : { text: 'Done.' }),
    usage: { input: 100, output: 900 },
  })
  const { say, requests } = await start(
    { caps: { turn: { tokens: 6_000 } }, outputTokens: 900 },
    { script, plugins: [{ name: 'work', setup }] },
  )
  expect(await say('Go')).toMatchObject({
    status: 'denied',
    text: expect.stringContaining('The cap for one turn'),
  })
  expect(requests.length).toBeGreaterThan(3)
  expect(requests.length * 1_000).toBeLessThanOrEqual(6_000)
  expect((await say('Next', { session: 'next' })).status).toBe('done')
})

test("a job's cap stops that job alone", async () => {
  const { say } = await start({ caps: { job: { tokens: 2_000 } } }, { script: greedy })
  const run = async (job) => (await say('Hi', { session: undefined, tags: { job } })).status
  expect([await run('a'), await run('a'), await run('b'), await run(undefined)]).toEqual([
    'done',
    'denied',
    'done',
    'done',
  ])
})

test("a job's cap is not used up by another person's job of the same name", async () => {
  const { say } = await start({ caps: { job: { tokens: 2_000 } } }, { script: greedy })
  const run = async (user) => (await say('Hi', { session: undefined, user, tags: { job: 'report' } })).status
  expect([await run('a'), await run('a'), await run('b')]).toEqual(['done', 'denied', 'done'])
})

test('a zone that does not exist is refused before anything is spent', async () => {
  const { say, requests } = await start({ timeZone: 'Mars/Base' }, { script: () => 'Done.' })
  await expect(say('Hi')).rejects.toThrow('no zone "Mars/Base"')
  expect(requests).toEqual([])
})

test('200 turns at once never pass a cap on cost, and use most of it', async () => {
  const script = async ({ maxTokens }) =>
    delay(5, { text: 'Done.', usage: { input: 100, output: Math.min(maxTokens, 400) } })
  const { bot } = await start({ prices, caps: { day: { cost: 0.5 } }, outputTokens: 1_000 }, { script })
  const results = await Promise.all(Array.from({ length: 200 }, () => bot.send('Hi').result))
  const [{ cost, calls }] = await bot.call('usage')
  expect(cost).toBeLessThanOrEqual(0.5)
  expect(cost).toBeGreaterThan(0.49)
  expect(results.filter(({ status }) => status === 'denied')).toHaveLength(200 - calls)
})

test('a refused call costs nothing, and one that breaks off or reports nothing is not free', async () => {
  const refused = () => new HutchError('provider_refused', 'No.')
  const script = [
    refused(),
    { text: 'Done.', usage: { input: 0, output: 0 } },
    { text: 'Half', error: refused() },
  ]
  const { bot, say } = await start({ caps: { day: { tokens: 100_000 } } }, { script })
  const usedAfter = () =>
    say('Hi')
      .catch(() => {})
      .then(async () => (await bot.call('usage.caps'))[0].used)
  expect(await usedAfter()).toBe(0)
  expect(await usedAfter()).toBeGreaterThan(600)
  expect(await usedAfter()).toBeGreaterThan(9_000)
})

test('a long history is reserved at what the provider counted, not at its bytes', async () => {
  const { say } = await start(
    { caps: { turn: { tokens: 30_000 } } },
    { script: ({ messages }) => ({ text: 'Done.', usage: { input: messages.length * 2_000 } }) },
  )
  for (let turn = 0; turn < 4; turn++) expect((await say('word '.repeat(3_000))).status).toBe('done')
})

test.each([
  ['Thanks!', {}, 'cheap'],
  ['早上好', {}, 'cheap'],
  ['Why is it slow?', {}, 'scripted'],
  ['帮我分析一下', {}, 'scripted'],
  ['Open notes.md', {}, 'scripted'],
  ['so '.repeat(100), {}, 'scripted'],
  ['Thanks!', { model: { provider: 'scripted' } }, 'scripted'],
])('%s with %j goes to the %s model', async (text, options, provider) => {
  const plugins = [scriptedModel(['Done.'], { name: 'cheap' })]
  const { say } = await start({ cheap: { provider: 'cheap' } }, { script: ['Done.'], plugins })
  expect((await say(text, options)).events.at(-1).provider).toBe(provider)
})

test('when the cheap model fails, the usual one answers', async () => {
  const plugins = [scriptedModel([new HutchError('provider_auth', 'Bad key.')], { name: 'cheap' })]
  const { say } = await start({ cheap: { provider: 'cheap' } }, { script: ['Hello.'], plugins })
  expect((await say('Hi')).text).toBe('Hello.')
})
