import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { call } from '@hutch/testing'
import { testHutch } from '@hutch/testing/binary'
import { fakeOpenAI } from '@hutch/testing/openai'
import { describe, expect, onTestFinished, test } from 'vitest'
import { fakeDingTalk } from '../packages/plugin-dingtalk/test/fake-dingtalk.js'
import { fakeSlack } from '../packages/plugin-slack/test/fake-slack.js'
import { fakeTelegram } from '../packages/plugin-telegram/test/fake-telegram.js'

const patience = { timeout: 30_000 }
const tools = `export default {
  name: 'tools',
  setup: (ctx) => ctx.tool({ name: 'deploy', description: 'Deploy', run: () => 'Deployed v7' }),
}`

describe.for([
  ['telegram', fakeTelegram, ['token']],
  ['slack', fakeSlack, ['botToken', 'appToken']],
  ['dingtalk', fakeDingTalk, ['clientSecret']],
])('%s through the binary', ([name, fake, secrets]) => {
  test('a streamed answer, an approval and files both ways survive a failure, and no secret is logged', async () => {
    const service = await fake()
    const texts = (where) => service.shown(where).map(({ text }) => text)
    const model = await fakeOpenAI([
      async (_, stream) => {
        stream.emit({ type: 'text', text: 'One, ' })
        await expect.poll(() => texts('group').join(), patience).toContain('One,')
        return 'two.'
      },
      call('deploy', {}),
      'It is out.',
      call('send_message', { files: ['inbox/notes.txt'] }),
      'Sent back.',
    ])
    onTestFinished(() => model.close())
    const account = { ...service.account, owners: [service.user], streaming: true, locale: 'en' }
    const hutch = testHutch({
      config: {
        providers: { openai: model.settings },
        channels: [{ name, account: { default: account } }],
        plugins: { './tools.mjs': {} },
      },
      home: { 'tools.mjs': tools },
      env: { HUTCH_DEBUG: '1' },
    })
    const gateway = hutch.start('gateway')
    await gateway.waitFor(`${name}:default is connected`)

    service.failNext()
    await service.say({ text: 'Count', group: true, mentioned: true })
    await expect.poll(() => texts('group'), patience).toEqual(['One, two.'])

    await service.say({ text: 'Deploy' })
    const labels = () => service.shown('private').flatMap(({ buttons = [] }) => buttons)
    await expect.poll(labels, patience).not.toEqual([])
    await service.press(labels()[0], 'private')
    await expect.poll(() => texts('private'), patience).toContain('It is out.')
    expect(JSON.stringify(model.requests.at(-1).messages)).toContain('Deployed v7')
    await expect.poll(labels, patience).toEqual([])

    await service.say({ text: '', file: { name: 'notes.txt', data: Buffer.from('内容') } })
    await expect
      .poll(
        () =>
          service
            .shown('private')
            .find(({ file }) => file)
            ?.file.data.toString(),
        patience,
      )
      .toBe('内容')

    const { code, stdout, stderr } = await gateway.stop()
    expect(code).toBe(0)
    for (const secret of secrets) expect(stdout + stderr).not.toContain(account[secret])
  })

  test('onboarding speaks Chinese', async () => {
    const [{ account }, { onboarding }] = [
      await fake(),
      await import(`../packages/plugin-${name}/src/index.ts`),
    ]
    const told = []
    const field = (flag) => flag.slice(name.length + 1).replace(/-(.)/g, (_, letter) => letter.toUpperCase())
    const ask = async (question) => account[field(question.name)]
    await onboarding.run({
      locale: 'zh',
      ask,
      confirm: async () => true,
      tell: (text) => told.push(text),
      set() {},
    })
    expect([told[0], told.at(-1)]).toEqual(Array(2).fill(expect.stringMatching(/\p{Script=Han}/u)))
  })

  test('onboarding keeps the secrets out of the config, and the doctor signs in with them', async () => {
    const [{ account }, model] = [await fake(), await fakeOpenAI(() => 'Hi')]
    onTestFinished(() => model.close())
    const hutch = testHutch({ config: { providers: { openai: model.settings } } })
    const flags = Object.entries(account).map(
      ([field, value]) => `--${name}-${field.replace(/[A-Z]/g, '-$&').toLowerCase()}=${value}`,
    )
    expect(await hutch.run(['onboard', '--only', name, ...flags])).toMatchObject({ code: 0 })
    const config = readFileSync(join(hutch.home, 'config.json'), 'utf8')
    for (const secret of secrets) expect(config).not.toContain(account[secret])
    expect((await hutch.run('doctor')).stdout).toContain('Signed in')
  })
})

test("a Slack thread's opening is quoted once for each session", async () => {
  const [service, model] = [await fakeSlack(), await fakeOpenAI(() => 'Yes.')]
  onTestFinished(() => model.close())
  const account = { ...service.account, owners: [service.user], streaming: false }
  const config = {
    providers: { openai: model.settings },
    channels: [{ name: 'slack', account: { default: account } }],
    plugins: { memory: false },
  }
  await testHutch({ config }).start('gateway').waitFor('slack:default is connected')
  async function say(text, thread_ts) {
    const { length } = service.shown('group')
    await service.say({ text, group: true, mentioned: true, thread_ts })
    await expect.poll(() => service.shown('group').length, patience).toBe(length + 1)
    return JSON.stringify(model.requests.at(-1).messages).split('In reply to').length - 1
  }
  await say('Hello')
  const [{ ts }] = service.shown('group')
  expect([await say('One', ts), await say('Two', ts)]).toEqual([1, 1])
  await say('/new', ts)
  expect(await say('Three', ts)).toBe(1)
})
