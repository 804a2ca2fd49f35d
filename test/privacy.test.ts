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
