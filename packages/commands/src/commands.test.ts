import { explain } from '@hutch/core'
import models from '@hutch/plugin-models'
import { testBot } from '@hutch/testing/vitest'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import * as z from 'zod'
import {
  columns,
  complete,
  helpFor,
  helpList,
  matchCommand,
  readInput,
  runSlash,
  splitWords,
} from './index.js'

const echo = { offer: ['cli', 'chat'], description: 'Echo', run: (input) => input }
const actions = [
  {
    ...echo,
    name: 'note.add',
    role: 'member',
    private: true,
    input: z.strictObject({ text: z.string(), pinned: z.boolean().optional() }),
    command: { words: ['text...'] },
  },
  {
    ...echo,
    name: 'job.add',
    input: () =>
      z.strictObject({
        name: z.string(),
        timeZone: z.string().optional(),
        retries: z.int().optional(),
        notify: z.boolean().default(true),
        kind: z.enum(['stdio', 'http']).optional(),
        env: z.array(z.string()).optional(),
        run: z.array(z.string()).optional(),
      }),
    command: { words: ['name', 'run...'], short: { env: 'e' } },
  },
  {
    ...echo,
    name: 'note.import',
    input: z.object({ file: z.string() }),
    command: { words: ['file'], file: 'file' },
  },
]

async function chat() {
  const { bot } = await testBot({
    script: [],
    plugins: [models, { name: 'notes', setup: (ctx) => actions.map((action) => ctx.action(action)) }],
  })
  return (text, options) => runSlash(bot, text, options).catch((error) => ({ text: explain(error) }))
}

async function typed(...args) {
  const words = args.map((text) => ({ text }))
  const match = matchCommand(actions, words, { surface: 'cli' })
  return readInput(match.command, match.words, {
    surface: 'cli',
    readFile: async (name) => `text of ${name}`,
  })
}

test.each([
  'I don\'t like Bob\'s  "plan"',
  '他说“明天 开会”，别忘了',
  'use rm -rf with care -- really\n- one\n- two',
  "'tis C:\\Users\\me at -5 degrees",
  'pass --help to it',
])('free text reaches the action as typed: %s', async (text) => {
  expect(await (await chat())(`/note add ${text}`)).toMatchObject({ output: { text }, private: true })
})

test('a known flag is read beside free text, and quotes of any kind group words', async () => {
  const say = await chat()
  expect((await say('／Note add buy milk --pinned')).output).toEqual({ text: 'buy milk', pinned: true })
  expect((await say('/job add “每日 报告” --time-zone="Asia/Shanghai"')).output).toMatchObject({
    name: '每日 报告',
    timeZone: 'Asia/Shanghai',
  })
})

test.each([
  '/etc/hosts is empty',
  '/tmp is full',
  '/note.txt is gone',
  '// a comment',
  '/ 2',
  'see /help',
  '/tmp满了',
])('a message is no command: %s', async (text) => expect(await (await chat())(text)).toBeUndefined())

test('a slip gets the nearest command, in the language of the chat', async () => {
  const say = await chat()
  expect((await say('/modle list')).text).toBe('There is no command "/modle". Did you mean "/model"?')
  expect((await say('/model lst', { locale: 'zh' })).text).toContain('你是想输入“/model list”吗？')
  expect((await say('/job add')).text).toBe('NAME is missing. Usage: /job add NAME [RUN...]')
})

test("a member is shown, and may run, only members' commands", async () => {
  const say = await chat()
  const { text } = await say('/help', { user: 'ann' })
  expect(text).toContain('/note add')
  expect(text).not.toContain('/job add')
  expect((await say('/job add x', { user: 'ann' })).text).toBe('Only an owner may do that.')
  expect((await say('/help job add')).text).toContain('--no-notify')
})

test("the caller's own commands come before the bot's", async () => {
  const own = [{ name: 'model', description: 'Mine', run: () => 'mine' }]
  expect((await (await chat())('/model', { own })).text).toBe('mine')
})

test('a file is read on the command line, and never from a chat', async () => {
  expect(await typed('note', 'import', 'a.txt')).toEqual({ file: 'text of a.txt' })
  expect((await (await chat())('/note import a.txt')).output).toEqual({ file: 'a.txt' })
})

test('flags take the types of their fields', async () => {
  const line = 'job add -e A=1 -e B=2 --retries -1 --no-notify --kind HTTP daily -- npx -y --name'
  expect(await typed(...line.split(' '))).toEqual({
    name: 'daily',
    env: ['A=1', 'B=2'],
    retries: -1,
    notify: false,
    kind: 'http',
    run: ['npx', '-y', '--name'],
  })
})

test.each([
  ['job add x --retrys 2', 'There is no flag --retrys. Did you mean "--retries"?'],
  ['job add x --retries two', '--retries takes a number, not "two".'],
  ['job add x --kind --retries 2', '--kind needs a value.'],
  ['job add x --retries 1 --retries 2', '--retries is given twice.'],
  ['note import a b', '"b" is one word too many.'],
])('%s is refused with the cause', (line, cause) => expect(typed(...line.split(' '))).rejects.toThrow(cause))

test('a huge command is refused', async () => {
  expect((await (await chat())(`/note add ${'a '.repeat(500_000)}`)).text).toContain('Send it in parts.')
})

test('names, flags and choices are completed', () => {
  const lines = (line) => complete(line, actions).map((found) => found.line)
  expect(lines('/no')).toEqual(['/note add', '/note import'])
  expect(lines('/job add x --ti')).toEqual(['/job add x --time-zone'])
  expect(lines('/job add x --kind h')).toEqual(['/job add x --kind http'])
})

test('splitting loses nothing of any line', () => {
  const line = fc.string({ unit: fc.constantFrom(...' \n"\'“”a中=', '--x='), maxLength: 30 })
  const rejoined = (text) =>
    splitWords(text)
      .map(({ raw }) => raw)
      .join('')
  fc.assert(
    fc.property(line, (text) => rejoined(text) === text.trimEnd()),
    { seed: 1 },
  )
})

test('columns line up where a cell is Chinese', () => {
  expect(
    columns([
      ['日报', 'a'],
      ['daily', 'b'],
    ]),
  ).toBe('日报   a\ndaily  b')
})

test("a flag of the program's is listed once for a command that has it too", () => {
  const command = { ...echo, name: 'job', input: z.object({ agent: z.string().optional() }) }
  const help = helpFor(command, { surface: 'cli' }, [
    ['--agent NAME', 'Which'],
    ['--json', 'As JSON'],
  ])
  expect(help.match(/--\w+/g)).toEqual(['--agent', '--json'])
})

test('help in a chat folds a long family, and is in Chinese where that is asked for', () => {
  const command = (name, zh) => ({ name, description: 'Does it', zh, offer: ['chat'] })
  const commands = [
    command('stop', '停止'),
    ...['add', 'list', 'edit', 'run', 'drop'].map((verb) => command(`job.${verb}`)),
  ]
  const typing = { surface: 'chat', locale: 'zh' }
  expect(helpList(commands, typing)).toBe('- `/stop` 停止\n- `/job …` add, list, edit, run, drop')
  expect(helpList(commands.slice(1), typing).split('\n')).toHaveLength(5)
})
