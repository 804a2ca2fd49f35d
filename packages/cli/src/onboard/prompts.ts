import { confirm, isCancel, log, password, select, text } from '@clack/prompts'
import { HutchError } from '@hutch/core'
import { inert } from '../output.js'
import type { Questions } from './questions.js'
import type { Words } from './words.js'

const output = process.stderr

/** Asks the person at the terminal. */
export function prompts(words: Words): Questions {
  async function answered<Value>(asking: Promise<Value>): Promise<Exclude<Value, symbol>> {
    const value = await asking
    if (isCancel(value)) throw new HutchError('cancelled', words.cancelled)
    return value as Exclude<Value, symbol>
  }
  return {
    async ask({ text: message, secret, initial }) {
      const validate = (typed = '') => (typed.trim() || initial !== undefined ? undefined : words.empty)
      if (!secret)
        return answered(text({ message, placeholder: initial, defaultValue: initial, validate, output }))
      const keeping = initial ? words.keeping(message) : message
      return (await answered(password({ message: keeping, validate, output }))) || (initial ?? '')
    },
    choose({ text: message, choices, labels, initial }) {
      const options = choices.map((value) => ({ value, label: labels?.[value] ?? value }))
      return answered(select({ message, options, initialValue: initial, output }))
    },
    confirm: ({ text: message, initial = false }) =>
      answered(confirm({ message, initialValue: initial, active: words.yes, inactive: words.no, output })),
    tell: (message) => log.info(inert(message), { output }),
  }
}
