import {
  asksForHelp,
  type Command,
  fieldsOf,
  pathOf,
  printResult,
  readFields,
  readInput,
  type Word,
} from '@hutch/commands'
import { type Action, type Bot, HutchError } from '@hutch/core'
import { findCommand } from './find-command.js'
import { interruption } from './interrupt.js'
import { type Invocation, openBot, toInvocation, withBot } from './invocation.js'
import { print, printJson, report } from './output.js'
import { adoptProxies } from './proxies.js'
import type { Subcommand } from './subcommand.js'
import { subcommands } from './subcommands.js'

const cli = { surface: 'cli' } as const
const help = () => import('./help.js')

/** Takes the flags that every command has out of the words, wherever they stand before a `--`. */
function readCommonFlags(args: string[]) {
  const [string, boolean] = [{ type: 'string' }, { type: 'boolean' }] as const
  // The message is listed so that one which looks like a flag is passed over.
  const options = { config: string, agent: string, json: boolean, message: { ...string, short: 'm' } }
  const { tokens } = process
    .getBuiltinModule('node:util')
    .parseArgs({ args, options, strict: false, tokens: true })
  const flags: { config?: string; agent?: string; json?: boolean } = {}
  const taken = new Set<number>()
  for (const token of tokens) {
    if (token.kind !== 'option') continue
    const { name, value, index } = token
    if (name === 'json') flags.json = value !== 'false'
    else if (name !== 'config' && name !== 'agent') continue
    else if (!value || value.startsWith('--'))
      throw new HutchError('input_invalid', `--${name} needs a value.`)
    else flags[name] = value
    taken.add(index)
    if (token.inlineValue === false) taken.add(index + 1)
  }
  return { flags, words: args.filter((_, index) => !taken.has(index)).map((text): Word => ({ text })) }
}

/** The CLI's own command that the words name. `agent prompt` is not `agent`, and is left to the actions. */
function findOwn(words: Word[]): Subcommand | undefined {
  return subcommands.find((command) => {
    const path = pathOf(command, 'cli')
    const next = words[path.length]?.text ?? '-'
    return (
      path.every((word, index) => words[index]?.text === word) &&
      (command.command?.words || next.startsWith('-'))
    )
  })
}

function finish(output: unknown, text: () => string, failed: boolean | undefined, { json }: Invocation) {
  if (failed) process.exitCode = 1
  if (output === undefined) return
  if (json) printJson(output)
  else print(text())
}

async function runOwn(command: Subcommand, words: Word[], invocation: Invocation) {
  const input = command.open ? { words } : readFields(command, words, cli)
  const handler = await command.load()
  const output = await handler.run(input as never, invocation)
  finish(output, () => handler.print?.(output) ?? String(output), handler.failed?.(output), invocation)
}

async function runAction(bot: Bot, action: Action, words: Word[], invocation: Invocation) {
  const { agent, project } = invocation
  const readFile = async (name: string) => (await import('./input.js')).readTextInput(name)
  // An action that has a field called `agent` gets the flag too.
  const passed =
    agent && fieldsOf(action).some(({ name }) => name === 'agent') ? [{ text: `--agent=${agent}` }] : []
  const input = await readInput(action, [...passed, ...words], { ...cli, project, readFile })
  const asker = {
    ...cli,
    agent,
    project,
    signal: interruption(),
    progress: (text: string) => report(text, 'dim'),
  }
  const output = await bot.call(action.name, input, asker)
  const caller = { ...cli, locale: bot.scope(asker).locale }
  finish(output, () => printResult(action, output, caller), action.failed?.(output), invocation)
}

/** Whether the words can only be a request for help, or a slip in a command that must work on a broken config. */
function needsNoBot(words: Word[]): boolean {
  const [first = 'help'] = words.map(({ text }) => text)
  return ['help', 'config', 'plugin'].includes(first) || first.startsWith('-') || asksForHelp(words, cli)
}

/** Runs the command that `args` name. */
export async function dispatch(args: string[]): Promise<void> {
  const { flags, words } = readCommonFlags(args)
  const invocation = toInvocation(flags)
  adoptProxies(invocation.config)
  if (/^(--version|-v|-V)$/.test(words[0]?.text ?? '')) words[0] = { text: 'version' }
  if (/^(-m|--message)\b/.test(words[0]?.text ?? '')) words.unshift({ text: 'agent' })
  const own = asksForHelp(words, cli) ? undefined : findOwn(words)
  if (own) return runOwn(own, words.slice(pathOf(own, 'cli').length), invocation)
  if (needsNoBot(words)) return (await help()).showHelp(words, invocation)

  await withBot(await openBot(invocation), async (bot) => {
    const actions = bot.list('action')
    const off = Object.keys(invocation.config.catalogue).filter(
      (name) => !bot.plugins.some((on) => on.name === name),
    )
    const match = findCommand<Command>([...subcommands, ...actions], words, off)
    if (!match.command) return (await help()).showGroup(match.group, words)
    const action = actions.find((candidate) => candidate === match.command)
    if (action) return runAction(bot, action, match.words, invocation)
    return runOwn(match.command as Subcommand, match.words, invocation)
  })
}
