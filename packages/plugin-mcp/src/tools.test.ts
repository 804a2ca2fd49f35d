import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import store from '@hutch/plugin-store'
import workspace from '@hutch/plugin-workspace'
import { expect, test } from 'vitest'
import { mcpBot } from '../test/mcp-bot.js'
import { fakeServer, fakeServerPath, mcpJson } from '../test/servers.js'

test('every page of tools is offered in the first step, even if the cursor sticks, with its effect', async () => {
  const { offered, use, bot } = await mcpBot({ fake: fakeServer({ MODE: 'stuck' }).entry })
  expect(await offered()).toEqual(['fake_act', 'fake_echo'])
  expect((await bot.call('mcp.info', { name: 'fake' })).tools).toMatchObject([
    { effect: 'external' },
    { effect: 'read' },
  ])
  expect(await use('fake_act', { text: 'hi' }, { approve: () => false })).toMatch(/not run/)
  expect(await use('fake_echo', { text: 'hi' }, { approve: () => false })).toBe('echo: hi')
})

test('a list of tools that never ends is cut', async () => {
  const { bot } = await mcpBot({ fake: fakeServer({ MODE: 'endless' }).entry })
  const { tools, skipped } = await bot.call('mcp.info', { name: 'fake' }, { surface: 'cli' })
  expect([tools.length, skipped]).toEqual([2, ['The list was cut at 2 tools.']])
})

test('arguments are checked, unless the schema is one that only the server can apply', async () => {
  const { use } = await mcpBot({ fake: fakeServer().entry })
  expect(await use('fake_echo', { text: 1 })).toMatch(/not valid.*text/)
  expect(await use('fake_echo', { text: 'hi', id: '7' })).toBe('echo: hi')
})

test('awkward names become distinct safe ones, and are called by the original', async () => {
  const names = ['a.b', 'a_b', 'x'.repeat(90), `${'x'.repeat(90)}y`, '查询', '删除']
  const { offered, use } = await mcpBot({ s: fakeServer({ NAMES: names.join() }).entry })
  const results = []
  for (const name of await offered()) results.push(await use(name, { text: '.' }, { session: name }))
  expect(results.sort()).toEqual(names.map((name) => `${name}: .`).sort())
  expect(await use('s_a_b', { text: '.' })).toBe('a_b: .')
  const reversed = await mcpBot({ s: fakeServer({ NAMES: names.toReversed().join() }).entry })
  expect(await reversed.offered()).toEqual(await offered())
  for (const name of await offered()) expect(name).toMatch(/^s_[\w-]{1,62}$/)
})

test("a server's tool never takes the name of one of Hutch's", async () => {
  const { offered } = await mcpBot({ read: fakeServer({ NAMES: 'file' }).entry }, { plugins: [workspace] })
  expect((await offered()).filter((name) => name.startsWith('read_file'))).toEqual([
    'read_file',
    expect.stringMatching(/^read_file_\w{6}$/),
  ])
})

test('a tool that a server announces is in the next step', async () => {
  const { use, offered } = await mcpBot({ fake: fakeServer().entry })
  await use('fake_echo', { text: 'grow' })
  await expect.poll(offered, { timeout: 10_000 }).toContain('fake_added')
})

test('results of 5 MB of any kind stay within the budget, and the whole is in a file', async () => {
  const { use } = await mcpBot({ fake: fakeServer().entry }, { plugins: [workspace] })
  const saved = (result) => /saved as (\S+)\]/.exec(result)[1]
  for (const text of ['text', 'structured', 'parts', 'image']) {
    const result = await use('fake_echo', { text })
    expect(result.length).toBeLessThan(51_000)
    expect(statSync(saved(result)).size).toBeGreaterThan(5 * 2 ** 20)
    if (text === 'text') expect(readFileSync(saved(result), 'utf8').endsWith('END')).toBe(true)
  }
  expect(await use('fake_echo', { text: 'unknown' })).toBe('[Content of the unknown type "hologram"]\nkept')
})

test('allowedTools and deniedTools hold from the next turn, without a restart of the server', async () => {
  const fake = fakeServer({ NAMES: 'get_a,get_b,get_c,put' })
  const { offered, use, home } = await mcpBot({ s: fake.entry })
  expect(await offered()).toHaveLength(4)
  writeFileSync(
    join(home, 'mcp.json'),
    mcpJson({ s: { ...fake.entry, allowedTools: ['get_*'], deniedTools: ['s_get_b', ' GET_C '] } }),
  )
  expect(await offered()).toEqual(['s_get_a'])
  expect(await use('s_put')).toMatch(/no tool/)
  expect(fake.pids()).toHaveLength(1)
})

test('300 tools go behind find_tools, where each can be reached, unless a server says otherwise', async () => {
  const { offered, use, requests } = await mcpBot({
    big: fakeServer({ MANY: 300 }).entry,
    small: fakeServer({}, { lazy: false }).entry,
  })
  expect(await offered()).toEqual(['find_tools', 'small_act', 'small_echo'])
  expect(requests[0].system).toContain('MCP servers: big.')
  expect(await use('find_tools', { query: 'report_299' })).toContain('big_report_299')
  expect(await use('big_report_299', { text: 'hi' })).toBe('report_299: hi')
})

test('with a cached list, the request is the same and no server starts until a tool is called', async () => {
  const fake = fakeServer()
  const first = await mcpBot({ fake: fake.entry }, { plugins: [store] })
  await first.offered()
  await first.bot.close()
  const second = await mcpBot({}, { plugins: [store], home: first.home })
  await second.offered({ session: 'other' })
  expect(JSON.stringify(second.requests[0].tools)).toBe(JSON.stringify(first.requests[0].tools))
  expect(fake.pids()).toHaveLength(1)
  expect(await second.use('fake_echo', { text: 'hi' })).toBe('echo: hi')
})

test("servers are in owners' private chats alone, until they are granted", async () => {
  const { offered, use, bot } = await mcpBot({ mine: fakeServer({ NAMES: 'echo' }).entry })
  const owner = { user: 'lark:a:1', role: 'owner' }
  const inGroup = { audience: 'team', session: 'team' }
  const member = { user: 'lark:a:2' }
  expect(await offered({ ...owner, session: 'one' })).toEqual(['mine_echo'])
  expect(await offered({ ...member, session: 'two' })).toEqual([])
  expect(await use('mine_echo', { text: 'hi' }, { ...owner, ...inGroup })).toMatch(/no tool/)

  await expect(bot.call('mcp.grant', { name: 'mine' }, { ...member, ...inGroup })).rejects.toThrow()
  await bot.call('mcp.grant', { name: 'mine' }, { ...owner, ...inGroup })
  expect(await offered({ ...member, ...inGroup })).toEqual(['mine_echo'])
  expect(await use('mine_echo', { text: 'hi' }, { ...member, ...inGroup })).toMatch(/owner/)
  expect(await use('mine_echo', { text: 'hi' }, { ...owner, ...inGroup })).toBe('echo: hi')
  await bot.call('mcp.revoke', { name: 'mine' }, { ...owner, ...inGroup })
  expect(await offered({ ...owner, ...inGroup })).toEqual([])
})

test('a server for members is in every chat, or in those that it names', async () => {
  const roles = ['owner', 'member']
  const { offered, use } = await mcpBot({
    all: fakeServer({ NAMES: 'echo' }, { roles }).entry,
    some: fakeServer({ NAMES: 'echo' }, { roles, audiences: ['group:eng*'] }).entry,
  })
  expect(await offered({ user: 'two', session: 'two' })).toEqual(['all_echo'])
  expect(await use('some_echo', { text: 'hi' }, { user: 'two', audience: 'engineers' })).toBe('echo: hi')
})

test("an edit of a server's script outdates its cached list", async () => {
  const source = readFileSync(fakeServerPath, 'utf8')
  const first = await mcpBot({ s: { command: process.execPath, args: ['server.mjs'] } }, { plugins: [store] })
  writeFileSync(join(first.home, 'server.mjs'), source)
  await first.offered()
  await first.bot.close()
  writeFileSync(join(first.home, 'server.mjs'), source.replace('echo,act', 'edited'))
  expect(await (await mcpBot({}, { plugins: [store], home: first.home })).offered()).toEqual(['s_edited'])
})
