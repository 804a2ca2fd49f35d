import { explain, HutchError, type Wizard } from '@hutch/core'
import type * as z from 'zod'

const signInMs = 30_000
const words = {
  en: {
    again: 'Try again?',
    claim: 'To become its owner, run `hutch access claim` and send the bot what that prints.',
  },
  zh: { again: '重试？', claim: '要成为它的所有者，请运行 `hutch access claim`，并把输出的内容发给机器人。' },
}

/** What `hutch onboard` asks and tells for one kind of channel. */
export interface AccountQuestions<Settings> {
  kind: string
  /** Where to get the credentials. */
  before: string
  /** By the name of each setting. `botToken` is answered by the flag `--<kind>-bot-token`. */
  questions: Record<string, { text: string; secret?: boolean; initial?: string }>
  schema: z.ZodType<Settings>
  signIn(settings: Settings, signal: AbortSignal): Promise<string>
  /** What is left to do. */
  after(settings: Settings): string
}

/** Asks until the service takes the answers, or the person gives up. */
async function askUntilSignedIn<Settings>(wizard: Wizard, asking: AccountQuestions<Settings>) {
  const { kind, questions, schema } = asking
  const answers: Record<string, string> = {}
  for (;;) {
    const earlier = JSON.stringify(answers)
    for (const [field, question] of Object.entries(questions)) {
      const name = `${kind}-${field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`
      const initial = question.secret ? undefined : (answers[field] ?? question.initial)
      answers[field] = (await wizard.ask({ name, ...question, initial })).trim()
    }
    try {
      const { success, data, error } = schema.safeParse(answers)
      if (!success)
        throw new HutchError('input_invalid', error.issues.map(({ message }) => message).join(' '))
      wizard.tell(await asking.signIn(data, AbortSignal.timeout(signInMs)))
      return { answers, settings: data }
    } catch (error) {
      // A script gives the same answers each time.
      if (JSON.stringify(answers) === earlier) throw error
      const text = `${explain(error)} ${words[wizard.locale].again}`
      if (!(await wizard.confirm({ name: `${kind}-retry`, text, initial: false }))) throw error
    }
  }
}

/** Sets up the account `default`. Nothing is saved unless the service takes the credentials. */
export async function setUpAccount<Settings>(
  wizard: Wizard,
  asking: AccountQuestions<Settings>,
): Promise<void> {
  wizard.tell(asking.before)
  const { answers, settings } = await askUntilSignedIn(wizard, asking)
  // A default is saved too, or an earlier account's address would stay beside the new credentials.
  for (const [field, { secret = false }] of Object.entries(asking.questions))
    wizard.set(['channels', asking.kind, 'account', 'default', field], answers[field], { secret })
  wizard.tell(`${asking.after(settings)}\n${words[wizard.locale].claim}`)
}
