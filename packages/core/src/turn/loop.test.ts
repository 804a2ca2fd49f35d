import { setTimeout as delay } from 'node:timers/promises'
import { call, collect } from '@hutch/testing'
import { testBot } from '@hutch/testing/vitest'
import { expect, test, vi } from 'vitest'
import * as z from 'zod'

const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex')
const tools = (...list) => ({
  name: 'tools',
  setup(ctx) {
    for (const tool of list) ctx.tool({ description: 'A tool', effect: 'read', ...tool })
  },
})
const notes = (request) => request.messages.filter((message) => message.note).map((message) => message.text)

test('a turn streams reasoning and text, calls a tool and adds up its usage', async () => {
  const weather = {
    name: 'weather',
    input: z.object({ city: z.string() }),
    run: ({ city }) => ({ city, rain: true }),
  }
  const { say, toolResults } = await testBot({
    plugins: [tools(weather)],
    script: [
      { reasoning: 'Look it up.', calls: [{ name: 'weather', args: { city: 'Oslo' } }] },
      'Yes, it rains.',
    ],
  })
  const turn = await say('Is it raining in Oslo?')
  expect(turn).toMatchObject({ status: 'done', text: 'Yes, it rains.', streamed: 'Yes, it rains.' })
  expect(turn.usage).toMatchObject({ input: 20, output: 10 })
  expect(turn.events.map((event) => event.type).join(' ')).toBe(
    'reasoning step toolCall toolResult text text text step',
  )
  expect(toolResults()).toEqual(['{"city":"Oslo","rain":true}'])
})

test('the result settles when nobody reads the events', async () => {
  const { bot } = await testBot({ script: ['Hello there.'] })
  expect((await bot.send('Hi').result).text).toBe('Hello there.')
})

test.each([
  ['zod', z.object({ count: z.number() })],
  ['JSON Schema', { type: 'object', properties: { count: { type: 'number' } }, required: ['count'] }],
  [
    'Standard Schema',
    {
      '~standard': {
        version: 1,
        vendor: 'other',
        validate: (value) =>
          value.count === 2 ? { value } : { issues: [{ message: 'No', path: [{ key: 'count' }] }] },
        jsonSchema: { input: () => ({ type: 'object' }) },
      },
    },
  ],
])('arguments that do not fit a %s input never reach the tool', async (_, input) => {
  const { say, toolResults } = await testBot({
    plugins: [tools({ name: 'double', input, run: ({ count }) => String(count * 2) })],
    script: [call('double', { count: 'two' }), call('double', { count: 2 }), 'Four.'],
  })
  await say('Double two')
  expect(toolResults()).toEqual([expect.stringMatching(/not valid\. count: /), '4'])
})

test('the model hears of a misspelt tool, a thrown error and an empty result', async () => {
  const broken = { name: 'broken', run: () => Promise.reject(new Error('No disk.')) }
  const { say, toolResults } = await testBot({
    plugins: [tools(broken, { name: 'quiet', run() {} })],
    script: [{ calls: [{ name: 'quite' }, { name: 'broken' }, { name: 'quiet' }] }, 'Done.'],
  })
  await say('Go')
  expect(toolResults()).toEqual([
    'There is no tool "quite". Did you mean "quiet"?',
    'No disk.',
    '(no output)',
  ])
})

test('reads run together, writes run alone, and results keep the order of the calls', async () => {
  const trace = []
  const traced = (name, effect, after) => ({
    name,
    effect,
    async run() {
      trace.push(`+${name}`)
      await vi.waitUntil(() => !after || trace.includes(after), { interval: 5, timeout: 30_000 })
      trace.push(`-${name}`)
      return name
    },
  })
  const { say, toolResults } = await testBot({
    plugins: [tools(traced('slow', 'read', '-fast'), traced('fast', 'read'), traced('save', 'write'))],
    script: [
      { calls: ['slow', 'fast', 'save', 'save', 'fast'].map((name) => ({ name, id: 'same' })) },
      'Done.',
    ],
  })
  await say('Go')
  expect(trace.join(' ')).toBe('+slow +fast -fast -slow +save -save +save -save +fast -fast')
  expect(toolResults()).toEqual(['slow', 'fast', 'save', 'save', 'fast'])
})

test('the model is told at 70% and 90% of its steps, and stopped at the limit', async () => {
  let count = 0
  const { say, requests } = await testBot({
    agents: [{ name: 'main', maxIteration: 20 }],
    plugins: [tools({ name: 'next', run: () => String(count++) })],
    script: () => call('next'),
  })
  expect(await say('Count')).toMatchObject({
    status: 'stopped',
    reason: 'step_limit',
    text: expect.stringContaining('20 steps'),
  })
  expect(requests).toHaveLength(20)
  expect(notes(requests[13])).toEqual([])
  expect(notes(requests[19]).map((note) => note.match(/used (\d+)/)[1])).toEqual(['14', '18', '19'])
})

test.each([
  [['a'], 5],
  [['a', 'b'], 6],
])('a model that goes round %j is warned, then stopped', async (cycle, steps) => {
  const { say, requests } = await testBot({
    plugins: [tools({ name: 'look', run: () => 'nothing' })],
    script: () => call('look', { at: cycle[requests.length % cycle.length] }),
  })
  expect(await say('Look')).toMatchObject({ status: 'stopped', reason: 'repeating' })
  expect(requests).toHaveLength(steps)
  expect(notes(requests.at(-1))).toEqual([expect.stringContaining('repeating')])
})

test('stop ends a tool that ignores its signal, and the next turn has a whole history', async () => {
  const { bot, say, toolResults } = await testBot({
    plugins: [tools({ name: 'hang', effect: 'write', run: () => new Promise(() => {}) })],
    script: [{ calls: [{ name: 'hang' }, { name: 'hang' }] }, 'Still here.'],
  })
  const turn = bot.send('Go', { session: 'test' })
  for await (const event of turn) if (event.type === 'toolCall') turn.stop()
  expect(await turn.result).toMatchObject({ status: 'stopped', reason: 'stop' })
  await say('Are you there?')
  expect(toolResults()).toEqual([
    expect.stringContaining('outcome is unknown'),
    expect.stringContaining('changed nothing'),
  ])
})

test('what was shown before a stop stays in the history', async () => {
  const stopping = new AbortController()
  const half = (_, stream) => {
    stream.emit({ type: 'text', text: 'First, ' })
    stopping.abort()
    return new Promise(() => {})
  }
  const { say, requests } = await testBot({ script: [half, 'Second.'] })
  expect(await say('Go', { signal: stopping.signal })).toMatchObject({ status: 'stopped', text: 'First, ' })
  await say('Go on')
  expect(requests[1].messages.map((message) => message.text)).toEqual(['Go', 'First, ', 'Go on'])
})

test('only the asker steers, and the message reaches the next step', async () => {
  const group = { session: 'team', audience: 'team' }
  const accepted = []
  const interject = () => {
    accepted.push(
      bot.steer('team', 'In French', { user: 'b' }),
      bot.steer('team', 'In Chinese', { user: 'a' }),
    )
    return 'Hello.'
  }
  const { bot, say, requests } = await testBot({ script: [interject, '你好。'] })
  expect((await say('Greet me', { ...group, user: 'a' })).text).toBe('Hello.\n\n你好。')
  expect(accepted).toEqual([false, true])
  expect(requests[1].messages.map((message) => message.text)).toEqual(['Greet me', 'Hello.', 'In Chinese'])
  expect(bot.steer('team', 'Too late', { user: 'a' })).toBe(false)
})

test('only the asker or an owner stops a turn', async () => {
  const { bot, requests } = await testBot({ script: () => new Promise(() => {}) })
  const turn = bot.send('Go', { session: 'team', audience: 'team', user: 'a' })
  await expect.poll(() => requests.length).toBe(1)
  await expect(bot.stop('team', { user: 'b' })).rejects.toMatchObject({ code: 'not_allowed' })
  expect(await bot.stop('team')).toBe(true)
  expect((await turn.result).status).toBe('stopped')
})

test('an empty reply is said to be empty, and is kept out of the history', async () => {
  const { say, requests } = await testBot({ script: ['', 'Hello.'] })
  expect((await say('Hi')).streamed).toContain('no answer')
  await say('Hi again')
  expect(requests[1].messages.map((message) => message.role)).toEqual(['user', 'user'])
})

test('a picture is typed by its bytes, and anything else is refused', async () => {
  const { say, requests } = await testBot({ script: ['A square.'] })
  await expect(say({ text: 'Look', images: [{ data: Buffer.from('<html>') }] })).rejects.toMatchObject({
    code: 'image_invalid',
  })
  const huge = Buffer.concat([png], 20 * 1024 * 1024 + 1)
  await expect(say({ text: 'Look', images: [{ data: huge }] })).rejects.toThrow('over 20 MiB')
  await say({ text: 'Look', images: [{ data: png }] })
  expect(requests[0].messages).toEqual([
    { role: 'user', text: 'Look', images: [{ mediaType: 'image/png', data: png.toString('base64') }] },
  ])
})

test('deferred tools stay out of the request until they are found', async () => {
  const { say, requests, toolResults } = await testBot({
    plugins: [
      tools({ name: 'usual', run() {} }, { name: 'jira_search', deferred: true, run: () => 'HUT-1' }),
    ],
    script: [call('find_tools', { query: 'jira' }), call('jira_search'), 'Found it.'],
  })
  await say('Search Jira')
  expect(requests.map((request) => request.tools.map((tool) => tool.name).join())).toEqual([
    'find_tools,usual',
    'find_tools,usual,jira_search',
    'find_tools,usual,jira_search',
  ])
  expect(toolResults()[1]).toBe('HUT-1')
})

test("a session's turns run in order, while other sessions go ahead", async () => {
  const order = []
  const { bot } = await testBot({
    async script({ messages }) {
      const { text } = messages.at(-1)
      if (text === 'a1') await vi.waitUntil(() => order.includes('b1'), { interval: 5, timeout: 30_000 })
      order.push(text)
      return text
    },
  })
  const turns = await Promise.all(
    ['a1', 'a2', 'b1'].map((text) => collect(bot.send(text, { session: text[0] }))),
  )
  expect(order).toEqual(['b1', 'a1', 'a2'])
  expect(turns[1].events[0]).toEqual({ type: 'queued', place: 1 })
})

test('256 sessions run at once, and the next waits for one of them', async () => {
  const { bot, requests } = await testBot({ script: () => new Promise(() => {}) })
  const turns = Array.from({ length: 257 }, () => bot.send('Go'))
  expect((await turns[256][Symbol.asyncIterator]().next()).value).toEqual({ type: 'queued', place: 1 })
  await expect.poll(() => requests.length).toBe(256)
  turns[0].stop()
  await expect.poll(() => requests.length).toBe(257)
})

test('a turn that is stopped in the queue never runs', async () => {
  const { bot, requests } = await testBot({ script: () => delay(20, 'Done.') })
  const [first, second, third] = ['one', 'two', 'three'].map((text) => bot.send(text, { session: 'a' }))
  second.stop()
  const results = await Promise.all([first.result, second.result, third.result])
  expect(results.map((result) => result.status)).toEqual(['done', 'stopped', 'done'])
  expect(requests[1].messages.map((message) => message.text)).toEqual(['one', 'Done.', 'three'])
})
