import { setTimeout as delay } from 'node:timers/promises'
import { type Inbound, newId } from '@hutch/core'
import type { ChannelStatus, Click } from '@hutch/transport/channel'
import { expect, onTestFinished, type TestContext, test } from 'vitest'
import type { Said, StartChannel } from './chat-service.js'

const patience = { timeout: 30_000 }
/** Long enough for an acknowledgement that should not come to show itself. */
const graceMs = 300

/** The tests of what a channel receives. */
export function receivingTests(start: StartChannel) {
  async function connect(skip: TestContext['skip'], store: () => Promise<unknown> = async () => {}) {
    const { channel, service } = await start()
    if (!channel.connect) return skip('it only sends')
    const received: Inbound[] = []
    const clicks: Click[] = []
    const states: ChannelStatus['state'][] = []
    const disconnect = await channel.connect({
      async receive(message) {
        received.push(JSON.parse(JSON.stringify(message)))
        await store()
      },
      click: async (click) => `Click ${clicks.push(click)}`,
      report: ({ state }) => void states.push(state),
    })
    onTestFinished(async () => void (await disconnect()))
    await expect.poll(() => states.at(-1), patience).toBe('connected')
    const say = async (said: Partial<Said>) =>
      service.say?.({ number: 1, text: 'Hello', group: false, mentioned: false, ...said })
    return { channel, service, received, clicks, states, say }
  }

  test('a private message comes with its sender, and can be answered', async ({ signal, skip }) => {
    const { channel, service, received, say } = await connect(skip)
    await say({ text: '你好 <b> & "you"' })
    expect(received).toMatchObject([{ group: false, sender: { id: service.user }, text: '你好 <b> & "you"' }])
    const message = received[0] as Inbound
    const stopTyping = await channel.typing?.(message)
    await channel.send({ to: { chat: message.chat }, replyTo: message.id, key: newId(), text: 'Hi' }, signal)
    await stopTyping?.()
    expect(await service.shown('private')).toMatchObject([{ text: expect.stringContaining('Hi') }])
  })

  test("a group's messages come in order, and the bot's mention is not in their text", async ({ skip }) => {
    const { service, received, say } = await connect(skip)
    await say({ number: 1, text: 'Just talk', group: true })
    await say({ number: 2, text: '/new', group: true, mentioned: true })
    expect(received).toMatchObject([
      { chat: service.group, group: true, mentioned: false, text: 'Just talk' },
      { chat: service.group, group: true, mentioned: true, text: '/new' },
    ])
  })

  test('a redelivery has the same id, and another message has another', async ({ skip }) => {
    const { received, say } = await connect(skip)
    for (const number of [1, 1, 2]) await say({ number })
    expect(new Set(received.map(({ id }) => id)).size).toBe(2)
  })

  test('a message is acknowledged only once it is stored', async ({ skip }) => {
    let stored = false
    const { say } = await connect(skip, async () => {
      await delay(graceMs)
      stored = true
    })
    await say({})
    expect(stored).toBe(true)
  })

  test('a message that could not be stored is not acknowledged', async ({ skip }) => {
    const { received, say } = await connect(skip, () => Promise.reject(new Error('The disk is full.')))
    const acknowledged = say({}).then(
      () => true,
      () => false,
    )
    await expect.poll(() => received.length, patience).toBeGreaterThan(0)
    expect(await Promise.race([acknowledged, delay(graceMs, false)])).toBe(false)
  })

  test('a file is fetched from the stored message, unless it is too large', async ({ signal, skip }) => {
    const { channel, received, say } = await connect(skip)
    if (!channel.expand) return skip('it receives no files')
    await say({ text: '', file: { name: '记录.txt', data: Buffer.from('0123456789') } })
    const message = received[0] as Inbound
    const { files = [] } = await channel.expand(message, { fileBytes: 10, signal })
    expect(files.map(({ name, data }) => [name, Buffer.from(data).toString()])).toEqual([
      ['记录.txt', '0123456789'],
    ])
    const refused = await channel.expand(message, { fileBytes: 9, signal })
    expect(refused.files ?? []).toEqual([])
    expect(refused.notes).toHaveLength(1)
  })

  test('a click says who pressed what', async ({ signal, skip }) => {
    const { channel, service, clicks } = await connect(skip)
    if (!channel.limits.buttons) return skip('it has no buttons')
    const buttons = [{ label: 'Yes', value: '/approve '.padEnd(64, 'a') }]
    await channel.send({ to: { chat: service.group }, key: newId(), text: 'May I?', buttons }, signal)
    await service.press?.('Yes')
    expect(clicks).toMatchObject([{ sender: { id: service.user }, value: buttons[0]?.value }])
  })

  test('a dropped connection is reported and made again', async ({ skip }) => {
    const { service, received, states, say } = await connect(skip)
    if (!service.drop) return skip('it has no connection to drop')
    states.length = 0
    await service.drop()
    await expect.poll(() => states.at(-1), patience).toBe('connected')
    expect(states).toContain('connecting')
    await say({})
    expect(received).toHaveLength(1)
  })
}
