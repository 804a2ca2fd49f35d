import {
  chmodSync,
  chownSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { call } from '@hutch/testing'
import { testHutch } from '@hutch/testing/binary'
import { fakeOpenAI } from '@hutch/testing/openai'
import { expect, onTestFinished, test } from 'vitest'
import { root } from '../scripts/workspaces.mjs'

const bundle = join(root, 'packages/cli/dist/bundle')

async function hutchWith(script, { plugins = {}, home = {} } = {}) {
  const fake = await fakeOpenAI(script)
  onTestFinished(() => fake.close())
  return { fake, hutch: testHutch({ config: { providers: { openai: fake.settings }, plugins }, home }) }
}

test('one message loads a few files of the bundle, and about a megabyte at most', async () => {
  const { hutch } = await hutchWith(['Hello.'])
  const { stdout, stderr } = await hutch.run(['agent', '-m', 'Hi'], { env: { NODE_DEBUG: 'hutch' } })
  expect(stdout).toBe('Hello.\n')
  const loaded = [...new Set(stderr.match(/(?<=dist\/bundle\/)[\w-]+\.script/g))]
  expect(loaded[0]).toMatch(/^main-/)
  expect(loaded.length, loaded.join(' ')).toBeLessThanOrEqual(12)
  expect(loaded.reduce((bytes, name) => bytes + statSync(join(bundle, name)).size, 0)).toBeLessThan(1_200_000)
})

/** A command with a temporary folder of its own. `ways` runs it, and tells how its chunks were loaded. */
async function withOwnCache() {
  const { hutch } = await hutchWith(() => 'Hello.')
  const temporary = mkdtempSync(join(tmpdir(), 'hutch-compiled-'))
  onTestFinished(() => rmSync(temporary, { recursive: true }))
  async function ways() {
    const env = { NODE_DEBUG: 'hutch', TMPDIR: temporary }
    const { stdout, stderr } = await hutch.run(['agent', '-m', 'Hi'], { env })
    expect(stdout).toBe('Hello.\n')
    return [...new Set(stderr.match(/(?<=: )(cached|compiled)/g))]
  }
  return { hutch, temporary, ways, folder: join(temporary, `hutch-cache-${process.getuid()}`) }
}

test('a later run uses the code that the first compiled, and replaces it if it is cut short', async () => {
  const { ways, folder } = await withOwnCache()
  expect(await ways()).toEqual(['compiled'])
  expect(await ways()).toEqual(['cached'])
  for (const name of readdirSync(folder)) if (name.includes('-agent-')) truncateSync(join(folder, name), 100)
  expect(await ways()).toEqual(['compiled'])
  expect(await ways()).toEqual(['cached'])
})

test('a long run stores its compiled code early, before V8 can drop it', async () => {
  const { hutch, temporary, folder } = await withOwnCache()
  const gateway = hutch.start('gateway', { env: { TMPDIR: temporary } })
  const stored = () => readdirSync(folder).filter((name) => /-other-chunk-\w+$/.test(name)).length
  await expect.poll(stored, { timeout: 30_000 }).toBeGreaterThan(0)
  await gateway.stop('SIGKILL')
})

test('compiled code is not taken from a folder that another user could have written to', async () => {
  const { ways, folder } = await withOwnCache()
  await ways()
  chmodSync(folder, 0o777)
  expect(await ways()).toEqual(['compiled'])
  chmodSync(folder, 0o700)
  expect(await ways()).toEqual(['cached'])
  if (process.getuid() === 0) {
    chownSync(folder, 1, 1)
    expect(await ways()).toEqual(['compiled'])
    chownSync(folder, 0, 0)
  }
  renameSync(folder, `${folder}-elsewhere`)
  symlinkSync(`${folder}-elsewhere`, folder)
  expect(await ways()).toEqual(['compiled'])
})

test("a plugin file gets all of zod, and the bundle's own copy understands its schemas", async () => {
  const plugin = `import { z } from 'zod'
    export default { name: 'mail', setup: (ctx) => ctx.tool({
      name: 'mail', description: 'Mail', effect: 'read',
      input: z.object({ to: z.email().describe('The address') }),
      run: () => typeof z.locales.zhCN,
    }) }`
  const { hutch, fake } = await hutchWith(
    [call('mail', { to: 'nobody' }), call('mail', { to: 'a@example.com' }), 'Sent.'],
    { plugins: { './mail.mjs': {} }, home: { 'mail.mjs': plugin } },
  )
  await hutch.json(['agent', '-m', 'Mail it'])
  expect(fake.received[0].text).toContain('The address')
  expect(fake.requests[1].messages.at(-1).text).toMatch(/invalid email/i)
  expect(fake.requests[2].messages.at(-1).text).toBe('function')
})

test('the bundle carries the licences of what it holds', () => {
  const notices = readFileSync(join(bundle, 'THIRD-PARTY-NOTICES.txt'), 'utf8')
  for (const name of ['zod', 'awilix', 'openai', '@anthropic-ai/sdk', 'react-dom'])
    expect(notices).toContain(`\n${name} `)
  expect(notices).toContain('Permission is hereby granted')
  for (const holder of ['The PDFium Authors', 'The FreeType Project', 'Independent JPEG Group', 'Emscripten'])
    expect(notices).toContain(holder)
})
