import { scriptedModel } from '@hutch/testing'
import { testBot } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'
import models from './index.js'

test('a chosen model answers in that session alone, and only an owner chooses', async () => {
  const { bot, say, requests } = await testBot({ script: () => 'Hi.', plugins: [models] })
  const usual = await bot.call('model.show')
  const other = { ...usual, model: 'other' }
  await bot.call('model.set', other, { session: 'test' })
  await say('Hello')
  await say('Hello', { session: 'next' })
  expect(requests.map(({ model }) => model)).toEqual(['other', usual.model])
  expect(await bot.call('model.show', {}, { session: 'test' })).toEqual(other)
  await expect(bot.call('model.set', other, { session: 'hers', user: 'ann' })).rejects.toMatchObject({
    code: 'not_allowed',
  })
})

test('a misspelt provider is refused with the right name', async () => {
  const { bot } = await testBot({ plugins: [scriptedModel([]), models] })
  for (const action of ['model.set', 'model.list']) {
    await expect(bot.call(action, { provider: 'scriptd' }, { session: 'test' })).rejects.toMatchObject({
      hint: 'Did you mean "scripted"?',
    })
  }
})

test('agent.prompt shows the prompt and the tools that the model then gets', async () => {
  const setup = (ctx) => {
    ctx.prompt('Be brief.')
    ctx.tool({ name: 'roll', description: 'Roll a die', run: () => 4 })
  }
  const { bot, say, requests } = await testBot({ script: ['Hi.'], plugins: [models, { name: 'own', setup }] })
  const { system, parts, tools } = await bot.call('agent.prompt')
  await say('Hello')
  expect([system, parts]).toEqual([requests[0].system, [{ name: 'own', bytes: 9 }]])
  expect(tools).toEqual([{ name: 'roll', bytes: JSON.stringify(requests[0].tools[0]).length }])
})
