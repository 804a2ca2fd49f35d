import type { Wizard } from '@hutch/core'
import { setUpAccount } from '@hutch/transport/channel'
import { signIn } from './api.js'
import { manifest } from './manifest.js'
import { defaultApiUrl, settingsSchema } from './settings.js'

const words = {
  en: {
    create: '1. At https://api.slack.com/apps, create an app from this manifest:',
    steps: [
      '2. Install it in your workspace. The bot token is then under OAuth & Permissions.',
      '3. Under Basic Information, make an app-level token with the scope connections:write.',
    ],
    botToken: 'Bot token (xoxb-…)',
    appToken: 'App-level token (xapp-…)',
    address: 'Web API address',
    after:
      'Start `hutch gateway`, and invite the bot to your channels. Type a space before a command, or Slack keeps it.',
  },
  zh: {
    create: '1. 在 https://api.slack.com/apps 用下面这份 manifest 创建应用：',
    steps: [
      '2. 把它安装到你的工作区，之后可在 OAuth & Permissions 中找到机器人令牌。',
      '3. 在 Basic Information 中创建带 connections:write 权限的应用级令牌。',
    ],
    botToken: '机器人令牌（xoxb-…）',
    appToken: '应用级令牌（xapp-…）',
    address: 'Web API 地址',
    after: '启动 `hutch gateway`，并把机器人邀请进频道。命令前请先输入一个空格，否则会被 Slack 拦下。',
  },
}

/** Gives the app's manifest, asks for its two tokens, and saves them if Slack takes them. */
export function onboard(wizard: Wizard): Promise<void> {
  const { create, steps, botToken, appToken, address, after } = words[wizard.locale]
  return setUpAccount(wizard, {
    kind: 'slack',
    before: [create, JSON.stringify(manifest), ...steps].join('\n'),
    questions: {
      botToken: { text: botToken, secret: true },
      appToken: { text: appToken, secret: true },
      apiUrl: { text: address, initial: defaultApiUrl },
    },
    schema: settingsSchema,
    signIn,
    after: () => after,
  })
}
