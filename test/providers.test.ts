import { LLMock } from '@copilotkit/aimock'
import anthropic from '@hutch/plugin-anthropic'
import models from '@hutch/plugin-models'
import openai from '@hutch/plugin-openai'
import { fakeAnthropic } from '@hutch/testing/anthropic'
import { fakeOpenAI } from '@hutch/testing/openai'
import { testBot } from '@hutch/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'

const weather = {
  name: 'weather',
  setup: (ctx) =>
    ctx.tool({
      name: 'weather',
      description: 'Current weather',
      effect: 'read',
      input: { type: 'object' },
      run: ({ city }) => `Rain in ${city}`,
    }),
}

test('a session survives every change of provider', async () => {
  const calls = (id) =>
    ['Oslo', '北京'].map((city, index) => ({ id: id?.(index), name: 'weather', args: { city } }))
  const script =
    (id) =>
    ({ messages }) => ({
      reasoning: 'Hm.',
      ...(messages.at(-1).role === 'tool' ? { text: 'Wet.' } : { calls: calls(id) }),
    })
  const services = {
    deepseek: [
      openai,
      await fakeOpenAI(
        script((index) => `call_${index}`),
        { vendor: 'deepseek' },
      ),
    ],
    moonshot: [
      openai,
      await fakeOpenAI(
        script((index) => `functions.weather:${index}`),
        { vendor: 'moonshot' },
      ),
    ],
    gemini: [
      openai,
      await fakeOpenAI(
        script(() => ''),
        { vendor: 'gemini' },
      ),
    ],
    mistral: [openai, await fakeOpenAI(script(), { vendor: 'mistral' })],
    openai: [
      openai,
      await fakeOpenAI(script(), { vendor: 'openai' }),
      { preset: 'openai', defaultModel: 'gpt-5.4' },
    ],
    anthropic: [anthropic, await fakeAnthropic(script())],
  }
  const plugins = Object.entries(services).map(([name, [plugin, fake, more]]) => {
    onTestFinished(fake.close)
    return plugin({ name, ...fake.settings, ...more })
  })
  const { bot, say } = await testBot({ plugins: [plugins, models, weather] })
  const names = Object.keys(services)
  const route = [...names, ...names.toReversed(), ...names]
  for (const provider of route) {
    await bot.call('model.set', { provider }, { session: 'test' })
    expect((await say('Weather?')).text).toBe('Wet.')
  }
  expect(Object.values(services).flatMap(([, fake]) => fake.refusals)).toEqual([])
  const results = services.anthropic[1].requests.at(-1).messages.filter(({ role }) => role === 'tool')
  expect(results.map(({ text }) => text)).toEqual(route.flatMap(() => ['Rain in Oslo', 'Rain in 北京']))
})

test.each([
  ['Chat Completions', openai, {}],
  ['the Responses API', openai, { api: 'responses' }],
  ['the Messages API', anthropic, {}],
])('a turn runs on %s as aimock, an independent mock, speaks it', async (_, plugin, settings) => {
  const mock = new LLMock({ port: 0, host: '127.0.0.1', chunkSize: 3 })
  mock.on(
    { predicate: ({ messages }) => messages.at(-1).content === 'Rain in Oslo' },
    { content: 'Take an umbrella.', reasoning: 'It rains.' },
  )
  mock.on({ userMessage: 'Oslo?' }, { toolCalls: [{ name: 'weather', arguments: '{"city":"Oslo"}' }] })
  const baseURL = `${await mock.start()}/v1`
  onTestFinished(() => mock.stop())
  const { say } = await testBot({
    plugins: [plugin({ baseURL, apiKey: 'key', defaultModel: 'mock', ...settings }), weather],
  })
  const { streamed, events } = await say('Oslo?')
  expect(streamed).toBe('Take an umbrella.')
  expect(events.map((event) => (event.type === 'reasoning' ? event.text : '')).join('')).toBe('It rains.')
})

const user = { role: 'user', content: 'Hi' }
const calling = (name) => ({
  role: 'assistant',
  tool_calls: [{ id: 'a', function: { name, arguments: '{}' } }],
})
const result = { role: 'tool', tool_call_id: 'a', content: 'Done' }
const use = { type: 'tool_use', id: 'a', name: 'now', input: {} }
const answer = { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: 'Done' }] }
const replying = (...content) => ({ role: 'assistant', content })
const chat = (vendor, ...messages) => [() => fakeOpenAI([], { vendor }), '/chat/completions', { messages }]
const responses = (...input) => [() => fakeOpenAI([]), '/responses', { input, store: false }]
const claude = (...messages) => [() => fakeAnthropic([]), '/v1/messages', { messages, max_tokens: 9 }]

test.each([
  ['followed by its result', ...chat('openai', user, calling('now'), user)],
  ['answers no call', ...chat('openai', user, result)],
  ['does not match pattern', ...chat('openai', user, calling('a.b'), result)],
  ['reasoning_content is missing', ...chat('deepseek', user, calling('now'), result)],
  ['thought_signature', ...chat('gemini', user, calling('now'), result)],
  ['length of 9', ...chat('mistral', user, calling('now'), result)],
  [
    'followed by its result',
    ...responses(user, { type: 'function_call', call_id: 'a', name: 'now', arguments: '{}' }),
  ],
  ['could not be verified', ...responses(user, { type: 'reasoning', id: 'r', encrypted_content: 'x' })],
  ['followed by its result', ...claude(user, replying(use), user)],
  ['does not match pattern', ...claude(user, replying({ ...use, name: 'a.b' }), answer)],
  ['must be unique', ...claude(user, replying(use), answer, replying(use), answer)],
  ['Invalid `signature`', ...claude(user, replying({ type: 'thinking', thinking: 'Hm.' }, use), answer)],
])('a fake refuses a broken history (%#): %s', async (reason, start, path, body) => {
  const fake = await start()
  onTestFinished(fake.close)
  const headers = { 'content-type': 'application/json', 'anthropic-version': '2023-06-01' }
  const response = await fetch(fake.baseURL + path, {
    method: 'POST',
    headers,
    body: JSON.stringify({ model: 'm', stream: true, ...body }),
  })
  expect([response.ok, fake.refusals]).toEqual([false, [expect.stringContaining(reason)]])
})
