import type { Template } from './template.js'

const source = (name: string) => `import { setTimeout as pause } from 'node:timers/promises'
import { definePlugin, explain, HutchError } from '@hutch/core'
import * as z from 'zod'

/** Calls an imaginary chat service. Put your own service's API in its place. */
async function post({ url, token }, method, body, signal) {
  const response = await fetch(\`\${url}/\${method}\`, {
    method: 'POST',
    headers: { authorization: \`Bearer \${token}\`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
    signal,
  })
  if (response.ok) return response.json()
  throw new HutchError('channel_failed', \`${name} answered \${response.status} to \${method}.\`, {
    retryable: response.status === 429 || response.status >= 500,
  })
}

async function receive(account, host, signal) {
  while (!signal.aborted) {
    try {
      const events = await post(account, 'poll', {}, signal)
      host.report({ state: 'connected' })
      for (const { id, chat, group, user, mentioned, text } of events) {
        // Acknowledge a message only once Hutch has stored it, so that none is lost.
        await host.receive({ id, chat, group, sender: { id: user }, mentioned, text })
        await post(account, 'acknowledge', { id }, signal)
      }
    } catch (error) {
      host.report({ state: 'connecting', detail: explain(error) })
      await pause(1000, undefined, { signal }).catch(() => {})
    }
  }
}

export default definePlugin({
  name: '${name}',
  // Hutch makes one instance for each account under "channels", and passes the account's key as \`account\`.
  config: z.strictObject({
    account: z.string().default('default'),
    url: z.url(),
    token: z.string(),
    owners: z.array(z.string()).optional(),
    allowFrom: z.array(z.string()).optional(),
    requireMention: z.boolean().optional(),
    locale: z.enum(['en', 'zh']).optional(),
  }),
  setup(ctx, { account, url, token, ...settings }) {
    ctx.channel({
      name: \`${name}:\${account}\`,
      settings,
      secrets: [token],
      limits: { size: 4000 },
      async connect(host) {
        const closing = new AbortController()
        const receiving = receive({ url, token }, host, closing.signal)
        return () => {
          closing.abort()
          return receiving
        }
      },
      // Show the title too: a request for approval names its tool there.
      async send({ to, title, text }, signal) {
        const sent = await post({ url, token }, 'send', { chat: to.chat ?? to.user, title, text }, signal)
        return sent.id
      },
    })
  },
})
`

const test = (name: string) => `import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as pause } from 'node:timers/promises'
import { channelSuite } from '@hutch/testing/channel-suite'
import { loadedBot } from '@hutch/testing/loader'
import { onTestFinished } from 'vitest'

/** A fake of the chat service, with one user and one group. */
async function fakeService() {
  const sent = []
  const unread = []
  let failing = false
  const methods = {
    poll: () => pause(10).then(() => unread.map(({ event }) => event)),
    acknowledge: () => unread.shift().acknowledged({}) ?? {},
    send: (message) => ({ id: sent.push(message) }),
  }
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined)
    const refused = failing && request.url === '/send'
    if (refused) failing = false
    if (refused || !body) response.writeHead(503).end()
    else response.end(JSON.stringify(await methods[request.url.slice(1)](body)))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const chatOf = (group) => (group ? 'team' : 'ada')
  return {
    url: \`http://127.0.0.1:\${server.address().port}\`,
    user: 'ada',
    group: 'team',
    shown: (where) => sent.filter(({ chat }) => chat === chatOf(where === 'group')),
    failNext() {
      failing = true
    },
    say: ({ number, ...said }) =>
      new Promise((acknowledged) => {
        unread.push({ event: { ...said, id: \`m\${number}\`, user: 'ada', chat: chatOf(said.group) }, acknowledged })
      }),
  }
}

channelSuite('${name}', async () => {
  const service = await fakeService()
  const { bot } = await loadedBot({
    config: { channels: [{ name: './', account: { default: { url: service.url, token: 'secret' } } }] },
  })
  return { channel: bot.list('channel')[0], service }
})
`

/** A channel that polls an imaginary service, with a fake of it under the contract's suite. */
export function channel(name: string, folder: string): Template {
  const account = { default: { url: 'https://chat.example.com', token: '${CHAT_TOKEN}' } }
  return {
    use: `hutch config set 'channels["${folder}"].account' '${JSON.stringify(account)}'`,
    source: source(name),
    test: test(name),
  }
}
