import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate as nextTick } from 'node:timers/promises'
import { HutchError, suspension, untilAborted } from '@hutch/core'
import workspace from '@hutch/plugin-workspace'
import { tempFolder } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'
import { hour, max, minute, olga, report, until, world } from '../test/cron-bot.js'

const forever = (_, { signal }) => untilAborted(new Promise(() => {}), signal)
const runsAre = (runs, expected, ...given) =>
  until(async () => expect(await runs(...given)).toMatchObject(expected))

/** Waits until a failed attempt has been put off, so that moving the clock brings the next. */
const putOff = (store, attempt) =>
  until(async () =>
    expect((await store.records.list('cron.states'))[0].value.claim).toMatchObject({
      attempt,
      notBefore: expect.any(Number),
    }),
  )

test('a result is delivered once, and the chat can ask about it', async () => {
  const { clock, chat, start } = world()
  const { call, runs, requests, bot } = await start(['Sales are up.', 'By a tenth.'])
  expect(await call('add', report)).toMatchObject({
    nextRun: '2030-01-07T09:00:00.000Z',
    gatewayRunning: true,
  })
  await clock.advance(hour)
  await runsAre(runs, [{ status: 'done', delivery: 'sent', output: 'Sales are up.', session: 'cron:report' }])
  expect(chat.texts('team')).toEqual(['Sales are up.'])
  expect((await bot.sessions.read('cron:report')).audience).toBe('group:fake:default:team')
  await chat.say('max', 'By how much?', { chat: 'team' })
  await until(() => expect(requests).toHaveLength(2))
  expect(requests[1].messages[0].text).toContain('Sales are up.')
})

test('without a lookup, a job can be added where its channel is not loaded', async () => {
  const { clock, chat, start } = world()
  const offline = await start([], { serve: false, chats: false })
  await offline.call('add', { ...report, channel: 'fake', lookup: false })
  await start(['Sales are up.'])
  await clock.advance(hour)
  await until(() => expect(chat.texts('team')).toEqual(['Sales are up.']))
})

test('listing and restarting move no overdue job on, and downtime is caught up once', async () => {
  const { clock, start } = world()
  const terminal = await start([], { serve: false })
  expect(await terminal.call('add', { ...report, expr: '0 * * * *' })).toMatchObject({
    gatewayRunning: false,
  })
  await clock.advance(72.5 * hour)
  expect(await terminal.call('list')).toMatchObject([{ nextRun: '2030-01-07T09:00:00.000Z' }])
  const { runs, call, requests } = await start(() => 'Late.')
  await runsAre(runs, [{ status: 'done', delivery: 'sent' }])
  expect(requests).toHaveLength(1)
  expect(await call('list')).toMatchObject([{ nextRun: '2030-01-10T09:00:00.000Z' }])
})

test('a slot that is too old is recorded as missed, and its creator is told', async () => {
  const { clock, chat, start } = world()
  await (await start([], { serve: false })).call('add', report, olga)
  await clock.advance(20 * hour)
  const { runs } = await start([])
  await runsAre(runs, [{ status: 'missed', local: '2030-01-07 09:00' }])
  await until(() =>
    expect(chat.texts('dm-olga')).toEqual([expect.stringContaining('was due at 2030-01-07 09:00')]),
  )
})

test('two processes on one store run each slot once, and a slow run is never overlapped', async () => {
  const { clock, start } = world()
  const held = []
  const script = () => new Promise((resolve) => held.push(resolve))
  const [one] = [await start(script, { chats: false }), await start(script, { chats: false })]
  await one.call('add', { name: 'report', expr: '@every 1m', prompt: 'Go' })
  await clock.advance(minute)
  await until(() => expect(held).toHaveLength(1))
  await clock.advance(5.5 * minute)
  await expect(one.call('run', { name: 'report' })).rejects.toThrow('is running')
  expect(held).toHaveLength(1)
  held[0]('First.')
  await until(() => expect(held).toHaveLength(2))
  held[1]('Second.')
  await runsAre(one.runs, [{ output: 'Second.' }, { output: 'First.' }])
  expect(await one.call('list')).toMatchObject([{ nextRun: '2030-01-07T08:07:00.000Z', running: false }])
})

test('a run whose process has gone is taken over by another, in the same turn', async () => {
  const { clock, start } = world()
  const first = await start(forever, { chats: false })
  await first.call('add', { ...report, to: undefined })
  await clock.advance(hour)
  await until(() => expect(first.requests).toHaveLength(1))
  const second = await start(['Finished.'], { chats: false })
  await first.bot.close()
  await until(async () => {
    await clock.advance(1000)
    expect(await second.runs()).toMatchObject([{ output: 'Finished.', attempts: 1 }])
  })
  expect(second.requests[0].messages).toHaveLength(1)
})

test('a run that keeps killing its process is given up', async () => {
  const { store, chat, start } = world()
  await (await start([], { serve: false })).call('add', report)
  const [{ key, value }] = await store.records.list('cron.states')
  const claim = { id: 'a', due: 0, started: 0, attempt: 1, begun: 3 }
  await store.commit([{ op: 'put', table: 'cron.states', key, value: { ...value, claim } }])
  await runsAre((await start([])).runs, [{ status: 'failed' }])
  await until(() => expect(chat.texts('dm-olga')).toEqual([expect.stringContaining('died three times')]))
})

test('an attempt that fails or overruns is tried again', async () => {
  const { store, clock, chat, start } = world()
  const { call, runs, requests } = await start([new HutchError('model_failed', 'Down.'), forever, 'At last.'])
  await call('add', { ...report, timeout: '2m' })
  await clock.advance(hour)
  await putOff(store, 2)
  await clock.advance(minute)
  await until(() => expect(requests).toHaveLength(2))
  await clock.advance(2 * minute)
  await putOff(store, 3)
  await clock.advance(minute)
  await runsAre(runs, [{ status: 'done', attempts: 3, delivery: 'sent' }])
  expect(chat.posted.map(({ text }) => text)).toEqual(['At last.'])
})

test("a failure goes to the creator in private, and a member is not told of the owner's set-up", async () => {
  const { clock, chat, start } = world()
  const { call, runs } = await start(
    () => new HutchError('model_failed', 'The key for internal.example is wrong.'),
  )
  await call('add', { ...report, retries: 0 }, olga)
  await call('add', { ...report, retries: 0, to: undefined }, max)
  await clock.advance(hour)
  await until(() => expect(chat.texts('dm-olga')).toEqual([expect.stringContaining('internal.example')]))
  await until(() => expect(chat.texts('dm-max').at(-1)).toContain('"report" failed'))
  await runsAre(runs, [{ status: 'failed' }], 'report', max)
  expect(JSON.stringify([chat.texts('dm-max'), await runs('report', max)])).not.toContain('internal.example')
  expect(chat.texts('team')).toEqual([])
})

test('a send that fails is recorded apart from the run, and the model is not asked again', async () => {
  const { clock, chat, start } = world()
  const { call, runs, requests } = await start(['Sales are up.'])
  chat.intercept = (_, { to }) => {
    if (to.chat === 'team') throw new HutchError('channel_refused', 'The bot is not in the chat.')
  }
  await call('add', report, olga)
  await clock.advance(hour)
  await runsAre(runs, [
    {
      status: 'done',
      output: 'Sales are up.',
      delivery: 'failed',
      deliveryError: 'The bot is not in the chat.',
    },
  ])
  await until(() =>
    expect(chat.texts('dm-olga')).toEqual([expect.stringContaining('could not be delivered')]),
  )
  expect(requests).toHaveLength(1)
})

test.each([{ once: true }, { expr: 'in 1h' }])('%j runs once, and is then disabled', async (fields) => {
  const { clock, chat, start } = world()
  const { call, runs } = await start(() => 'Once.')
  await call('add', { ...report, ...fields })
  await clock.advance(hour)
  await until(async () => expect(await call('list')).toMatchObject([{ enabled: false, nextRun: null }]))
  await clock.advance(25 * hour)
  expect([(await runs()).length, chat.texts('team')]).toEqual([1, ['Once.']])
})

test('a job that was disabled does not catch up, and running it by hand leaves its schedule', async () => {
  const { clock, chat, start } = world()
  const { call, runs } = await start(['By hand.'])
  await call('add', report)
  await call('disable', { name: 'report' })
  await clock.advance(2 * hour)
  await call('enable', { name: 'REPORT' })
  expect(await call('run', { name: 'report' })).toMatchObject({
    status: 'done',
    output: 'By hand.',
    manual: true,
  })
  await runsAre(runs, [{ delivery: 'sent' }])
  expect(chat.texts('team')).toEqual(['By hand.'])
  expect(await call('list')).toMatchObject([{ nextRun: '2030-01-08T09:00:00.000Z' }])
})

test('a job that is deleted while it runs delivers nothing', async () => {
  const { clock, chat, start } = world()
  const held = []
  const { call, bot } = await start(() => new Promise((resolve) => held.push(resolve)))
  await call('add', report)
  await clock.advance(hour)
  await until(() => expect(held).toHaveLength(1))
  const deleted = call('delete', { name: 'report' })
  await until(async () => expect(await call('list')).toEqual([]))
  held[0]('Too late.')
  await deleted
  expect(await bot.sessions.read('cron:report')).toBeUndefined()
  await clock.advance(minute)
  expect(chat.posted).toEqual([])
})

test('a turn that a provider suspends is taken up again', async () => {
  const { store, clock, start } = world()
  const { call, runs } = await start([suspension({ id: 'a', kind: 'model' }), 'Answered.'])
  await call('add', report)
  await clock.advance(hour)
  await putOff(store, 1)
  await clock.advance(minute)
  await runsAre(runs, [{ output: 'Answered.', attempts: 1 }])
})

test('a mistake in one job stops no other, and a broken document leaves the last good jobs running', async () => {
  const { store, clock, chat, start } = world()
  const good = {
    name: 'report',
    expr: '0 9 * * *',
    tz: 'UTC',
    prompt: 'Go',
    deliver: { channel: 'fake', to: 'team' },
  }
  await store.documents.update('cron', () => ({ jobs: [{ ...good, name: 'bad', expr: '0 25 * * *' }, good] }))
  const { call } = await start(() => 'Still here.')
  expect(await call('list')).toMatchObject([
    { nextRun: null, problem: expect.stringContaining('0-23') },
    { enabled: true },
  ])
  const broken = await store.documents.update('cron', () => ({ jobs: [{ ...good, promt: 'Go' }] }))
  await until(() =>
    expect(chat.texts('dm-olga')).toEqual([
      expect.stringContaining('"bad" cannot run'),
      expect.stringContaining('promt'),
    ]),
  )
  await expect(call('add', { ...report, name: 'new' })).rejects.toMatchObject({ code: 'document_invalid' })
  await clock.advance(hour)
  await until(() => expect(chat.texts('team')).toEqual(['Still here.']))
  expect(await store.documents.read('cron')).toEqual(broken)
})

test('a heartbeat calls no model while there is nothing to do, and is silent when there is nothing to say', async () => {
  const { store, clock, chat, start } = world()
  const home = tempFolder()
  mkdirSync(join(home, 'workspace'))
  const write = (text) => writeFileSync(join(home, 'workspace/HEARTBEAT.md'), text)
  const agents = [
    { name: 'main', heartbeat: { every: '30m', target: 'fake', to: 'olga' } },
    { name: 'other' },
  ]
  const { requests } = await start(['**HEARTBEAT_OK**', 'The disk is full.'], {
    home,
    agents,
    plugins: [workspace()],
  })
  async function beat() {
    await clock.advance(30 * minute)
    for (;;) {
      const [{ value }] = await store.records.list('cron.states')
      if (!value.claim && value.next > clock.now()) return nextTick()
      await nextTick()
    }
  }
  await beat()
  write('\uFEFF# Tasks\r\n\r\n<!-- One a line,\r\nsuch as this. -->\r\n- [ ]\r\n- [X] Old\r\n')
  for (let count = 0; count < 48; count++) await beat()
  expect(requests).toEqual([])
  write('# Tasks\n- Check the disk\n')
  await beat()
  await beat()
  await until(() => expect(chat.posted.map(({ text }) => text)).toEqual(['The disk is full.']))
  expect(requests[0].messages[0].text).toContain('Check the disk')
})

test('the doctor finds a channel or an agent that does not exist, before the job is due', async () => {
  const { store, start } = world()
  const { bot } = await start([])
  const job = (name, more) => ({ name, expr: '@daily', prompt: 'Go', ...more })
  const jobs = [
    job('good', { deliver: { channel: 'fake', to: 'team' }, agent: 'main' }),
    job('a', { deliver: { channel: 'Fake', to: 'team' } }),
    job('b', { agent: 'mian' }),
  ]
  await store.documents.update('cron', () => ({ jobs }))
  expect(
    await bot
      .list('check')
      .find(({ name }) => name === 'cron')
      .run(),
  ).toMatchObject([
    { level: 'failure', text: expect.stringContaining('no channel "Fake"') },
    { level: 'failure', text: expect.stringContaining('no agent "mian"') },
  ])
})
