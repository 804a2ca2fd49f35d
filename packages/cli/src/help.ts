import { type Command, columns, helpFor, helpList, offered, pathOf, type Word } from '@hutch/commands'
import { inspectConfig } from '@hutch/config'
import { HutchError } from '@hutch/core'
import { findCommand } from './find-command.js'
import { type Invocation, withBot } from './invocation.js'
import { print, report } from './output.js'
import { subcommands } from './subcommands.js'

const cli = { surface: 'cli' } as const

const commonFlags: [string, string][] = [
  ['--agent NAME', 'Use this agent in place of the first'],
  ['--config FILE', 'Use this file in place of config.json in the home folder'],
  ['--json', 'Print the result as JSON'],
]

function showCommand(command: Command, below: readonly Command[]) {
  const more = below.length > 0 ? `\n\nCommands:\n${helpList(below, cli)}` : ''
  print(helpFor(command, cli, commonFlags) + more)
}

/** A line for each first word, with the words that may follow it. */
function overview(commands: readonly Command[]): string {
  const families = new Map<string, Command[]>()
  for (const command of commands) {
    const [first = ''] = pathOf(command, 'cli')
    families.set(first, [...(families.get(first) ?? []), command])
  }
  const width = Math.max(
    30,
    process.stdout.columns - Math.max(...[...families.keys()].map(({ length }) => length)) - 5,
  )
  const lines = (text: string) => text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g')) ?? []
  const rows = [...families].flatMap(([first, family]) => {
    const about = family.find((command) => pathOf(command, 'cli').length === 1)?.description
    const seconds = new Set(family.flatMap((command) => pathOf(command, 'cli')[1] ?? []))
    const texts = [about ?? '', [...seconds].join(' | ')].flatMap(lines)
    return texts.map((text, index) => [index === 0 ? first : '', text])
  })
  return `${columns(rows, '  ')}\n\n\`hutch help COMMAND\` explains one, and \`hutch help --all\` lists them all.`
}

/** Prints the commands that start with `words`. All of them would fill several screens, so a person gets an overview. */
export function showGroup(group: readonly Command[], words: Word[]) {
  const texts = words.map(({ text }) => text)
  const path = texts.filter((text) => !text.startsWith('-'))
  const brief = path.length === 0 && process.stdout.isTTY && !texts.includes('--all')
  print(`Usage: ${['hutch', ...path].join(' ')} COMMAND\n\n${brief ? overview(group) : helpList(group, cli)}`)
  print(`\nEvery command takes --help, and:\n${columns(commonFlags, '  ')}`)
  if (path.length === 0) print('\nNew here? Run `hutch onboard`, then `hutch agent`.')
}

/** Prints the help that `words` ask for, with the commands of every plugin that loads. */
export async function showHelp(words: Word[], { config }: Invocation) {
  const topic = words[0]?.text === 'help' ? words.slice(1) : words
  const flag = topic[0]?.text
  if (flag?.startsWith('-') && !['--help', '-h', '--all'].includes(flag))
    throw new HutchError('command_unknown', `A command must come before ${flag}.`, {
      hint: 'See hutch help.',
    })
  const { bot, problems } = await inspectConfig(config)
  await withBot(bot, async () => {
    const commands = offered<Command>([...subcommands, ...bot.list('action')], cli)
    const match = findCommand(commands, topic)
    const below = commands.filter(({ name }) => name.startsWith(`${match.command?.name}.`))
    if (match.command) showCommand(match.command, below)
    else showGroup(match.group, topic)
  })
  if (problems.some(({ dormant }) => !dormant))
    report('\nThe config has a problem, so some commands may be missing. Run `hutch doctor`.', 'yellow')
}
