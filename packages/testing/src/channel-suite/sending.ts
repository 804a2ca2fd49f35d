import { isHutchError, newId } from '@hutch/core'
import type { Outbound } from '@hutch/transport/channel'
import { expect, test } from 'vitest'
import type { StartChannel } from './chat-service.js'

/** What the gateway stores comes back as JSON. */
const stored = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value ?? null))

/** The tests of what a channel sends. None of them connects it. */
export function sendingTests(start: StartChannel) {
  async function begin() {
    const { channel, service } = await start()
    const message = (text: string, more?: Partial<Outbound>) => ({
      to: { chat: service.group },
      key: newId(),
      text,
      ...more,
    })
    const texts = async (where: 'group' | 'private' = 'group') =>
      (await service.shown(where)).map(({ text }) => text)
    return { channel, service, message, texts }
  }

  test('it is named for its kind and account, and has what its limits promise', async () => {
    const { channel } = await begin()
    expect(channel.name).toMatch(/^[^:]+:[^:]+$/)
    expect(channel.limits.size).toBeGreaterThan(0)
    if (channel.limits.editMs !== undefined) expect(channel.edit).toBeDefined()
    expect(channel.sendFile !== undefined).toBe(channel.limits.fileBytes !== undefined)
  })

  test('a message arrives in its chat', async ({ signal }) => {
    const { channel, message, texts } = await begin()
    await channel.send(message('Hello 你好 🐇'), signal)
    expect(await texts()).toEqual([expect.stringContaining('Hello 你好 🐇')])
  })

  test('a title is shown, since an approval names its tool there', async ({ signal }) => {
    const { channel, service, message } = await begin()
    await channel.send(message('May I?', { title: 'Run deploy' }), signal)
    expect(JSON.stringify(await service.shown('group'))).toContain('Run deploy')
  })

  test('a message to a user arrives in private', async ({ signal, skip }) => {
    const { channel, service, message, texts } = await begin()
    if (!service.user) return skip('it has no users')
    await channel.send(message('For you', { to: { user: service.user } }), signal)
    expect(await texts('private')).toEqual([expect.stringContaining('For you')])
    expect(await texts()).toEqual([])
  })

  test.for(['汉', 'a"<&\n'])(
    'the largest message of %j that its limits allow arrives whole',
    async (unit, { signal }) => {
      const { channel, message, texts } = await begin()
      const { limits } = channel
      const fill = (count: number) => `first ${unit.repeat(count)} last`
      const fits = (text: string) => (limits.measure?.(text) ?? Buffer.byteLength(text)) <= limits.size
      let count = 0
      for (let stride = 2 ** 20; stride >= 1; stride /= 2) if (fits(fill(count + stride))) count += stride
      await channel.send(message(fill(count)), signal)
      const shown = (await texts()).join('')
      expect(shown).toMatch(/first.*last/s)
      expect(shown.split(unit.charAt(0)).length).toBeGreaterThan(count)
    },
  )

  test('a passing failure can be tried again, and shows no secret', async ({ signal }) => {
    const { channel, service, message, texts } = await begin()
    const outbound = message('Again')
    await service.failNext()
    await channel.send(outbound, signal).catch((error) => {
      expect(!isHutchError(error) || error.retryable).toBe(true)
      for (const secret of channel.secrets ?? []) expect(String(error)).not.toContain(secret)
      return channel.send(outbound, signal)
    })
    expect(await texts()).toEqual([expect.stringContaining('Again')])
  })

  test('sending twice with one key gives one message', async ({ signal, skip }) => {
    const { channel, message, texts } = await begin()
    if (!channel.limits.idempotent) return skip('it takes no keys')
    const outbound = message('Once')
    await channel.send(outbound, signal)
    await channel.send(outbound, signal)
    expect(await texts()).toHaveLength(1)
  })

  test('a preview becomes the answer, even if its steps are repeated after a crash', async ({
    signal,
    skip,
  }) => {
    const { channel, message, texts } = await begin()
    if (channel.limits.editMs === undefined) return skip('it has no previews')
    const preview = message('', { live: true, activity: [{ text: 'search', state: 'running' }] })
    preview.reserved = stored(await channel.reserve?.(preview, signal)) ?? undefined
    if (channel.limits.idempotent) await channel.send(preview, signal)
    const sent = stored(await channel.send(preview, signal)) ?? null
    await channel.edit?.(sent, { ...preview, text: 'A draft', reasoning: 'Thinking' }, signal)
    expect(await texts()).toEqual([expect.stringContaining('A draft')])
    const answer = { ...preview, text: 'The answer', live: false, activity: undefined }
    await channel.edit?.(sent, answer, signal)
    await channel.edit?.(sent, answer, signal)
    expect(await texts()).toEqual([expect.stringContaining('The answer')])
    expect((await texts()).join()).not.toContain('A draft')
  })

  test('an edit takes the buttons away', async ({ signal, skip }) => {
    const { channel, service, message } = await begin()
    if (!channel.limits.buttons || !channel.edit) return skip('it has no buttons to edit')
    const card = message('May I?', { title: 'Approval', buttons: [{ label: 'Yes', value: '/approve a1' }] })
    const sent = stored(await channel.send(card, signal)) ?? null
    expect(await service.shown('group')).toMatchObject([{ buttons: ['Yes'] }])
    await channel.edit(sent, { ...card, text: 'Approved', buttons: undefined }, signal)
    const [shown] = await service.shown('group')
    expect(shown?.text).toContain('Approved')
    expect(shown?.buttons ?? []).toEqual([])
  })

  test('a file arrives with its name and bytes', async ({ signal, skip }) => {
    const { channel, service } = await begin()
    if (!channel.sendFile) return skip('it sends no files')
    const data = Uint8Array.of(0, 255, 13, 10)
    await channel.sendFile({ to: { chat: service.group }, key: newId(), name: '报告 1.bin', data }, signal)
    const [shown] = await service.shown('group')
    expect(shown?.file?.name).toBe('报告 1.bin')
    expect([...(shown?.file?.data ?? [])]).toEqual([...data])
  })
}
