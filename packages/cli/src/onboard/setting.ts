import { explain, isHutchError, type Locale } from '@hutch/core'
import type { Draft } from './draft.js'
import type { Answers, Questions } from './questions.js'
import type { Words } from './words.js'

/** What each step works with. */
export interface Setting {
  draft: Draft
  questions: Questions
  answers: Answers
  /** The agent that is being set up. */
  agent: string
  /** A person is there to ask. */
  attended: boolean
  /** The language that they are asked in. */
  locale: Locale
  words: Words
}

/** Runs a step. A person who makes a slip is asked again, unless a flag made it. */
export async function runStep({ draft, questions, answers, attended }: Setting, step: () => Promise<void>) {
  for (;;) {
    const used = answers.used
    try {
      return await draft.attempt(step)
    } catch (error) {
      if (!attended || answers.used > used || !isHutchError(error, 'input_invalid')) throw error
      questions.tell(explain(error))
    }
  }
}
