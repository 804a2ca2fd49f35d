import type { Wizard } from '@hutch/core'
import { setUpAccount } from '@hutch/transport/channel'
import { signIn } from './api.js'
import { defaultApiUrl, settingsSchema } from './settings.js'

/** Asks for a bot's token, and saves it if Telegram takes it. */
export function onboard(wizard: Wizard): Promise<void> {
  return setUpAccount(wizard, {
    kind: 'telegram',
    before: 'In Telegram, send /newbot to @BotFather. It answers with a token.',
    questions: {
      token: { text: 'Token', secret: true },
      apiUrl: { text: 'Bot API server', initial: defaultApiUrl },
    },
    schema: settingsSchema,
    signIn,
    after: () => 'Start `hutch gateway`.',
  })
}
