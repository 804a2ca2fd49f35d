import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import access from '@hutch/plugin-access'
import store from '@hutch/plugin-store'
import { call, fakeClock } from '@hutch/testing'
import { tempFolder, testBot } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'

/** The model makes the call that the message spells out, and answers with its result. */
async function start({ config, answer = true, plugins = [], home } = {}) {
  const asked = []
  const setup = (ctx) => {
    const tool = (name, effect) => ctx.tool({ name, description: '', effect, run: () => 'ran' })
    tool('mail_read', 'read')
    tool('mail_send', 'external')
    tool('fetch', ({ host }) => ({ effect: 'external', approver: 'asker', covers: host }))
    tool('wipe', () => ({ effect: 'external', once: true }))
  }
  const chat = await testBot({
    home,
    plugins: [access(config), { name: 'tools', setup }, plugins],
    script: ({ messages }) =>
      messages.at(-1).role === 'tool' ? messages.at(-1).text : call(...JSON.parse(messages.at(-1).text)),
    approve(request) {
      asked.push(request)
      return answer
    },
  })
  /** How a call went: `ran`, `asked`, or what the model was told. */
  async function attempt(name, args = {}, options = {}) {
    const before = asked.length
    const { text } = await chat.say(JSON.stringify([name, args]), {
      session: options.user ?? 'test',
      ...options,
    })
    return asked.length > before ? 'asked' : text
  }
  return { ...chat, asked, attempt }
}

test("without rules, a tool's effect decides", async () => {
  const { attempt } = await start()
  expect([await attempt('mail_read'), await attempt('mail_send')]).toEqual(['ran', 'asked'])
})

test('the most exact rule decides, for each role', async () => {
  const { attempt } = await start({
    config: { tools: { 'mail_*': 'confirm', mail_send: { owner: 'auto', member: 'disabled' }, '*': 'auto' } },
  })
  expect(await attempt('mail_read')).toBe('asked')
  expect(await attempt('mail_send')).toBe('ran')
  expect(await attempt('mail_send', {}, { user: 'a' })).toContain('disabled')
  expect(await attempt('fetch', {}, { user: 'a' })).toBe('ran')
})

test('of two patterns that are as exact, the stricter decides', async () => {
  const { attempt } = await start({ config: { tools: { '*send': 'disabled', 'mail*': 'auto' } } })
  expect(await attempt('mail_send')).toContain('disabled')
})

test('a rule that asks goes to an owner, though the tool would ask the asker', async () => {
  const { attempt, asked } = await start({ config: { tools: { fetch: 'confirm' } } })
  await attempt('fetch', { host: 'a.example' }, { user: 'a' })
  expect(asked[0].approver).toBe('owner')
})

test('access set applies to the next call, and frees only owners unless members are named', async () => {
  const { attempt, bot } = await start()
  expect(await bot.call('access.set', { tool: 'mail_s*', mode: 'auto' })).toEqual([
    { tool: 'mail_send', owner: 'auto', member: 'confirm' },
  ])
  expect([await attempt('mail_send'), await attempt('mail_send', {}, { user: 'a' })]).toEqual([
    'ran',
    'asked',
  ])
  await bot.call('access.set', { tool: 'mail_s*', mode: 'default' })
  expect(await attempt('mail_send')).toBe('asked')
  await expect(bot.call('access.set', { tool: '*', mode: 'auto' }, { user: 'a' })).rejects.toMatchObject({
    code: 'not_allowed',
  })
})

test('a yes for the session covers the same arguments, from the same asker, in that session', async () => {
  const { attempt } = await start({ answer: { approved: true, remember: 'session' } })
  const team = { user: 'a', audience: 'team', session: 'team' }
  expect(await attempt('mail_send', { to: 'x', text: 'hi' }, team)).toBe('asked')
  expect(await attempt('mail_send', { text: 'hi', to: 'x' }, team)).toBe('ran')
  const child = { ...team, session: 'child', tags: { root: { session: 'team', turn: '1' } } }
  expect(await attempt('mail_send', { to: 'x', text: 'hi' }, child)).toBe('ran')
  expect(await attempt('mail_send', { to: 'y', text: 'hi' }, team)).toBe('asked')
  expect(await attempt('mail_send', { to: 'x', text: 'hi' }, { ...team, user: 'b' })).toBe('asked')
  expect(await attempt('mail_send', { to: 'x', text: 'hi' }, { ...team, session: 'next' })).toBe('asked')
})

test('a yes for always outlasts a restart, stays in its audience and project, and can be revoked', async () => {
  const home = tempFolder()
  const before = await start({ home, plugins: [store], answer: { approved: true, remember: 'always' } })
  await before.attempt('fetch', { host: 'a.example', path: '/1' })
  await before.bot.close()
  const { attempt, bot } = await start({ home, plugins: [store] })
  const again = (options) => attempt('fetch', { host: 'a.example', path: '/2' }, options)
  expect(await again({ session: 'new' })).toBe('ran')
  expect(await again({ session: 'team', audience: 'team' })).toBe('asked')
  expect(await again({ project: home })).toBe('asked')
  const [{ id, what }] = await bot.call('access.grants')
  expect(what).toBe('a.example')
  await bot.call('access.revoke', { id: id.slice(0, 8) })
  expect(await again()).toBe('asked')
})

test.each([
  ['a no', 'mail_send', { answer: { approved: false, remember: 'always' } }],
  ['a yes to a call marked once', 'wipe', { answer: { approved: true, remember: 'always' } }],
  ['the mode auto, for a call marked once', 'wipe', { config: { tools: { wipe: 'auto' } } }],
])('%s does not spare the next question', async (_, tool, options) => {
  const { attempt } = await start(options)
  expect([await attempt(tool), await attempt(tool)]).toEqual(['asked', 'asked'])
})

test('an approval expires as configured', async () => {
  const clock = fakeClock()
  const { say, bot } = await start({ config: { approvalMinutes: 5 }, answer: 'later', plugins: [clock] })
  const { wait } = await say('["mail_send"]')
  await clock.advance(301_000)
  expect((await bot.resume('test', { answer: { id: wait.id, value: true } }).result).text).toContain(
    'expired',
  )
})

test('a permissions file with a mistake refuses calls, says where, and is left as it is', async () => {
  const text = '{ "version": 1, "tool": { "mail_read": "disabled" } }'
  const home = tempFolder({ 'documents/permissions.json': text })
  const quiet = { name: 'quiet', provides: ['logger'], setup: (ctx) => ctx.provide('logger', { warn() {} }) }
  const { attempt, bot } = await start({ home, plugins: [store, quiet] })
  expect(await attempt('mail_read')).toMatch(/not run.*Did you mean "tools"\?.*documents\/permissions.json/)
  await expect(bot.call('access.set', { tool: 'a', mode: 'auto' })).rejects.toMatchObject({
    code: 'document_invalid',
  })
  expect(readFileSync(join(home, 'documents/permissions.json'), 'utf8')).toBe(text)
})

test('the audit log has every question, decision and outcome, loses the arguments with the session, and ages out', async () => {
  const clock = fakeClock()
  const { attempt, say, bot } = await start({
    answer: 'later',
    config: { tools: { wipe: 'disabled' } },
    plugins: [clock],
  })
  await attempt('mail_read', { folder: 'private' })
  await attempt('wipe')
  const { wait } = await say('["mail_send"]')
  await bot.resume('test', { answer: { id: wait.id, value: true }, user: 'boss', role: 'owner' }).result
  const log = await bot.call('access.log')
  expect(log.map(({ event, tool, by }) => [event, tool, by].join(' ').trim())).toEqual([
    'allowed mail_read',
    'succeeded mail_read',
    'refused wipe',
    'asked mail_send',
    'allowed mail_send boss',
    'succeeded mail_send',
  ])
  expect(log[0]).toMatchObject({ user: 'self', session: 'test', args: '{"folder":"private"}' })

  await bot.sessions.erase('test', bot.scope())
  expect(await bot.call('access.log')).toEqual(log.map(({ args, reason, ...rest }) => rest))
  await clock.advance(91 * 86_400_000)
  await attempt('mail_read')
  expect(await bot.call('access.log')).toHaveLength(2)
})

test("a project's items are trusted only as they were when the owner said so", async () => {
  const item = {
    path: '/project/.hutch/mcp.json#files',
    content: 'node files.js',
    summary: 'Runs node files.js',
  }
  const source = {
    name: 'source',
    setup: (ctx) => ctx.register('trustable', { name: 'servers', items: async () => [item] }),
  }
  const { bot, say } = await start({ plugins: [source] })
  const here = { project: '/project' }
  const mentioned = async (session) =>
    (await say('["mail_read"]', { ...here, session })).events.some(({ text }) =>
      text?.includes('hutch trust list'),
    )
  expect([await mentioned('a'), await bot.service('access').isTrusted(item)]).toEqual([true, false])
  await bot.call('trust.add', { name: 'files' }, here)
  expect([await mentioned('b'), await bot.service('access').isTrusted(item)]).toEqual([false, true])
  item.content = 'node other.js'
  expect(await bot.call('trust.list', {}, here)).toEqual([
    { path: item.path, summary: item.summary, trusted: false },
  ])
})

test('trusting one item by name trusts no other whose name ends the same', async () => {
  const paths = ['/p/mcp.json#db', '/p/mcp.json#other-db', '/p/skills/tidy/SKILL.md', '/p/mcp.json#tidy']
  const items = async () => paths.map((path) => ({ path, content: '', summary: '' }))
  const source = { name: 'source', setup: (ctx) => ctx.register('trustable', { name: 'all', items }) }
  const { bot } = await start({ plugins: [source] })
  const trust = (name) => bot.call('trust.add', { name }, { project: '/p' })
  expect(await trust('db')).toMatchObject([{ path: paths[0] }])
  await expect(trust('tidy')).rejects.toThrow('Several')
  expect(await trust('skills/tidy')).toMatchObject([{ path: paths[2] }])
})

test('what an owner allowed themselves for always ends with their role', async () => {
  const { attempt } = await start({ answer: { approved: true, remember: 'always' } })
  const as = (role) => attempt('mail_send', {}, { user: 'a', role })
  expect([await as('owner'), await as('owner'), await as('member')]).toEqual(['asked', 'ran', 'asked'])
})

test('a rule that restricts holds in any letter case, and the doctor finds one that is misspelt', async () => {
  const tools = { Mail_Read: 'disabled', MAIL_SEND: 'auto', mail_sedn: 'disabled', 'jira_*': 'confirm' }
  const { attempt, bot } = await start({ config: { tools } })
  expect(await attempt('mail_read')).toContain('disabled')
  expect(await attempt('mail_send')).toBe('asked')
  const check = bot.list('check').find(({ name }) => name === 'permissions')
  expect(await check.run()).toMatchObject([
    { level: 'warning', text: expect.stringContaining('"mail_sedn"'), fix: 'Did you mean "mail_send"?' },
  ])
})
