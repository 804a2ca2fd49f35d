import type { Wizard } from '@hutch/core'
import { setUpAccount } from '@hutch/transport/channel'
import { signIn } from './api.js'
import { defaultApiUrl, settingsSchema } from './settings.js'

const words = {
  en: {
    before: 'In Telegram, send /newbot to @BotFather. It answers with a token.',
    token: 'Token',
    address: 'Bot API server',
    after: 'For groups, send /setprivacy to @BotFather and choose Disable. Start `hutch gateway`.',
  },
  zh: {
    before: '在 Telegram 中向 @BotFather 发送 /newbot，它会回复一个令牌。',
    token: '令牌',
    address: 'Bot API 服务器',
    after: '若要在群里使用，向 @BotFather 发送 /setprivacy 并选择 Disable。然后启动 `hutch gateway`。',
  },
}

/** Asks for a bot's token, and saves it if Telegram takes it. */
export function onboard(wizard: Wizard): Promise<void> {
  const { before, token, address, after } = words[wizard.locale]
  return setUpAccount(wizard, {
    kind: 'telegram',
    before,
    questions: {
      token: { text: token, secret: true },
      apiUrl: { text: address, initial: defaultApiUrl },
    },
    schema: settingsSchema,
    signIn,
    after: () => after,
  })
}
