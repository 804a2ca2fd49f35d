import { createMemoryStore } from '@hutch/core'
import { call } from '@hutch/testing'
import { tempFolder, testBot } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'
import starter from './index.js'

test('the starter set gives a library real tools, and sessions that outlive it', async () => {
  const script = [call('read_file', { path: 'a.txt' }), 'Read.']
  const { bot, say, toolResults, home } = await testBot({ script, plugins: [await starter()] })
  await say('Read it', { project: tempFolder({ 'a.txt': 'carrots' }) })
  expect(toolResults().join()).toContain('carrots')
  await bot.close()
  const again = await testBot({ home, plugins: [await starter()] })
  expect(await again.bot.sessions.list()).toMatchObject([{ id: 'test' }])
})

test('a starter plugin can be switched off, and gives way to one of yours', async () => {
  const store = createMemoryStore()
  const mine = { name: 'mine', provides: ['store'], setup: (ctx) => ctx.provide('store', store) }
  const { bot } = await testBot({ plugins: [await starter({ sandbox: false }), mine] })
  expect(bot.service('store')).toBe(store)
  expect(bot.list('tool').map(({ name }) => name)).not.toContain('shell')
  await expect(starter({ sandbx: false })).rejects.toMatchObject({ hint: 'Did you mean "sandbox"?' })
})

test('with every starter plugin on, a greeting sends under 10,000 bytes, and its breakdown can be shown', async () => {
  const { bot, say, requests } = await testBot({ script: () => 'Hello.', plugins: [await starter()] })
  const project = tempFolder()
  await say('Hi', { project })
  const { system, messages, tools } = requests.find(({ purpose }) => purpose === 'turn')
  const wrapped = tools.map((spec) => ({ type: 'function', function: spec }))
  expect(Buffer.byteLength(JSON.stringify({ system, messages, tools: wrapped }))).toBeLessThan(10_000)
  const shown = await bot.call('agent.prompt', {}, { project })
  expect([shown.system, shown.tools.length]).toEqual([system, tools.length])
})
