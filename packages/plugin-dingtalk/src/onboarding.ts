import type { Wizard } from '@hutch/core'
import { setUpAccount } from '@hutch/transport/channel'
import { Api } from './api.js'
import { defaultApiUrl, settingsSchema } from './settings.js'

/** Asks for an app's credentials, and saves them if DingTalk takes them. */
export function onboard(wizard: Wizard): Promise<void> {
  return setUpAccount(wizard, {
    kind: 'dingtalk',
    before: [
      '1. At https://open-dev.dingtalk.com, create an internal app (企业内部应用).',
      '2. Add a robot (机器人) to it, and choose Stream 模式.',
      'Its Client ID and Client Secret are under 凭证与基础信息.',
    ].join('\n'),
    questions: {
      clientId: { text: 'Client ID' },
      clientSecret: { text: 'Client Secret', secret: true },
      apiUrl: { text: 'API address', initial: defaultApiUrl },
    },
    schema: settingsSchema,
    signIn: (settings, signal) => new Api(settings, Date.now).signIn(signal),
    after: () =>
      'Under 权限管理, grant qyapi_robot_sendmsg and Card.Instance.Write. Publish a version, and start `hutch gateway`.',
  })
}
