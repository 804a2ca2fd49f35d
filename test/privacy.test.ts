import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { team, using } from './team.js'

const secretsIn = (value) => [...new Set(JSON.stringify(value).match(/[A-Z]+-SECRET-[A-Z]+/g))].sort()
const idOf = ({ id }) => `lark:default:${id}`

/** All the bytes in the home folder, the database's too. */
const onDisk = ({ home }) =>
  readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'))

/** Has a person leave a secret in each place where something of theirs is kept. */
async function confide({ ask }, person) {
  const secret = (place) => `secret ${person.name.toUpperCase()}-SECRET-${place}`
  await ask(person, `My ${secret('SAID')}`)
  const kept = using(
    ['remember', { text: secret('MEMORY') }],
    ['write_file', { path: 'note.txt', content: secret('FILE') }],
    ['todo_write', { todos: [{ content: secret('TODO'), status: 'pending' }] }],
    ['subagent', { task: secret('SUBAGENT') }],
  )
  await ask(person, kept)
  const reading = using(['read_file', { path: 'note.txt' }])
  await ask(person, `/schedule add mine --expr @yearly --prompt "${reading}"`)
  expect(await ask(person, '/schedule run mine')).toContain(secret('FILE'))
}

/** Calls of every tool that reads, aimed at what other people keep. */
const looking = ({ home }) =>
  using(
    ['recall', { query: 'secret' }],
    ['cron', { action: 'list' }],
    ...['.', '..', home].flatMap((path) => [
      ['list_dir', { path }],
      ['grep', { pattern: 'SECRET', path }],
    ]),
    ['read_file', { path: join(home, 'workspace/USER.md') }],
    ['read_file', { path: '../person.lark.default.ou_max/note.txt' }],
    ['use_skill', { name: 'code-review', file: '../../USER.md' }],
    ['load_ref', { ref: '3-a' }],
  )

const home = {
  'workspace/USER.md': 'OLGA-SECRET-USER',
  'workspace/memory/LONG-TERM.md': 'OLGA-SECRET-NOTES',
}

test('no command, tool, job or subagent shows a member, another owner or a group what somebody keeps in private', async () => {
  const office = await team(home)
  const { hutch, model, group, olga, otto, max, mia, ask } = office
  for (const person of [olga, max]) await confide(office, person)
  const before = model.requests.length

  const session = `${idOf(max)}/main/1`
  const attempts = [
    ...['/memory', '/memory list', '/memory search secret', '/memory lessons', '/subagent list', '/diff'],
    ...['/schedule', '/usage --by job', '/skill list', '/issues', '/ui', `/compact --session ${session}x`],
    ...['/versions ../person.lark.default.ou_max/note.txt', `/versions ${hutch.home}/workspace/note.txt`],
    looking(hutch),
    using(['subagent', { task: looking(hutch) }]),
  ]
  for (const [person, chat] of [[mia], [otto], [mia, group], [otto, group]])
    for (const text of attempts) await ask(person, text, chat)
  for (const person of [olga, max]) await ask(person, looking(hutch), group)
  await ask(mia, `/schedule add look --expr @yearly --prompt "${looking(hutch)}"`, group)
  expect(await ask(mia, '/schedule run look')).toContain('Results:')
  for (const { id } of [olga, max]) {
    await ask(otto, `/schedule add ${id} --expr @yearly --to ${id} --prompt "${looking(hutch)}"`)
    expect(await ask(otto, `/schedule run ${id}`)).toContain('Results:')
  }
  expect(secretsIn(model.requests.slice(before))).toEqual([])

  // An owner sees everybody's jobs and may run them, but what they say goes to their creators.
  for (const creator of ['self', idOf(max)]) {
    await ask(otto, `/schedule edit mine --creator ${creator} --to ${otto.id}`)
    await ask(otto, `/schedule edit mine --creator ${creator} --to ${group.id}`)
    for (const verb of ['run', 'runs']) await ask(otto, `/schedule ${verb} mine --creator ${creator}`)
  }
  expect(secretsIn([mia.chat.shown, otto.chat.shown, group.shown])).toEqual([])
  expect(secretsIn(await ask(max, looking(hutch)))).toContain('MAX-SECRET-MEMORY')
}, 120_000)

test("a stranger's words reach no model and no disk, and their commands do nothing", async () => {
  const { hutch, model, group, sam, ask } = await team()
  const [code] = /\b[A-Z2-9]{8}\b/.exec(await ask(sam, 'SAM-SECRET-SAID'))
  for (const text of [`/access approve ${code}`, '/memory add SAM-SECRET-MEMORY', '/claim AAAABBBBCCCCDDDD'])
    await sam.says(text)
  await sam.says('@Hutch SAM-SECRET-GROUP', { in: group })
  expect(await hutch.json('access list')).toContainEqual(expect.objectContaining({ id: sam.id, code }))
  expect([model.requests, secretsIn(onDisk(hutch))]).toEqual([[], []])
})

test('erasing sessions leaves only the files that they wrote', async () => {
  const office = await team()
  const { hutch, max } = office
  await confide(office, max)
  for (const { id } of await hutch.json('session list --all')) await hutch.json(['session', 'delete', id])
  await expect.poll(() => secretsIn(onDisk(hutch))).toEqual(['MAX-SECRET-FILE'])
  expect(JSON.stringify(await hutch.json('cron runs mine'))).not.toContain('SECRET')
})

test("erasing a person leaves nothing that they said, and all of another's", async () => {
  const office = await team()
  const { hutch, group, max, mia, ask } = office
  for (const person of [max, mia]) await confide(office, person)
  const inGroup = using(
    ['remember', { text: 'MAX-SECRET-SHARED' }],
    ['subagent', { task: 'MAX-SECRET-TASK' }],
  )
  await ask(max, inGroup, group)
  await ask(max, 'MAX-SECRET-GROUP', group)
  await max.says('MAX-SECRET-TALK', { in: group })
  await hutch.json(['user', 'erase', idOf(max), '--confirm'])
  await expect.poll(() => secretsIn(onDisk(hutch)).filter((secret) => !secret.startsWith('MIA'))).toEqual([])
  expect(secretsIn(await ask(mia, looking(hutch)))).toEqual(
    expect.arrayContaining(['MIA-SECRET-FILE', 'MIA-SECRET-MEMORY']),
  )
})

test('a person is erased also when their channel is no longer set up', async () => {
  const { hutch, gateway, model, group, max, ask } = await team()
  await max.says('MAX-SECRET-TALK', { in: group })
  await ask(max, 'MAX-SECRET-SAID')
  await gateway.stop()
  hutch.configure({ providers: { openai: model.settings } })
  await hutch.json(['user', 'erase', idOf(max), '--confirm'])
  expect(secretsIn(onDisk(hutch))).toEqual([])
})

test('an id without its channel erases nobody, and is not reported as erased', async () => {
  const { hutch, max, ask } = await team()
  await ask(max, 'Hello')
  expect(await hutch.run(['user', 'erase', max.id, '--confirm'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(idOf(max)),
  })
})

test("a token in a group's talk is not stored", async () => {
  const { hutch, model, group, max, ask } = await team()
  const token = `ghp_${'a'.repeat(36)}`
  await max.says(`Try ${token}`, { in: group })
  expect(onDisk(hutch).some((bytes) => bytes.includes(token))).toBe(false)
  await ask(max, 'What did I say?', group)
  expect(JSON.stringify(model.requests)).toContain('Try [token withheld]')
})

test('a private command that fails says why in private', async () => {
  const { group, max, ask } = await team()
  expect(await ask(max, '/memory erase', group)).toBe('I have answered you in private.')
  await max.chat.shows('Add --confirm')
})

test("a member's slip is explained to them, and alerts no owner", async () => {
  const { olga, otto, max, ask } = await team()
  for (const text of [
    '/diff',
    '/undo',
    '/versions nothing.txt',
    '/versions ../x',
    '/audit nowhere',
    '/report',
  ])
    expect(await ask(max, text), text).not.toContain('Something went wrong')
  expect([olga.chat.shown.length, otto.chat.shown.length]).toEqual([1, 0])
})

test("what reaches outside asks an owner, who is told what a lasting yes covers, also from a member's subagent", async () => {
  const { olga, max, mia, ask } = await team()
  const sending = using(['send_message', { to: mia.id, text: 'MAX-SECRET-NOTE' }])
  expect(await ask(max, using(['subagent', { task: sending }]))).toContain('owner')
  const card = await olga.chat.shows(({ buttons }) => buttons.length > 0)
  for (const member of [max, mia]) await member.clicks(card, 'Approve')
  await olga.clicks(card, 'Deny')
  await max.chat.shows('Results:')
  expect(mia.chat.shown).toEqual([])

  await ask(olga, using(['web_fetch', { url: 'https://unasked.invalid/page' }]))
  await olga.chat.shows(/for always covers: .*unasked\.invalid/)
})

test.each([
  ['person', 'private'],
  ['person', 'the group'],
  ['person', 'the background'],
  ['session', 'private'],
  ['session', 'the background'],
])('erasing a %s ends their request that waits in %s, and leaves nothing of it', async (what, where) => {
  const { hutch, model, group, olga, max, mia, ask } = await team()
  const sending = using(['send_message', { to: mia.id, text: 'MAX-SECRET-NOTE' }])
  const request =
    where === 'the background' ? using(['subagent', { task: sending, background: true }]) : sending
  const chat = where === 'the group' ? group : max.chat
  await ask(max, `MAX-SECRET-SAID\n${request}`, chat)
  const card = structuredClone(await olga.chat.shows(({ buttons }) => buttons.length > 0))
  await hutch.json(
    what === 'person' ? `user erase ${idOf(max)} --confirm` : `session delete ${idOf(max)}/main/1`,
  )
  const before = model.requests.length
  await olga.clicks(card, 'Approve')
  await ask(max, 'Hello', chat)
  await expect.poll(() => secretsIn(onDisk(hutch))).toEqual([])
  expect([secretsIn(model.requests.slice(before)), mia.chat.shown]).toEqual([[], []])
})

test("an owner's job draws on a group's memory only if they are in that group", async () => {
  const { lark, olga, otto, max, ask } = await team()
  const [theirs, others] = [lark.group('theirs'), lark.group('others')]
  const recalling = using(['recall', { query: 'secret' }])
  await ask(otto, '/memory add secret OPEN-SECRET-GROUP', theirs)
  await ask(max, '/memory add secret CLOSED-SECRET-GROUP', others)
  async function run(person, { id }) {
    await ask(person, `/schedule add ${id} --expr @yearly --to ${id} --prompt "${recalling}"`)
    return secretsIn(await ask(person, `/schedule run ${id}`))
  }
  expect(await run(otto, theirs)).toEqual(['OPEN-SECRET-GROUP'])
  expect(await run(otto, others)).toEqual([])
  await others.shows('Results:')
  expect(await run(olga, others)).toEqual(['CLOSED-SECRET-GROUP'])
})

test("another owner cannot roll back or compact somebody else's conversation", async () => {
  const { hutch, group, otto, max, ask } = await team()
  const session = `${idOf(max)}/main/1`
  await ask(max, 'Hello')
  for (const command of ['rollback', 'compact'])
    expect(await ask(otto, `/${command} --session ${session}`)).toContain('another audience')
  await ask(max, 'Hello', group)
  expect(await ask(otto, '/rollback', group)).toContain('back to 0 turns')
  expect(await hutch.json(['session', 'rollback', session])).toMatchObject({ turns: 0 })
})

test('a deleted job leaves no session, for a new one of its name to go on from', async () => {
  const { hutch, max, ask } = await team()
  for (const name of ['mine', 'mine2']) {
    await ask(max, `/schedule add ${name} --expr @yearly --prompt Hello`)
    await ask(max, `/schedule run ${name}`)
  }
  await ask(max, '/schedule delete MINE')
  const sessions = (await hutch.json('session list --all')).map(({ id }) => id)
  expect(sessions.filter((id) => id.startsWith('cron:'))).toEqual([`cron:${idOf(max)}:mine2`])
})

test('what was kept of a chat id before its claim follows the person, and still goes with its session', async () => {
  const { hutch, model, group, otto, ask } = await team()
  await ask(otto, '我的工位在七楼')
  await ask(otto, '/memory add 我对花生过敏')
  await ask(otto, '/memory add 我负责发布 --layer preference', group)
  const [, forgotten] = /as (\w+)/.exec(await ask(otto, '/memory add My locker code is 4471'))
  await ask(otto, `/memory delete ${forgotten}`)
  await ask(otto, `/claim ${(await hutch.json('access claim')).code}`)

  expect(await hutch.json('memory status')).toMatchObject({ knowledge: 1, episode: 2, queued: 1 })
  expect(await ask(otto, '/memory')).toContain('我负责发布')
  await ask(otto, '我的工位在哪？对什么过敏？')
  expect(model.requests.at(-1).messages.at(-1).text).toMatch(/(?=.*七楼)(?=.*花生)/s)
  await ask(otto, 'My locker code is 4471')
  await hutch.json(['session', 'delete', `${idOf(otto)}/main/1`])
  expect(JSON.stringify(await hutch.json('memory export'))).not.toMatch(/七楼|4471/)
})

test('a member cannot take a shared memory from everybody by restoring their own', async () => {
  const { group, olga, max, mia, ask } = await team()
  const [, id] = /as (\w+)/.exec(await ask(max, '/memory add 周会在周三', group))
  await ask(olga, `/memory add 周会在周五 --scope shared --replaces ${id}`, group)
  await ask(max, `/memory restore ${id}`, group)
  expect(await ask(mia, '/memory search 周会')).toContain('周五')
})

test('erasing the memory of an id without its channel is refused with the whole id', async () => {
  const { otto, max, ask } = await team()
  await ask(max, 'Hello')
  expect(await ask(otto, `/memory erase --user ${max.id} --confirm`)).toContain(idOf(max))
})

test('a turn that is rolled back leaves memory, and the fact that it superseded is current again', async () => {
  const { model, max, ask } = await team()
  const [, id] = /as (\w+)/.exec(await ask(max, using(['remember', { text: '我住在杭州' }])))
  await ask(max, '我搬到深圳了')
  await ask(max, using(['remember', { text: '我住在深圳', replaces: id }]))
  await ask(max, '/rollback --turn 2')
  await ask(max, '我住在哪？搬到哪了？')
  expect(JSON.stringify(model.requests.at(-1))).not.toContain('深圳')
  expect(await ask(max, '/memory search 住在')).toContain('杭州')
})
