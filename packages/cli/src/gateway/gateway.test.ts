import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { testHutch } from '@hutch/testing/binary'
import { fakeLark } from '@hutch/testing/lark'
import { fakeOpenAI } from '@hutch/testing/openai'
import { expect, onTestFinished, test } from 'vitest'

async function installation(script, { plugins = {}, home = {} } = {}) {
  const [lark, model] = await Promise.all([fakeLark(), fakeOpenAI(script)])
  onTestFinished(() => Promise.all([lark.close(), model.close()]))
  const config = {
    providers: { openai: { ...model.settings, apiKey: '${KEY}' } },
    agents: [{ name: 'main', instructions: 'FIRST' }],
    channels: [{ name: 'lark', account: { default: { ...lark.account, owners: ['ou_olga'] } } }],
    plugins,
  }
  const hutch = testHutch({ config, home: { '.env': 'KEY=plain-looking-value\n', ...home } })
  const gateway = hutch.start('gateway')
  await gateway.waitFor('is connected')
  return { lark, olga: lark.person('Olga'), hutch, config, gateway }
}

test('SIGTERM lets the running turn end, a second gateway is refused, and the status is true', async () => {
  let goOn
  const { olga, hutch, gateway } = await installation(
    () =>
      new Promise((resolve) => {
        goOn = resolve
      }),
  )
  expect(await hutch.json('channels status')).toMatchObject([{ name: 'lark:default', state: 'connected' }])
  const second = await hutch.run('gateway')
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining(`(process ${gateway.child.pid})`) })
  await olga.says('hi')
  await expect.poll(() => goOn, { timeout: 30_000 }).toBeDefined()
  const stopped = gateway.stop()
  await gateway.waitFor('Stopping')
  goOn('Just in time.')
  expect((await stopped).code).toBe(0)
  expect(olga.chat.shown).toMatchObject([{ text: 'Just in time.' }])
  expect(await hutch.json('channels status')).toMatchObject([{ state: 'stopped' }])
})

test('a changed config is taken up, and one that is bad or cannot serve leaves the last good one', async () => {
  const broken = `export default { name: 'broken', setup: (ctx) => ctx.serve(() => { throw new Error('No port.') }) }`
  const script = ({ system, messages }) => `${/FIRST|SECOND/.exec(system)} ${messages.length}`
  const { olga, hutch, config, gateway } = await installation(script, { home: { 'broken.mjs': broken } })
  hutch.configure({ ...config, agents: [{ name: 'main', instrucions: 'SECOND' }] })
  await gateway.waitFor(/last good one.*instrucions/)
  await olga.says('hi')
  await olga.chat.shows('FIRST 1')
  hutch.configure({ ...config, agents: [{ name: 'main', instructions: 'SECOND' }] })
  await gateway.waitFor('has been reloaded')
  await olga.says('hi')
  await olga.chat.shows('SECOND 3')
  hutch.configure({ ...config, plugins: { './broken.mjs': {} } })
  await gateway.waitFor(/last good one.*No port/)
  await olga.says('hi')
  await olga.chat.shows('SECOND 5')
})

test('the log is JSON, and holds no secret and no message', async () => {
  const careless = `export default { name: 'careless', setup: (ctx) => ctx.serve(() =>
    ctx.log.warn('Using plain-looking-value', { deep: { note: 'fake-lark-app-secret', password: 'own-one' } })) }`
  const more = { plugins: { './careless.mjs': {} }, home: { 'careless.mjs': careless } }
  const { olga, gateway } = await installation(() => 'A private answer.', more)
  await olga.says('A private question')
  await olga.chat.shows('A private answer.')
  const { stderr } = await gateway.stop()
  expect(
    stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg),
  ).toContain('Using ***')
  expect(stderr).not.toMatch(/plain-looking|app-secret|own-one|A private/)
})

test.each([
  { plugins: { server: { prot: 1 } } },
  { plugins: { server: { token: '${UNSET}' } } },
  { plugins: { 'hutch-plugin-absent': {} } },
])('with %j it exits with the code that systemd does not restart', async (config) => {
  expect((await testHutch({ config }).run('gateway')).code).toBe(78)
})

test('install writes a service with no secret in it, and names the variables that it would lack', async () => {
  const config = { providers: { openai: { apiKey: '${KEY}', defaultModel: 'm' } } }
  const hutch = testHutch({ config, env: { KEY: 'plain-looking-value', PATH: '/a b/100%/<&>' } })
  const { file, missing } = await hutch.json('gateway install --for systemd')
  const unit = readFileSync(file, 'utf8')
  expect(unit).toMatch(/^ExecStart=".*node" ".*hutch.js" "gateway"$/m)
  expect(unit).toContain('RestartPreventExitStatus=78')
  expect(unit).toContain(`Environment="HUTCH_HOME=${hutch.home}" "PATH=/a b/100%%/<&>"`)
  expect([missing, unit.includes('plain-looking')]).toEqual([['KEY'], false])
  expect((await hutch.run('gateway install --for launchd --print')).stdout).toContain('100%/&#60;&#38;&#62;')
  appendFileSync(join(hutch.home, 'config.json'), '}')
  expect((await hutch.run('gateway install')).code).toBe(1)
  expect((await hutch.run('gateway')).code).toBe(78)
})
