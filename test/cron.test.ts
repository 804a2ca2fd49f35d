import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { testHutch } from '@hutch/testing/binary'
import { fakeLark } from '@hutch/testing/lark'
import { fakeOpenAI } from '@hutch/testing/openai'
import { expect, onTestFinished, test } from 'vitest'

const patience = { timeout: 60_000 }
const add = (name, expr, ...more) => [
  'cron',
  'add',
  '--name',
  name,
  '--expr',
  expr,
  '--prompt',
  'Write the tea report',
  ...more,
]
const toTeam = ['--deliver', '--channel', 'lark', '--to', 'oc_team']

async function team(script, home) {
  const [lark, model] = [await fakeLark(), await fakeOpenAI(script)]
  onTestFinished(async () => void (await Promise.all([lark.close(), model.close()])))
  const config = {
    providers: { openai: model.settings },
    channels: [{ name: 'lark', account: { default: { ...lark.account, owners: ['ou_olga'] } } }],
  }
  const hutch = testHutch({ config, home })
  async function serve() {
    const gateway = hutch.start('gateway')
    await gateway.waitFor('lark:default is connected')
    return gateway
  }
  return { lark, model, hutch, serve, group: lark.group('team') }
}

test('20 jobs added at once are kept, and a due one arrives once despite kills and a failing send', async () => {
  const { lark, model, hutch, serve, group } = await team([() => new Promise(() => {}), 'Tea is up.'])
  let gateway = await serve()
  const names = Array.from({ length: 20 }, (_, index) => `job-${index}`)
  const added = await Promise.all(names.map((name) => hutch.run(add(name, '0 9 29 2 *'))))
  expect(added.filter(({ code, stdout }) => code !== 0 || stdout.includes('No gateway'))).toEqual([])
  expect((await hutch.json('cron list')).map(({ name }) => name).sort()).toEqual(names.sort())

  // The first kill comes while the model is being asked.
  await hutch.json(add('due', 'in 3s', ...toTeam))
  await expect.poll(() => model.requests.length, patience).toBe(1)
  await gateway.stop('SIGKILL')

  // The second comes after Lark has refused one send, and has taken another without saying so.
  lark.failNext('send', { status: 500 })
  lark.failWhen(({ name }) => (name === 'send' ? { hangUp: true, after: true } : undefined))
  gateway = await serve()
  await group.shows('Tea is up.')
  await gateway.stop('SIGKILL')
  expect(await hutch.json('cron runs due')).toMatchObject([{ status: 'done', delivery: 'pending' }])

  lark.failWhen()
  await serve()
  await expect
    .poll(() => hutch.json('cron runs due'), patience)
    .toMatchObject([{ status: 'done', delivery: 'sent' }])
  expect([group.shown.length, model.requests.length]).toEqual([1, 2])
  expect((await hutch.json('cron list')).at(-1)).toMatchObject({ name: 'due', enabled: false, nextRun: null })
}, 180_000)

test('of two schedulers on one store, one is killed in mid-run, and no slot is skipped or repeated', async () => {
  const periodMs = 10_000
  // The first scheduler's model never answers, so that it dies holding every run that it has claimed.
  const [stuck, working] = [await fakeOpenAI(() => new Promise(() => {})), await fakeOpenAI(() => 'Done.')]
  onTestFinished(async () => void (await Promise.all([stuck.close(), working.close()])))
  const names = ['0', '2', '4', '6', '8']
  const jobs = names.map((name) => ({ name, expr: `${name}/10 * * * * *`, tz: 'UTC', prompt: 'Go' }))
  const hutch = testHutch({
    // Without a cluster, only one process may have the chats.
    config: { providers: { openai: working.settings }, plugins: { gateway: false } },
    home: { 'documents/cron.json': JSON.stringify({ jobs }) },
  })
  const env = { HUTCH_PROVIDERS__OPENAI__BASE_URL: stuck.settings.baseURL }
  const doomed = hutch.start('gateway', { env })
  await expect.poll(() => stuck.requests.length, patience).toBeGreaterThan(0)
  const firstClaimed = Date.now()
  await hutch.start('gateway').waitFor(/ready/i)
  const held = stuck.requests.length
  await expect.poll(() => stuck.requests.length + working.requests.length, patience).toBeGreaterThan(held)
  await doomed.stop('SIGKILL')

  const enough = names.length * 2 + 1
  await expect.poll(() => working.requests.length, patience).toBeGreaterThanOrEqual(enough)
  const runs = (await Promise.all(names.map((name) => hutch.json(['cron', 'runs', name])))).flat()
  const slots = runs.map(({ due }) => Date.parse(due)).sort()
  expect(slots[0]).toBeLessThanOrEqual(firstClaimed)
  const gaps = slots.slice(1, enough - 1).map((slot, index) => slot - slots[index])
  expect(gaps).toEqual(Array(enough - 2).fill(periodMs / names.length))
  expect(runs.filter(({ status, attempts }) => status !== 'done' || attempts !== 1)).toEqual([])
}, 120_000)

test('a job made in the terminal and delivered to a group sends the model nothing private', async () => {
  const home = { 'workspace/USER.md': 'PRIVATE-USER', 'workspace/memory/LONG-TERM.md': 'PRIVATE-LONG-TERM' }
  const path = () => join(hutch.home, 'workspace/USER.md')
  const remembers = () => hutch.run(['memory', 'add', 'For the tea report: PRIVATE-MEMORY'])
  const looksAround = ({ messages }) =>
    messages.at(-1).role === 'tool'
      ? 'Done.'
      : {
          calls: [
            { name: 'read_file', args: { path: path() } },
            { name: 'recall', args: { query: 'tea report' } },
          ],
        }
  const { hutch, model } = await team(looksAround, home)
  expect(await remembers()).toMatchObject({ code: 0 })
  async function seenBy(name, ...flags) {
    expect((await hutch.run(add(name, '@daily', ...flags))).stdout).toContain('No gateway is running')
    const before = model.requests.length
    expect(await hutch.json(['cron', 'run', name])).toMatchObject({ output: 'Done.' })
    return [...new Set(JSON.stringify(model.requests.slice(before)).match(/PRIVATE-[A-Z-]+/g))].sort()
  }
  expect(await seenBy('mine')).toEqual(['PRIVATE-LONG-TERM', 'PRIVATE-MEMORY', 'PRIVATE-USER'])
  expect(await seenBy('shared', ...toTeam)).toEqual([])
})

test('a bad expression, zone or name is refused with the reason', async () => {
  const hutch = testHutch()
  for (const [args, reason] of [
    [add('a', '0 25 * * *'), 'expected range 0-23'],
    [add('a', '@daily', '--tz', 'Mars/Base'), '"Mars/Base" is not an IANA time zone'],
    [add('../a', '@daily'), 'cannot name a job'],
  ]) {
    expect(await hutch.run(args)).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(reason),
    })
  }
  expect(await hutch.json('cron list')).toEqual([])
})

test('a broken jobs file is reported and never overwritten, and the gateway takes it up once it is mended', async () => {
  const job = {
    name: 'tea',
    expr: '@every 1s',
    once: true,
    prompt: 'Go',
    deliver: { channel: 'lark', to: 'oc_team' },
  }
  const broken = `{ "jobs": [${JSON.stringify(job)},, ] }`
  const { hutch, serve, group } = await team(['Tea is up.'], { 'documents/cron.json': broken })
  const file = join(hutch.home, 'documents/cron.json')
  await (await serve()).waitFor('could not be read')
  for (const args of ['cron list', add('b', '@daily'), 'cron delete tea']) {
    expect(await hutch.run(args)).toMatchObject({ code: 1, stderr: expect.stringContaining('cron.json') })
  }
  expect(readFileSync(file, 'utf8')).toBe(broken)
  writeFileSync(file, `\uFEFF${JSON.stringify({ jobs: [job] }, null, 2).replaceAll('\n', '\r\n')}`)
  await group.shows('Tea is up.')
})
