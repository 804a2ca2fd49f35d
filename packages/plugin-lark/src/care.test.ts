import { expect, test } from 'vitest'
import { larkChannel, signal } from '../test/lark-channel.js'
import { onboarding } from './index.js'
import { permissions } from './permissions.js'

/** A person who gives each question its answers in turn, and the last from then on. */
function wizardWith(answers) {
  const [told, saved] = [[], []]
  const ask = async ({ name }) => (answers[name].length > 1 ? answers[name].shift() : answers[name][0])
  const set = (path, value, options) => saved.push([path.join('.'), value, options.secret])
  return { locale: 'en', ask, set, confirm: async () => true, tell: (text) => told.push(text), told, saved }
}

const answersFor = ({ domain, appId }, ...secrets) => ({
  'lark-domain': [domain],
  'lark-app-id': [` ${appId} `],
  'lark-app-secret': secrets,
})

test('onboarding asks again after a wrong secret, saves the right one apart, and lists what to grant', async () => {
  const { lark } = await larkChannel()
  const wizard = wizardWith(answersFor(lark.account, 'mistyped', 'mistyped again', lark.account.appSecret))
  await onboarding.run(wizard)
  expect(wizard.saved).toEqual([
    ['channels.lark.account.default.domain', lark.account.domain, false],
    ['channels.lark.account.default.appId', lark.account.appId, false],
    ['channels.lark.account.default.appSecret', lark.account.appSecret, true],
  ])
  const told = wizard.told.join('\n')
  const scopes = permissions.map(({ scope }) => scope)
  for (const text of [' as Hutch.', 'im.message.receive_v1', 'card.action.trigger', ...scopes]) {
    expect(told).toContain(text)
  }
  expect(told).not.toContain(lark.account.appSecret)
  expect(lark.connections).toBe(0)
})

test('onboarding gives its steps in Chinese to somebody who chose that', async () => {
  const { lark } = await larkChannel()
  const wizard = { ...wizardWith(answersFor(lark.account, lark.account.appSecret)), locale: 'zh' }
  await onboarding.run(wizard)
  expect(wizard.told.join('\n')).toMatch(/企业自建应用.*im:message:send_as_bot +回复消息.*所有者/s)
})

test('onboarding with the same wrong secret twice fails, and saves nothing', async () => {
  const { lark } = await larkChannel()
  const wizard = wizardWith(answersFor(lark.account, 'mistyped'))
  await expect(onboarding.run(wizard)).rejects.toMatchObject({ code: 'lark_credentials' })
  expect(wizard.saved).toEqual([])
})

test('onboarding finds a wrong domain that the token alone would not', async () => {
  const { lark } = await larkChannel()
  lark.failWhen(({ name }) => (name === 'endpoint' ? { status: 200, code: 1000040351 } : undefined))
  const running = onboarding.run(wizardWith(answersFor(lark.account, lark.account.appSecret)))
  await expect(running).rejects.toMatchObject({ code: 'lark_domain' })
})

test('the check passes an app with every permission, and names those that another lacks', async () => {
  const { lark, check } = await larkChannel()
  expect((await check.run(signal)).map(({ level }) => level)).toEqual(['ok', 'ok'])
  lark.withhold('im:message:send_as_bot')
  lark.withhold('cardkit:card:write')
  expect(await check.run(signal)).toMatchObject([
    { level: 'ok' },
    { level: 'failure', text: 'Without im:message:send_as_bot, the bot cannot answer.' },
    { level: 'warning', fix: expect.stringContaining('auth?q=cardkit:card:write') },
  ])
})

test('the check fails when Lark cannot be reached', async () => {
  const { lark, check } = await larkChannel()
  await lark.close()
  expect(await check.run(signal)).toMatchObject([
    { level: 'failure', text: expect.stringContaining('ECONNREFUSED') },
  ])
})
