import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { call } from '@hutch/testing'
import { hutchPath } from '@hutch/testing/binary'
import { needsProgram, tempFolder } from '@hutch/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { withModel } from '../installation.fixture.js'

const tools = {
  'tools.mjs': `import { existsSync } from 'node:fs'
export default { name: 'tools', setup(ctx) {
  ctx.tool({ name: 'deploy', description: 'Deploy', input: { type: 'object' }, run: () => 'Deployed' })
  ctx.tool({ name: 'wipe', description: 'Wipe', input: { type: 'object' }, run: () => 'Wiped',
    effect: ({ table }) => ({ effect: 'external', preview: table }) })
  ctx.tool({ name: 'slow', description: 'Slow', effect: 'read', async run(_, turn) {
    turn.progress('Begun')
    while (!existsSync('go') && !turn.signal.aborted) await new Promise((resolve) => setTimeout(resolve, 20))
    return 'Ended'
  } })
} }`,
}

async function terminal(context, script, line = 'agent --plain') {
  const program = needsProgram(context, 'tmux')
  const { hutch, model } = await withModel(script, { home: tools })
  const socket = join(tempFolder(), 'tmux')
  const tmux = (...args) =>
    execFileSync(program, ['-u', '-S', socket, ...args], {
      env: hutch.env,
      cwd: hutch.project,
      encoding: 'utf8',
    })
  tmux('new-session', '-d', '-x', '120', '-y', '80', `node ${hutchPath()} ${line}; echo "Exited $?"; cat`)
  onTestFinished(() => void tmux('kill-server'))
  const screen = () => tmux('capture-pane', '-p').trimEnd()
  return {
    hutch,
    model,
    press: (key) => tmux('send-keys', key),
    type: (text) => tmux('send-keys', '-l', `${text}\r`),
    sees: (pattern) => expect.poll(screen, { timeout: 30_000 }).toMatch(pattern),
  }
}

const said = (request) => request.messages.filter(({ role }) => role === 'user').map(({ text }) => text)

test('a person talks, pastes, uses slash commands and leaves with the way back', async (context) => {
  const { type, sees, press, model } = await terminal(context, ['One.', 'Two.'], 'agent --plain --model big')
  await sees(/openai big.*\n>$/)
  type('你好\rsecond line')
  await sees(/One\.\n>$/)
  expect(said(model.requests[0])).toEqual([expect.stringContaining('你好\nsecond line')])
  type('/status')
  await sees(/Turns: 1.*>$/s)
  type('/help')
  await sees(/\/new .*\/model list.*>$/s)
  type('/new')
  await sees(/new session\.\n>$/)
  type('/etc/hosts is empty')
  await sees(/Two\.\n>$/)
  expect(model.requests[1]).toMatchObject({
    model: 'big',
    messages: [{ text: expect.stringContaining('/etc/hosts') }],
  })
  press('C-d')
  await sees(/hutch agent --resume \w+\nExited 0/)
})

test('an approval shows the call, and takes yes or a reason', async (context) => {
  const script = [call('deploy', { to: 'prod\x1b[2K' }), 'Held.', call('deploy'), 'Shipped.']
  const { type, sees, model } = await terminal(context, script)
  await sees(/>$/)
  type('Go')
  await sees(/to: prod\\u001b\[2K\nAllow deploy\?.*\n\[y\] yes.*\[n\] no:$/)
  type('not on Friday')
  await sees(/Held\.\n>$/)
  expect(model.requests[1].messages.at(-1).text).toContain('not on Friday')
  type('Now')
  await sees(/no:$/)
  type('y')
  await sees(/✓ Deployed\nShipped/)
})

test('an approval shows the arguments that its preview leaves out, and takes a Chinese yes', async (context) => {
  const { type, sees } = await terminal(context, [call('wipe', { table: 'users', force: true }), 'Gone.'])
  await sees(/>$/)
  type('Go')
  await sees(/│ users\n│ force: true\n.*no:$/s)
  type('允许')
  await sees(/✓ Wiped/)
})

test('Ctrl-C stops a turn and stays, and typing steers one', async (context) => {
  const { type, sees, press, model, hutch } = await terminal(context, [
    call('slow'),
    call('slow'),
    'Steered.',
  ])
  await sees(/>$/)
  type('Go')
  await sees(/Begun$/)
  press('C-c')
  await sees(/Stopped\.\n>$/)
  type('Again')
  await sees(/Again.*Begun$/s)
  type('Be brief')
  await sees(/next step/)
  execFileSync('touch', ['go'], { cwd: hutch.project })
  await sees(/Steered\.\n>$/)
  expect(said(model.requests[2]).at(-1)).toContain('Be brief')
})

test('onboarding asks in the chosen language, keeps what was typed after a slip, and offers the chats once', async (context) => {
  const { type, sees, press, model, hutch } = await terminal(context, () => 'OK', 'onboard')
  async function answer(question, text = '') {
    await sees(new RegExp(`◆ +${question}`))
    type(text)
  }
  await sees(/◆ +Language/)
  press('Down')
  type('')
  await answer('使用哪家')
  await answer('OpenAI 的 API 密钥', 'sk-wrong')
  await answer('模型', 'big')
  await answer('仍然保留')
  await answer('使用哪家')
  await answer('OpenAI 的 API 密钥')
  await answer('模型')
  await answer('你的时区')
  await answer('还要接入')
  await sees(/开始对话：hutch agent.*Exited 0/s)
  expect(model.requests.at(-1).model).toBe('big')
  expect(await hutch.json('config show agents.main')).toMatchObject({ locale: 'zh', model: 'big' })
})

test('the help fits a terminal, and --all lists every command', async (context) => {
  await (await terminal(context, [], 'help')).sees(/^Usage: .*cron +list \| add.*Exited 0/s)
  await (await terminal(context, [], 'help --all')).sees(/memory add TEXT.*Exited 0/s)
})

test('one message asks for its approval at a terminal', async (context) => {
  const { type, sees } = await terminal(context, [call('deploy'), 'Shipped.'], 'agent -m Go')
  await sees(/no:$/)
  type('y')
  await sees(/Shipped\..*Exited 0/s)
})
