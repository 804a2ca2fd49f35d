import { HutchError, type Locale } from '@hutch/core'
import type { Draft } from './draft.js'
import type { Questions } from './questions.js'
import type { Setting } from './setting.js'

function knownZone(timeZone: string): string | undefined {
  try {
    const resolved = new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone
    return resolved.toLowerCase() === timeZone.toLowerCase() ? resolved : timeZone
  } catch {
    return undefined
  }
}

const system = () => Intl.DateTimeFormat().resolvedOptions()
const asLocale = (name: string): Locale => (name.startsWith('zh') ? 'zh' : 'en')

/** The agent's language, or else the system's. */
export const usualLanguage = (draft: Draft, agent: string) =>
  asLocale(draft.text(['agents', agent, 'locale']) ?? system().locale)

/** Asks for the agent's language. It is the first question, since the others are asked in it. */
export async function askLanguage(draft: Draft, agent: string, questions: Questions): Promise<Locale> {
  const field = ['agents', agent, 'locale']
  const locale = await questions.choose({
    name: 'locale',
    text: 'Language / 语言',
    choices: ['en', 'zh'],
    labels: { en: 'English', zh: '中文' },
    initial: usualLanguage(draft, agent),
  })
  // An agent's language wins over that of each chat account, so the default is not written down.
  if (draft.text(field) || locale !== 'en') draft.set(field, locale)
  return asLocale(locale)
}

/** Asks for the agent's time zone. */
export async function agentStep({ draft, questions, agent, words }: Setting) {
  const field = ['agents', agent, 'timeZone']
  const initial = draft.text(field) ?? knownZone(system().timeZone ?? '') ?? 'UTC'
  const typed = await questions.ask({ name: 'time-zone', text: words.timeZone, initial })
  const timeZone = knownZone(typed)
  if (!timeZone) throw new HutchError('input_invalid', words.noZone(typed), { hint: words.zoneHint })
  draft.set(field, timeZone)
}
