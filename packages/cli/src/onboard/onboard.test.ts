import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { testHutch } from '@hutch/testing/binary'
import { fakeLark } from '@hutch/testing/lark'
import { expect, onTestFinished, test } from 'vitest'
import { testModel } from '../installation.fixture.js'

const read = (hutch, file) => readFileSync(join(hutch.home, file), 'utf8')
const flags = (model) =>
  `onboard --provider deepseek --base-url ${model.baseURL} --model fake --time-zone asia/shanghai`

test('flags set Hutch up, with the key tried and kept apart; a second run changes nothing unasked', async () => {
  const model = await testModel()
  const hutch = testHutch()
  await hutch.json(`${flags(model)} --api-key -`, { input: 'sk-dummy\n' })
  expect(model.requests).toHaveLength(1)
  const saved = read(hutch, 'config.json')
  expect(saved).toContain('Asia/Shanghai')
  expect(saved).not.toContain('sk-dummy')
  expect((await hutch.run('agent -m Hi')).stdout).toBe('Hello\n')

  expect(await hutch.json('onboard')).toMatchObject({ changed: false })
  const again = 'onboard --api-key sk-other --no-test'
  expect(await hutch.run(again)).toMatchObject({ code: 1, stderr: expect.stringContaining('--force') })
  expect(read(hutch, '.env')).toContain('sk-dummy')
  await hutch.json(`${again} --force`)
  expect(read(hutch, '.env')).toMatch(/^\w+=sk-other\n$/)
  expect(read(hutch, 'config.json')).toBe(saved)
})

test.each([
  ['--api-key sk-wrong', '--no-test'],
  ['--api-key sk-dummy --time-zone Mars/Base', 'is no time zone'],
  ['--api-key --no-test', '--api-key needs a value'],
  ['--api-key sk-dummy --locle zh', 'Did you mean "--locale"?'],
])('nothing is saved with %s', async (more, message) => {
  const hutch = testHutch()
  const failed = await hutch.run(`${flags(await testModel())} ${more}`)
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining(message) })
  expect(['config.json', '.env'].filter((file) => existsSync(join(hutch.home, file)))).toEqual([])
})

test("a slip in a provider's name is pointed out", async () => {
  const { stderr } = await testHutch().run('onboard --provider deepsek --api-key sk-dummy --no-test')
  expect(stderr).toContain('Did you mean "deepseek"?')
})

test('a second agent is added beside main', async () => {
  const model = await testModel()
  const hutch = testHutch({
    env: { OPENAI_API_KEY: 'sk-dummy', OPENAI_BASE_URL: model.baseURL, OPENAI_MODEL: 'fake' },
  })
  await hutch.json('onboard --agent work')
  expect((await hutch.json('status')).agents.map(({ name }) => name)).toEqual(['main', 'work'])
  expect((await hutch.run('agent --agent work -m Hi')).stdout).toBe('Hello\n')
})

test('a plugin offers its step before it is configured', async () => {
  const source = `export default { name: 'pets', setup: (ctx, { token }) => ctx.action({ name: 'token', run: () => token }) }
  export const onboarding = { name: 'pets', async run(wizard) {
    const token = await wizard.ask({ name: 'pets-token', text: 'Token', secret: true })
    wizard.set(['plugins', 'hutch-plugin-pets', 'token'], token, { secret: true })
  } }`
  const hutch = testHutch({
    home: {
      'package.json': '{ "dependencies": { "hutch-plugin-pets": "1" } }',
      'node_modules/hutch-plugin-pets/package.json': '{ "type": "module", "main": "index.js" }',
      'node_modules/hutch-plugin-pets/index.js': source,
    },
  })
  expect(await hutch.json('onboard')).toMatchObject({ ready: false, secrets: [] })
  await hutch.json('onboard --pets-token carrot')
  expect(read(hutch, 'config.json')).not.toContain('carrot')
  expect(await hutch.json('token')).toBe('carrot')
})

test("the bundled Lark plugin's step sets up its channel", async () => {
  const lark = await fakeLark()
  const { appId, appSecret, domain } = lark.account
  onTestFinished(() => lark.close())
  const hutch = testHutch()
  const credentials = `--lark-app-id ${appId} --lark-app-secret ${appSecret}`
  const { stdout } = await hutch.run(`onboard --only lark --lark-domain ${domain} ${credentials}`)
  expect(stdout).toMatch(/LARK_APP_SECRET.*answer in lark with: hutch gateway/s)
  expect(stdout).not.toContain('hutch agent')
  expect(read(hutch, 'config.json')).not.toContain(appSecret)
  expect(await hutch.json('status')).toMatchObject({ channels: ['lark:default'], problems: [] })
})
