import { createInterface } from 'node:readline'
import { print, report, reportError } from '../output.js'
import { readAnswer } from './approval.js'
import type { Conversation } from './conversation.js'
import { showRequest } from './plain-approval.js'
import { Transcript } from './transcript.js'
import type { Words } from './words.js'

// Nobody types two lines this fast, so lines that come together were pasted, and are one message.
const pasteMs = 15

/** Draws a conversation line by line, on any terminal, until it is closed. */
export async function plainPrompt(conversation: Conversation, words: Words): Promise<void> {
  const transcript = new Transcript({ live: true, words })
  const lines = createInterface({
    input: process.stdin,
    output: process.stderr,
    terminal: process.env.TERM !== 'dumb',
    completer: (line: string) => [conversation.complete(line).map((found) => found.line), line],
  })
  let open = true
  let commands = 0
  let warned = false
  let pasted: string[] = []

  function prompt(text = '> ') {
    lines.setPrompt(text)
    if (open) lines.prompt(true)
  }

  async function submit() {
    const text = pasted.join('\n')
    pasted = []
    lines.setPrompt('')
    commands++
    await conversation.submit(text)
    commands--
    if (!conversation.running && commands === 0) prompt()
  }

  function clearLine() {
    if (lines.terminal) for (const name of ['e', 'u']) lines.write(null, { ctrl: true, name })
  }

  function interrupt() {
    const typed = lines.line
    if (conversation.stop() || commands > 0) return
    if (typed) return clearLine()
    if (warned) return lines.close()
    warned = true
    report(`\n${words.again}`, 'dim')
    prompt()
  }

  conversation
    .on('event', (event) => transcript.show(event))
    .on('ended', (result) => transcript.end(result))
    .on('steered', () => report(words.steered, 'dim'))
    .on('reply', (text) => {
      transcript.endLine()
      print(text.replace(/^- `(.+?)`/gm, (_, typed: string) => `  ${typed.padEnd(28)}`))
    })
    .on('failed', (error) => {
      transcript.endLine()
      reportError(error)
    })
    .on('approval', (request) => {
      if (!request) return lines.setPrompt('')
      transcript.endLine()
      // Half a line that was typed for the model must not become the answer.
      clearLine()
      prompt(showRequest(request, words))
    })
    .on('closed', () => lines.close())

  lines.on('SIGINT', interrupt).on('line', (line) => {
    warned = false
    const request = conversation.approval
    if (request && !/^\/(?!approve|deny)/.test(line)) conversation.answer(readAnswer(request, line))
    else if (pasted.push(line) === 1) setTimeout(submit, pasteMs)
  })
  process.on('SIGINT', interrupt)

  const closed = new Promise((resolve) => lines.once('close', resolve))
  const { agent, provider, model } = await conversation.status()
  report(`Hutch · ${agent} · ${provider} ${model} · ${words.plainWelcome}`, 'dim')
  if (await conversation.unfinished()) report(words.unfinished, 'yellow')
  prompt()
  await closed
  open = false
  process.off('SIGINT', interrupt)
  report('')
}
