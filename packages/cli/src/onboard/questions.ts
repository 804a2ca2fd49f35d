import type { Word } from '@hutch/commands'
import { HutchError, suggest, type Wizard } from '@hutch/core'
import { report } from '../output.js'

/** The part of a wizard that talks to the person. `labels` are what they see in place of some choices. */
export interface Questions extends Pick<Wizard, 'ask' | 'confirm' | 'tell'> {
  choose(question: Parameters<Wizard['choose']>[0] & { labels?: Record<string, string> }): Promise<string>
}

const plain = (name: string) => name.toLowerCase().replace(/[^a-z0-9]/g, '')

/** The flags of `hutch onboard`. Plugins ask questions of their own, so any name may be one. */
export class Answers {
  readonly #given = new Map<string, { flag: string; value: string | boolean }>()
  readonly #asked = new Set<string>()
  /** How many questions a flag has answered. */
  used = 0

  constructor(words: Word[]) {
    const texts = words.map(({ text }) => text)
    for (let word = texts.shift(); word !== undefined; word = texts.shift()) {
      const [, no, flag, inline] = /^--(no-)?([^=]+)(?:=(.*))?$/s.exec(word) ?? []
      if (!flag)
        throw new HutchError('input_invalid', `"${word}" is not a flag.`, {
          hint: 'See hutch onboard --help.',
        })
      const value = !no && (inline ?? (texts[0]?.startsWith('--') ? undefined : texts.shift()) ?? true)
      this.#given.set(plain(flag), { flag, value })
    }
  }

  /** Whether a flag's name starts with `prefix`, or by default whether there is any flag. */
  has(prefix = ''): boolean {
    return [...this.#given.keys()].some((name) => name.startsWith(plain(prefix)))
  }

  take(name: string): string | undefined {
    const value = this.#take(name)
    // An unset variable in a script leaves its flag bare.
    if (typeof value === 'boolean')
      throw new HutchError('input_invalid', `Nothing was saved. --${name} needs a value.`)
    return value
  }

  isOn(name: string): boolean | undefined {
    const value = this.#take(name)
    return typeof value === 'string' ? /^(true|yes|y|on|1)$/i.test(value) : value
  }

  #take(name: string) {
    this.#asked.add(name)
    const value = this.#given.get(plain(name))?.value
    if (value !== undefined) this.used++
    return value
  }

  /** Refuses a flag that answered no question. */
  checkAllUsed() {
    const asked = [...this.#asked].map(plain)
    const stray = [...this.#given].find(([name]) => !asked.includes(name))?.[1].flag
    if (stray === undefined) return
    const hint = suggest(
      `--${stray}`,
      Array.from(this.#asked, (name) => `--${name}`),
    )
    throw new HutchError('input_invalid', `Nothing was saved. No step asks for --${stray}.`, { hint })
  }
}

function fallBack<Value>({ name, text, initial }: { name: string; text: string; initial?: Value }): Value {
  if (initial !== undefined) return initial
  throw new HutchError('answer_missing', `Nothing was saved. "${text}" needs an answer.`, {
    hint: `Pass --${name}.`,
  })
}

/** With nobody to ask, a question has its initial answer or none. */
export const unattended: Questions = {
  ask: async (question) => fallBack(question),
  choose: async (question) => fallBack(question),
  confirm: async ({ initial = false }) => initial,
  tell: (text) => report(text),
}

/** Answers each question by its flag, and leaves the others to `otherwise`. */
export function withFlags(answers: Answers, otherwise: Questions): Questions {
  return {
    tell: otherwise.tell,
    async ask(question) {
      const given = answers.take(question.name)
      const piped = given === '-' && question.secret && (await import('../input.js')).readTextInput('-')
      return ((await piped) || (given ?? (await otherwise.ask(question)))).trim()
    },
    confirm: async (question) => answers.isOn(question.name) ?? otherwise.confirm(question),
    async choose(question) {
      const { name, choices } = question
      const given = answers.take(name)
      if (given === undefined) return otherwise.choose(question)
      const choice = choices.find((known) => known.toLowerCase() === given.toLowerCase())
      if (choice !== undefined) return choice
      throw new HutchError('input_invalid', `--${name} cannot be "${given}".`, {
        hint: suggest(given, choices),
      })
    },
  }
}
