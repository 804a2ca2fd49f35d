import { userText } from '@hutch/core'
import { call } from '@hutch/testing'
import { testBot } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'
import subagent from './index.js'

const opening = ({ messages }) => userText(messages[0])
const branchOf = (request) => [...opening(request).matchAll(/^You are the branch "(.+?)"/gm)].at(-1)?.[1]
const isChild = (request) => opening(request).startsWith('[Another assistant')
const fork = (...labels) =>
  call('subagent', { task: 'Solve it', branches: labels.map((label) => ({ label, task: `Try ${label}` })) })
const pause = () => new Promise((resolve) => setTimeout(resolve, 5))

/** The parent makes one call and repeats its result. `child` plays every child. */
const parentWho = (line, child) => (request, stream) => {
  if (request.purpose === 'synthesis') return 'Merged.'
  if (isChild(request) || branchOf(request)) return child(request, stream)
  const last = request.messages.at(-1)
  return last.role === 'tool' ? last.text : line
}
const once = (line) => (request) => (request.messages.length === 1 ? line : request.messages.at(-1).text)

function kit() {
  const plugin = {
    name: 'kit',
    runs: [],
    setup(ctx) {
      const input = { type: 'object' }
      const run = (args, turn) => `ran ${plugin.runs.push({ args, turn })}`
      ctx.tool({ name: 'look', description: 'Looks', effect: 'read', input, run })
      ctx.tool({ name: 'deploy', description: 'Deploys', input, run })
      ctx.tool({ name: 'admin', description: 'For owners', effect: 'read', role: 'owner', run })
    },
  }
  return plugin
}

test("a child sees only its task, runs with its parent's rights, and stays out of the list", async () => {
  const tools = kit()
  const calls = { calls: [{ name: 'admin' }, { name: 'look' }] }
  const { say, bot, requests } = await testBot({
    script: parentWho(call('subagent', { task: 'Count' }), once(calls)),
    plugins: [subagent(), tools],
  })
  const result = await say('The secret is plum', { user: 'ann', audience: 'team', locale: 'zh', context: 7 })
  expect(result.text).toBe('ran 1')
  expect(JSON.stringify(requests[1])).not.toContain('plum')
  expect(tools.runs[0].turn).toMatchObject({
    ...{ user: 'ann', role: 'member', audience: 'group:team', locale: 'zh', context: 7 },
    tags: { unattended: true, root: { session: 'test', turn: result.id } },
  })
  expect((await bot.sessions.list()).filter(({ archived }) => !archived).map(({ id }) => id)).toEqual([
    'test',
  ])
  expect(JSON.stringify(requests[0].tools.find(({ name }) => name === 'subagent')).length).toBeLessThan(900)
})

test('a named agent lends its model and prompt, and only the tools that both have', async () => {
  const tools = kit()
  const { say, requests } = await testBot({
    script: parentWho(call('subagent', { task: 'Ship', agent: 'ops' }), once(call('deploy'))),
    plugins: [subagent(), tools],
    approve: () => true,
    agents: [
      { name: 'main', instructions: 'Be main.', tools: ['subagent', 'look', 'admin'] },
      { name: 'ops', model: 'big', instructions: 'Be ops.', tools: ['deploy', 'l*'] },
    ],
  })
  expect((await say('Go')).text).toContain('There is no tool "deploy"')
  expect(requests[1]).toMatchObject({ model: 'big', system: 'Be ops.', tools: [{ name: 'look' }] })
  expect((await say('Go', { session: 'b', user: 'ann' })).text).toContain('Only an owner may use the agent')
  expect(tools.runs).toEqual([])
})

test.each([
  [{}, { deepest: 2, leaves: 4, atOnce: 3 }],
  [{ depth: 1 }, { deepest: 1, leaves: 4, atOnce: 3 }],
  [
    { concurrency: 1, completed: 2, width: 2 },
    { deepest: 2, leaves: 2, atOnce: 1 },
  ],
  [
    { depth: 3, completed: 50, total: 20, concurrency: 5 },
    { deepest: 3, atOnce: 5 },
  ],
])('a model that always forks ends with an answer, within %j', async (settings, most) => {
  let running = 0
  let atOnce = 0
  let count = 0
  const script = async (request) => {
    if (request.purpose === 'synthesis') return 'Merged.'
    atOnce = Math.max(atOnce, ++running)
    await pause()
    running--
    return request.tools.length > 0 ? fork(...'abcde'.split('').map((name) => name + count++)) : 'Leaf.'
  }
  const { say } = await testBot({ script, plugins: [subagent(settings)] })
  const { status, text, events } = await say('Go')
  expect([status, text]).toEqual(['done', 'Merged.'])
  const nodes = new Map(events.filter(({ type }) => type === 'subagent').map((event) => [event.id, event]))
  const depthOf = (node) => (node ? 1 + depthOf(nodes.get(node.parent)) : 0)
  const started = [...nodes.values()].filter((node) => node.status !== 'skipped')
  const done = started.filter((node) => node.status === 'done')
  const leaves = done.filter(({ id }) => !done.some(({ parent }) => parent === id))
  expect(Math.max(...started.map(depthOf))).toBe(most.deepest)
  expect(atOnce).toBeLessThanOrEqual(most.atOnce)
  expect(atOnce).toBeGreaterThanOrEqual(Math.min(3, most.atOnce))
  expect(leaves.length).toBeLessThanOrEqual(most.leaves ?? 20)
  expect(started.length).toBeLessThanOrEqual(settings.total ?? 12)
})

test.each([true, false])(
  'a model that does nothing but delegate gets to an answer (same task: %s)',
  async (same) => {
    let count = 0
    const { say, bot, requests } = await testBot({
      script: ({ purpose }) =>
        purpose === 'synthesis' ? 'Merged.' : call('subagent', { task: `Task ${same ? '' : count++}` }),
      plugins: [subagent()],
    })
    expect(await say('Go')).toMatchObject({ status: 'done', text: 'Merged.' })
    expect((await bot.sessions.list()).length).toBeLessThanOrEqual(13)
    expect(requests.length).toBeLessThan(13 * 31)
  },
)

test('branches run by priority with a digest, and those that fail or do not run are named', async () => {
  const branches = [1, 9, 0, 5].map((priority) => ({ label: `p${priority}`, task: 'Try', priority }))
  let count = 0
  const { say, requests } = await testBot({
    script: parentWho(call('subagent', { task: 'Solve it', branches }), (request) => {
      const label = branchOf(request)
      return label === 'p5' ? call('look', { count: count++ }) : `Answer of ${label}`
    }),
    plugins: [subagent({ concurrency: 1, steps: 4 }), kit()],
  })
  const { text } = await say('The code word is plum')
  const steps = requests.filter((request) => request.purpose === 'turn' && branchOf(request))
  expect(steps.map(branchOf)).toEqual(['p9', 'p5', 'p5', 'p5', 'p5', 'p1'])
  expect(opening(steps[0])).toContain('plum')
  const merges = requests.filter(({ purpose }) => purpose === 'synthesis')
  expect(merges.map(opening)).toEqual([expect.stringMatching(/Answer of p9[\s\S]*Answer of p1/)])
  expect(merges[0].system).toContain('disagree')
  expect(text).toContain('Merged.\n\nBranches completed: p9, p1\nBranches failed: p5\nBranches not run: p0')
  expect(text).toContain('all of its 4 steps')
})

test('a failed branch leaves its place to the next, and a failed synthesis loses no answer', async () => {
  const play = parentWho(fork('a', 'b', 'c'), (request) =>
    branchOf(request) === 'a' ? new Error('Broken') : 'Fine',
  )
  const { say } = await testBot({
    script: (request) => (request.purpose === 'synthesis' ? new Error('Down') : play(request)),
    plugins: [subagent({ concurrency: 1, completed: 1 })],
  })
  expect((await say('Go')).text).toMatch(
    /"b": Fine\s+Branches completed: b\nBranches failed: a\nBranches not run: c/,
  )
})

test("branches ask their parent's approver, one at a time, and with none nothing runs", async () => {
  const tools = kit()
  const { say } = await testBot({
    script: parentWho(fork('a', 'b'), once(call('deploy'))),
    plugins: [subagent(), tools],
  })
  await say('Go', { session: 'nobody' })
  expect(tools.runs).toEqual([])
  const asked = []
  const approve = async (_, turn) => {
    asked.push(turn.session)
    await pause()
    return asked.push('answered') === 2
  }
  await say('Go', { approve })
  expect(asked).toEqual(['test', 'answered', 'test', 'answered'])
  expect(tools.runs).toHaveLength(1)
})

test('an approval for later suspends the whole tree, and only an owner can answer it', async () => {
  const tools = kit()
  const { say, bot } = await testBot({
    script: parentWho(fork('a', 'b'), (request) =>
      once(isChild(request) ? call('deploy') : call('subagent', { task: 'Ship' }))(request),
    ),
    plugins: [subagent(), tools],
    approve: () => 'later',
  })
  const answering = ({ wait }, approved, user) =>
    bot.resume('test', { user, answer: { id: wait.id, value: { approved } } }).result
  const first = await say('Go', { user: 'ann' })
  expect(first).toMatchObject({ status: 'waiting', wait: { data: { name: 'deploy' } } })
  await expect(answering(first, true, 'ann')).rejects.toMatchObject({ code: 'not_allowed' })
  const second = await answering(first, true)
  expect([second.status, tools.runs.length]).toEqual(['waiting', 1])
  expect((await answering(second, false)).text).toContain('Branches completed: a, b')
  expect(tools.runs).toHaveLength(1)

  await say('Again', { session: 'other' })
  await bot.stop('other')
  for (const { id } of await bot.sessions.list()) expect((await bot.sessions.read(id)).open).toBeUndefined()
})

test('a stop ends every descendant, starts none that was queued, and erasing leaves nothing', async () => {
  const signals = []
  const { bot } = await testBot({
    script: parentWho(fork('a', 'b', 'c'), (request, { signal }) => {
      if (!isChild(request)) return call('subagent', { task: 'Wait' })
      signals.push(signal)
      return new Promise((resolve) => signal.addEventListener('abort', () => resolve(signal.reason)))
    }),
    plugins: [subagent({ concurrency: 2 })],
  })
  const turn = bot.send('Go', { session: 'test' })
  await expect.poll(() => signals.length).toBe(2)
  await bot.stop('test')
  expect((await turn.result).status).toBe('stopped')
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, true])
  await bot.sessions.erase('test', bot.scope())
  expect(await bot.sessions.list()).toEqual([])
  expect(await bot.service('store').records.list('subagent.children')).toEqual([])
})

test('with no chat to tell, background work is waited for', async () => {
  const { say } = await testBot({
    script: parentWho(call('subagent', { task: 'Count', background: true }), () => 'Seven.'),
    plugins: [subagent()],
  })
  expect((await say('Go')).text).toContain('Seven.')
})

test("a session's tree is stored as it was last shown, for its own audience", async () => {
  const child = (request) =>
    branchOf(request) === 'a' && request.messages.length === 1 ? call('subagent', { task: 'Dig' }) : 'Found.'
  const { say, bot } = await testBot({ script: parentWho(fork('a', 'b'), child), plugins: [subagent()] })
  const { events } = await say('Go')
  const shown = new Map(events.flatMap((event) => (event.type === 'subagent' ? [[event.id, event]] : [])))
  const stored = await bot.call('subagent.tree', { session: 'test' })
  expect(stored.map(({ text }) => text)).toEqual(['a', 'Dig', 'b'])
  expect(stored).toEqual(stored.map(({ id }) => shown.get(id)))
  await expect(bot.call('subagent.tree', { session: 'test' }, { user: 'ann' })).rejects.toThrow('no session')
})
