import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { userText } from '@hutch/core'
import subagent from '@hutch/plugin-subagent'
import usage from '@hutch/plugin-usage'
import web from '@hutch/plugin-web'
import workspace from '@hutch/plugin-workspace'
import { call, fakeClock } from '@hutch/testing'
import { testHutch } from '@hutch/testing/binary'
import { fakeLark } from '@hutch/testing/lark'
import { fakeOpenAI } from '@hutch/testing/openai'
import { needsProgram, tempFolder, testBot } from '@hutch/testing/vitest'
import { describe, expect, onTestFinished, test } from 'vitest'
import { chatBot, parrot, patience } from '../packages/plugin-gateway/test/chat-bot.js'
import { sleeper } from '../packages/plugin-sandbox/test/shell-bot.js'

const use = (name, args) => `use ${name} ${JSON.stringify(args)}`
const saying = (text) => ({ messages: [{ role: 'user', text }] })
const inBackground = (task) => use('subagent', { task, background: true })

/** The gateway's parrot, which also does as a task or a branch's strategy says. */
function obeying(request) {
  const last = request.messages.at(-1)
  const text = userText(last)
  if (text.includes('<report>')) return text
  if (last.role === 'tool') return parrot(request)
  const order = text.includes('Your strategy:')
    ? /.*Your strategy:\n([^\n]*)/s.exec(text)[1]
    : text.split('\n').at(-1)
  return parrot(saying(order))
}
const branching = (orders) => ({
  task: 'Solve it',
  branches: Object.entries(orders).map(([label, task]) => ({ label, task })),
})

async function binary(script, more = {}) {
  const model = await fakeOpenAI(script)
  onTestFinished(() => model.close())
  const config = { providers: { openai: model.settings }, ...more }
  return { model, hutch: testHutch({ config, project: { 'main.js': 'code' } }) }
}

describe('through the binary', () => {
  test('a model that always forks and delegates ends with an answer, and leaves one session', async () => {
    let count = 0
    const { hutch } = await binary(({ tools }) => {
      if (!tools.some(({ name }) => name === 'subagent')) return 'An answer.'
      const task = `Task ${count++}`
      return call(
        'subagent',
        count % 3 ? { ...branching({ a: task, b: task, c: task, d: task }), task } : { task },
      )
    })
    const { session, ...result } = await hutch.json(['agent', '-m', 'Go'])
    expect(result).toMatchObject({ status: 'done', text: 'An answer.' })
    expect((await hutch.json('session list')).map(({ id }) => id)).toEqual([session])
    const children = await hutch.json('session list --archived')
    expect(children.length).toBeGreaterThan(3)
    expect(children.length).toBeLessThanOrEqual(12)
    expect((await hutch.json(['agent', '--continue', '-m', 'More'])).session).toBe(session)
    expect(existsSync(join(hutch.home, 'workspace/branches'))).toBe(false)
  })

  test('branches keep to a folder each, by tool and by shell, and one undo covers all children', async (context) => {
    needsProgram(context, 'bwrap')
    const { hutch } = await binary((request) => {
      const [, folder] = /write only in (\S+)\./.exec(request.system) ?? []
      const step = request.messages.filter(({ role }) => role === 'assistant').length
      const name = folder?.at(-1)
      const command = `echo ${name} > /tmp/mine; sleep 0.3; for f in main.js ${folder}/../*/; do echo ${name} >> $f/out; echo ${name} > $f; done; cp /tmp/mine ${folder}`
      if (folder)
        return [call('write_file', { path: 'main.js', content: name }), call('shell', { command }), 'Done.'][
          step
        ]
      if (request.tools.length === 0 || userText(request.messages[0]).includes('Another'))
        return obeying(request)
      return [
        call('shell', { command: 'touch first' }),
        call('subagent', branching({ a: 'Try', b: 'Try' })),
        call('subagent', { task: use('shell', { command: 'echo changed > main.js' }) }),
        'Done.',
      ][step]
    })
    await hutch.json(['agent', '-m', 'Go'])
    const branches = join(hutch.home, 'workspace/branches')
    const written = readdirSync(branches).map((name) =>
      [name.at(-1), ...['out', 'mine'].map((file) => readFileSync(join(branches, name, file), 'utf8'))].join(
        '',
      ),
    )
    expect(written.sort()).toEqual(['aa\na\n', 'bb\nb\n'])
    expect(readFileSync(join(hutch.project, 'main.js'), 'utf8')).toBe('changed\n')
    expect(await hutch.json('files undo')).toMatchObject({ restored: ['main.js'], kept: [], failed: [] })
    expect([readdirSync(hutch.project), existsSync(branches)]).toEqual([['main.js'], false])
    expect(readFileSync(join(hutch.project, 'main.js'), 'utf8')).toBe('code')
  })

  test("undo brings back what a child's command had deleted when the process was killed", async (context) => {
    needsProgram(context, 'bwrap')
    const { hutch } = await binary(obeying)
    const task = use('shell', { command: 'rm main.js; sleep 60' })
    const running = hutch.start(['agent', '--no-stdin', '-m', use('subagent', { task })])
    await expect.poll(() => existsSync(join(hutch.project, 'main.js')), patience).toBe(false)
    await running.stop('SIGKILL')
    await hutch.run('files undo')
    expect(readFileSync(join(hutch.project, 'main.js'), 'utf8')).toBe('code')
  })

  async function inLark(script) {
    const lark = await fakeLark()
    onTestFinished(() => lark.close())
    const [olga, max] = [lark.person('Olga'), lark.person('Max')]
    const account = { default: { ...lark.account, owners: [olga.id], allowFrom: [max.id] } }
    const made = await binary(script, { channels: [{ name: 'lark', account }] })
    const start = async () => {
      const gateway = made.hutch.start('gateway')
      await gateway.waitFor('lark:default is connected')
      return gateway
    }
    return { ...made, lark, olga, max, start }
  }

  test('/stop ends every descendant and its processes, in that chat alone', async (context) => {
    needsProgram(context, 'bwrap')
    const [stopped, spared] = [sleeper(), sleeper()]
    const sleep = ({ sleep }) => use('shell', { command: `setsid ${sleep} & ${sleep}` })
    const job = use('shell', { command: stopped.sleep, background: true })
    const { olga, max, start } = await inLark((request) =>
      request.messages.at(-1).text.includes('[Job 1 is running')
        ? obeying(saying(sleep(stopped)))
        : obeying(request),
    )
    await start()
    await olga.says(inBackground(sleep(spared)))
    await max.says(inBackground(sleep(stopped)))
    await max.chat.shows('has started')
    await max.says(use('subagent', branching({ a: job, b: use('subagent', { task: sleep(stopped) }) })))
    await expect.poll(() => [stopped.alive(), spared.alive()], patience).toEqual([7, 2])
    const began = performance.now()
    await max.says('/stop')
    await expect.poll(stopped.alive, patience).toBe(0)
    // A loaded machine is given longer, so the figure is only noted.
    await context.annotate(`All had ended after ${Math.round(performance.now() - began)} ms.`)
    await max.chat.shows('Stopped.')
    expect(spared.alive()).toBe(2)
  })

  test('a background result reaches its chat and its session once, after kill -9', async () => {
    let killed = false
    let begun = false
    const { model, hutch, olga, max, start } = await inLark((request) => {
      if (killed || !userText(request.messages[0]).includes('Another assistant')) return obeying(request)
      begun = true
      return new Promise(() => {})
    })
    const first = await start()
    await max.says(inBackground('plums'))
    await max.chat.shows('has started')
    await expect.poll(() => begun, patience).toBe(true)
    await first.stop('SIGKILL')
    killed = true
    const second = await start()
    await max.chat.shows('re: plums')
    await second.stop('SIGKILL')
    await start()
    await expect.poll(async () => (await hutch.json('subagent list')).length, patience).toBe(0)
    await max.says('thanks')
    await max.chat.shows('re: thanks')
    expect(max.chat.shown.filter(({ text }) => text.includes('re: plums'))).toHaveLength(1)
    expect(JSON.stringify(model.requests.at(-1).messages).match(/re: plums/g)).toHaveLength(1)
    expect(olga.chat.shown).toEqual([])
  })
})

test("a named agent's prompt files come along, and its folders and USER.md do not", async () => {
  const outside = tempFolder({ 'secret.txt': 'dummy-secret' })
  const home = tempFolder({ 'workspace-ops/SOUL.md': 'Be brisk.', 'workspace-ops/USER.md': 'dummy-secret' })
  const { say, requests } = await testBot({
    home,
    script: obeying,
    plugins: [workspace(), subagent()],
    agents: [{ name: 'main' }, { name: 'ops', sandbox: { readWritePaths: [outside] } }],
  })
  for (const path of [join(outside, 'secret.txt'), join(home, 'workspace-ops/USER.md')]) {
    const { text } = await say(use('subagent', { agent: 'ops', task: use('read_file', { path }) }))
    expect(text).toContain('outside the folders')
  }
  expect(requests[1].system).toContain('Be brisk.')
  expect(JSON.stringify(requests)).not.toContain('dummy-secret')
})

test('a child may fetch the URLs that the person gave, and not those that its parent made up', async () => {
  const asked = []
  const fetched = []
  const offline = {
    name: 'offline',
    setup: (ctx) =>
      ctx.wrap('tool', async (made, next) =>
        made.name === 'web_fetch' ? { text: String(fetched.push(made.args.url)), isError: false } : next(),
      ),
  }
  const fetching = (url) => call('subagent', { task: use('web_fetch', { url }) })
  const { say } = await testBot({
    script: [
      fetching('https://a.test/given'),
      obeying,
      obeying,
      fetching('https://a.test/made'),
      obeying,
      obeying,
      'Done.',
    ],
    plugins: [offline, web(), subagent()],
    approve: ({ args }) => asked.push(args.url) < 0,
  })
  await say('Read https://a.test/given')
  expect([fetched, asked]).toEqual([['https://a.test/given'], ['https://a.test/made']])
})

test("a whole tree counts against its turn's cap", async () => {
  let count = 0
  const { say, requests } = await testBot({
    script: () => ({
      ...call('subagent', { task: `Task ${count++}` }),
      usage: { input: 1000, output: 1000 },
    }),
    plugins: [usage({ caps: { turn: { tokens: 12_000 } }, outputTokens: 1000 }), subagent()],
  })
  expect((await say('Go')).status).toBe('denied')
  expect(requests.length).toBeGreaterThan(2)
  expect(requests.length * 2000).toBeLessThanOrEqual(12_000)
})

describe('in a chat', () => {
  const chatting = (plugins = []) => chatBot({ script: obeying, plugins: [subagent(), plugins] })
  const notesIn = ({ messages }) =>
    messages.filter(({ note, text }) => note && text.includes('background task'))

  test("a child's approval goes to the owner, and outlasts a crash", async () => {
    const rig = await chatting()
    await rig.chat.say('ann', use('subagent', { task: 'use deploy' }))
    await rig.says('dm-olga', 'Asked by Ann')
    await rig.restart('kill')
    await rig.chat.press('olga', 'Approve')
    await rig.says('dm-ann', 'result: result: ran 1')
    expect(rig.kit.runs).toHaveLength(1)
  })

  test('each chat gets its own background result, once, and so does its session', async () => {
    const rig = await chatting()
    const chats = Array.from({ length: 12 }, (_, index) => `chat${index}`)
    await Promise.all(chats.map((chat) => rig.chat.say('ann', inBackground(`about ${chat}.`), { chat })))
    for (const chat of chats) await rig.says(chat, 'has finished')
    await rig.until(async () => (await rig.bot.call('subagent.list')).length === 0)
    await rig.restart('kill')
    for (const chat of chats) {
      await rig.chat.say('ann', 'thanks', { chat })
      await rig.says(chat, 're: thanks')
      expect(
        rig.chat
          .texts(chat)
          .join()
          .match(/about \w+/g),
      ).toEqual([`about ${chat}`])
      expect(notesIn(rig.requests.at(-1)).map(({ text }) => text)).toEqual([
        expect.stringContaining(`about ${chat}.`),
      ])
    }
  })

  test('background work asks an owner, also across a restart, and goes on without a late answer', async () => {
    const clock = fakeClock()
    const rig = await chatting([clock])
    await rig.chat.say('ann', inBackground('use deploy {"to":"prod"}'))
    await rig.says('dm-olga', 'to: prod')
    await rig.restart('stop')
    expect(await rig.chat.press('ann', 'Approve')).toContain('No such request')
    expect(await rig.chat.press('olga', 'Approve')).toBe('Approved.')
    await rig.says('dm-ann', 'result: ran 1')
    await rig.shows('dm-olga', [expect.stringContaining('Approved.')])

    await rig.chat.say('bob', inBackground('use deploy {"to":"moon"}'))
    await rig.says('dm-olga', 'moon')
    await clock.advance(3_700_000)
    await rig.restart('stop')
    await rig.says('dm-bob', 'expired')
    expect(rig.kit.runs).toHaveLength(1)
  })

  test('/stop ends background work, for its asker and not for another member', async () => {
    const rig = await chatting()
    const team = { chat: 'team' }
    await rig.chat.say('ann', inBackground(use('subagent', { task: 'use slow' })), team)
    await rig.says('team', 'has started')
    await rig.until(() => rig.kit.waiting.size === 1)
    await rig.chat.say('bob', '/stop', team)
    await rig.chat.say('bob', '/subagent list', team)
    await rig.says('team', 'running  `use subagent')
    await rig.chat.say('olga', '/new', team)
    await rig.chat.say('ann', '/stop', team)
    await rig.says('team', 'Stopped.')
    await rig.until(() => rig.kit.waiting.size === 0)
    expect(await rig.bot.call('subagent.list')).toEqual([])
    expect(rig.chat.texts('team').join()).not.toMatch(/has finished|has ended|without an answer/)
    expect(rig.logged).toEqual([])
  })

  test('erasing a user erases their children in a group, and ends their background work', async () => {
    const rig = await chatting()
    await rig.chat.say('ann', inBackground('use slow'), { chat: 'team' })
    await rig.until(() => rig.kit.waiting.size === 1)
    expect(await rig.bot.hook('userErase', { user: 'fake:default:ann' }, rig.bot.scope())).toHaveProperty(
      'value',
    )
    expect([rig.kit.waiting.size, (await rig.bot.sessions.list()).length]).toEqual([0, 1])
  })
})
