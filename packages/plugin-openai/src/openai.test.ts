import { setTimeout as delay } from 'node:timers/promises'
import { explain } from '@hutch/core'
import models from '@hutch/plugin-models'
import openai from '@hutch/plugin-openai'
import store from '@hutch/plugin-store'
import { call } from '@hutch/testing'
import { eventStream, fakeOpenAI, wireReply } from '@hutch/testing/openai'
import { tempFolder, testBot } from '@hutch/testing/vitest'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'

afterEach(() => vi.unstubAllEnvs())

const chunk = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] })
const input = { type: 'object', properties: { when: {} } }
const clock = {
  name: 'tools',
  setup: (ctx) =>
    ctx.tool({ name: 'now', description: 'The time', effect: 'read', input, run: () => 'Noon' }),
}

async function start(script, settings = {}, options = {}) {
  const fake = await fakeOpenAI(script, options)
  onTestFinished(fake.close)
  const { bot, say } = await testBot({ plugins: [openai({ ...fake.settings, ...settings }), models, clock] })
  const [provider] = bot.list('provider')
  const attempt = (more) => {
    const request = {
      model: provider.defaultModel,
      system: '',
      messages: [{ role: 'user', text: 'Hi' }],
      tools: [],
      ...more,
    }
    return provider.complete(request, { signal: new AbortController().signal, emit() {} })
  }
  return { fake, bot, say, attempt, bodies: () => fake.received.map(({ body }) => body) }
}

describe('a request', () => {
  test('holds the minimum, and its steps share a connection', async () => {
    const { say, fake, bodies } = await start([call('now'), call('now', { when: 1 }), 'Noon.'])
    await say('Time?')
    expect(Object.keys(bodies()[0]).sort()).toEqual([
      'messages',
      'model',
      'stream',
      'stream_options',
      'tools',
    ])
    expect(fake.connections).toBe(1)
  })

  test('takes settings, extra headers and an extra body, whose null removes a field', async () => {
    const extraBody = { seed: 7, stream_options: null }
    const settings = {
      name: 'deepseek',
      temperature: 0,
      maxTokens: 99,
      enableThinking: true,
      extraBody,
      extraHeaders: { 'X-Team': 'blue' },
    }
    const { attempt, fake } = await start(['Hi.'], settings, { vendor: 'deepseek' })
    await attempt({ maxTokens: 500 })
    const [{ body, headers }] = fake.received
    expect(body).toMatchObject({ temperature: 0, max_tokens: 99, seed: 7, thinking: { type: 'enabled' } })
    expect([body.stream_options, headers['x-team']]).toEqual([undefined, 'blue'])
  })

  test('asks Mistral for the one effort that it has', async () => {
    const { say, bodies } = await start(
      ['Hi.'],
      { name: 'mistral', enableThinking: true },
      { vendor: 'mistral' },
    )
    await say('Hi')
    expect(bodies()).toMatchObject([{ reasoning_effort: 'high' }])
  })

  test('to another service carries nothing from OpenAI’s variables', async () => {
    for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID'])
      vi.stubEnv(`OPENAI_${name}`, 'private')
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'X-Token: private')
    const { say, fake } = await start(['Hi.'], { name: 'ollama', apiKey: undefined })
    await say('Hi')
    expect(JSON.stringify(fake.received[0].headers)).not.toMatch(/private|authorization/)
  })

  test.each([
    ['stream_options', {}],
    ['max_tokens', {}],
    ['max_completion_tokens', { preset: 'openai' }],
  ])('that is refused for %s is mended, once', async (field, settings) => {
    const { say, fake } = await start(() => 'Hi.', { maxTokens: 99, ...settings }, { refuse: [field] })
    await say('Hi')
    await say('Again')
    expect([fake.refusals.length, fake.requests.map(({ maxTokens }) => maxTokens)]).toEqual([1, [99, 99]])
  })

  test.each([
    ['groq', { enableThinking: false }],
    ['moonshot', { enableThinking: false, defaultModel: 'kimi-k2.7-code' }],
    ['moonshot', { temperature: 0.2 }],
    ['openai', { enableThinking: false, api: 'responses', defaultModel: 'gpt-5-mini' }],
  ])('to a model of %s that cannot have %j is mended, once', async (vendor, settings) => {
    const { say, fake } = await start(() => 'Hi.', { name: vendor, ...settings }, { vendor })
    await say('Hi')
    expect([(await say('Again')).text, fake.refusals.length]).toEqual(['Hi.', 1])
  })

  test.each(['deepseek', 'gemini', 'mistral'])(
    'learns the habits of %s behind an unknown address',
    async (vendor) => {
      const { say, bot } = await start([call('now'), 'Noon.'], {}, { vendor })
      const tool_calls = [{ id: 'call:1', function: { name: 'now', arguments: '' } }]
      const messages = [
        { role: 'user', content: 'Hi' },
        { role: 'assistant', tool_calls },
      ]
      await bot.call('session.import', { session: 'test', messages })
      expect((await say('Time?')).text).toBe('Noon.')
    },
  )

  test.each([
    ['deepseek', { reasoning_content: 'Look it up.' }],
    [
      'gemini',
      { tool_calls: [{ extra_content: { google: { thought_signature: expect.stringMatching(/=$/) } } }] },
    ],
  ])('gives %s back what it attached to a call', async (name, attached) => {
    const { say, bodies } = await start(
      [{ reasoning: 'Look it up.', ...call('now') }, 'Noon.'],
      { name },
      { vendor: name },
    )
    await say('Time?')
    expect(bodies()[1].messages.at(-2)).toMatchObject(attached)
  })

  test('gives Gemini its own signature back after a restart', async () => {
    const fake = await fakeOpenAI([call('now'), 'Noon.', 'Yes.'], { vendor: 'gemini' })
    onTestFinished(fake.close)
    const home = tempFolder()
    for (const text of ['Time?', 'Sure?']) {
      const { bot, say } = await testBot({
        home,
        plugins: [openai({ ...fake.settings, name: 'gemini' }), store(), clock],
      })
      await say(text)
      await bot.close()
    }
    const [, before, after] = fake.received.map(({ text }) => /"thought_signature":"([^"]+)"/.exec(text)?.[1])
    expect([before, after]).toEqual([expect.stringMatching(/=$/), before])
  })

  test('gives OpenRouter its signed reasoning back whole', async () => {
    const detail = (more) => chunk({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...more }] })
    const stream = eventStream([
      detail({ text: 'Hm' }),
      detail({ text: 'm.' }),
      detail({ signature: 'S' }),
      chunk({ content: 'Hi.' }, 'stop'),
    ])
    const { say, bodies } = await start(
      [wireReply(200, stream), 'Yes.'],
      { name: 'openrouter' },
      { vendor: 'openrouter' },
    )
    await say('Hi')
    await say('Sure?')
    expect(bodies()[1].messages.at(-2).reasoning_details).toEqual([
      { type: 'reasoning.text', index: 0, text: 'Hmm.', signature: 'S' },
    ])
  })
})

describe('the Responses API', () => {
  test.each([
    [{ preset: 'openai', defaultModel: 'gpt-5.4' }, '/v1/responses'],
    [{ preset: 'openai', defaultModel: 'gpt-4o' }, '/v1/chat/completions'],
    [{ name: 'openai', defaultModel: 'gpt-5.4' }, '/v1/chat/completions'],
    [{ api: 'responses' }, '/v1/responses'],
  ])('with %j, the path is %s', async (settings, path) => {
    const { say, fake } = await start(['Hi.'], settings)
    await say('Hi')
    expect(fake.received[0].path).toBe(path)
  })

  test('reasons without summaries for an organisation that may not have them', async () => {
    const message = 'Your organization must be verified to generate reasoning summaries.'
    const script = [wireReply(400, { error: { message } }), 'Hi.', 'Yes.']
    const { say, bodies } = await start(script, { api: 'responses', enableThinking: true })
    for (const text of ['Hi', 'Sure?']) await say(text)
    expect(bodies().map(({ reasoning }) => reasoning)).toEqual([
      { effort: 'medium', summary: 'auto' },
      { effort: 'medium' },
      { effort: 'medium' },
    ])
  })

  test('gets its encrypted reasoning back, until it can no longer read it', async () => {
    const unreadable = wireReply(400, { error: { message: 'The encrypted content could not be verified.' } })
    const script = [{ reasoning: 'Look it up.', ...call('now') }, 'Noon.', unreadable, 'Yes.', 'Yes.']
    const { say, bodies } = await start(script, { api: 'responses', enableThinking: true })
    for (const text of ['Time?', 'Sure?', 'Really?']) await say(text)
    expect(bodies().map(({ input }) => input.some((item) => item.encrypted_content))).toEqual([
      false,
      true,
      true,
      false,
      false,
    ])
  })
})

describe('a failure', () => {
  const saying = (status, message, headers) => wireReply(status, { error: { message } }, headers)

  test.each([
    'prompt too long; exceeded max context length by 12 tokens',
    'Input is too long for requested model.',
    'input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000',
    'Context size has been exceeded.',
    "This model's maximum context length is 8192 tokens.",
    'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).',
    'length of prompt_tokens (68957) must be less than max_seq_len (65536).',
    'max_total_tokens (33802) must be less than or equal to max_seq_len (32768)',
    'Input length 140000 exceeds the maximum allowed input length of 131072 tokens.',
    "The input (9000 tokens) is longer than the model's context length (8192 tokens).",
    'The number of tokens to keep from the initial prompt is greater than the context length',
    'prompt token count of 140000 exceeds the limit of 128000',
    '上下文过长',
    'Zu viele Wörter',
  ])('that says %j is an overflow', async (message) => {
    const { attempt } = await start([saying(400, message)], { overflowPhrases: ['zu viele wörter'] })
    await expect(attempt()).rejects.toMatchObject({ code: 'context_overflow' })
  })

  const limit = (retryAfterMs) => ({ code: 'provider_rate_limit', retryAfterMs })
  test.each([
    ['a short wait', saying(429, 'Slow down', { 'retry-after': '2' }), limit(2000)],
    ['a long wait', saying(429, 'Slow down', { 'retry-after': '3600' }), limit(3_600_000)],
    ['no wait', saying(429, 'Slow down'), limit(5000)],
    [
      'a limit in tokens',
      saying(429, 'The prompt is too long for your rate limit. Try again in 1.5s'),
      limit(1500),
    ],
    [
      'a quota for one minute',
      saying(429, 'You exceeded your current quota. Please retry in 12s.'),
      limit(12_000),
    ],
    [
      'a bill',
      saying(429, 'You exceeded your current quota, please check your plan and billing details.'),
      { code: 'provider_quota' },
    ],
    [
      'DashScope’s quota for one minute',
      saying(429, 'You exceeded your current quota. See https://help.aliyun.com/error-code#token-limit'),
      limit(5000),
    ],
    [
      'a bill as a 403',
      saying(403, 'Sorry, your account balance is insufficient'),
      { code: 'provider_quota' },
    ],
    ['a bill in Chinese', saying(429, '余额不足或无可用资源包,请充值。'), { code: 'provider_quota' }],
    [
      'a bad key as a 400',
      wireReply(400, [{ error: { message: 'Please pass a valid API key' } }]),
      { code: 'provider_auth' },
    ],
    [
      'no `error` field',
      wireReply(422, { detail: 'Bad seed' }),
      { message: expect.stringContaining('Bad seed') },
    ],
    [
      'a gateway’s page',
      wireReply(502, '<html><title>Bad Gateway</title>'),
      { retryable: true, message: expect.stringMatching(/: Bad Gateway\.$/) },
    ],
    [
      'a web site',
      wireReply(200, '<html><title>Welcome</title>'),
      { retryable: false, hint: expect.stringContaining('baseURL') },
    ],
    [
      'an error in the stream',
      wireReply(200, eventStream([{ error: { code: 502, message: 'Upstream' } }])),
      { code: 'provider_failed', retryable: true },
    ],
    [
      'a policy in the stream',
      wireReply(200, eventStream([{ error: { code: 'bio_policy', message: 'Not allowed' } }])),
      { code: 'provider_refused', retryable: false },
    ],
    [
      'a bill in the stream',
      wireReply(200, eventStream([{ error: { type: 'billing_error', message: 'See your plan' } }])),
      { code: 'provider_quota' },
    ],
    [
      'a bad key in a 200',
      wireReply(200, { error: { message: 'Invalid API key' } }),
      { code: 'provider_auth' },
    ],
  ])('with %s is told apart', async (_, reply, expected) => {
    await expect((await start([reply])).attempt()).rejects.toMatchObject(expected)
  })

  test.each([
    'Invalid schema at tools[0].function',
    "Invalid schema for function 'now'",
    "Bad json schema at 'properties.when'",
  ])(
    'that says %j names the tool',
    async (message) =>
      await expect((await start(() => saying(400, message))).say('Hi')).rejects.toThrow('the tool "now"'),
  )

  test('shows the service’s words, but never the key', async () => {
    const { say, fake } = await start([], { apiKey: 'sk-wrong-secret' }, { apiKey: 'right' })
    const error = await say('Hi').catch((error) => error)
    expect(explain(error)).toBe(
      'The provider "openai" refused the API key (401): Incorrect API key provided: [hidden]. Check its `apiKey`.',
    )
    expect([error.cause, fake.connections]).toEqual([undefined, 1])
  })

  test('of a missing key comes at first use, and names the variable', async () => {
    vi.stubEnv('GROQ_API_KEY', '')
    const { say } = await testBot({ plugins: [openai({ name: 'groq' })] })
    await expect(say('Hi')).rejects.toMatchObject({
      code: 'provider_auth',
      hint: expect.stringContaining('GROQ_API_KEY'),
    })
  })

  const seeing = {
    messages: [{ role: 'user', text: '', images: [{ mediaType: 'image/gif', data: btoa('GIF89a') }] }],
  }
  test.each([
    ['Zhipu', 400, "messages.content.type 参数非法，取值范围 ['text']"],
    ['Z.ai', 400, "messages.content.type is invalid, allowed values: ['text']"],
    ['DashScope', 400, 'The error info is [Unexpected item type in content].'],
    ['SiliconFlow', 400, 'The model is not a VLM (Vision Language Model).'],
    ['DeepSeek', 400, 'messages[1]: unknown variant `image_url`, expected `text`'],
    ['OpenRouter', 404, 'No endpoints found that support image input'],
  ])('in the words of %s is over the picture', async (_, status, message) => {
    const { attempt } = await start([saying(status, message)])
    await expect(attempt(seeing)).rejects.toMatchObject({ code: 'image_rejected' })
  })

  test('that only sounds like one over a picture costs the session none', async () => {
    const { attempt } = await start([saying(500, 'The model is still being provisioned')])
    await expect(attempt(seeing)).rejects.toMatchObject({ code: 'provider_failed' })
  })

  test('over a picture, from a model that cannot see, leaves the session usable', async () => {
    const { say, fake } = await start(() => 'Fine.', { name: 'deepseek' }, { vendor: 'deepseek' })
    await say({ text: 'Look', images: [{ data: Buffer.from('GIF89a') }] })
    expect([(await say('And now?')).text, fake.refusals.length]).toEqual(['Fine.', 1])
  })
})

describe('time limits', () => {
  async function* drip(count, end = '', pauseMs = 50) {
    for (let sent = 0; sent < count; sent++) yield await delay(pauseMs, ': alive\n\n')
    yield end
    await new Promise(() => {})
  }
  const ending = eventStream([chunk({ content: 'Hi.' }, 'stop'), '[DONE]'])

  test.each([
    ['before its headers', () => new Promise(() => {}), { idleTimeoutMs: 100 }],
    ['after them', wireReply(200, drip(1)), { idleTimeoutMs: 300 }],
    ['never, and never ends', wireReply(200, drip(10_000)), { timeoutMs: 300 }],
  ])('a service that goes quiet %s is given up on', async (_, line, settings) => {
    const hint = expect.stringContaining(Object.keys(settings)[0])
    await expect((await start([line], settings)).attempt()).rejects.toMatchObject({ retryable: true, hint })
  })

  test('a slow stream outlasts the idle limit, and is whole though the server never hangs up', async () => {
    const { attempt } = await start([wireReply(200, drip(40, ending))], { idleTimeoutMs: 1500 })
    expect((await attempt()).message.text).toBe('Hi.')
  })
})

test('the models on offer are listed', async () => {
  const { bot } = await start([])
  expect(await bot.call('model.list', { provider: 'openai' })).toMatchObject([
    { model: 'fake' },
    { model: 'fake-mini' },
  ])
})
