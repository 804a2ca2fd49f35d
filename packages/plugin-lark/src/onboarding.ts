import { explain, isHutchError, type Locale, type Wizard } from '@hutch/core'
import { setUpAccount } from '@hutch/transport/channel'
import { Api } from './api.js'
import { grantLink, signIn } from './check.js'
import { permissions } from './permissions.js'
import { credentialsSchema } from './settings.js'

const en = {
  before:
    'Create a custom app at https://open.feishu.cn/app or https://open.larksuite.com/app, and add the Bot feature.\nIts App ID and App Secret are under Credentials & Basic Info.',
  domain: 'Which service: feishu, lark, or the URL of a private deployment?',
  after: (permissions: string, link: string) => [
    'In the developer console:',
    '1. Grant these permissions (* is needed; the rest can wait):',
    permissions,
    `   All at once: ${link}`,
    '2. Start `hutch gateway`. The console saves the next step only while it runs.',
    '3. Under Events & Callbacks, choose the persistent connection on both tabs.',
    '   Add the event im.message.receive_v1 and the callback card.action.trigger.',
    '4. Publish a version. `hutch doctor` shows what is still missing.',
  ],
}

const zh: typeof en = {
  before:
    '请在 https://open.feishu.cn/app 或 https://open.larksuite.com/app 创建企业自建应用，并添加机器人能力。\nApp ID 和 App Secret 在“凭证与基础信息”中。',
  domain: '使用哪个服务：feishu、lark，还是私有化部署的网址？',
  after: (permissions, link) => [
    '在开发者后台：',
    '1. 开通以下权限（带 * 的为必需，其余可以稍后开通）：',
    permissions,
    `   一次全部开通：${link}`,
    '2. 启动 `hutch gateway`。它运行时，后台才能保存下一步的设置。',
    '3. 在“事件与回调”中，把事件配置和回调配置都设为长连接。',
    '   添加事件 im.message.receive_v1 和回调 card.action.trigger。',
    '4. 发布版本。`hutch doctor` 会列出还缺少什么。',
  ],
}

const words: Record<Locale, typeof en> = { en, zh }

function nextSteps(api: Api, locale: Locale): string {
  const scopes = permissions.map(({ scope }) => scope)
  const width = Math.max(...scopes.map((scope) => scope.length))
  const lines = permissions.map(
    ({ scope, purpose, zh, required }) =>
      `  ${required ? '*' : ' '} ${scope.padEnd(width)}  ${locale === 'zh' ? zh : purpose}`,
  )
  return words[locale].after(lines.join('\n'), grantLink(api, scopes)).join('\n')
}

/** Asks for an app's credentials, and saves them if Lark takes them. */
export function onboard(wizard: Wizard): Promise<void> {
  const { locale } = wizard
  return setUpAccount(wizard, {
    kind: 'lark',
    before: words[locale].before,
    questions: {
      domain: { text: words[locale].domain, initial: 'feishu' },
      appId: { text: 'App ID' },
      appSecret: { text: 'App Secret', secret: true },
    },
    schema: credentialsSchema,
    signIn: (credentials, signal) =>
      signIn(new Api(credentials, Date.now), signal).catch((error) =>
        // The credentials are right, and the steps that follow end with publishing the app.
        isHutchError(error, 'lark_no_bot') ? explain(error) : Promise.reject(error),
      ),
    after: (credentials) => nextSteps(new Api(credentials, Date.now), locale),
  })
}
