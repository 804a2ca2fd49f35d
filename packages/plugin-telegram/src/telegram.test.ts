import { inspect } from 'node:util'
import { channelSuite, driveChannel } from '@hutch/testing/channel-suite'
import { testBot } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'
import { ann, bot, fakeTelegram, refusal } from '../test/fake-telegram.js'
import telegram, { onboarding } from './index.js'

const patience = { timeout: 30_000 }

async function start(settings = {}) {
  const service = await fakeTelegram()
  const { bot } = await testBot({ script: [], plugins: [telegram({ ...service.account, ...settings })] })
  const [channel] = bot.list('channel')
  return {
    channel,
    service,
    last: () => service.shown('group').at(-1),
    ...driveChannel(channel, service.group),
  }
}

channelSuite('Telegram', start)

test('Markdown becomes entities at UTF-16 offsets, and links are not previewed', async () => {
  const { send, last } = await start()
  await send('🐇 **bold** [a](https://a.test/) <b>\n```js\nx_1\n```', { title: '*T*' })
  expect(last()).toMatchObject({ text: '*T*\n\n🐇 bold a <b>\n\nx_1', previews: false })
  expect(last().entities).toEqual([
    { type: 'bold', offset: 0, length: 3 },
    { type: 'bold', offset: 8, length: 4 },
    { type: 'text_link', offset: 13, length: 1, url: 'https://a.test/' },
    { type: 'pre', offset: 20, length: 3, language: 'js' },
  ])
})

test.for([
  'Hi @everyone',
  '@**every**one and &#64;other',
  `${'**a** '.repeat(150)}@everyone`,
  '@everyone '.repeat(150),
  '[refused](http://nowhere) @everyone',
  '[@everyone](tg://user?id=501)',
])('a model mentions nobody: %#', async (text) => {
  const { send, last } = await start()
  await send(text, { title: '@title' })
  expect(last()).toMatchObject({ text: expect.stringContaining('@everyone'), mentions: [] })
  expect(JSON.stringify(last().entities)).not.toContain('tg:')
})

test('a table that grows past the limit is sent as it was written', async () => {
  const { send, last } = await start()
  const text = `a|b|c\n-|-|-\n${'1|2|3\n'.repeat(600)}end`
  await send(text)
  expect(last().text).toBe(text)
})

test('a topic is a thread and is answered there, and a reply to the bot is a mention with its quote', async () => {
  const { service, connect, received, send, last, expand } = await start()
  await connect()
  const opening = { from: bot, forum_topic_created: {} }
  const topic = { is_topic_message: true, message_thread_id: 7, reply_to_message: opening }
  await service.say({ number: 8, text: 'Talk', group: true, ...topic })
  await service.say({
    text: 'Why?',
    group: true,
    message_thread_id: 3,
    reply_to_message: { from: bot, text: 'No.' },
  })
  expect(received.map(({ thread, mentioned }) => [thread, mentioned])).toEqual([
    ['7', false],
    [undefined, true],
  ])
  expect((await expand(received[1])).notes).toEqual(['[In reply to: "No."]'])
  await send('Here', { to: { chat: service.group, thread: '7' }, replyTo: received[0].id })
  expect(last()).toMatchObject({ thread: 7, reply: { message_id: 8, allow_sending_without_reply: true } })
})

test("only the bot's own name addresses it, and bots, notices and unknown forms are passed over", async () => {
  const { service, connect, received } = await start()
  await connect()
  for (const [type, text] of [
    ['bot_command', '/new@Hutch_bot'],
    ['bot_command', '/new@other_bot'],
    ['mention', '@my_hutch_bot'],
  ])
    await service.say({ text, group: true, entities: [{ type, offset: 0, length: text.length }] })
  await service.say({ text: 'Odd', poll: {} })
  await service.say({ text: 'Beep', from: { ...ann, is_bot: true } })
  await service.say({ text: undefined, group: true, new_chat_members: [ann] })
  expect(received.map(({ text, mentioned }) => [text, mentioned])).toEqual([
    ['/new', true],
    ['/new@other_bot', false],
    ['@my_hutch_bot', false],
  ])
})

test('a message that could not be stored comes again, before those after it', async () => {
  const { service, connect, received } = await start()
  const said = ['one', 'two', 'three'].map((text) => service.say({ text }))
  let failures = 2
  await connect(
    ({ text }) => text === 'two' && failures-- > 0 && Promise.reject(new Error('The disk is full.')),
  )
  await Promise.all(said)
  expect(received.map(({ text }) => text)).toEqual(['one', 'two', 'three'])
})

test('failures say whether and when to try again, and never hold the token', async () => {
  const { service, send } = await start()
  service.failNext('sendMessage', refusal(429, 'Too Many Requests: retry after 7', { retry_after: 7 }))
  service.failNext('sendMessage', refusal(500, `No route to /bot${service.account.token}`))
  service.failNext()
  const errors = []
  for (let count = 0; count < 4; count++)
    await send('Hi', { to: { user: '9' } }).catch((error) => errors.push(error))
  expect(errors).toMatchObject([
    { retryable: true, retryAfterMs: 7000 },
    { retryable: true },
    { retryable: true },
    { retryable: false, hint: expect.stringContaining('write to the bot first') },
  ])
  expect(inspect(errors, { depth: 9 })).not.toContain(service.account.token)
})

test('a wrong token stops the connection, with the fix', async () => {
  const { connect, statuses } = await start({ token: '1:wrong' })
  await connect()
  await expect
    .poll(() => statuses, patience)
    .toEqual([{ state: 'failed', detail: expect.stringContaining('BotFather') }])
})

test('ids may be written as numbers', async () => {
  const { channel } = await start({ owners: [501] })
  expect(channel.settings.owners).toEqual(['501'])
})

test('onboarding asks again after a wrong token, and saves the right one apart', async () => {
  const { token, apiUrl } = (await fakeTelegram()).account
  const answers = { 'telegram-token': ['1:wrong', ` ${token} `], 'telegram-api-url': [apiUrl, apiUrl] }
  const saved = []
  const set = (path, value, { secret }) => saved.push([path.at(-1), value, secret])
  await onboarding.run({
    locale: 'en',
    ask: async ({ name }) => answers[name].shift(),
    confirm: async () => true,
    tell() {},
    set,
  })
  expect(saved).toEqual([
    ['token', token, true],
    ['apiUrl', apiUrl, false],
  ])
})
