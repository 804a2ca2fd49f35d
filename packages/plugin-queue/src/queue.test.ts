import { existsSync, readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import queue from '@hutch/plugin-queue'
import { tempFolder, testBot } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'
import * as z from 'zod'

const read = (path) => JSON.parse(readFileSync(path, 'utf8'))
const envelope = ({ request_id }, output) => JSON.stringify({ request_id, status: 'ok', output })
const answer = (need, output) => writeFileSync(need.expected_response_file, envelope(need, output))

async function start({ config, home } = {}) {
  const ran = []
  const setup = (ctx) =>
    ctx.tool({ name: 'note', description: 'Note', effect: 'write', run: (args) => `Note ${ran.push(args)}` })
  const chat = await testBot({ home, plugins: [queue(config), { name: 'tools', setup }] })
  return {
    ...chat,
    ran,
    ask: async (text) => (await chat.say(text)).wait.data,
    resume: (id) => chat.bot.call('resume', { id }),
  }
}

test('a turn with a tool call goes through files, and resuming twice changes nothing', async () => {
  const { ask, resume, ran, home, bot } = await start()
  const first = await ask('Note the time')
  expect(first).toMatchObject({
    status: 'need_agent_response',
    request_file: join(home, 'queue/requests/req_000001.json'),
  })
  expect(read(first.request_file)).toMatchObject({
    request_id: 'req_000001',
    run_id: 'test',
    type: 'chat',
    user_prompt: 'Note the time',
  })
  expect(await resume()).toMatchObject(first)

  answer(first, { tool_calls: [{ name: 'note', arguments: { at: 9 } }] })
  const [second, again] = await Promise.all([resume(), resume('req_000001')])
  expect([again, ran]).toEqual([second, [{ at: 9 }]])
  expect(read(second.request_file).structured_input.messages.at(-1)).toEqual({
    role: 'tool',
    name: 'note',
    text: 'Note 1',
  })

  answer(second, { text: '记好了。' })
  expect(await resume()).toMatchObject({ status: 'done', text: '记好了。' })
  expect([await resume(), (await resume('test')).text, await bot.call('requests.list')]).toEqual([
    { status: 'idle' },
    '记好了。',
    [],
  ])
})

test.each([
  ['{"request_id": oops}', 'not JSON'],
  ['{"text":"Hi"}', 'request_id'],
  [envelope({ request_id: 'req_000009' }, { text: 'Hi' }), 'It must be "req_000001"'],
  [envelope({ request_id: 'req_000001' }, { text: 5 }), 'output.text'],
  [envelope({ request_id: 'req_000001' }, { tool_calls: [{ name: 'nope' }] }), 'output.tool_calls.0.name'],
  [envelope({ request_id: 'req_000001' }, { tool_calls: [{ name: 'nope' }] }), '"nope"'],
  ['{"request_id":"req_000001","status":"done"}', '"done"'],
])('%s gets a repair request with the exact errors', async (text, errors) => {
  const { ask, resume } = await start()
  writeFileSync((await ask('Hi')).expected_response_file, text)
  const repair = await resume()
  expect(read(repair.request_file)).toMatchObject({
    request_id: 'req_000002',
    type: 'repair_invalid_json',
    structured_input: {
      original_request_id: 'req_000001',
      invalid_response: text,
      errors: expect.stringContaining(errors),
    },
  })
  answer(repair, { text: 'Hello.' })
  expect((await resume()).text).toBe('Hello.')
})

test('a file is waited for wherever its writing has got to, but not for ever', async () => {
  const { ask, resume } = await start()
  const need = await ask('Hi')
  const whole = Buffer.from(
    `\ufeff${JSON.stringify({ request_id: need.request_id, status: 'OK', error: null, output: { text: '你好 "a"\n' } }, null, 1).replaceAll('\n ', '\r\n')}`,
  )
  for (let length = 3; length < whole.length; length++) {
    writeFileSync(need.expected_response_file, whole.subarray(0, length))
    expect((await resume()).request_id, `${length} bytes`).toBe(need.request_id)
  }
  writeFileSync(need.expected_response_file, whole)
  expect((await resume()).text).toBe('你好 "a"\n')

  const next = await ask('Again')
  writeFileSync(next.expected_response_file, '{"request_id"')
  utimesSync(next.expected_response_file, 0, 0)
  expect(read((await resume()).request_file).type).toBe('repair_invalid_json')
})

test('repairs come to an end, and so does a request that is skipped', async () => {
  const { ask, resume } = await start()
  let need = await ask('Hi')
  for (let repair = 0; repair < 3; repair++) {
    answer(need, 5)
    need = await resume()
  }
  answer(need, 5)
  await expect(resume()).rejects.toThrow('the last of 3 repairs')
  need = await ask('Hi')
  writeFileSync(
    need.expected_response_file,
    JSON.stringify({ request_id: need.request_id, status: 'skipped', error: 'Not today.' }),
  )
  await expect(resume()).rejects.toThrow('skipped req_000005. It said: "Not today."')
})

test('submit writes only a valid response, and only once', async () => {
  const { ask, resume, bot } = await start()
  const need = await ask('Hi')
  const submit = (output) =>
    bot.call('responses.submit', { id: need.request_id, response: JSON.parse(envelope(need, output)) })
  expect(await submit({})).toMatchObject({ valid: false })
  expect(existsSync(need.expected_response_file)).toBe(false)
  await submit({ text: 'Hello.' })
  expect(await bot.call('responses.validate', { id: need.request_id })).toMatchObject({ valid: true })
  await resume()
  await expect(submit({ text: 'Other.' })).rejects.toThrow('answered already')
})

test("a structured task carries its run and input, and a caller's own rule gets a repair too", async () => {
  const { bot } = await start()
  const output = z.object({ id: z.string().refine((id) => id === 'p1', 'Unknown persona') })
  const data = { run_id: 'run1', stage: 'rounds', input: { round: 1 } }
  const pick = () =>
    bot
      .generate({ purpose: 'pick', prompt: 'Pick', output, key: 'run1/1', data })
      .catch((error) => error.wait.data)
  const first = await pick()
  expect(read(first.request_file)).toMatchObject({
    run_id: 'run1',
    type: 'pick',
    stage: 'rounds',
    structured_input: { round: 1 },
  })
  answer(first, { id: 'p9' })
  const second = await pick()
  expect(read(second.request_file)).toMatchObject({
    type: 'repair_invalid_json',
    user_prompt: expect.stringContaining('Unknown persona'),
  })
  answer(second, { id: 'p1' })
  expect((await pick()).value).toEqual({ id: 'p1' })
})

test('a run that is discarded no longer has requests', async () => {
  const { bot } = await start()
  await bot.generate({ purpose: 'pick', prompt: 'Pick', data: { run_id: 'run1' } }).catch(() => {})
  expect(await bot.call('requests.list')).toHaveLength(1)
  await bot.hook('runDiscard', { run: 'run1' }, bot.scope())
  expect(await bot.call('requests.list', { all: true })).toEqual([])
})

test('calls made together get a request each, also without keys', async () => {
  const { bot } = await start()
  const all = () =>
    Promise.all(
      ['a', 'b', 'c'].map((prompt) =>
        bot.generate({ purpose: 'echo', prompt }).catch((error) => error.wait.data),
      ),
    )
  for (const need of await all()) answer(need, read(need.request_file).user_prompt.toUpperCase())
  expect((await all()).map(({ value }) => value)).toEqual(['A', 'B', 'C'])
})

test("an old folder's responses are never taken for new ones, and erasing a session removes its files", async () => {
  const home = tempFolder({
    'queue/responses/req_000001.json': envelope({ request_id: 'req_000001' }, { text: 'Stale.' }),
  })
  const { ask, bot } = await start({ home })
  const need = await ask('Hi')
  expect(need.request_id).toBe('req_000002')
  await bot.stop('test')
  expect(await bot.call('requests.list')).toEqual([])
  await bot.sessions.erase('test', bot.scope())
  expect([existsSync(need.request_file), await bot.call('requests.list', { all: true })]).toEqual([false, []])
})

test('a command answers by itself, is repaired, and sees no key', async () => {
  process.env.DUMMY_API_KEY = 'dummy'
  const script = `
    const task = JSON.parse(require('fs').readFileSync(0, 'utf8').split('\\n')[2])
    if (task.type === 'repair_invalid_json') console.log('\`\`\`json\\n{"tool_calls":[{"name":"note"}]}\\n\`\`\`')
    else if (task.structured_input.messages.length === 1) console.log('Sure!')
    else console.log(JSON.stringify({ text: 'Key: ' + process.env.DUMMY_API_KEY }))`
  const { say, ran } = await start({ config: { command: [process.execPath, '--eval', script] } })
  expect([(await say('Note it')).text, ran.length]).toEqual(['Key: undefined', 1])
})

test('a command that is missing is named', async () => {
  const { say } = await start({ config: { command: ['no-such-agent'] } })
  await expect(say('Hi')).rejects.toMatchObject({ message: 'no-such-agent is not installed.' })
})

test("erasing a user removes a group's settled requests, which quote them", async () => {
  const { say, resume, bot } = await start()
  const need = (await say('My secret', { user: 'ann', audience: 'team' })).wait.data
  answer(need, { text: 'Noted.' })
  await resume()
  await bot.hook('userErase', { user: 'ann' }, bot.scope({ user: 'ann' }))
  expect([existsSync(need.request_file), await bot.call('requests.list', { all: true })]).toEqual([false, []])
})

test('a response in UTF-16 is read, and one in another encoding is never garbled', async () => {
  const { ask, resume } = await start()
  const first = await ask('Hi')
  writeFileSync(first.expected_response_file, `\ufeff${envelope(first, { text: '订单' })}`, 'utf16le')
  expect((await resume()).text).toBe('订单')
  const second = await ask('Again')
  writeFileSync(second.expected_response_file, envelope(second, { text: 'café' }), 'latin1')
  utimesSync(second.expected_response_file, 0, 0)
  expect(read((await resume()).request_file).user_prompt).toContain('UTF-8')
})

test('two resumes at once both give the end of the turn', async () => {
  const { ask, resume } = await start()
  answer(await ask('Hi'), { text: 'Hello.' })
  expect(await Promise.all([resume('test'), resume('test')])).toMatchObject([
    { text: 'Hello.' },
    { text: 'Hello.' },
  ])
})

test("resume --yes approves in its caller's name, and not the asker's", async () => {
  const approvers = []
  function setup(ctx) {
    ctx.tool({ name: 'send', description: 'Send', run: () => 'Sent' })
    ctx.observe('toolDecision', ({ by }) => void approvers.push(by))
  }
  const { say, bot } = await testBot({ plugins: [queue(), { name: 'tools', setup }] })
  answer((await say('Send it', { user: 'ann' })).wait.data, { tool_calls: [{ name: 'send', arguments: {} }] })
  await bot.call('resume', { yes: true }, { surface: 'cli' })
  expect(approvers).toEqual(['self'])
})
