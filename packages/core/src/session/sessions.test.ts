import { createMemoryStore, HutchError, userText } from '@hutch/core'
import { call } from '@hutch/testing'
import { testBot } from '@hutch/testing/vitest'
import fc from 'fast-check'
import { expect, test } from 'vitest'

const using = (store) => ({ name: 'store', provides: ['store'], setup: (ctx) => ctx.provide('store', store) })
const texts = (request) => request.messages.map((message) => message.text)

test.each([
  [{ user: 'a' }, { user: 'b' }],
  [{ user: 'a' }, {}],
  [{}, { user: 'b' }],
  [{}, { user: 'self' }],
  [{}, { user: null }],
  [{ user: 'a' }, { user: 'b', audience: 'a' }],
  [{ user: 'a' }, { user: 'b', audience: 'person:a' }],
  [{ user: 'a', audience: 'team' }, { user: 'a' }],
])('a session of %j is refused to %j', async (first, second) => {
  const { say, requests } = await testBot({ script: () => 'Hello.' })
  await say('Private', first)
  await expect(say('Show me', second)).rejects.toMatchObject({ code: 'not_allowed' })
  expect(requests).toHaveLength(1)
})

test("a member lists, reads and erases no one else's session", async () => {
  const { bot, say } = await testBot({ script: () => 'Hello.' })
  await say('Mine', { user: 'a', session: 'a' })
  await say('Theirs', { user: 'b', session: 'b' })
  const unknown = { code: 'session_unknown' }
  expect(await bot.sessions.list({ audience: 'person:a' })).toMatchObject([
    { id: 'a', title: 'Mine', turns: 1 },
  ])
  await expect(bot.sessions.find('b', bot.scope({ user: 'a' }))).rejects.toMatchObject(unknown)
  await expect(bot.sessions.erase('b', bot.scope({ user: 'a' }))).rejects.toMatchObject(unknown)
  expect(await bot.sessions.list()).toHaveLength(2)
})

test('each request begins with the one before, and per-turn text stays with its message', async () => {
  let turns = 0
  const setup = (ctx) => {
    ctx.prompt(() => 'Be brief.')
    ctx.prompt('You are a test.', { order: -1 })
    ctx.on('turnStart', (_, turn) => turn.attach(`Turn ${++turns}`))
  }
  const { bot, say, requests } = await testBot({ script: () => 'Hello.', plugins: [{ name: 'text', setup }] })
  await say('Hi')
  await say('Again')
  expect(requests.map((request) => request.system)).toEqual(Array(2).fill('You are a test.\n\nBe brief.'))
  expect(requests[1].messages.filter(({ role }) => role === 'user').map(userText)).toEqual([
    'Turn 1\n\nHi',
    'Turn 2\n\nAgain',
  ])
  expect((await bot.sessions.entries('test')).filter(({ kind }) => kind === 'prompt')).toHaveLength(1)
})

test('two bots on one store take turns in a session, and notice when it is erased', async () => {
  const store = using(createMemoryStore())
  const erased = []
  const watcher = {
    name: 'watcher',
    setup: (ctx) => ctx.observe('sessionErase', ({ session }) => erased.push(session)),
  }
  const one = await testBot({ script: () => 'One.', plugins: [store] })
  const two = await testBot({ script: () => 'Two.', plugins: [store, watcher] })
  await Promise.all([one.say('a'), two.say('b')])
  await one.say('c')
  expect(texts(one.requests[1])).toEqual(['a', 'One.', 'b', 'Two.', 'c'])
  await two.bot.sessions.erase('test', two.bot.scope())
  await one.say('d')
  expect([texts(one.requests[2]), erased]).toEqual([['d'], ['test']])
})

test('whichever write a crash falls on, sending again answers once and repeats no change', async () => {
  const script = ({ messages }) =>
    messages.at(-1).role === 'tool'
      ? 'Done.'
      : { calls: [{ name: 'look' }, { name: 'pay' }, { name: 'mail' }] }
  for (let survived = 0; survived <= 8; survived++) {
    const store = createMemoryStore()
    const ran = []
    let writes = 0
    const commit = (changes) =>
      writes++ < survived ? store.commit(changes) : Promise.reject(new Error('Killed.'))
    const setup = (ctx) => {
      // A plugin that writes during turnStart stores the turn before its message.
      ctx.on('turnStart', (_, turn) => turn.log.append({ kind: 'state', key: 'seen', value: true }))
      for (const name of ['look', 'pay', 'mail']) {
        ctx.tool({
          name,
          description: '',
          effect: name === 'look' ? 'read' : 'write',
          run: () => ran.push(name),
        })
      }
    }
    const doomed = await testBot({ script, plugins: [using({ ...store, commit }), { name: 'tools', setup }] })
    await doomed.say('Pay', { id: 'm1' }).catch(() => {})
    const next = await testBot({ script, plugins: [using(store), { name: 'tools', setup }] })
    expect(await next.say('Pay', { id: 'm1' })).toMatchObject({ status: 'done', text: 'Done.' })
    expect(ran.filter((name) => name !== 'look')).toEqual(['pay', 'mail'])
    const { messages } = await next.bot.sessions.read('test')
    expect(messages.map(({ role }) => role).join(' ')).toBe('user assistant tool tool tool assistant')
    expect(next.requests.length === 0).toBe(survived === 8)
  }
})

test('closing leaves a turn open, and resuming runs its read again', async () => {
  const store = using(createMemoryStore())
  const looking = (run) => ({
    name: 'look',
    setup: (ctx) => ctx.tool({ name: 'look', description: '', effect: 'read', run }),
  })
  const hang = () => {
    before.bot.close()
    return new Promise(() => {})
  }
  const before = await testBot({ script: [call('look')], plugins: [store, looking(hang)] })
  expect(await before.say('Look')).toMatchObject({ status: 'stopped', reason: 'closed' })
  const after = await testBot({ script: ['A cat.'], plugins: [store, looking(() => 'cat')] })
  expect((await after.bot.resume('test').result).text).toBe('A cat.')
  expect(after.toolResults()).toEqual(['cat'])
})

test('a failed turn gives its error again, without another call', async () => {
  const { say, requests } = await testBot({ script: [new HutchError('provider_auth', 'Bad key.')] })
  for (const _ of [1, 2])
    await expect(say('Hi', { id: 'm1' })).rejects.toMatchObject({ code: 'provider_auth' })
  expect(requests).toHaveLength(1)
})

test('a note that comes while a call waits follows its result', async () => {
  const setup = (ctx) => ctx.tool({ name: 'deploy', description: '', run: () => 'Deployed.' })
  const { bot, say, requests } = await testBot({
    script: [call('deploy'), 'Done.'],
    plugins: [{ name: 'tools', setup }],
  })
  const { wait } = await say('Deploy', { approve: () => 'later' })
  const message = { role: 'user', text: 'The report ran.', note: true }
  await bot.sessions.update('test', bot.scope(), (log) => log.stage({ kind: 'message', message }))
  await bot.resume('test', { answer: { id: wait.id, value: true } }).result
  expect(texts(requests[1])).toEqual(['Deploy', '', 'Deployed.', 'The report ran.'])
})

test('any imported conversation reaches the model with its calls paired', async () => {
  const id = fc.constantFrom('a', 'b', 'c')
  const toolCall = fc.record({
    id,
    function: fc.record({ name: fc.constant('look'), arguments: fc.constantFrom('', '{"a":1}', '{"a":') }),
  })
  const content = fc.constantFrom('', 'text', '文字', null)
  const message = fc.oneof(
    fc.record({ role: fc.constantFrom('user', 'system'), content }),
    fc.record({ role: fc.constant('assistant'), content, tool_calls: fc.array(toolCall, { maxLength: 3 }) }),
    fc.record({ role: fc.constant('tool'), content, tool_call_id: id }),
  )
  const property = fc.asyncProperty(fc.array(message, { maxLength: 12 }), async (rest) => {
    const { bot, say, requests } = await testBot({ script: () => 'Hello.' })
    await bot.call('session.import', { session: 'a', messages: [{ role: 'user', content: 'Hi' }, ...rest] })
    await say('Go on', { session: 'a' })
    let owed = []
    for (const sent of requests[0].messages) {
      if (sent.role === 'tool') {
        expect(owed).toContain(sent.callId)
        owed.splice(owed.indexOf(sent.callId), 1)
      } else {
        expect(owed).toEqual([])
        owed = sent.toolCalls?.map((made) => made.id) ?? []
      }
      expect(sent.text || sent.toolCalls).toBeTruthy()
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 150 })
})

test('an import never overwrites a session', async () => {
  const { bot, say } = await testBot({ script: ['Hello.'] })
  await say('Hi')
  const importing = bot.call('session.import', {
    session: 'test',
    messages: [{ role: 'user', content: 'Other' }],
  })
  await expect(importing).rejects.toMatchObject({ code: 'name_taken' })
  expect((await bot.sessions.read('test')).messages).toHaveLength(2)
})

test('an imported message whose words are under another key is refused, not dropped', async () => {
  const { bot } = await testBot()
  const messages = [
    { role: 'user', text: 'Hi' },
    { role: 'assistant', content: 'Hello.' },
  ]
  await expect(bot.call('session.import', { messages })).rejects.toThrow(/messages.0.*no `content`/)
})

test('idle sessions leave memory by all that they hold, the arguments of calls included', async () => {
  const store = createMemoryStore()
  const rereads = []
  const read = (log, range) => {
    if (range.from === 0) rereads.push(log)
    return store.logs.read(log, range)
  }
  const { say } = await testBot({
    plugins: [using({ ...store, logs: { ...store.logs, read } })],
    script: ({ messages }) =>
      messages.length === 1 ? call('write_file', { content: 'x'.repeat(9_000_000) }) : 'Done.',
  })
  for (const session of ['a', 'b', 'b', 'a']) await say('Write', { session })
  expect(rereads).toEqual(['session:a', 'session:b', 'session:a'])
})
