// What callers and plugins in plain JavaScript get wrong, with no compiler to tell them.
import { toolOutput } from '@hutch/core'
import { call } from '@hutch/testing'
import { testBot } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'
import * as z from 'zod'

const plugin = (setup) => ({ name: 'own', setup })
const tool = (fields) =>
  plugin((ctx) => ctx.tool({ name: 'look', description: '', effect: 'read', run: () => 'Ran.', ...fields }))

test.each([
  ['provider', (ctx, complete) => ctx.provider({ name: 'own', defaultModel: 'own', complete })],
  [
    'wrapper',
    (ctx, complete) => {
      ctx.provider({ name: 'own', defaultModel: 'own' })
      ctx.wrap('model', complete)
    },
  ],
])('a %s that answers with no usage is asked once', async (_, register) => {
  let calls = 0
  async function complete() {
    if (++calls > 50) throw new Error('It is asked for ever.')
    return { message: { role: 'assistant', text: 'Hello.' } }
  }
  const { say } = await testBot({ plugins: [plugin((ctx) => register(ctx, complete))] })
  const { status, text, reason, usage } = await say('Hi')
  expect([status, text, reason, usage.input, calls]).toEqual(['done', 'Hello.', undefined, 0, 1])
})

test('a tool may give a picture and no text', async () => {
  const run = () => toolOutput({ images: [{ data: Buffer.from('GIF89a') }] })
  const { say, requests } = await testBot({ plugins: [tool({ run })], script: [call('look'), 'A cat.'] })
  await say('Look')
  expect(requests[1].messages.at(-1)).toMatchObject({ role: 'tool', images: [{ mediaType: 'image/gif' }] })
})

test('a picture that is not given as { data } is refused with the right form', async () => {
  const { say } = await testBot({ script: [] })
  await expect(say({ text: 'Look', images: ['cat.png'] })).rejects.toMatchObject({
    code: 'image_invalid',
    hint: expect.stringContaining('{ data }'),
  })
})

test('a locale that there are no notices in is refused before the turn starts', async () => {
  const { say, requests } = await testBot({ script: [''] })
  await expect(say('Hi', { locale: 'zh-CN' })).rejects.toMatchObject({ hint: 'Use "en" or "zh".' })
  expect(requests).toEqual([])
})

test("an override that is undefined does not lift the agent's limit on tools", async () => {
  const { say, toolResults } = await testBot({
    agents: [{ name: 'main', tools: [] }],
    plugins: [tool()],
    script: [call('look'), 'Done.'],
  })
  await say('Look', { overrides: { tools: undefined } })
  expect(toolResults()).toEqual([expect.stringContaining('There is no tool')])
})

test("a guard that returns another library's promise has its deadline too", async () => {
  // biome-ignore lint/suspicious/noThenProperty: such a promise is the case under test
  const hang = () => ({ then() {} })
  const { say } = await testBot({
    plugins: [plugin((ctx) => ctx.guard('turnStart', hang, { timeoutMs: 20 }))],
    script: [],
  })
  expect(await say('Hi')).toMatchObject({ status: 'denied', text: expect.stringContaining('20 ms') })
}, 5_000)

test.each([
  ['zod', z.object({ 'a/b é': z.array(z.enum(['left', 'right'])) })],
  ['JSON Schema', { type: 'object', properties: { 'a/b é': { items: { enum: ['left', 'right'] } } } }],
])('a value that is not among the choices of a %s input is named', async (_, input) => {
  const { say, toolResults } = await testBot({
    plugins: [tool({ input })],
    script: [call('look', { 'a/b é': ['left', 'up'] }), 'Done.'],
  })
  await say('Look')
  expect(toolResults()[0]).toMatch(/a\/b é\.1: .*"left".*"right".* It is "up"\.$/)
})
