import type { Wizard } from '@hutch/core'
import { setUpAccount } from '@hutch/transport/channel'
import { signIn } from './api.js'
import { manifest } from './manifest.js'
import { defaultApiUrl, settingsSchema } from './settings.js'

/** Gives the app's manifest, asks for its two tokens, and saves them if Slack takes them. */
export function onboard(wizard: Wizard): Promise<void> {
  return setUpAccount(wizard, {
    kind: 'slack',
    before: [
      '1. At https://api.slack.com/apps, create an app from this manifest:',
      JSON.stringify(manifest),
      '2. Install it in your workspace. The bot token is then under OAuth & Permissions.',
      '3. Under Basic Information, make an app-level token with the scope connections:write.',
    ].join('\n'),
    questions: {
      botToken: { text: 'Bot token (xoxb-…)', secret: true },
      appToken: { text: 'App-level token (xapp-…)', secret: true },
      apiUrl: { text: 'Web API address', initial: defaultApiUrl },
    },
    schema: settingsSchema,
    signIn,
    after: () =>
      'Start `hutch gateway`, and invite the bot to your channels. Type a space before a command, or Slack keeps it.',
  })
}
