import type { Locale } from './scope.js'

/** One thing that a check found. */
export interface Finding {
  level: 'ok' | 'warning' | 'failure'
  text: string
  /** What to do about it. */
  fix?: string
}

/** A part of `hutch doctor`. */
export interface Check {
  name: string
  run(signal: AbortSignal): Finding[] | Promise<Finding[]>
}

/** The person at `hutch onboard`. In a script, each question is answered by the flag called `name`. */
export interface Wizard {
  /** The language that the person is asked in. */
  readonly locale: Locale
  ask(question: { name: string; text: string; secret?: boolean; initial?: string }): Promise<string>
  choose(question: { name: string; text: string; choices: string[]; initial?: string }): Promise<string>
  confirm(question: { name: string; text: string; initial?: boolean }): Promise<boolean>
  tell(text: string): void
  /** Sets a field of the config. A secret is kept apart, and the config refers to it. */
  set(path: (string | number)[], value: unknown, options?: { secret?: boolean }): void
}

/** A part of `hutch onboard`. */
export interface OnboardingStep {
  name: string
  run(wizard: Wizard): Promise<void>
}
