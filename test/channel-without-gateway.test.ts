import lark from '@hutch/plugin-lark'
import { testBot } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'

test('a bot that has a channel and no gateway refuses to serve, and names the plugin to add', async () => {
  const account = { appId: 'cli_0123456789abcdef', appSecret: 'secret', domain: 'http://127.0.0.1:1' }
  const { bot } = await testBot({ script: [], plugins: [lark(account)] })
  await expect(bot.serve()).rejects.toMatchObject({
    code: 'service_missing',
    hint: expect.stringContaining('@hutch/plugin-gateway'),
  })
})
