import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { call } from '@hutch/testing'
import { hutchPath, testHutch } from '@hutch/testing/binary'
import { describe, expect, test } from 'vitest'
import { testModel, withModel } from '../installation.fixture.js'

const png = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
)

const tools = {
  'tools.mjs': `import { definePlugin } from '@hutch/core'
import { z } from 'zod'
export default definePlugin({ name: 'tools', setup(ctx) {
  ctx.tool({ name: 'deploy', description: 'Deploy', input: z.object({}), run: () => 'Deployed' })
  ctx.tool({ name: 'slow', description: 'Slow', effect: 'write', run(_, turn) {
    turn.progress('Begun')
    return new Promise((resolve) => setTimeout(resolve, 600_000))
  } })
} })`,
}

const lastText = (model) => model.requests.at(-1).messages.at(-1).text

async function shell(hutch, line) {
  const child = spawn('sh', ['-c', line.replace('hutch', `node ${hutchPath()}`)], {
    env: hutch.env,
    cwd: hutch.project,
  })
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
  return { stdout, stderr }
}

test('a slash command given with -m is run, and is not sent to the model', async () => {
  const { hutch, model } = await withModel(() => 'Yes.')
  const say = (line, options) => hutch.json(['agent', '--continue', '-m', line], options)
  const { session } = await hutch.json('agent -m Hello')
  expect(await say('/model set openai other')).toMatchObject({ status: 'done', session })
  expect((await say('/skill list')).text).toContain('code-review')
  expect((await hutch.run('agent --continue -m /status')).stdout).toContain('openai other')
  expect(await hutch.run('agent --continue -m /new')).toMatchObject({ code: 1 })
  expect(model.requests).toHaveLength(1)

  await say('/review the plan')
  expect(lastText(model)).toContain('code-review')
  await say('/review', { input: 'A diff' })
  expect(lastText(model)).toMatch(/code-review.*A diff/s)
  await hutch.json('agent', { input: '/undo' })
  expect(lastText(model)).toContain('/undo')
})

test('the agent works on real files; only its answer is on stdout, and the session goes on', async () => {
  const edit = { name: 'write_file', args: { path: 'a.txt', content: '你好' } }
  const { hutch, model } = await withModel([{ text: 'Let me write.', calls: [edit] }, 'Written.', 'Yes.'])
  const first = await hutch.run(['agent', '-m', 'Write it'])
  expect(first).toMatchObject({
    code: 0,
    stdout: 'Written.\n',
    stderr: expect.stringContaining('write_file'),
  })
  expect(readFileSync(join(hutch.project, 'a.txt'), 'utf8')).toBe('你好')
  const [{ id }] = await hutch.json('session list')
  expect(await hutch.json('agent --continue --model openai/other -m Sure?')).toEqual({
    status: 'done',
    session: id,
    text: 'Yes.',
    usage: expect.objectContaining({ input: 10, output: 5 }),
  })
  expect(model.requests[2]).toMatchObject({ model: 'other', messages: { length: 5 } })
})

describe('input', () => {
  test('piped text is the message, or is added to it', async () => {
    const { hutch, model } = await withModel()
    await hutch.run('agent', { input: '\ufeff第一\n' })
    expect(lastText(model)).toMatch(/\n第一$/)
    await hutch.run(['agent', '-m', '--json'], { input: 'log' })
    expect(lastText(model)).toMatch(/--json\n\nlog$/)
    await shell(hutch, '(sleep 2; echo late) | hutch agent -m Read')
    expect(lastText(model)).toMatch(/Read\n\nlate$/)
  })

  test('pictures come from files and from the pipe', async () => {
    const { hutch, model } = await withModel(undefined, { project: { 'a.png': png, 'b.png': 'text' } })
    await hutch.run('agent -m Look -i a.png', { input: png })
    expect(model.received[0].text.match(/data:image\/png/g)).toHaveLength(2)
    expect((await hutch.run('agent -m Look -i b.png')).stderr).toContain('b.png is not a PNG')
  })

  test('-m does not wait for an input that stays open', async () => {
    const { hutch } = await withModel()
    expect(await hutch.start('agent -m Hi').finished).toMatchObject({
      code: 0,
      stdout: 'Hello\n',
      stderr: '',
    })
    expect(await shell(hutch, 'mkfifo open; exec <>open; hutch agent -m Hi; true')).toEqual({
      stdout: 'Hello\n',
      stderr: expect.stringContaining('--stdin waits for it'),
    })
  })
})

describe('output', () => {
  test("the model's text cannot steer the terminal", async () => {
    const sly = 'a\x1b]52;c;aGk=\x07\x1b[2J\x9b31m\rb'
    const { hutch } = await withModel([
      { text: sly, calls: [{ name: 'read_file', args: { path: sly } }] },
      sly,
      sly,
    ])
    const { stdout, stderr } = await hutch.run('agent -m Hi')
    const json = await hutch.run('agent -m Hi --json')
    for (const control of '\x1b\x07\x9b\r') expect(stdout + stderr + json.stdout).not.toContain(control)
    expect(JSON.parse(json.stdout).text).toBe(sly)
  })

  test('a long answer arrives whole, and a closed pipe is quiet', async () => {
    const long = `${'x'.repeat(999)}\n`.repeat(400)
    const { hutch } = await withModel(() => long)
    expect((await hutch.run('agent -m Hi')).stdout.trim()).toBe(long.trim())
    expect(await shell(hutch, 'hutch agent -m Hi </dev/null | head -c 3')).toEqual({
      stdout: 'xxx',
      stderr: '',
    })
  })

  test("a plugin's stray rejection is logged, and its forgotten timer holds nothing up", async () => {
    const source =
      'export default { name: "stray", setup() { Promise.reject(new Error("Oops")); setInterval(() => {}, 99) } }'
    const { hutch } = await withModel(undefined, { home: { 'stray.mjs': source } })
    expect(await hutch.run('agent -m Hi')).toMatchObject({
      code: 0,
      stdout: 'Hello\n',
      stderr: expect.stringContaining('Oops'),
    })
  })
})

test('with no terminal an approval is denied and both are told why; --yes allows it', async () => {
  const { hutch, model } = await withModel([call('deploy'), 'No.', call('deploy'), 'Done.'], { home: tools })
  const { stderr } = await hutch.run('agent -m Go')
  expect(stderr.match(/no terminal to ask in.*--yes/g)).toHaveLength(1)
  expect(lastText(model)).toContain('no terminal')
  await hutch.run('agent -m Go --yes')
  expect(lastText(model)).toBe('Deployed')
})

test.each([[['-m', 'Go on']], [[]]])(
  'after kill -9 in a tool call, --resume %j has a whole history',
  async (flags) => {
    const { hutch, model } = await withModel([call('slow'), 'Recovered.'], { home: tools })
    const running = hutch.start(['agent', '-m', 'The task'])
    await running.waitFor('Begun')
    await running.stop('SIGKILL')
    const [{ id }] = await hutch.json('session list')
    expect(await hutch.run(['agent', '--resume', id, ...flags])).toMatchObject({
      code: 0,
      stdout: 'Recovered.\n',
    })
    expect(model.refusals).toEqual([])
    expect(model.requests[1].messages.slice(0, 3)).toMatchObject([
      { role: 'user', text: expect.stringContaining('The task') },
      { role: 'assistant', toolCalls: [{ name: 'slow' }] },
      { role: 'tool', text: expect.stringMatching(/unknown|interrupted/i) },
    ])
  },
)

test('--continue finds its session behind a thousand newer ones of jobs and chats', async () => {
  const { hutch } = await withModel()
  const { session } = await hutch.json('agent -m Hi')
  const params = { messages: [{ role: 'user', content: 'A job' }] }
  const request = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'session/import', params })}\n`
  expect((await hutch.run('rpc', { input: request.repeat(1001) })).stdout).not.toContain('error')
  expect(await hutch.json('agent --continue -m More')).toMatchObject({ session })
})

test('Ctrl-C stops the turn, and leaves a session that can go on', async () => {
  const { hutch } = await withModel([call('slow'), 'Again.'], { home: tools })
  const running = hutch.start('agent -m Go --json')
  await running.waitFor('Begun')
  const { code, stdout } = await running.stop('SIGINT')
  expect([code, JSON.parse(stdout).status]).toEqual([130, 'stopped'])
  expect((await hutch.run('agent -c -m More')).stdout).toBe('Again.\n')
})

describe('a failure is one message, with its cause and its fix', () => {
  test.each([
    ['a bad key', (settings) => ({ providers: { openai: { ...settings, apiKey: 'sk-wrong-key' } } }), /key/i],
    ['a refused connection', (settings) => ({ providers: { openai: settings } }), /refused/i],
    ['a misspelt key', () => ({ providers: { openai: { apiKye: 'k' } } }), /openai\.apiKye.*"apiKey"/],
    [
      'a missing plugin',
      () => ({ plugins: { 'hutch-plugin-jira': {} } }),
      /not installed\.\n.*hutch plugin add/,
    ],
  ])('%s', async (name, configure, cause) => {
    const model = await testModel()
    if (name === 'a refused connection') await model.close()
    const hutch = testHutch({ config: configure(model.settings) })
    const { code, stdout, stderr, ms } = await hutch.start('agent -m Hi').finished
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' })
    expect(stderr).toMatch(/^hutch: .+\n(.+\n)?$/)
    expect(stderr).toMatch(cause)
    expect(stderr).not.toContain('sk-wrong-key')
    // A loaded machine may be slow to start any command, and that part is not ours.
    const baseline = (await hutch.run('help')).ms
    expect(ms).toBeLessThan(3000 + 2 * baseline)
  })

  test('an unknown session, flag or agent', async () => {
    const { hutch, model } = await withModel()
    expect((await hutch.run('agent --resume nope -m Hi')).stderr).toContain('There is no session "nope"')
    expect((await hutch.run('agent --mesage Hi')).stderr).toContain('Did you mean "--message"?')
    expect((await hutch.run('agent --agent mian -m Hi')).stderr).toContain('Did you mean "main"?')
    expect(model.received).toEqual([])
  })
})

test('with no key and no terminal it plays the tour, but never in answer to a message', async () => {
  const hutch = testHutch()
  const { code, stdout, stderr } = await hutch.start('agent').finished
  expect(code).toBe(0)
  expect(stdout).toMatch(/OPENAI_API_KEY.*model is scripted.*guests \* 2/s)
  expect(stderr).not.toContain('✗')
  for (const failed of [await hutch.run('agent -m Hi'), await hutch.run('agent', { input: 'Sum this up' })])
    expect(failed).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('hutch onboard') })
})
