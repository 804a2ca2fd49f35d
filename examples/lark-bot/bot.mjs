// A team's Lark bot with one tool of its own, which an owner approves on a card. docs/lark.md sets up the app.
// Run: OPENAI_API_KEY=… LARK_APP_ID=… LARK_APP_SECRET=… LARK_OWNER=ou_… node bot.mjs
import { createBot, definePlugin } from '@hutch/core'
import gateway from '@hutch/plugin-gateway'
import lark from '@hutch/plugin-lark'
import models from '@hutch/plugin-models'
import openai from '@hutch/plugin-openai'
import store from '@hutch/plugin-store'
import * as z from 'zod'

const deploys = definePlugin({
  name: 'deploys',
  setup(ctx) {
    ctx.tool({
      name: 'deploy',
      description: 'Deploy a service',
      effect: 'external',
      input: z.object({ service: z.enum(['web', 'api']) }),
      run({ service }, turn) {
        console.log(`Deploying ${service} for ${turn.user}`)
        return `${service} is deployed.`
      },
    })
  },
})

const { OPENAI_API_KEY: apiKey, OPENAI_BASE_URL: baseURL, OPENAI_MODEL: defaultModel } = process.env
const {
  LARK_APP_ID: appId = '',
  LARK_APP_SECRET: appSecret = '',
  LARK_DOMAIN: domain,
  LARK_OWNER,
} = process.env

const bot = await createBot({
  plugins: [
    openai({ apiKey, baseURL, defaultModel }),
    // With a store on disk, a restart loses no message and no pending approval.
    store(),
    gateway(),
    models(),
    // Everyone who can find the app in Lark is a member.
    lark({ appId, appSecret, domain, owners: LARK_OWNER?.split(','), allowFrom: ['*'] }),
    deploys(),
  ],
})
await bot.serve()
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => bot.close())
