import { explain, isHutchError, type Wizard } from '@hutch/core'
import { setUpAccount } from '@hutch/transport/channel'
import { Api } from './api.js'
import { grantLink, signIn } from './check.js'
import { permissions } from './permissions.js'
import { credentialsSchema } from './settings.js'

function nextSteps(api: Api): string {
  const width = Math.max(...permissions.map(({ scope }) => scope.length))
  const scopes = permissions.map(({ scope }) => scope)
  return [
    'In the developer console:',
    '1. Grant these permissions (* is needed; the rest can wait):',
    ...permissions.map(
      ({ scope, purpose, required }) => `  ${required ? '*' : ' '} ${scope.padEnd(width)}  ${purpose}`,
    ),
    `   All at once: ${grantLink(api, scopes)}`,
    '2. Start `hutch gateway`. The console saves the next step only while it runs.',
    '3. Under Events & Callbacks, choose the persistent connection on both tabs.',
    '   Add the event im.message.receive_v1 and the callback card.action.trigger.',
    '4. Publish a version. `hutch doctor` shows what is still missing.',
  ].join('\n')
}

/** Asks for an app's credentials, and saves them if Lark takes them. */
export function onboard(wizard: Wizard): Promise<void> {
  return setUpAccount(wizard, {
    kind: 'lark',
    before: [
      'Create a custom app at https://open.feishu.cn/app or https://open.larksuite.com/app, and add the Bot feature.',
      'Its App ID and App Secret are under Credentials & Basic Info.',
    ].join('\n'),
    questions: {
      domain: { text: 'Which service: feishu, lark, or the URL of a private deployment?', initial: 'feishu' },
      appId: { text: 'App ID' },
      appSecret: { text: 'App Secret', secret: true },
    },
    schema: credentialsSchema,
    signIn: (credentials, signal) =>
      signIn(new Api(credentials, Date.now), signal).catch((error) =>
        // The credentials are right, and the steps that follow end with publishing the app.
        isHutchError(error, 'lark_no_bot') ? explain(error) : Promise.reject(error),
      ),
    after: (credentials) => nextSteps(new Api(credentials, Date.now)),
  })
}
