import type { Wizard } from '@hutch/core'
import { setUpAccount } from '@hutch/transport/channel'
import { Api } from './api.js'
import { defaultApiUrl, settingsSchema } from './settings.js'

const words = {
  en: {
    before: [
      '1. At https://open-dev.dingtalk.com, create an internal app (企业内部应用).',
      '2. Add a robot (机器人) to it, and choose Stream 模式.',
      'Its Client ID and Client Secret are under 凭证与基础信息.',
    ],
    address: 'API address',
    after:
      'Under 权限管理, grant qyapi_robot_sendmsg and Card.Instance.Write. Publish a version, and start `hutch gateway`.',
  },
  zh: {
    before: [
      '1. 在 https://open-dev.dingtalk.com 创建企业内部应用。',
      '2. 为它添加机器人，并选择 Stream 模式。',
      'Client ID 和 Client Secret 在“凭证与基础信息”中。',
    ],
    address: 'API 地址',
    after:
      '在“权限管理”中开通 qyapi_robot_sendmsg 和 Card.Instance.Write，发布版本，然后启动 `hutch gateway`。',
  },
}

/** Asks for an app's credentials, and saves them if DingTalk takes them. */
export function onboard(wizard: Wizard): Promise<void> {
  const { before, address, after } = words[wizard.locale]
  return setUpAccount(wizard, {
    kind: 'dingtalk',
    before: before.join('\n'),
    questions: {
      clientId: { text: 'Client ID' },
      clientSecret: { text: 'Client Secret', secret: true },
      apiUrl: { text: address, initial: defaultApiUrl },
    },
    schema: settingsSchema,
    signIn: (settings, signal) => new Api(settings, Date.now).signIn(signal),
    after: () => after,
  })
}
