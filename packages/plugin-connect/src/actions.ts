import type { Surface } from '@hutch/core'
import * as z from 'zod'
import type { Connection } from './connection.js'
import type { Desk } from './desk.js'
import { type Setup, services, titles } from './settings.js'

const personal = { role: 'member' as const, offer: ['cli', 'chat', 'rpc'] as Surface[], private: true }
const print = ({ message }: { message: string }) => message

/** Registers `/connect` and `/disconnect`. Each acts on the caller's own accounts, an owner's too. */
export function addActions({ ctx }: Setup, desk: () => Promise<Desk>) {
  ctx.action({
    ...personal,
    name: 'connect.list',
    slash: ['connect'],
    description: 'Show which accounts you have connected',
    zh: '查看你已连接的账号',
    run: async (_, caller) => (await import('./report.js')).listConnections(await desk(), caller),
    print: (connections: Connection[]) => connections.map(print).join('\n\n'),
  })
  ctx.action({
    ...personal,
    name: 'connect.github',
    description: 'Connect your GitHub account',
    zh: '连接你的 GitHub 账号',
    input: () =>
      z.strictObject({
        token: z.string().max(1000).optional().describe('A personal access token, in place of a login'),
        from: z
          .string()
          .max(1000)
          .optional()
          .describe('A file that holds the token, or - for standard input'),
      }),
    command: { words: ['token'], file: 'from' },
    run: async ({ token, from }, caller) =>
      (await import('./github/login.js')).connectGitHub(await desk(), token ?? from, caller),
    print,
  })
  ctx.action({
    ...personal,
    name: 'connect.gmail',
    description: 'Connect your Gmail account, to read only unless you add --send',
    zh: '连接你的 Gmail 账号；不加 --send 则为只读',
    input: () =>
      z.strictObject({
        address: z.string().max(5000).optional().describe('The address that your browser ended on'),
        send: z.boolean().optional().describe('Also send mail, each time with your approval'),
      }),
    command: { words: ['address'] },
    run: async (input, caller) =>
      (await import('./gmail/login.js')).connectGmail(await desk(), input, caller),
    print,
  })
  for (const service of services) {
    ctx.action({
      ...personal,
      name: `disconnect.${service}`,
      description: `Disconnect your ${titles[service]} account`,
      zh: `断开你的 ${titles[service]} 账号`,
      run: async (_, caller) => (await import('./disconnect.js')).disconnect(await desk(), service, caller),
      print,
    })
  }
}
