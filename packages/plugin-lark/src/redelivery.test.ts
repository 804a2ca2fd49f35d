import gateway from '@hutch/plugin-gateway'
import store from '@hutch/plugin-store'
import { fakeClock } from '@hutch/testing'
import { fakeLark } from '@hutch/testing/lark'
import { tempFolder, testBot } from '@hutch/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import larkPlugin from './index.js'

test('a message that Lark delivers again a day later, after a restart, is not answered again', async () => {
  const [lark, clock, home] = [await fakeLark(), fakeClock(), tempFolder()]
  onTestFinished(() => lark.close())
  const ann = lark.person('Ann')
  async function start(answer) {
    const channel = larkPlugin({ ...lark.account, owners: [ann.id], streaming: false })
    const started = await testBot({
      home,
      script: () => answer,
      plugins: [clock, store(), gateway(), channel],
    })
    await started.bot.serve()
    return started
  }
  const first = await start('First answer')
  const said = await ann.says('First')
  await ann.chat.shows('First answer')
  await first.bot.close()

  await clock.advance(24 * 3_600_000)
  const { requests } = await start('Second answer')
  // The gateway forgets old messages by the hour.
  await lark.connected()
  await clock.advance(3_600_000)
  // The session knows its own messages too, and a new one does not.
  await ann.says('/new')
  await ann.says('Second')
  await ann.chat.shows('Second answer')
  await said.again()
  await ann.says('Third')
  await expect.poll(() => requests.at(-1).messages.at(-1).text).toBe('Third')
  expect(requests).toHaveLength(2)
})
