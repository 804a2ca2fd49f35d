import { createInterface } from 'node:readline/promises'
import type { Approval, Permission } from '@hutch/core'
import { report, revealed } from '../output.js'
import { choicesFor, describeRequest, readAnswer } from './approval.js'
import type { Words } from './words.js'

/** Shows a request, and gives the prompt that asks for its answer. */
export function showRequest(request: Permission, words: Words): string {
  const { name, reason, covers, once } = request
  const { preview, others } = describeRequest(request)
  // The bar keeps a line of the request from passing for one of ours.
  for (const line of [...preview, ...others]) report(`│ ${line}`)
  report(revealed([words.allow(name), reason].filter(Boolean).join(' ')), 'yellow')
  if (covers && !once) report(words.covers(revealed(covers)), 'dim')
  return `${Array.from(choicesFor(request).keys(), (key) => `[${key}] ${words.choices[key]}`).join('  ')}: `
}

/** Asks about one request, in a command that has no prompt of its own. */
export async function askOnce(request: Permission, words: Words, signal: AbortSignal): Promise<Approval> {
  // The terminal's own line editing leaves Ctrl-C a signal, which stops the turn.
  const lines = createInterface({ input: process.stdin, output: process.stderr, terminal: false })
  const ended = new Promise<string>((resolve) => lines.once('close', () => resolve('')))
  try {
    return readAnswer(
      request,
      await Promise.race([lines.question(showRequest(request, words), { signal }), ended]),
    )
  } finally {
    lines.close()
  }
}
