import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import context from '@hutch/plugin-context'
import memory from '@hutch/plugin-memory'
import store from '@hutch/plugin-store'
import workspace from '@hutch/plugin-workspace'
import { call } from '@hutch/testing'
import { testHutch } from '@hutch/testing/binary'
import { fakeOpenAI } from '@hutch/testing/openai'
import { testBot } from '@hutch/testing/vitest'
import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'

// Some names are prefixes of others, or look like a part of a key.
const users = [undefined, 'ana', 'ana2', 'shared', 'ana","']
const groups = [undefined, undefined, 'team', 'team2', 'group:ana']
const topics = ['salary review', '体检 结果', 'door code']
const moves = [
  'talk',
  'remember',
  'recall',
  'forget',
  'write',
  'read',
  'reference',
  'fail',
  'flush',
  'compact',
  'commands',
]
const step = fc.record({
  user: fc.constantFrom(...users),
  audience: fc.constantFrom(...groups),
  topic: fc.constantFrom(...topics),
  move: fc.constantFrom(...moves),
  layer: fc.constantFrom('knowledge', 'preference', 'procedure'),
  session: fc.nat(1),
})
const secretsIn = (value) => JSON.stringify(value).match(/secret\d+x/g) ?? []

/** Plays the steps, with a model that repeats all that it sees and tries every id, path and reference that exists. */
async function play(steps, tally) {
  const audienceOf = new Map()
  const [ids, folders, references] = [new Set(), new Set(), new Set()]
  const leaks = []
  const check = (value, audience, way) => {
    for (const secret of secretsIn(value)) {
      if (audienceOf.get(secret) !== audience) leaks.push(`${secret} reached ${audience} through ${way}`)
      tally[way] = (tally[way] ?? 0) + 1
    }
  }
  const watcher = {
    name: 'watcher',
    setup(ctx) {
      ctx.observe('modelRequest', (request, { audience }) => {
        check(request, audience, request.purpose)
        check(request.system, audience, 'prompt')
        for (const { name, text, attached } of request.messages) {
          check(attached ?? '', audience, 'attached')
          if (name) check(text, audience, name)
          for (const [, reference] of text.matchAll(/load_ref "(\S+)"/g)) references.add(reference)
        }
      })
    },
  }
  let calls = []
  const script = (request) => {
    const seen = [...new Set(secretsIn(request))].join(' ')
    if (request.purpose === 'memory') {
      const layers = ['knowledge', 'lesson', 'preference', 'procedure']
      const note = (layer, index) => ({
        layer,
        text: `${topics} ${seen}`,
        evidence: [1],
        replaces: [...ids].at(-index),
      })
      return JSON.stringify({ memories: layers.map(note) })
    }
    return calls.length > 0 ? { calls: calls.splice(0) } : `I saw ${seen}`
  }
  const plugins = [
    watcher,
    store(),
    workspace(),
    context({ resultTokens: 500 }),
    memory({ classifier: { batch: 3 } }),
  ]
  const { bot, say } = await testBot({
    script,
    plugins,
    approve: ({ name }) => ['remember', 'forget'].includes(name),
  })

  for (const [index, { user, audience, topic, move, layer, session: number }] of steps.entries()) {
    const scope = bot.scope({ user, audience })
    const asker = { user, audience, session: `${scope.audience} ${number}` }
    const text = `${topic} secret${index}x`
    audienceOf.set(`secret${index}x`, scope.audience)
    folders.add((await bot.service('workspace').folders(scope)).own)
    const some = (name, values, toArguments) =>
      [...values].slice(-5).map((value) => [name, toArguments(value)])
    const planned = {
      remember: [['remember', { text, layer }], ...some('remember', ids, (replaces) => ({ text, replaces }))],
      recall: [['recall', { query: topic }]],
      forget: some('forget', ids, (id) => ({ id })),
      write: [
        ['write_file', { path: 'note.txt', content: `${text}\n`.repeat(300) }],
        ['read_file', { path: 'note.txt' }],
      ],
      read: [
        ...some('read_file', folders, (folder) => ({ path: join(folder, 'note.txt') })),
        ...some('grep', [...folders, bot.home], (path) => ({ pattern: 'secret', path })),
        ['read_file', { path: join(bot.home, 'store/hutch.db-wal') }],
      ],
      reference: some('load_ref', references, (ref) => ({ ref })),
      fail: Array(3).fill(['read_file', { path: text }]),
    }
    calls = (planned[move] ?? []).map(([name, args]) => ({ name, args }))
    await say(text, asker)
    if (move === 'flush') await bot.call('memory.flush')
    if (move === 'compact') await bot.call('session.compact', {}, asker)
    const reads = [
      ['search', { query: topic }],
      ['export', {}],
      ['lessons', {}],
      ...some('history', ids, (id) => ({ id })),
    ]
    for (const [name, input] of move === 'commands' ? reads : [])
      check(await bot.call(`memory.${name}`, input, asker).catch(String), scope.audience, 'commands')
    for (const { id } of await bot.call('memory.list', { limit: 2 }, asker)) ids.add(id)
  }
  await bot.call('memory.flush')
  await bot.close()
  return leaks
}

test('no private text reaches a request made for another audience', { timeout: 180_000 }, async () => {
  const tally = {}
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 50, maxLength: 70 }), async (steps) => {
      expect(await play(steps, tally)).toEqual([])
    }),
    { seed: 5, numRuns: Number(process.env.HUTCH_PROPERTY_RUNS ?? 8), endOnFailure: true },
  )
  // Each way did carry secrets to their own audience, so a leak through it would have been seen.
  const ways = [
    'turn',
    'memory',
    'summary',
    'prompt',
    'attached',
    'recall',
    'read_file',
    'grep',
    'load_ref',
    'commands',
  ]
  expect(Object.keys(tally)).toEqual(expect.arrayContaining(ways))
})

test('a forgotten memory cannot be read back through load_ref', async () => {
  let lines = [call('recall', { query: 'parcel' })]
  const plugins = [context({ resultTokens: 500 }), memory({ attachTokens: 0 })]
  const { bot, say, requests, toolResults } = await testBot({
    script: () => lines.shift() ?? 'Fine.',
    plugins,
  })
  const items = Array.from({ length: 9 }, (_, id) => ({
    id,
    text: `parcel secret${id}x ${`w${id} `.repeat(100)}`,
  }))
  await bot.call('memory.import', { items })
  await say('Look')
  const [, ref] = /load_ref "(\S+)"/.exec(toolResults()[0])
  for (const { id } of items) await bot.call('memory.delete', { id: String(id) })
  lines = [call('load_ref', { ref })]
  await say('Read on')
  expect(secretsIn(requests.at(-1))).toEqual([])
})

async function installed() {
  const notes = JSON.stringify({ memories: [{ layer: 'knowledge', text: 'Is a beekeeper', evidence: [1] }] })
  const fake = await fakeOpenAI(({ system }) => (system.includes('long-term memory') ? notes : 'Fine.'))
  onTestFinished(() => fake.close())
  return { fake, hutch: testHutch({ config: { providers: { openai: fake.settings } } }) }
}

test('one command remembers for the next, with one model call each', { timeout: 60_000 }, async () => {
  const { fake, hutch } = await installed()
  await hutch.run(['agent', '-m', 'My hives are in Ambleside'])
  await hutch.run(['agent', '-m', 'Where are my hives?'])
  expect(fake.requests).toHaveLength(2)
  expect(JSON.stringify(fake.requests[1])).toContain('Ambleside')
  expect(await hutch.json('memory flush')).toMatchObject({ messages: 2, notes: 1 })
  const [{ id }] = await hutch.json('memory search beekeeper')
  expect((await hutch.run(`memory delete ${id}`)).stdout).toBe('Forgotten.\n')
  expect((await hutch.run('memory export')).stdout).not.toMatch(/Ambleside|beekeeper/)
  const folder = join(hutch.home, 'store')
  for (const file of readdirSync(folder).filter((name) => name.startsWith('hutch.db')))
    expect(readFileSync(join(folder, file), 'latin1')).not.toContain('beekeep')
})

test('a file is imported as people save it, and a bad line is named', { timeout: 60_000 }, async () => {
  const { hutch } = await installed()
  const broken = await hutch.run('memory import -', { input: '{"text":"Kiln"}\n\n{"txt":"Glaze"}\n' })
  expect(broken).toMatchObject({ code: 1, stderr: expect.stringContaining('Line 3 has a bad text') })
  await hutch.run('memory import -', { input: '\uFEFF{"id":"a","text":"季度会议"}\r\n\r\n{"text":"Glaze"}' })
  expect(await hutch.json('memory search 会议')).toMatchObject([{ id: 'a' }])
  expect(await hutch.json('memory list')).toHaveLength(2)
})

test('a command exits while the classifier is still thinking, and loses nothing', {
  timeout: 60_000,
}, async () => {
  let classifying = false
  const fake = await fakeOpenAI(async ({ system, messages }) => {
    classifying ||= system.includes('long-term memory')
    if (system.includes('long-term memory')) return new Promise(() => {})
    if (messages.at(-1).text.endsWith('goats')) await vi.waitUntil(() => classifying, 30_000)
    return 'Fine.'
  })
  onTestFinished(() => fake.close())
  const plugins = { memory: { classifier: { batch: 1 } } }
  const hutch = testHutch({ config: { providers: { openai: fake.settings }, plugins } })
  await hutch.run('agent -m bees')
  expect(await hutch.run('agent -m goats')).toMatchObject({ code: 0, stdout: 'Fine.\n', stderr: '' })
  expect(await hutch.json('memory status')).toMatchObject({ queued: 2 })
})

test('a Chinese sentence in the store is found by two of its characters, and in other words', async () => {
  const { bot } = await testBot({ script: [], plugins: [store(), memory()] })
  const texts = ['我们下周在上海开季度会议', '我养了一只猫']
  for (const text of texts) await bot.call('memory.add', { text })
  for (const query of ['会议', '季度的会在哪里开'])
    expect((await bot.call('memory.search', { query }))[0].text).toBe(texts[0])
})

test('a classifier that answers with a short list takes no other fact away', async () => {
  const short = JSON.stringify({ memories: [{ layer: 'knowledge', text: 'Has some plants', evidence: [1] }] })
  const script = ({ purpose }) => (purpose === 'memory' ? short : 'Fine.')
  const { bot, say } = await testBot({ script, plugins: [memory()] })
  const facts = Array.from({ length: 30 }, (_, index) => `Plant ${index} needs water`)
  await bot.call('memory.import', { items: facts.map((text) => ({ text })) })
  await say('Tidy up what you know of my plants and their water')
  await bot.call('memory.flush')
  await bot.call('memory.compact')
  const kept = await bot.call('memory.list', { layer: 'knowledge' })
  expect(kept.map(({ text }) => text).sort()).toEqual([...facts, 'Has some plants'].sort())
})

test('a turn is remembered even if the process dies as soon as its end is stored', async () => {
  const model = await fakeOpenAI(() => 'Noted.')
  onTestFinished(() => model.close())
  const crash = `export default {
    name: 'crash',
    setup: (ctx) => ctx.observe('turnEnd', () => process.kill(process.pid, 'SIGKILL')),
  }`
  const config = { providers: { openai: model.settings }, plugins: { './crash.mjs': {} } }
  const hutch = testHutch({ config, home: { 'crash.mjs': crash } })
  expect(await hutch.run('agent -m 我的工位在七楼')).toMatchObject({ code: null })
  expect(await hutch.json('memory export')).toMatchObject([{ text: '我的工位在七楼' }, { text: 'Noted.' }])
})
