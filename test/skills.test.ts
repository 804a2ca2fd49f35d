import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import gateway from '@hutch/plugin-gateway'
import sandbox from '@hutch/plugin-sandbox'
import { call } from '@hutch/testing'
import { testHutch } from '@hutch/testing/binary'
import { fakeChannel } from '@hutch/testing/channel'
import { fakeOpenAI } from '@hutch/testing/openai'
import { needsProgram } from '@hutch/testing/vitest'
import { expect, onTestFinished, test, vi } from 'vitest'
import { skillFile, skillsBot } from '../packages/plugin-skills/test/skills-bot.js'

async function installation(script, home) {
  const fake = await fakeOpenAI(script)
  onTestFinished(() => fake.close())
  return { fake, hutch: testHutch({ config: { providers: { openai: fake.settings } }, home }) }
}

test("a skill's script runs in the sandbox, which keeps its folder read-only and the keys out of sight", async (context) => {
  needsProgram(context, 'bwrap')
  const runScript = ({ messages }) => call('shell', { command: /Run (\S+)/.exec(messages.at(-1).text)[1] })
  const { fake, hutch } = await installation([call('use_skill', { name: 'greet' }), runScript, 'Done.'], {
    '.env': 'KEY=dummy-key',
    'skills/greet/SKILL.md': skillFile('greet', 'Greets', '', 'Run {baseDir}/scripts/hi.sh'),
    'skills/greet/scripts/hi.sh': '#!/bin/sh\necho hello; cd "$(dirname "$0")"; touch x; cat ../../../.env',
  })
  chmodSync(join(hutch.home, 'skills/greet/scripts/hi.sh'), 0o755)
  expect((await hutch.run(['agent', '-m', 'Greet me'])).code).toBe(0)
  const { text } = fake.requests.at(-1).messages.at(-1)
  expect(text).toMatch(/hello.*Read-only/s)
  expect(text).not.toContain('dummy-key')
})

test("in a member's chat, a command can read a skill but not its .env", async (context) => {
  needsProgram(context, 'bwrap')
  const files = { 'skills/a/SKILL.md': skillFile('a', 'A'), 'skills/a/.env': 'KEY=dummy-key' }
  const script = ({ messages }) =>
    messages.length > 1
      ? messages.at(-1).text
      : call('shell', { command: `cd ${home}/skills/a; cat SKILL.md .env` })
  const { say, home } = await skillsBot(files, { script, plugins: [sandbox()] })
  const { text } = await say('Go', { user: 'ann' })
  expect(text).toContain('Steps of a')
  expect(text).not.toContain('dummy-key')
})

test('hutch agent skills list shows each skill, and why one was skipped', async () => {
  const hutch = testHutch({
    home: { 'skills/pdf/SKILL.md': skillFile('pdf', 'Fill forms'), 'skills/torn/SKILL.md': '---\nname: x' },
  })
  expect(await hutch.json('agent skills list')).toContainEqual(
    expect.objectContaining({ name: 'pdf', description: 'Fill forms' }),
  )
  expect((await hutch.run('agent skills list')).stdout).toMatch(/^pdf +home +Fill forms$.*^torn.*no end/ms)
})

test('/review in a group chat is answered by a turn that has the skill', async () => {
  const channel = fakeChannel({ allowFrom: ['*'] })
  const { bot, lastMessage } = await skillsBot({}, { script: ['Looks good.'], plugins: [channel, gateway()] })
  await bot.serve()
  await channel.say('ann', '/review the plan', { chat: 'team' })
  await vi.waitFor(() => expect(channel.texts('team')).toEqual(['Looks good.']), 20_000)
  expect(lastMessage()).toMatchObject({
    text: 'the plan',
    attached: { skill: expect.stringContaining('code-review') },
  })
})
