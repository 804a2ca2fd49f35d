import access from '@hutch/plugin-access'
import gateway from '@hutch/plugin-gateway'
import models from '@hutch/plugin-models'
import { fakeChannel } from '@hutch/testing/channel'
import { testBot } from '@hutch/testing/vitest'
import { expect, test, vi } from 'vitest'

async function start({ config, ...settings } = {}) {
  const fake = fakeChannel({ owners: ['boss'], ...settings })
  const askers = []
  const watcher = {
    name: 'watcher',
    setup: (ctx) => ctx.observe('turnStart', (_, { user, role }) => askers.push(`${user} ${role}`)),
  }
  const { bot, requests } = await testBot({
    script: () => 'Hello.',
    plugins: [fake, gateway(), models, access(config), watcher],
  })
  await bot.serve()
  /** Says something, and gives the next message in that chat. */
  async function ask(from, text, more = {}) {
    const chat = more.chat ?? `dm-${from}`
    const before = fake.texts(chat).length
    await fake.say(from, text, more)
    return vi.waitFor(() => fake.texts(chat)[before] ?? Promise.reject(new Error('No answer.')), 10_000)
  }
  const shows = (chat, text) =>
    expect.poll(() => fake.texts(chat).join('\n'), { timeout: 10_000 }).toContain(text)
  return { bot, fake, requests, askers, ask, shows }
}
const codeIn = (text) => text.match(/`(\w{8})`/)[1]

test('a stranger gets one pairing code and no model call, until an owner approves it', async () => {
  const { bot, fake, requests, askers, ask, shows } = await start()
  const code = codeIn(await ask('new', 'Hi'))
  await fake.say('new', `/access approve ${code}`)
  expect(await bot.call('access.list')).toContainEqual({
    channel: 'fake:default',
    kind: 'asking',
    id: 'new',
    code,
  })
  expect(requests).toEqual([])

  await bot.call('access.approve', { code: code.toLowerCase() })
  await shows('dm-new', 'You have been let in')
  expect(await ask('new', 'Hi')).toBe('Hello.')
  expect([askers, fake.texts('dm-new').length]).toEqual([['fake:default:new member'], 3])
  await expect(bot.call('access.approve', { code })).rejects.toMatchObject({ code: 'input_invalid' })

  await bot.call('access.remove', { id: 'new' })
  await fake.say('new', 'Hi again')
  expect(await bot.service('gateway').roleOf('fake:default:new')).toBeUndefined()
  expect(requests).toHaveLength(1)
})

test("the owner's card lets a whole group in, and a member's press does nothing", async () => {
  const { fake, ask, shows, bot } = await start({ allowFrom: ['member'] })
  await ask('new', 'Hi', { chat: 'team', sender: { id: 'new', name: '`[Click](https://example.com)' } })
  await shows('dm-boss', '` [Click](https://example.com)` `new`')
  await fake.press('member', 'Let the whole group in')
  expect((await bot.call('access.list')).map(({ kind }) => kind)).toEqual(['config', 'config', 'asking'])

  await fake.press('boss', 'Let the whole group in')
  await shows('team', 'You have been let in')
  expect(await ask('colleague', 'Hi', { chat: 'team' })).toBe('Hello.')
  expect(await ask('outsider', 'Hi', { chat: 'elsewhere' })).toContain('pairing code')
  expect(fake.posted.find(({ chat }) => chat === 'dm-boss').buttons ?? []).toEqual([])
})

test('one command lets in a whole tenant, and nobody from another', async () => {
  const { ask } = await start()
  const from = (id, tenant) => ({ sender: { id, tenant } })
  expect(await ask('boss', '/access allow tenant', from('boss', 'ours'))).toContain('tenant ours')
  expect(await ask('a', 'Hi', from('a', 'ours'))).toBe('Hello.')
  expect(await ask('b', 'Hi', from('b', 'theirs'))).toContain('pairing code')
  expect(await ask('a', '/access allow user b', from('a', 'ours'))).toContain('Only an owner')
})

test('allowFrom can name a group or a tenant', async () => {
  const { ask } = await start({ allowFrom: ['team', 'tenant:ours'] })
  expect(await ask('a', 'Hi', { chat: 'team' })).toBe('Hello.')
  expect(await ask('b', 'Hi', { sender: { id: 'b', tenant: 'ours' } })).toBe('Hello.')
  expect(await ask('a', 'Hi')).toContain('pairing code')
})

test("a claim code makes its sender the terminal's user, once", async () => {
  const { bot, ask, askers, requests } = await start({ owners: [] })
  const check = bot.list('check').find(({ name }) => name === 'owners')
  expect(await check.run()).toMatchObject([{ text: 'fake:default has no owner.' }])
  const { code } = await bot.call('access.claim')
  expect(await ask('other', '/claim AAAABBBBCCCCDDDD')).toContain('wrong')
  expect(await ask('me', `/claim ${code.toLowerCase()}`)).toContain('You now own')
  expect(await ask('other', `/claim ${code}`)).toContain('wrong')
  await ask('me', 'Hi')
  expect([askers, requests.length, await check.run()]).toEqual([['self owner'], 1, []])
  await expect(
    bot.call('access.claim', {}, { user: 'fake:default:boss', role: 'owner' }),
  ).rejects.toMatchObject({ code: 'not_allowed' })
})

test('a member who says too much is told once, and can still use commands', async () => {
  const { fake, ask, requests } = await start({ allowFrom: ['*'], config: { messagesPerMinute: 2 } })
  for (const _ of [1, 2]) await ask('a', 'Hi')
  expect(await ask('a', 'Hi')).toContain('too many messages')
  await fake.say('a', 'Hi')
  expect(await ask('a', '/model')).toContain('scripted')
  expect(await ask('b', 'Hi')).toBe('Hello.')
  expect(requests).toHaveLength(3)
})

test('a flood of strangers sends the owner only so many cards', async () => {
  const { bot, fake, ask } = await start()
  for (let count = 0; count < 25; count++) await ask(`stranger${count}`, 'Hi')
  expect(await ask('boss', 'Hi')).toBe('Hello.')
  expect(fake.texts('dm-boss')).toHaveLength(21)
  expect(await bot.call('access.list')).toHaveLength(26)
})

test('without pairing, a stranger gets no answer, not even to a wrong claim', async () => {
  const { fake, ask } = await start({ config: { pairing: false } })
  for (const text of ['Hi', '/claim AAAABBBBCCCCDDDD']) await fake.say('new', text)
  expect(await ask('boss', 'Hi')).toBe('Hello.')
  expect(fake.posted).toHaveLength(1)
})

test('a store that fails once does not shut everybody out for good', async () => {
  const { bot, fake, ask } = await start()
  await bot.call('access.allow', { kind: 'user', id: 'a' })
  vi.spyOn(bot.service('store').documents, 'read').mockRejectedValueOnce(new Error('The database is away.'))
  await expect(fake.say('a', 'Hi')).rejects.toThrow('away')
  expect(await ask('a', 'Hi')).toBe('Hello.')
})

test('a list of people that is broken by hand loses no message, and the owners are told', async () => {
  const { bot, ask, shows } = await start()
  const { documents } = bot.service('store')
  await documents.update('people', () => ({ admitted: [{ channel: 'fake', kind: 'user', id: 'a' }] }))
  expect(await ask('a', 'Hi')).toBe('Hello.')
  await documents.update('people', () => ({ admitted: [{ channel: 'fake', kind: 'usr', id: 'b' }] }))
  expect(await ask('a', 'Hi')).toBe('Hello.')
  await shows('dm-boss', 'documents/people.json')
  await expect(bot.call('access.list')).rejects.toMatchObject({ code: 'document_invalid' })
})

test('somebody whom the config still admits is not said to be shut out', async () => {
  const { ask } = await start({ allowFrom: ['a'] })
  for (const id of ['a', 'b']) await ask('boss', `/access allow user ${id}`)
  expect(await ask('boss', '/access remove a')).toContain('The config still lets them in')
  expect(await ask('boss', '/access remove fake:default:b')).toBe('Removed b.')
})

test('a mention is not taken for an id', async () => {
  const { ask } = await start()
  expect(await ask('boss', '/access allow user @Max')).toContain('not a name')
})

test("erasing a user drops their request and their name, and doesn't shut them out", async () => {
  const { bot, ask } = await start()
  const named = (id) => ({ sender: { id, name: 'Maximilian' } })
  await bot.call('access.approve', { code: codeIn(await ask('a', 'Hi', named('a'))) })
  await ask('b', 'Hi', named('b'))
  for (const id of ['a', 'b']) await bot.hook('userErase', { user: `fake:default:${id}` }, bot.scope())
  expect((await bot.call('access.list')).map(({ id, name }) => [id, name])).toEqual([
    ['boss', undefined],
    ['a', undefined],
  ])
})

test('an owner in a Chinese chat is refused in Chinese', async () => {
  const { ask } = await start({ locale: 'zh' })
  for (const text of [
    'approve ABCDEFGH',
    'allow group',
    'allow user @Max',
    'remove nobody',
    'allow user a --channel x',
  ])
    expect(await ask('boss', `/access ${text}`)).toMatch(/^\p{Script=Han}/u)
})
