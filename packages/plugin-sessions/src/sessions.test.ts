import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { userText } from '@hutch/core'
import access from '@hutch/plugin-access'
import context from '@hutch/plugin-context'
import openai from '@hutch/plugin-openai'
import sessions from '@hutch/plugin-sessions'
import store from '@hutch/plugin-store'
import workspace from '@hutch/plugin-workspace'
import { call, fakeClock } from '@hutch/testing'
import { fakeOpenAI } from '@hutch/testing/openai'
import { expectRecording, testBot } from '@hutch/testing/vitest'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'

const echo = ({ messages }) => `Re: ${messages.at(-1).text}`
const texts = (request) => request.messages.map((message) => message.text)
const toolPlugin = (tool) => ({
  name: 'tools',
  setup: (ctx) => ctx.tool({ description: '', effect: 'read', ...tool }),
})
const start = ({ plugins = [], ...options } = {}) =>
  testBot({ script: echo, ...options, plugins: [sessions(), plugins] })
const asJson = (value) => JSON.parse(JSON.stringify(value))

test('a session can be renamed and archived, and comes back with its next turn', async () => {
  const { bot, say } = await start()
  const titles = async (input) => (await bot.call('session.list', input)).map(({ title }) => title)
  await say('First', { session: 'a' })
  await say('Second', { session: 'b' })
  await bot.call('session.rename', { session: 'b', title: '季度计划' })
  await bot.call('session.archive', { session: 'b' })
  expect([await titles({ limit: 1 }), await titles({ archived: true })]).toEqual([['First'], ['季度计划']])
  await say('More', { session: 'b' })
  expect(await titles()).toContain('季度计划')
})

test("search finds English and Chinese, keeps up with new turns, and stays within the caller's audience", async () => {
  const { bot, say } = await start({ script: () => 'Noted.' })
  const found = async (query, asker) =>
    (await bot.call('session.search', { query, all: true }, asker)).map(
      ({ id, excerpt }) => `${id}: ${excerpt}`,
    )
  await say('Hello. The invoices are late.', { session: 'a' })
  await say('我的预算是保密的', { session: 'b', user: 'b' })
  expect(await found('invoice')).toEqual(['a: The invoices are late.'])
  expect(await found('invoice', { user: 'b' })).toEqual([])
  await say('下周讨论预算', { session: 'a' })
  expect(await found('预算', { user: 'b' })).toEqual(['b: 我的预算是保密的'])
  expect(await found('预算')).toHaveLength(2)
})

test('among many sessions, search finds every change, and an import that is older than them all', async () => {
  const { bot, say } = await start({ script: () => 'Noted.' })
  const found = async (query) => (await bot.call('session.search', { query, limit: 500 })).map(({ id }) => id)
  const ids = Array.from({ length: 320 }, (_, index) => `s${index}`)
  await say('A walrus', { session: 'old' })
  const exported = asJson(await bot.call('session.export', { session: 'old' }))
  for (const session of ids) await say('Hello', { session })
  expect(await found('hello')).toHaveLength(320)
  await say('An otter', { session: 's0' })
  expect(await found('otter')).toEqual(['s0'])
  const log = exported.log.map((entry) => ({ ...entry, at: 1 }))
  await bot.call('session.import', { session: 'copy', log })
  expect((await found('walrus')).sort()).toEqual(['copy', 'old'])
  for (const session of ids.slice(0, 250)) await say('A heron', { session })
  expect(await found('heron')).toHaveLength(250)
})

test('a serving bot indexes the sessions that have gone quiet, so that a search need not', async () => {
  const clock = fakeClock()
  const { bot, say } = await start({ plugins: [clock] })
  const indexed = () => bot.service('store').records.count('sessions.indexed')
  await say('A walrus', { session: 'quiet' })
  await clock.advance(24 * 3_600_000)
  await say('An otter', { session: 'busy' })
  await bot.serve()
  await clock.advance(600_000)
  await expect.poll(indexed).toBe(1)
  expect(await bot.call('session.search', { query: 'walrus otter' })).toHaveLength(2)
})

test.each(['show', 'export', 'fork', 'rollback', 'archive', 'delete'])(
  "a member cannot %s another's session",
  async (verb) => {
    const { bot, say } = await start()
    await say('Mine')
    await expect(bot.call(`session.${verb}`, { session: 'test' }, { user: 'b' })).rejects.toMatchObject({
      code: 'session_unknown',
    })
  },
)

test("a member cannot delete or roll back a group's session", async () => {
  const { bot, say } = await start()
  const member = { user: 'a', audience: 'team' }
  await say('Hi', member)
  for (const verb of ['delete', 'rollback']) {
    await expect(bot.call(`session.${verb}`, { session: 'test' }, member)).rejects.toMatchObject({
      code: 'not_allowed',
    })
  }
})

test('a fork goes its own way from any turn, in the same audience', async () => {
  const { bot, say, requests } = await start()
  for (const text of ['one', 'two']) await say(text, { user: 'a' })
  await bot.call('session.fork', { session: 'test', turn: 1, as: 'copy' })
  await say('other', { user: 'a', session: 'copy' })
  await say('three', { user: 'a' })
  expect(requests.slice(2).map(texts)).toEqual([
    ['one', 'Re: one', 'other'],
    ['one', 'Re: one', 'two', 'Re: two', 'three'],
  ])
})

test('a fork brings no approvals with it', async () => {
  let asked = 0
  const { bot, say } = await start({
    plugins: [access(), toolPlugin({ name: 'deploy', effect: 'external', run: () => 'Done.' })],
    script: ({ messages }) => (messages.at(-1).role === 'tool' ? 'Done.' : call('deploy')),
    approve: () => ({ approved: ++asked > 0, remember: 'session' }),
  })
  for (const _ of [1, 2]) await say('Deploy')
  await say('Deploy', await bot.call('session.fork', { session: 'test' }))
  expect(asked).toBe(2)
})

test('a rollback takes turns out of the conversation, also imported ones, and can be repeated', async () => {
  const { bot, say, requests } = await start()
  const messages = ['one', 'two'].flatMap((content) => [
    { role: 'user', content },
    { role: 'assistant', content: 'Yes' },
  ])
  await bot.call('session.import', { session: 'test', messages })
  await say('three')
  await bot.call('session.rollback', {}, { session: 'test' })
  await bot.call('session.rollback', {}, { session: 'test' })
  await say('four')
  expect(texts(requests[1])).toEqual(['one', 'Yes', 'four'])
  expect((await bot.call('session.show', { session: 'test' })).messages.map(({ turn }) => turn)).toEqual([
    1, 1, 2, 2,
  ])
  await expect(bot.call('session.rollback', { session: 'test', turn: 3 })).rejects.toThrow(
    'There is no turn 3.',
  )
})

test("an export's messages count if they were edited, and its log never counts for a member", async () => {
  const { bot, say, requests } = await start()
  await say('one')
  const exported = asJson(await bot.call('session.export', { session: 'test' }))
  await bot.call('session.import', { ...exported, session: 'theirs' }, { user: 'a' })
  expect((await bot.sessions.entries('theirs')).map(({ kind }) => kind)).toEqual([
    'session',
    'message',
    'message',
  ])
  exported.messages[0].content = 'edited'
  await bot.call('session.import', { ...exported, session: 'edited' })
  await say('two', { session: 'edited' })
  expect(texts(requests[1])).toEqual(['edited', 'Re: one', 'two'])
})

test('in Markdown, HTML and pictures stay text, and a result cannot leave its fence', async () => {
  const { bot, say } = await start({
    plugins: [toolPlugin({ name: 'look', run: () => '```\n<b>' })],
    script: [call('look'), '![a](https://example.com/a.png) <script> `<kept>`'],
  })
  await say('Look')
  const markdown = await bot.call('session.export', { session: 'test', format: 'markdown' })
  expect(markdown).toContain('````\n```\n<b>\n````')
  expect(markdown).toContain('\\![a](https://example.com/a.png) \\<script> `<kept>`')
})

function filesWith(folder, text) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  )
  return files
    .map((file) => join(file.parentPath, file.name))
    .filter((path) => readFileSync(path).includes(text))
}
const writer = ({ messages, system }) => {
  const { role, text } = messages.at(-1)
  if (system.startsWith('Summarise')) return text.match(/zq\w+/g).join(' ')
  return role === 'tool' ? 'Saved. '.repeat(60) : call('write_file', { path: 'notes.txt', content: text })
}

test('deleting a session leaves its words nowhere in the home folder', async () => {
  const { bot, say, home } = await start({ script: writer, plugins: [store(), workspace(), access()] })
  await say('zqsecret')
  await say('replaced')
  await bot.call('session.search', { query: 'anything' })
  expect(filesWith(home, 'zqsecret')).not.toEqual([])
  await bot.call('session.delete', { session: 'test' })
  await bot.close()
  expect(filesWith(home, 'zqsecret')).toEqual([])
})

test("erasing a user takes their sessions, files and turns in groups, and leaves everybody else's", async () => {
  const { bot, say, home, requests } = await start({
    script: writer,
    plugins: [store(), workspace(), access(), context()],
  })
  const team = { session: 'team', audience: 'team' }
  await say('zqprivate', { user: 'a', session: 'a' })
  await say('zqspoken', { ...team, user: 'a' })
  await say('zqother', { ...team, user: 'b' })
  await bot.call('session.compact', { session: 'team' })
  await say('zqundone', { ...team, user: 'b' })
  await bot.call('session.rollback', { session: 'team' })
  await bot.call('session.search', { query: 'anything', all: true })

  await expect(bot.call('user.erase', { user: 'a' })).rejects.toThrow('would erase the 1 sessions')
  expect(await bot.call('user.erase', { user: 'a', confirm: true })).toMatchObject({ sessions: 1, groups: 1 })
  await say('zqlater', { ...team, user: 'b' })
  expect(JSON.stringify(requests.at(-1))).not.toContain('zqspoken')
  expect(JSON.stringify(await bot.call('session.show', { session: 'team' }))).toContain('zqother')
  await bot.close()
  expect(filesWith(home, 'zqprivate')).toEqual([])
  expect(filesWith(join(home, 'store'), 'zqspoken')).toEqual([])
})

test('a recorded session becomes a test that fails when a tool changes', async () => {
  const sum = (run) => toolPlugin({ name: 'sum', run })
  const { bot, say } = await start({
    plugins: [sum(({ a, b }) => a + b)],
    script: ['Hello.', call('sum', { a: 2, b: 3 }), 'Five.'],
  })
  await say('Hi')
  await say('Add')
  const recording = asJson(await bot.call('session.export', { session: 'test' }))
  await expectRecording(recording, { plugins: [sum(({ a, b }) => b + a)] })
  await expect(expectRecording(recording, { plugins: [sum(({ a, b }) => a * b)] })).rejects.toThrow('Turn 2')
})

test('after any turns, compactions, forks and rollbacks, an export imports to the same next request, and replay is exact', async () => {
  const fake = await fakeOpenAI(({ system, messages }) => {
    const { role, text } = messages.at(-1)
    if (system.startsWith('Summarise')) return 'A summary.'
    const size = role === 'user' && text.match(/dump (\d+)/)?.[1]
    return size
      ? { reasoning: 'Look.', calls: [{ name: 'dump', args: { size: Number(size) } }] }
      : 'Fine. '.repeat(150)
  })
  onTestFinished(() => fake.close())
  const shape = ({ system, tools, messages }) => ({
    system,
    tools: tools.map(({ name }) => name),
    messages: messages.map((message) => [
      message.role,
      message.role === 'user' ? userText(message) : message.text,
      message.toolCalls?.map(({ args }) => args),
    ]),
  })
  const attach = {
    name: 'attach',
    setup: (ctx) => ctx.on('turnStart', ({ text }, turn) => turn.attach(`${text.length} long`)),
  }
  const move = fc.oneof(
    {
      weight: 3,
      arbitrary: fc.record({
        say: fc.oneof(
          fc.constant('Hi'),
          fc.nat(9_000).map((size) => `dump ${size}`),
        ),
      }),
    },
    fc.record({ action: fc.constantFrom('compact', 'fork', 'rollback'), pick: fc.nat() }),
  )
  const property = fc.asyncProperty(fc.array(move, { minLength: 4, maxLength: 16 }), async (moves) => {
    const dump = toolPlugin({ name: 'dump', run: ({ size }) => '数'.repeat(size) })
    const plugins = [openai({ ...fake.settings, windowLimit: 4_000 }), sessions(), context(), dump, attach]
    const { bot, say } = await testBot({ plugins })
    let session = 'test'
    // For each turn that stands, what the fake received.
    let received = []
    for (const { say: text, action, pick } of [{ say: 'Hi' }, ...moves]) {
      const turn = (pick % received.length) + 1
      if (text) {
        fake.requests.length = 0
        await say(text, { session })
        received.push(fake.requests.filter(({ system }) => !system.startsWith('Summarise')).map(shape))
      } else if (action === 'compact') await bot.call('session.compact', { session })
      else if (received.length > 0) {
        ;({ session } = await bot.call(`session.${action}`, { session, turn }))
        received = received.slice(0, action === 'fork' ? turn : turn - 1)
      }
    }
    await bot.call('session.import', {
      ...asJson(await bot.call('session.export', { session })),
      session: 'copy',
    })
    for (const [index, steps] of received.entries()) {
      const replayed = await bot.call('session.replay', { session: 'copy', turn: index + 1 })
      expect(replayed.steps.map(({ request }) => shape(request))).toEqual(steps)
    }
    const next = async (session) => (await say('Next', { session })) && fake.received.at(-1).text
    expect(await next('copy')).toBe(await next(session))
  })
  await fc.assert(property, { seed: 1, numRuns: 25 })
  expect(fake.refusals).toEqual([])
})

test('a member cannot read back from the history what delivery kept from them', async () => {
  const mask = {
    name: 'mask',
    setup: (ctx) => ctx.on('delivery', ({ text }) => ({ text: text.replaceAll('4111', '****') })),
  }
  const { bot, say } = await start({
    plugins: [mask, toolPlugin({ name: 'card', run: () => 'Card 4111' })],
    script: [
      { reasoning: 'Card 4111?', calls: [{ name: 'card', args: { like: '4111' } }] },
      'The card is 4111.',
    ],
  })
  const member = { user: 'member' }
  await say('Which one?', member)
  for (const [action, input] of [
    ['session.show', { session: 'test' }],
    ['session.export', { session: 'test' }],
    ['session.export', { session: 'test', format: 'markdown' }],
    ['session.search', { query: 'card' }],
  ]) {
    const shown = JSON.stringify(await bot.call(action, input, member))
    expect(shown).toContain('The card is')
    expect(shown).not.toMatch(/\b4111\b/)
  }
  expect(JSON.stringify(await bot.call('session.show', { session: 'test' }))).toContain('The card is 4111.')
})
