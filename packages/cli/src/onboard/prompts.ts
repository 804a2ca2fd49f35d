import { confirm, isCancel, log, password, select, text } from '@clack/prompts'
import { HutchError } from '@hutch/core'
import { inert } from '../output.js'
import type { Questions } from './questions.js'
import type { Words } from './words.js'

type Asked = { name: string; initial?: string }

const output = process.stderr

/** Asks the person at the terminal. */
export function prompts(words: Words): Questions {
  const earlier = new Map<string, string>()
  /** A step that is done again offers what was answered before, so that one slip does not cost all the typing. */
  async function recalling({ name, initial }: Asked, ask: (initial?: string) => Promise<string>) {
    const key = `${name} ${initial}`
    const answer = await ask(earlier.get(key) ?? initial)
    earlier.set(key, answer)
    return answer
  }
  async function answered<Value>(asking: Promise<Value>): Promise<Exclude<Value, symbol>> {
    const value = await asking
    if (isCancel(value)) throw new HutchError('cancelled', words.cancelled)
    return value as Exclude<Value, symbol>
  }
  return {
    async ask(question) {
      const { text: message, secret, initial } = question
      const needing =
        (usual?: string) =>
        (typed = '') =>
          typed.trim() || usual !== undefined ? undefined : words.empty
      if (!secret) {
        return recalling(question, (usual) =>
          answered(
            text({ message, placeholder: usual, defaultValue: usual, validate: needing(usual), output }),
          ),
        )
      }
      const keeping = initial ? words.keeping(message) : message
      return (
        (await answered(password({ message: keeping, validate: needing(initial), output }))) ||
        (initial ?? '')
      )
    },
    choose(question) {
      const { text: message, choices, labels } = question
      const options = choices.map((value) => ({ value, label: labels?.[value] ?? value }))
      return recalling(question, (initialValue) =>
        answered(select({ message, options, initialValue, output })),
      )
    },
    confirm: ({ text: message, initial = false }) =>
      answered(confirm({ message, initialValue: initial, active: words.yes, inactive: words.no, output })),
    tell: (message) => log.info(inert(message), { output }),
  }
}
