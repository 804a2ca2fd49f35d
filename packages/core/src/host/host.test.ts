import { createBot, createMemoryStore, definePlugin, explain, HutchError, isHutchError } from '@hutch/core'
import { testBot } from '@hutch/testing/vitest'
import { expect, test, vi } from 'vitest'
import * as z from 'zod'
import * as z3 from 'zod/v3'

const failure = (plugins) => createBot({ plugins }).then(() => 'It booted.', explain)
const giver = (name, service, needs = []) => ({
  name,
  needs,
  provides: [service],
  setup: (ctx) => ctx.provide(service, name),
})

test('a plugin is set up after those that it needs, and gets only what it declared', async () => {
  let services
  const user = {
    name: 'user',
    needs: ['mail', 'fax?'],
    setup(ctx) {
      services = ctx.services
    },
  }
  await testBot({ plugins: [user, giver('post', 'mail'), giver('other', 'phone')] })
  expect(services).toEqual({ mail: 'post', fax: undefined })
})

test.each([
  [
    [giver('a', 'x', ['y'])],
    'The plugin "a" needs the service "y". Add a plugin that provides it, or switch "a" off.',
  ],
  [
    [giver('a', 'x'), giver('b', 'x')],
    'The plugins "a" and "b" both provide the service "x". Remove one of them.',
  ],
  [[giver('a', 'x', ['y']), giver('b', 'y', ['x'])], 'These plugins need each other: a -> b -> a.'],
  [[{ name: 'a', provides: ['x'], setup() {} }], 'The plugin "a" could not start: It did not provide "x".'],
  [[{ name: 'a', api: 0, setup() {} }], 'The plugin "a" is for plugin API 0'],
  [[{ name: 'a' }], 'a is not a plugin.'],
])('boot fails with the plugin and the fix: %#', async (plugins, message) => {
  expect(await failure(plugins)).toContain(message)
})

test.each([
  [{ name: 'a.b' }, 'up to 64 letters'],
  [{ input: z.string() }, 'schema of an object'],
  [{ input: z.object({ when: z.date() }) }, 'Use only JSON types'],
  [{ input: z3.object({}) }, 'Use zod 4.2 or later'],
  [{ effect: 'safe' }, 'Its effect is'],
  [{ name: 'find_tools' }, 'already has a tool called "find_tools"'],
])('a tool that no provider would take fails at boot: %#', async (fields, message) => {
  const setup = (ctx) => ctx.tool({ name: 'tool', description: '', run() {}, ...fields })
  expect(await failure([{ name: 'maker', setup }])).toMatch(new RegExp(`"maker".*${message}`))
})

test('settings are parsed, and a misspelt key is named with its path', async () => {
  const setup = vi.fn()
  const config = z.strictObject({ limits: z.strictObject({ perDay: z.number().default(5) }) })
  const jira = definePlugin({ name: 'jira', config, setup })
  await testBot({ plugins: [jira({ limits: {} })] })
  expect(setup.mock.calls[0][1]).toEqual({ limits: { perDay: 5 } })
  expect(await failure([{ ...jira({ limits: { perday: 1 } }), source: 'plugins.jira' }])).toBe(
    'plugins.jira.limits.perday: Unknown key. Did you mean "perDay"?',
  )
})

test("a plugin displaces a preset's that has its name or its service, and core's default", async () => {
  const store = createMemoryStore()
  const { bot, say } = await testBot({
    script: ['Hello.'],
    plugins: [
      [giver('stock', 'store'), giver('mail', 'mail'), giver('kept', 'fax')].map((one) => ({
        ...one,
        preset: true,
      })),
      { name: 'mine', provides: ['store'], setup: (ctx) => ctx.provide('store', store) },
      { name: 'mail', setup() {} },
    ],
  })
  await say('Hi')
  expect(bot.plugins.map(({ name }) => name)).toEqual(['core', 'scripted', 'kept', 'mine', 'mail'])
  expect(await store.logs.list('session:')).toHaveLength(1)
})

test('a failed setup undoes all that was done, in reverse', async () => {
  const undone = []
  let bot
  const first = { name: 'first', setup: (ctx) => ctx.onClose(() => undone.push('first')) }
  const second = {
    name: 'second',
    setup(ctx) {
      bot = ctx.bot
      ctx.onClose(() => undone.push('a'))
      ctx.onClose(() => undone.push(`b, aborted: ${ctx.signal.aborted}`))
      ctx.tool({ name: 'left', description: '', run() {} })
      ctx.guard('memoryWrite', () => 'No.')
      throw new Error('Halfway.')
    },
  }
  expect(await failure([first, second])).toContain('The plugin "second" could not start: Halfway.')
  expect(undone).toEqual(['b, aborted: true', 'a', 'first'])
  expect(bot.list('tool')).toEqual([])
  expect(await bot.hook('memoryWrite', { text: 'x' }, bot.scope())).toEqual({ value: { text: 'x' } })
})

test('what a closed plugin registers late is undone at once', async () => {
  let ctx
  const keep = (given) => {
    ctx = given
    ctx.tool({ name: 'early', description: '', run() {} })
  }
  const { bot } = await testBot({ plugins: [{ name: 'slow', setup: keep }] })
  await bot.close()
  const close = vi.fn()
  ctx.tool({ name: 'late', description: '', run() {} })
  ctx.onClose(close)
  expect(bot.list('tool')).toEqual([])
  await vi.waitFor(() => expect(close).toHaveBeenCalledOnce())
})

test('long-running work starts only with serve, and stops before its plugin is unloaded', async () => {
  const trace = []
  const setup = (ctx) => {
    ctx.onClose(() => trace.push('unload'))
    ctx.serve(() => {
      trace.push('start')
      return () => trace.push('stop')
    })
  }
  const { bot } = await testBot({ plugins: [{ name: 'server', setup }] })
  expect(trace).toEqual([])
  await Promise.all([bot.serve(), bot.serve()])
  await Promise.all([bot.close(), bot.close()])
  expect(trace).toEqual(['start', 'stop', 'unload'])
  await expect(bot.send('Hi').result).rejects.toMatchObject({ code: 'closed' })
})

test('an action checks the role, the surface and the input', async () => {
  const input = () => z.strictObject({ count: z.number() })
  const setup = (ctx) =>
    ctx.action({ name: 'math.double', description: '', input, run: ({ count }) => count * 2 })
  const { bot } = await testBot({ plugins: [{ name: 'math', setup }] })
  const code = (...args) => bot.call(...args).catch((error) => error.code)
  expect(await bot.call('math.double', { count: 2 })).toBe(4)
  expect(await code('math.double', { count: 2 }, { user: 'a' })).toBe('not_allowed')
  expect(await code('math.double', { count: 2 }, { surface: 'chat' })).toBe('action_unknown')
  expect(await code('math.double', { count: '2' })).toBe('input_invalid')
  await expect(bot.call('math.doubel')).rejects.toMatchObject({ hint: 'Did you mean "math.double"?' })
})

test('an error from another copy of core is recognised', async () => {
  vi.resetModules()
  const other = await import('../errors.js')
  expect(other.HutchError).not.toBe(HutchError)
  expect(isHutchError(new other.HutchError('denied', 'No.'), 'denied')).toBe(true)
  expect(isHutchError(Object.assign(new Error('No.'), { code: 'denied' }))).toBe(false)
})
