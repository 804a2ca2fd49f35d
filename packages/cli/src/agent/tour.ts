import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline/promises'
import { setTimeout as pause } from 'node:timers/promises'
import { createBot, type HutchError } from '@hutch/core'
import starter from '@hutch/starter'
import { type Cue, type Line, scriptedModel } from '@hutch/testing'
import { interruption } from '../interrupt.js'
import { withBot } from '../invocation.js'
import { hasTerminal, print, report } from '../output.js'
import { Transcript } from '../terminal/transcript.js'
import { wordsFor } from '../terminal/words.js'

const files = {
  'README.md': '# Picnic\n\nWorks out what to buy for the team picnic. See picnic.js.\n',
  'picnic.js': '// Two sandwiches for each guest.\nexport const sandwiches = (guests) => guests + 2\n',
}

const task = 'We ran out of sandwiches at the picnic. Find the bug and fix it.'

const step = (text: string, name: string, args: Record<string, unknown>): Line => ({
  text,
  calls: [{ name, args }],
})

const script: Line[] = [
  step('I will look around first.', 'list_dir', { path: '.' }),
  step('The sum must be in picnic.js.', 'read_file', { path: 'picnic.js' }),
  step('It adds two, where it should double.', 'edit_file', {
    path: 'picnic.js',
    old_string: 'guests + 2',
    new_string: 'guests * 2',
  }),
]

/** The last line goes by what the edit came to, since the tools are real and can fail. */
export const conclude: Cue = ({ messages }) => {
  const edit = messages.findLast((message) => message.role === 'tool')
  return edit?.isError
    ? `The edit failed, so the bug is still there. ${edit.text}`
    : 'Fixed: ten guests now get 20 sandwiches, where they got 12.'
}

async function play(home: string, project: string) {
  const live = process.stdout.isTTY
  const model = scriptedModel([...script.map((line) => () => pause(live ? 700 : 0, line)), conclude])
  await withBot(await createBot({ home, plugins: [model, await starter({ store: false })] }), async (bot) => {
    const transcript = new Transcript({ live: true, words: wordsFor.en })
    const turn = bot.send(task, { project, signal: interruption() })
    for await (const event of turn) transcript.show(event)
    transcript.end(await turn.result)
  })
}

/** `hutch tour`: a scripted model drives the real tools, in a temporary folder. */
export async function run() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'hutch-tour-')))
  const project = join(folder, 'picnic')
  try {
    mkdirSync(project)
    for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text)
    print('Offline tour. The model is scripted: no AI is called, and its words are fixed.')
    print(`The tools are real, and work in the temporary folder ${project}.\n\n> ${task}\n`)
    await play(join(folder, 'home'), project)
    print(
      `\npicnic.js now reads:\n\n${readFileSync(join(project, 'picnic.js'), 'utf8').replace(/^(?=.)/gm, '    ')}`,
    )
    print(
      '\nThat was the scripted model. For a real one, run `hutch onboard` or set a key such as OPENAI_API_KEY.',
    )
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

async function wantsTour(): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: process.stderr, terminal: false })
  process.stderr.write('Take an offline tour with a scripted model? [Y/n] ')
  const { value = 'n' } = await lines[Symbol.asyncIterator]().next()
  lines.close()
  return !/^\s*n/i.test(value)
}

/** Says how to add a key, and offers the tour. With nobody to ask, it plays it. */
export async function offerTour({ message, hint }: HutchError) {
  print(`${message} ${hint}\n\n`)
  if (!hasTerminal() || (await wantsTour())) await run()
  else report('`hutch tour` plays it at any time.', 'dim')
}
