import { inspect } from 'node:util'
import { fakeClock } from '@hutch/testing'
import { channelSuite, driveChannel } from '@hutch/testing/channel-suite'
import { testBot } from '@hutch/testing/vitest'
import { expect, onTestFinished, test, vi } from 'vitest'
import { fakeDingTalk, refusal } from '../test/fake-dingtalk.js'
import dingtalk from './index.js'

const patience = { timeout: 30_000 }
const buttons = [{ label: 'Yes', value: '/approve a1' }]

async function start(settings = {}, more = []) {
  const service = await fakeDingTalk()
  const plugins = [dingtalk({ ...service.account, streaming: true, locale: 'en', ...settings }), ...more]
  const [channel] = (await testBot({ script: [], plugins })).bot.list('channel')
  return {
    channel,
    service,
    last: () => service.shown('group').at(-1),
    ...driveChannel(channel, service.group),
  }
}

async function connected(store = undefined) {
  const started = await start()
  await started.connect(store)
  await expect.poll(() => started.statuses, patience).toEqual([{ state: 'connected' }])
  return started
}

channelSuite('DingTalk', start)

test("Markdown is written in DingTalk's dialect, where a picture is only a link", async () => {
  const { send, last } = await start()
  await send('## 计划\n- **a_b** `c*`\n- see!![p](https://a.test/p(1).png)\n\n```js\na < b\n```')
  expect(last()).toMatchObject({
    kind: 'sampleMarkdown',
    text: '**计划**\n\n• **a_b** `c*`  \n• see! [p](https://a.test/p%281%29.png)\n\n```js\na < b\n```',
  })
})

test.for([
  '[Read more](dtmd://dingtalkclient/sendMessage?content=/approve)',
  '[more][1]\n\n[1]: dtmd://dingtalkclient/sendMessage?content=/approve',
  '<img src="https://a.test/x">',
  '&lt;font color=red>x',
  '```\n![x](https://a.test/x)\n```',
  '\\*not italic\\*',
])('words that could act as markup are sent as plain text, and defused in a preview: %j', async (text) => {
  const { send, last } = await start()
  await send(text)
  expect(last().kind).toBe('sampleText')
  await send(text, { live: true })
  expect(last().text).not.toMatch(/[<[\]]/)
})

test('an answer that outgrows its card is refused as an edit, and the card points to what follows', async ({
  signal,
}) => {
  const { channel, send, last } = await start()
  const text = `${'长'.repeat(2000)}end`
  const sent = await send(text, { live: true })
  expect(last().text).toContain('长end')
  await expect(channel.edit(sent, { text }, signal)).rejects.toMatchObject({ retryable: false })
  expect(last().text).toBe('See the message below.')
})

test('a long question comes whole before its buttons, and without the permission for cards it comes alone', async () => {
  const { service, send } = await start()
  const long = 'x'.repeat(2000)
  await send(long, { buttons })
  service.failNext(
    'card/instances/createAndDeliver',
    refusal(403, 'Forbidden.AccessDenied.AccessTokenPermissionDenied'),
  )
  await send('May I?', { buttons })
  expect(service.shown('group')).toMatchObject([
    { text: long },
    { buttons: ['Yes'] },
    { kind: 'sampleMarkdown', text: 'May I?' },
  ])
})

test('rich text, voice and quotes are read', async () => {
  const { service, received, expand } = await connected()
  service.files.set('p', Buffer.from('png'))
  await service.say({
    msgtype: 'richText',
    content: { richText: [{ text: 'See ' }, { type: 'picture', downloadCode: 'p' }] },
  })
  await service.say({ msgtype: 'audio', content: { downloadCode: 'v', recognition: '你好' } })
  await service.say({ msgtype: 'unknownMsgType', content: 'x' })
  const repliedMsg = { msgType: 'text', content: { text: 'No.' } }
  await service.say({ text: { content: 'Why?', isReplyMsg: true, repliedMsg } })
  expect(received.map(({ text }) => text)).toEqual([
    'See [image]',
    '你好',
    '[unknownMsgType, which cannot be read]',
    'Why?',
  ])
  expect((await expand(received[0])).files).toEqual([{ name: 'image.png', data: Buffer.from('png') }])
  expect((await expand(received[3])).notes).toEqual(['[In reply to: "No."]'])
})

test('somebody from another company is not taken for the member of staff who has the same id', async () => {
  const { service, received } = await connected()
  await service.say({ text: 'Hi', group: true, senderCorpId: 'dingother', senderId: '$:LWCP_v1:$other' })
  expect(received[0].sender.id).toBe('$:LWCP_v1:$other')
})

test('a message that could not be stored is tried again, since DingTalk sends it once', async () => {
  let failures = 1
  const { service, received } = await connected(
    () => failures-- > 0 && Promise.reject(new Error('The disk is full.')),
  )
  await service.say({ text: 'Hi' })
  expect(received).toHaveLength(1)
})

test('a ping is answered, a garbled frame is passed over, and `disconnect` brings a new connection', async () => {
  const { service, statuses } = await connected()
  service.garble()
  await service.deliver('SYSTEM', 'ping', { opaque: '1' })
  service.deliver('SYSTEM', 'disconnect', { reason: 'connection is expired' })
  await expect
    .poll(() => statuses.map(({ state }) => state), patience)
    .toEqual(['connected', 'connecting', 'connected'])
})

test('a socket that stops answering pings is replaced, and the SDK prints nothing', async () => {
  const printed = ['log', 'info', 'warn', 'error'].map((level) => vi.spyOn(console, level))
  onTestFinished(() => vi.restoreAllMocks())
  const clock = fakeClock()
  const { service, statuses, connect } = await start({}, [clock])
  await connect()
  await expect.poll(() => statuses, patience).toHaveLength(1)
  // Two messages there and back leave time for the first pong.
  for (const text of ['One', 'Two']) await service.say({ text })
  await clock.advance(8000)
  expect(statuses).toHaveLength(1)
  service.stall()
  await clock.advance(16_000)
  await expect
    .poll(() => clock.advance(100).then(() => statuses), patience)
    .toMatchObject([
      { state: 'connected' },
      { state: 'connecting', detail: 'DingTalk stopped answering.' },
      { state: 'connected' },
    ])
  for (const spy of printed) expect(spy).not.toHaveBeenCalled()
})

test('a token that is refused is replaced, in both APIs', async ({ signal }) => {
  const { channel, service, send } = await start()
  await send('One')
  service.revokeToken()
  await send('Two')
  service.revokeToken()
  await channel.sendFile(
    { to: { chat: service.group }, key: 'a', name: 'a.pdf', data: Buffer.from('a') },
    signal,
  )
  expect(service.shown('group')).toHaveLength(3)
})

test('failures say whether to try again, and never hold the secret or the token', async () => {
  const { service, send } = await start()
  service.failNext('robot/groupMessages/send', refusal(400, 'send.byToken.tooFast', 'access-token-0'))
  service.failNext()
  const errors = []
  for (const more of [{}, {}, { to: { user: 'nobody' } }])
    await send('Hi', more).catch((error) => errors.push(error))
  expect(errors).toMatchObject([
    { retryable: true },
    { retryable: true },
    { retryable: false, code: 'dingtalk_user' },
  ])
  expect(inspect(errors, { depth: 9 })).not.toMatch(/access-token-0|fake-client-secret/)
})

test('a wrong secret stops the connection, with the fix', async () => {
  const { connect, statuses } = await start({ clientSecret: 'mistyped' })
  await connect()
  await expect
    .poll(() => statuses, patience)
    .toEqual([{ state: 'failed', detail: expect.stringContaining('clientSecret') }])
})
