import { chmodSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { testHutch } from '@hutch/testing/binary'
import { expect, test } from 'vitest'
import { withModel } from './installation.fixture.js'

const plugin = (setup) => `export default { name: 'mine', setup(ctx) { ${setup} } }`

test('a ~ that no shell has expanded in HUTCH_HOME is the home of the user', async () => {
  const hutch = testHutch()
  const env = { HOME: hutch.home, HUTCH_HOME: '~/bots' }
  expect((await hutch.json('status', { env })).home).toBe(`${hutch.home}/bots`)
})

test("a plugin's action is a subcommand, with flags, help and --json", async () => {
  const source = plugin(`ctx.action({
    name: 'pet.feed', description: 'Feed a pet', command: { words: ['name'] },
    input: { type: 'object', required: ['name'], properties: { name: { type: 'string' }, carrots: { type: 'integer' } } },
    run: (input, caller) => (caller.progress('Chopping'), input),
    print: ({ name }) => 'Fed ' + name, failed: ({ carrots }) => carrots === 0,
  })`)
  const { hutch } = await withModel([], { home: { 'pets.mjs': source } })
  expect(await hutch.run('pet feed Bun')).toMatchObject({
    code: 0,
    stdout: 'Fed Bun\n',
    stderr: 'Chopping\n',
  })
  expect(await hutch.json('pet feed Bun --carrots 2')).toEqual({ name: 'Bun', carrots: 2 })
  expect((await hutch.run('pet feed Bun --carrots 0')).code).toBe(1)
  expect((await hutch.run('pet feed --help')).stdout).toContain('--carrots')
  expect((await hutch.run('pet fed')).stderr).toContain('Did you mean "hutch pet feed"?')
})

test.each([
  ['agent hello there', 'hutch agent -m'],
  ['你好', 'hutch agent -m'],
  ['init', '"hutch onboard"'],
  ['config get agents', '"hutch config show"'],
])('`hutch %s` is answered with %s', async (typed, meant) => {
  expect(await testHutch().run(typed)).toMatchObject({ code: 1, stderr: expect.stringContaining(meant) })
})

test('a session is imported from a file as Windows saves it, and exported again', async () => {
  const messages = [
    { role: 'user', content: '你好' },
    { role: 'assistant', content: 'Hi' },
  ]
  const hutch = testHutch({
    project: { 'chat.json': Buffer.from(`\ufeff${JSON.stringify(messages)}\r\n`, 'utf16le') },
  })
  await hutch.json('session import chat.json --session old')
  expect(await hutch.json('session export old')).toMatchObject({ messages })
})

test('config set keeps comments and types, and config show masks secrets', async () => {
  const hutch = testHutch({
    config: '{\n  // Mine\n  "providers": { "openai": {} }\n}\n',
    env: { HUTCH_PROVIDERS__GROQ__API_KEY: 'dummy-secret' },
  })
  const set = await hutch.run('config set providers.openai.apiKey 123456789')
  await hutch.json('config set agents.main.maxIteration 5')
  const shown = await hutch.json('config show')
  expect(shown).toMatchObject({ agents: [{ name: 'main', maxIteration: 5 }], providers: { groq: {} } })
  expect(JSON.stringify([shown, set.stdout])).not.toMatch(/123456789|dummy-secret/)
  expect(readFileSync(join(hutch.home, 'config.json'), 'utf8')).toMatch(/\/\/ Mine.*"apiKey": "123456789"/s)
  expect(await hutch.run('config set agents.main.modle x')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"model"?'),
  })
})

test('a broken plugin stops the agent, and none of the commands that mend it', async () => {
  const { hutch } = await withModel(undefined, { home: { 'broken.mjs': 'throw new Error("Snapped")' } })
  expect(await hutch.run('agent -m Hi')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/broken.mjs.*Snapped/),
  })
  const [help, show, status, doctor] = await Promise.all(
    ['--help', 'config show', 'status', 'doctor'].map((line) => hutch.run(line)),
  )
  expect([help.code, show.code, status.code, doctor.code]).toEqual([0, 0, 0, 1])
  expect(help.stdout).toContain('session list')
  expect(doctor.stdout).toMatch(/✗ config.*Snapped.*\n +Fix: /)
  expect(await hutch.json('plugin list')).toContainEqual(
    expect.objectContaining({ name: './broken.mjs', state: 'broken' }),
  )
  await hutch.json('plugin remove ./broken.mjs')
  expect((await hutch.run('agent -m Hi')).stdout).toBe('Hello\n')
})

test("doctor runs the plugins' checks, outlasts one that hangs, and has a fix for each finding", async () => {
  const source = plugin(`ctx.register('check', { name: 'hangs', run: () => new Promise(() => {}) })
    ctx.register('check', { name: 'pets', run: () => [{ level: 'ok', text: 'Fed' }] })`)
  const { hutch, model } = await withModel([], { home: { 'checks.mjs': source } })
  chmodSync(join(hutch.home, 'config.json'), 0o644)
  const findings = await hutch.json('doctor')
  expect(findings).toContainEqual({ check: 'pets', level: 'ok', text: 'Fed' })
  expect(findings).toContainEqual(expect.objectContaining({ check: 'hangs', level: 'warning' }))
  expect(findings).toContainEqual(expect.objectContaining({ fix: expect.stringContaining('chmod 600') }))
  expect(findings.filter(({ level, fix }) => level !== 'ok' && !fix)).toEqual([])
  expect(model.requests).toEqual([])
})

test('a proxy in .env reaches the environment, and a secret does not', async () => {
  const source = plugin(`ctx.action({ name: 'env', description: 'Env', run: () => process.env })`)
  const secrets = 'NO_PROXY=127.0.0.1\nHTTP_PROXY=http://ann:dummy-secret@127.0.0.1:9\nKEY=dummy-secret'
  const hutch = testHutch({
    config: { plugins: { './env.mjs': {} } },
    home: { 'env.mjs': source, '.env': secrets },
  })
  const env = await hutch.json('env')
  expect(env.NO_PROXY).toBe('127.0.0.1')
  expect(JSON.stringify(env)).not.toContain('dummy-secret')
  expect((await hutch.run('doctor')).stdout).toContain('HTTP_PROXY in .env is not used')
})

test('doctor fails when there is no model', async () => {
  expect(await testHutch().run('doctor')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('hutch onboard'),
  })
})

test("status shows the model and the plugins' own reports, and no secret", async () => {
  const source = plugin(`ctx.action({ name: 'pets.status', description: 'Pets', run: () => 'All fed' })`)
  const { hutch } = await withModel([], { home: { 'pets.mjs': source } })
  const { stdout } = await hutch.run('status')
  expect(stdout).toMatch(/Agent +main: openai.*Pets +All fed/s)
  expect(stdout + JSON.stringify(await hutch.json('status'))).not.toContain('sk-dummy')
})

test('a check that keeps the process busy, as a large database does, makes no other late', async () => {
  const checks = `export default { name: 'checks', setup(ctx) {
    const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
    const ok = [{ level: 'ok', text: 'Fine.' }]
    ctx.register('check', { name: 'busy', run: () => pause(1).then(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000) && ok) })
    ctx.register('check', { name: 'quick', run: () => pause(20).then(() => pause(20)).then(() => ok) })
  } }`
  const hutch = testHutch({ config: { plugins: { './checks.mjs': {} } }, home: { 'checks.mjs': checks } })
  const { stdout } = await hutch.run('doctor')
  expect(stdout).toContain('✓ busy')
  expect(stdout).toContain('✓ quick')
})
