import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import store from '@hutch/plugin-store'
import { expect, test } from 'vitest'
import { mcpBot } from '../test/mcp-bot.js'
import { remoteServer } from '../test/remote-server.js'
import { fakeServer, isRunning } from '../test/servers.js'

const patiently = { timeout: 15_000 }
const notices = ({ events }) =>
  events.flatMap((event) => (event.type === 'notice' ? event.text : [])).join('\n')

test('a server that dies fails that call alone, which is not repeated', async () => {
  const fake = fakeServer()
  const { use } = await mcpBot({ fake: fake.entry })
  expect(await use('fake_act', { text: 'die' })).toMatch(
    /exited with code 3.*may or may not have taken effect/,
  )
  expect(fake.count('tools/call')).toBe(1)
  expect(await use('fake_act', { text: 'hi' })).toBe('act: hi')
})

test('a call that times out is cancelled, and the next has a fresh server', async () => {
  const fake = fakeServer({}, { toolTimeout: 2 })
  const { use } = await mcpBot({ fake: fake.entry })
  expect(await use('fake_act', { text: 'hang' })).toMatch(/timed out after 2 s/)
  expect(await use('fake_act', { text: 'hi' })).toBe('act: hi')
  await expect.poll(() => fake.pids().map(isRunning), patiently).toEqual([false, true])
  expect(fake.count('notifications/cancelled')).toBe(1)
})

test('stopping a turn cancels its call, and keeps the server', async () => {
  const fake = fakeServer()
  const { say, use, bot } = await mcpBot({ fake: fake.entry })
  await use('fake_echo', { text: 'first' })
  const turn = say(JSON.stringify(['fake_act', { text: 'hang' }]))
  await expect.poll(() => fake.count('tools/call'), patiently).toBe(2)
  await bot.stop('test')
  expect((await turn).status).toBe('stopped')
  expect(await use('fake_echo', { text: 'hi' })).toBe('echo: hi')
  expect([fake.count('notifications/cancelled'), fake.pids().length]).toEqual([1, 1])
})

test('sessions share one server, and closing ends it behind its wrapper, though it ignores signals', async () => {
  const fake = fakeServer({ MODE: 'stubborn' })
  const { command, args } = fake.entry
  const { use, bot } = await mcpBot({
    fake: { ...fake.entry, command: 'sh', args: ['-c', '"$@"; true', 'sh', command, ...args] },
  })
  await Promise.all(['a', 'b', 'c'].map((session) => use('fake_echo', { text: 'hi' }, { session })))
  expect(fake.pids().map(isRunning)).toEqual([true])
  await bot.close()
  await expect.poll(() => fake.pids().map(isRunning), patiently).toEqual([false])
})

test('closing lets a server end by itself, at the end of its input', async () => {
  const fake = fakeServer()
  const { offered, bot } = await mcpBot({ fake: fake.entry })
  await offered()
  await bot.close()
  expect(fake.count('end of input')).toBe(1)
})

test('a server that is taken out of the file ends', async () => {
  const fake = fakeServer()
  const { offered, home } = await mcpBot({ fake: fake.entry })
  await offered()
  writeFileSync(join(home, 'mcp.json'), '{}')
  expect(await offered()).toEqual([])
  await expect.poll(() => fake.pids().map(isRunning), patiently).toEqual([false])
})

test('a server that does not start is named once, with its reason and without its secrets', async () => {
  process.env.MCP_TEST_SECRET = 'dummy-secret-value'
  const { say, use } = await mcpBot({
    missing: { command: 'no-such-program' },
    broken: {
      command: 'sh',
      args: ['-c', 'echo "bad key $KEY" >&2; exit 2'],
      env: { KEY: `\${MCP_TEST_SECRET}` },
    },
    pasted: {
      command: 'sh',
      args: ['-c', 'echo "no $API_TOKEN" >&2'],
      env: { API_TOKEN: 'dummy-pasted-in' },
    },
    fake: fakeServer().entry,
  })
  const told = notices(await say('Hello'))
  expect(told).toContain('there is no command "no-such-program"')
  expect(told).toContain('code 2, and wrote: bad key ***')
  expect(told).not.toContain('dummy')
  expect(notices(await say('Hello'))).toBe('')
  expect(await use('fake_echo', { text: 'hi' })).toBe('echo: hi')
})

test('a silent server is waited for once, and not by the next process', async () => {
  const first = await mcpBot(
    { silent: fakeServer({ MODE: 'silent' }).entry },
    { waitSeconds: 0.5, plugins: [store] },
  )
  expect(notices(await first.say('Hello'))).toContain('silent is still starting')
  await first.bot.close()
  const second = await mcpBot({}, { waitSeconds: 600, plugins: [store], home: first.home })
  expect(notices(await second.say('Hello'))).toContain('silent is still starting')
})

test('an expired session is replaced, and the call is made once', async () => {
  const remote = await remoteServer()
  const { use } = await mcpBot({ remote: { url: remote.url, headers: { 'X-User': 'ann' } } })
  await use('remote_whoami')
  remote.sessions.clear()
  expect(await use('remote_whoami')).toBe('You are ann')
  expect(remote.calls).toBe(2)
})

test('another plugin opens a server with the credentials of each person', async () => {
  const { url } = await remoteServer()
  const { bot, offered } = await mcpBot({})
  for (const user of ['ann', 'bob']) {
    const client = await bot.service('mcp').open({ name: 'remote', url, headers: { 'x-user': user } })
    expect(await client.listTools()).toMatchObject([{ name: 'whoami', effect: 'external' }])
    expect((await client.callTool('whoami', {}, bot.scope({ user }))).text).toBe(`You are ${user}`)
  }
  expect(await offered()).toEqual([])
})

test('a login is asked for without holding up the turn, outlasts an outage, and ends with its grant', async () => {
  const remote = await remoteServer({ oauth: true })
  const { say, use, bot } = await mcpBot({ remote: { url: remote.url } })
  expect(notices(await say('Hello'))).toContain('Run `hutch mcp login remote`')
  await bot.call('mcp.login', { name: 'remote' }, { progress: (text) => void fetch(/http\S+/.exec(text)[0]) })
  expect(await use('remote_whoami')).toBe('You are the owner')

  remote.access.clear()
  remote.tokenStatus = 503
  expect(await use('remote_whoami')).toMatch(/could not be renewed/)
  remote.tokenStatus = 200
  expect(await use('remote_whoami')).toBe('You are the owner')

  remote.access.clear()
  remote.refresh.clear()
  expect(await use('remote_whoami')).toContain('needs a login')
  expect(await bot.call('mcp.list')).toMatchObject([{ state: 'needs_login' }])
})

test('a message over the limit fails its call alone', async () => {
  const { use } = await mcpBot({ fake: fakeServer().entry })
  expect(await use('fake_echo', { text: 'endless' })).toContain('over 64 MiB')
  expect(await use('fake_echo', { text: 'hi' })).toBe('echo: hi')
})

test('serving connects in the background, held up by neither a silent server nor a login', async () => {
  const { url } = await remoteServer({ oauth: true })
  const { bot } = await mcpBot({
    silent: fakeServer({ MODE: 'silent' }).entry,
    remote: { url },
    fake: fakeServer().entry,
  })
  await bot.serve()
  const states = async () => (await bot.call('mcp.list', { cached: true })).map(({ state }) => state)
  await expect.poll(states, patiently).toEqual(['starting', 'needs_login', 'connected'])
})
