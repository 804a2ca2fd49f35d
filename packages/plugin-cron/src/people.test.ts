import { call as use } from '@hutch/testing'
import { expect, test } from 'vitest'
import { hour, max, mia, olga, report, until, world } from '../test/cron-bot.js'

const own = { ...report, to: undefined }
const inTeam = {
  audience: 'group:fake:default:team',
  tags: { chat: { channel: 'fake:default', to: { chat: 'team' } } },
}

/** `deploy` and `run` ask an owner, `fetch` the asker, and `wipe` asks every time. */
function tools() {
  const ran = []
  const effects = {
    deploy: 'external',
    run: () => 'external',
    fetch: () => ({ effect: 'external', approver: 'asker' }),
    wipe: () => ({ effect: 'external', once: true }),
  }
  const setup = (ctx) => {
    for (const [name, effect] of Object.entries(effects))
      ctx.tool({
        name,
        description: name,
        effect,
        run: (_, { role, tags }) => ran.push(`${name} ${role} ${tags.job}`),
      })
  }
  const useAll = ({ messages }) =>
    messages.at(-1).role === 'tool' ? 'Done.' : { calls: Object.keys(effects).map((name) => ({ name })) }
  return { ran, useAll, plugins: [{ name: 'tools', setup }] }
}

test('plain words make a proposal with three times, which the asker confirms, and then moves', async () => {
  const { clock, chat, start } = world()
  const add = {
    action: 'add',
    name: 'mail',
    expr: '0 18 * * 1-5',
    prompt: 'Summarise my unread mail',
    tz: '',
  }
  const { call, requests } = await start(
    [
      use('cron', add),
      'Set.',
      use('cron', { action: 'edit', name: 'mail', expr: '0 19 * * 1-5' }),
      'Moved.',
      'Two mails.',
    ],
    {
      agents: [{ name: 'main', timeZone: 'Asia/Shanghai' }],
    },
  )
  await chat.say('max', 'Every weekday at 18:00, summarise my unread mail')
  await until(() =>
    expect(chat.texts('dm-max').at(-1)).toContain(
      'Mon 2030-01-07 18:00, Tue 2030-01-08 18:00, Wed 2030-01-09 18:00',
    ),
  )
  expect(await call('list')).toEqual([])
  await chat.press('max', 'Approve')
  await until(() => expect(chat.texts('dm-max')).toContain('Set.'))
  await chat.say('max', 'Move it to 19:00')
  await until(() =>
    expect(chat.texts('dm-max').at(-1)).toMatch(/- When: 0 18 .*\+ Next: Mon 2030-01-07 19:00/s),
  )
  await chat.press('max', 'Approve')
  await until(() => expect(chat.texts('dm-max')).toContain('Moved.'))
  await clock.advance(3 * hour)
  await until(() => expect(chat.texts('dm-max').at(-1)).toBe('Two mails.'))
  expect(JSON.stringify(requests[0].tools.find(({ name }) => name === 'cron')).length).toBeLessThan(800)
})

test('the approval carries the proposal as data, and a no stores nothing', async () => {
  const asked = []
  const { say, call } = await world().start([use('cron', { action: 'add', ...report }), 'Not set.'])
  await say('Schedule it', { approve: (permission) => asked.push(permission) < 0 })
  expect(asked).toMatchObject([
    { approver: 'asker', once: true, schedule: { action: 'add', job: { to: 'team', times: { length: 3 } } } },
  ])
  expect(await call('list')).toEqual([])
})

test('/schedule makes a job for the chat, and answers in private', async () => {
  const { chat, start } = world()
  const { call } = await start([])
  await chat.say('max', '/schedule add standup --expr "0 9 * * 1-5" --prompt "Call the stand-up"', {
    chat: 'team',
  })
  await until(async () => expect(await call('list')).toMatchObject([{ creator: max.user, to: 'team' }]))
  await chat.say('max', '/schedule', { chat: 'team' })
  await until(() => expect(chat.texts('dm-max').at(-1)).toContain('Call the stand-up'))
  expect(chat.texts('team').join()).not.toContain('stand-up')
})

test('members see and change only their own jobs, which share no session, and owners see all', async () => {
  const { call } = await world().start(() => 'Done.')
  await call('add', own, max)
  expect(await call('list', {}, mia)).toEqual([])
  for (const verb of ['edit', 'enable', 'disable', 'delete', 'run', 'runs'])
    await expect(call(verb, { name: 'report', creator: max.user }, mia)).rejects.toMatchObject({
      code: 'job_unknown',
    })
  await call('add', own, mia)
  expect(await call('list', {}, olga)).toHaveLength(2)
  await expect(call('delete', { name: 'report' }, olga)).rejects.toThrow('Several people')
  const sessions = [
    (await call('run', { name: 'report' }, max)).session,
    (await call('run', { name: 'report' }, mia)).session,
  ]
  expect(sessions).toEqual([`cron:${max.user}:report`, `cron:${mia.user}:report`])
})

test('in a group, the model learns nothing of jobs that report elsewhere', async () => {
  const { call, say, toolResults, requests } = await world().start([
    use('cron', { action: 'list' }),
    use('cron', { action: 'edit', name: 'doctor', tz: 'UTC' }),
    'Done.',
  ])
  await call('add', { ...own, name: 'doctor', prompt: 'PRIVATE' }, olga)
  await call('add', report, olga)
  await say('What is scheduled?', { ...olga, ...inTeam, approve: () => true })
  expect(toolResults()).toEqual([
    expect.stringContaining('Write the report'),
    expect.stringContaining('no job "doctor"'),
  ])
  expect(JSON.stringify(requests)).not.toContain('PRIVATE')
})

test.each([
  [{ to: 'elsewhere' }, 'another chat'],
  [{ to: 'olga' }, 'another chat'],
  [{ allow: ['deploy'] }, '--allow deploy'],
  [{ allow: ['*'] }, '--allow *'],
  [{ channel: 'fake', to: 'elsewhere', lookup: false }, '--no-lookup'],
  [{ agent: 'admin' }, '--agent'],
  [{ expr: '* * * * * *' }, 'once a minute'],
])('a member may not ask for %j', async (fields, reason) => {
  const { call } = await world().start([], { agents: [{ name: 'main' }, { name: 'admin' }] })
  const caller = { ...max, ...inTeam }
  await expect(call('add', { ...own, ...fields }, caller)).rejects.toThrow(reason)
  await call('add', own, caller)
  await expect(call('edit', { name: 'report', ...fields }, caller)).rejects.toThrow(reason)
})

test('a job uses the tools that it was granted, never stalls on another, and tells its creator', async () => {
  const { clock, chat, start } = world()
  const { ran, useAll, plugins } = tools()
  const { call, runs } = await start(useAll, { plugins })
  await call('add', { ...report, allow: ['deploy,wipe'] }, olga)
  await clock.advance(hour)
  await until(async () =>
    expect(await runs()).toMatchObject([{ status: 'done', refused: ['run', 'fetch', 'wipe'] }]),
  )
  expect(ran).toEqual(['deploy owner report'])
  await until(() => expect(chat.texts('dm-olga')).toEqual([expect.stringContaining('--allow run')]))
})

test("a member's grant covers only what they could approve, and an owner's ends when they change the job", async () => {
  const { ran, useAll, plugins } = tools()
  const { call } = await world().start(useAll, { plugins })
  const used = () => call('run', { name: 'report' }, max).then(() => ran.splice(0))
  await call('add', { ...own, allow: ['run', 'fetch'] }, max)
  expect(await used()).toEqual(['fetch member report'])
  await call('edit', { name: 'report', to: 'team' })
  expect(await used()).toEqual(['fetch member report'])
  await call('edit', { name: 'report', allow: ['deploy'], deliver: false }, olga)
  expect(await used()).toEqual(['deploy member report'])
  await call('edit', { name: 'report', prompt: 'Deploy something else' }, max)
  expect(await used()).toEqual([])
  await expect(call('edit', { name: 'report', to: 'olga' })).rejects.toThrow('another person')
})

test("another owner may pause and run somebody's job, but neither rewrite it nor read its results", async () => {
  const { call, runs } = await world().start(() => 'PRIVATE')
  await call('add', own, max)
  for (const change of [{ prompt: 'Read my mail aloud' }, { to: 'team' }])
    await expect(call('edit', { name: 'report', ...change }, olga)).rejects.toThrow('only they may change')
  expect(await call('disable', { name: 'report' }, olga)).toMatchObject({ enabled: false })
  const seen = [await call('run', { name: 'report' }, olga), ...(await runs('report', olga))]
  expect(seen).toMatchObject(
    Array(2).fill({ status: 'done', output: expect.stringContaining('its creator') }),
  )
  for (const reader of [max, {}]) expect(await runs('report', reader)).toMatchObject([{ output: 'PRIVATE' }])
})

test("a member's job does not take a group's agent to their private chat", async () => {
  const ops = { name: 'ops', binding: { match: { channel: 'fake', chatIds: ['team'] } } }
  const { chat, start } = world()
  const { call } = await start(() => 'Hello.', { agents: [{ name: 'main' }, ops] })
  await chat.say('max', 'Hello')
  const caller = { ...max, ...inTeam, agent: 'ops' }
  expect(await call('add', own, caller)).toMatchObject({ agent: 'ops' })
  expect(await call('edit', { name: 'report', to: 'max' }, caller)).toMatchObject({ agent: 'main' })
  await expect(call('edit', { name: 'report', agent: 'ops' }, caller)).rejects.toThrow('--agent')
})

test('somebody who is admitted only in a group has jobs only there', async () => {
  const identify = async ({ channel, sender, group }, standing) =>
    standing ?? (group === 'team' ? { user: `${channel.name}:${sender.id}`, role: 'member' } : undefined)
  const door = { name: 'door', setup: (ctx) => ctx.register('admission', { name: 'door', identify }) }
  const { chat, start } = world()
  const { call } = await start(() => 'Done.', { plugins: [door] })
  chat.channel.personOf = async (id) => (id === 'guest' ? id : undefined)
  const guest = { user: 'fake:default:guest', ...inTeam }
  await call('add', own, guest)
  expect(await call('run', { name: 'report' }, guest)).toMatchObject({ status: 'done' })
  for (const change of [{ to: 'guest' }, { deliver: false }])
    await expect(call('edit', { name: 'report', ...change }, guest)).rejects.toThrow('Only an owner')
})

test("a job runs with its creator's present rights", async () => {
  const { chat, start } = world()
  const { ran, useAll, plugins } = tools()
  const { call, requests } = await start(useAll, { plugins })
  await call('add', { ...own, allow: ['deploy'] }, olga)
  await call('add', { ...report, name: 'team' }, olga)
  Object.assign(chat.channel.settings, { owners: [], allowFrom: ['olga'] })
  expect(await call('run', { name: 'report' })).toMatchObject({ status: 'done' })
  expect(await call('run', { name: 'team' })).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('Only an owner'),
  })
  chat.channel.settings.allowFrom = []
  expect(await call('run', { name: 'report' })).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('no longer admitted'),
  })
  expect([ran, requests.length]).toEqual([[], 2])
})

test('a member who has left a group no longer reports there', async () => {
  const { chat, start } = world()
  const { call, requests } = await start(() => 'Report.')
  const members = new Set(['team mia'])
  chat.channel.hasMember = async (group, user) => members.has(`${group} ${user}`)
  await call('add', own, { ...mia, ...inTeam })
  expect(await call('run', { name: 'report' })).toMatchObject({ status: 'done' })
  members.clear()
  expect(await call('run', { name: 'report' })).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('has left the group'),
  })
  expect(requests).toHaveLength(1)
})

test('a job that is sent elsewhere takes none of its history along', async () => {
  const { call, requests } = await world().start(['PRIVATE', 'Public.'])
  await call('add', own)
  await call('run', { name: 'report' })
  await call('edit', { name: 'report', to: 'team' })
  expect(await call('run', { name: 'report' })).toMatchObject({ output: 'Public.' })
  expect(JSON.stringify(requests[1])).not.toContain('PRIVATE')
})

test('a scheduled turn cannot schedule, whatever it was granted', async () => {
  const { call, toolResults } = await world().start([
    use('cron', { action: 'add', ...own, name: 'again' }),
    'Drink water.',
  ])
  await call('add', { ...own, prompt: 'Remind me to drink', allow: ['*'] })
  await call('run', { name: 'report' })
  expect(toolResults()).toEqual([expect.stringContaining('cannot change or run jobs')])
  expect(await call('list')).toHaveLength(1)
})

test("erasing a user drops their jobs, runs and sessions, and nobody else's", async () => {
  const { store, start } = world()
  const { call, bot } = await start(() => 'Done.')
  for (const caller of [max, mia]) {
    await call('add', own, caller)
    await call('run', { name: 'report' }, caller)
  }
  await call('add', { ...own, name: 'old' }, { ...max, ...inTeam })
  await call('run', { name: 'old' }, max)
  await call('delete', { name: 'old' }, max)
  expect(await bot.hook('userErase', max, bot.scope(max))).toEqual({ value: max })
  const left = [
    await call('list'),
    await store.records.list('cron.runs'),
    await store.records.list('cron.states'),
    (await bot.sessions.list()).filter(({ id }) => id.startsWith('cron:')),
  ]
  expect(left.map(({ length }) => length)).toEqual([1, 1, 1, 1])
  expect(JSON.stringify(left)).not.toContain(max.user)
})
