import { newId } from '@hutch/core'
import { expect, test } from 'vitest'
import { larkChannel, png, signal } from '../test/lark-channel.js'

const table = '| a | b |\n|---|---|\n| 1 | 2 |\n\n'

test('model text mentions nobody and injects no markup, and its code arrives as written', async () => {
  const { team, send } = await larkChannel()
  const code = '```html\n<at id=all></at> <font color="red">&amp; &#60;</font> ![x](y)\n```'
  const text = `<at id=all></at> <font color='red'>1 < 2</font> \`List<String>\`\n\n${code}\n\n<person id='ou_ann'></person>`
  await send(text, { title: '<at id=all></at>', reasoning: '<at id=all></at>' })
  expect(team.shown).toMatchObject([{ type: 'interactive', text, mentions: [], tags: [] }])
  expect(team.shown[0].title + team.shown[0].folded).not.toContain('<at')
})

test.for([
  '| a | b |\n|---|---|\n| `x | <at id=all></at>` |',
  '\\`<at id=all></at>`',
  '``` `x`\n<at id=all></at>\n\n',
  '    <at id=all></at>',
  '\\<at id=all></at>',
])('what only looks like code cannot mention everyone: %j', async (text) => {
  const { team, send } = await larkChannel()
  await send(text)
  expect(team.messages[0].content).not.toContain('<at')
})

test('an image by URL becomes a link, and the card is not refused', async () => {
  const { lark, team, send } = await larkChannel()
  await send('See ![the chart](https://example.com/chart.png)!')
  expect(team.shown).toMatchObject([
    { type: 'interactive', text: 'See [the chart](https://example.com/chart.png)!' },
  ])
  expect(lark.refused).toEqual([])
})

test('a refused card goes as plain text, whole, mentioning nobody, and can still be edited', async () => {
  const { team, channel, message, send } = await larkChannel()
  const sent = await send(`${table.repeat(6)}<at user_id="all"></at>`, { title: 'Tables' })
  expect(team.shown).toMatchObject([{ type: 'post', title: 'Tables', mentions: [] }])
  expect(team.shown[0].text).toContain(table.repeat(6))
  await channel.edit(sent, message('Settled'), signal)
  expect(team.shown).toMatchObject([{ text: 'Settled' }])
})

test('the largest text fits in a card beside the most reasoning, tool calls and buttons', async () => {
  const { lark, team, channel, send } = await larkChannel()
  let text = ''
  while (channel.limits.measure(`${text}<"字\n`) <= channel.limits.size) text += '<"字\n'
  await send(text, {
    title: '"'.repeat(500),
    reasoning: '"'.repeat(1000),
    activity: Array(8).fill({ text: '"'.repeat(500), state: 'done' }),
    buttons: Array(4).fill({ label: '批准', value: 'a'.repeat(64) }),
  })
  expect(lark.refused).toEqual([])
  expect(team.shown[0].text).toBe(text)
})

test('a 500 after the message was taken is retried with the same key, and gives no plain copy', async () => {
  const { lark, team, send } = await larkChannel()
  const key = newId()
  lark.failNext('send', { status: 500, after: true })
  lark.failNext('send', { hangUp: true, after: true })
  await expect(send('Once', { key })).rejects.toMatchObject({ retryable: true })
  await expect(send('Once', { key })).rejects.toMatchObject({ retryable: true })
  await send('Once', { key })
  expect(team.shown).toMatchObject([{ type: 'interactive' }])
})

test('both kinds of rate limit say when to try again', async () => {
  const { lark, send } = await larkChannel({ rateLimits: true, frozen: true })
  const later = { retryable: true, retryAfterMs: 1000 }
  lark.failNext('send', { status: 429 })
  await expect(send('hi')).rejects.toMatchObject(later)
  for (let count = 0; count < 5; count++) await send('hi')
  await expect(send('hi')).rejects.toMatchObject({ ...later, message: expect.stringContaining('230020') })
})

test('a chat that the bot is not in fails for good, with the fix', async () => {
  const { lark, send } = await larkChannel()
  await expect(send('hi', { to: { chat: 'oc_elsewhere' } })).rejects.toMatchObject({
    retryable: false,
    hint: expect.stringContaining('Add the bot'),
  })
  expect(lark.calls.send).toBe(1)
})

test('a revoked token is replaced once for all the calls that meet it, and an old one before it is refused', async () => {
  const { lark, team, clock, send } = await larkChannel({ frozen: true })
  await send('First')
  lark.revokeTokens()
  await Promise.all(['a', 'b', 'c'].map((text) => send(text)))
  expect(lark.calls.token).toBe(2)
  const refusals = lark.refused.length
  await clock.advance(3 * 60 * 60_000)
  await send('Later')
  expect([team.shown.length, lark.calls.token, lark.refused.length]).toEqual([5, 3, refusals])
})

test('an answer to a recalled message stays in its topic, and opens no other', async () => {
  const { lark, ann, connect, send } = await larkChannel()
  await connect()
  const forum = lark.group('forum', { topics: true })
  const first = await ann.says('A topic', { in: forum })
  const question = await ann.says('@Hutch why?', { under: first })
  question.recall()
  const to = { chat: forum.id, thread: first.thread }
  await send('Because', { to, replyTo: question.id })
  await send(table.repeat(6), { to })
  expect(forum.shown).toMatchObject([{ thread: first.thread }, { thread: first.thread, type: 'post' }])
})

test('an answer to a recalled message outside a topic goes to the chat', async () => {
  const { ann, team, connect, send } = await larkChannel()
  await connect()
  const question = await ann.says('@Hutch why?', { in: team })
  question.recall()
  await send('Because', { replyTo: question.id })
  expect(team.shown).toMatchObject([{ text: 'Because', thread: undefined }])
})

test.for([230054, 230111])(
  'an answer to a message that takes no reply (%i) goes to the chat',
  async (code) => {
    const { lark, ann, team, connect, send } = await larkChannel()
    await connect()
    const question = await ann.says('@Hutch why?', { in: team })
    lark.failWhen(({ body }) => ('reply_in_thread' in body ? { code, status: 400 } : undefined))
    await send('Because', { replyTo: question.id })
    expect(team.shown).toMatchObject([{ text: 'Because', replyTo: undefined }])
  },
)

test('a group that takes no cards gets the answer as a plain message', async () => {
  const { lark, ann, team, connect, send } = await larkChannel()
  await connect()
  const question = await ann.says('@Hutch why?', { in: team })
  lark.failWhen(({ body }) => (body.msg_type === 'interactive' ? { code: 230054 } : undefined))
  await send('Because', { replyTo: question.id })
  expect(team.shown).toMatchObject([{ type: 'post', text: 'Because', replyTo: question.id }])
})

test.for(['im:message:readonly', 'im:message.group_msg'])(
  'without %s, a message for a topic that cannot be found goes to its group',
  async (scope) => {
    const { lark, ann, team, connect, send } = await larkChannel()
    await connect()
    const { thread } = await ann.says('In a topic', { under: await ann.says('First', { in: team }) })
    lark.withhold(scope)
    await send('The report', { to: { chat: team.id, thread } })
    expect(team.shown).toMatchObject([{ text: 'The report' }])
  },
)

test('an edit outlasts the lock that a press puts on its card, but does not wait for ever', async () => {
  const { lark, team, channel, message, send } = await larkChannel()
  const sent = await send('May I?', { buttons: [{ label: 'Yes', value: 'yes' }] })
  const locked = { code: 230099, message: 'ext=ErrCode: 11310; ErrMsg: card action is lock' }
  lark.failNext('editMessage', locked)
  await channel.edit(sent, message('Approved'), signal)
  expect(team.shown).toMatchObject([{ text: 'Approved', buttons: [] }])
  lark.failWhen(() => locked)
  await expect(channel.edit(sent, message('Done'), signal)).rejects.toMatchObject({ retryable: false })
})

test('a card’s update that meets a passing fault of Lark’s is worth another try', async () => {
  const { lark, edit } = await previewing()
  lark.failNext('streamCard', { code: 300120 })
  await expect(edit({ text: 'It' })).rejects.toMatchObject({ retryable: true })
})

test.for([
  [99991401, 'IP allowlist'],
  [99991662, 'enable'],
  [99991543, 'App Secret'],
])('a refusal of the whole app (%i) names its fix, and is not blamed on the card', async ([code, fix]) => {
  const { lark, send } = await larkChannel()
  lark.failWhen(({ name }) => (name === 'send' ? { code } : undefined))
  await expect(send('hi')).rejects.toMatchObject({ hint: expect.stringContaining(fix) })
  expect(lark.calls.send).toBe(1)
})

test('a private answer to a group’s message does not land in the group', async () => {
  const { ann, team, connect, send } = await larkChannel()
  await connect()
  const question = await ann.says('@Hutch /memory list', { in: team })
  await send('Private', { to: { user: ann.id }, replyTo: question.id })
  expect([team.shown.length, ann.chat.shown.length]).toEqual([0, 1])
})

test('a picture shows as one, and as a file if Lark refuses it', async () => {
  const { lark, team, channel } = await larkChannel()
  const sendFile = (data) =>
    channel.sendFile({ to: { chat: team.id }, key: newId(), name: 'a.png', data }, signal)
  await sendFile(png)
  lark.failNext('upload', { code: 234039 })
  await sendFile(png)
  expect(team.shown.map(({ type, file }) => [type, file.data.length])).toEqual([
    ['image', 16],
    ['file', 16],
  ])
  await expect(sendFile(new Uint8Array())).rejects.toThrow('a.png is empty')
})

async function previewing(options?) {
  const started = await larkChannel({ frozen: true, ...options })
  const preview = started.message('', { live: true })
  preview.reserved = await started.channel.reserve(preview, signal)
  const sent = await started.channel.send(preview, signal)
  const edit = (changes, channel = started.channel) => channel.edit(sent, { ...preview, ...changes }, signal)
  return { ...started, edit }
}

test('a preview types out its text, folds its reasoning and tool calls, and ends', async () => {
  const { lark, team, edit } = await previewing({ settings: { locale: 'zh' } })
  const folded = { reasoning: 'Hmm', activity: [{ text: 'grep x', state: 'done' }] }
  await edit({ ...folded })
  await edit({ ...folded, text: 'It' })
  await edit({ ...folded, text: 'It is' })
  expect(team.shown).toMatchObject([{ live: true, folded: 'Hmm\n✅ grep x' }])
  await edit({ ...folded, text: 'It is so.', live: false })
  expect(team.shown).toMatchObject([{ live: false, history: ['处理中…', 'It', 'It is', 'It is so.'] }])
  expect(lark.calls).toMatchObject({ streamCard: 2, replaceCard: 2, configureCard: 1 })
})

test('a preview goes on after a restart', async () => {
  const { lark, team, clock, load, edit } = await previewing()
  for (const text of ['a', 'ab', 'abc']) await edit({ text })
  await clock.advance(500)
  await edit({ text: 'abcd', live: false }, (await load()).channel)
  expect(team.shown).toMatchObject([{ text: 'abcd', live: false }])
  expect(lark.refused).toEqual([])
})

test.for([false, true])(
  'a card is given up before its ten minutes end (late updates are dropped: %s)',
  async (dropLateUpdates) => {
    const { lark, clock, edit } = await previewing({ dropLateUpdates })
    await edit({ text: 'Half' })
    await clock.advance(11 * 60_000)
    await expect(edit({ text: 'Half and more' })).rejects.toMatchObject({ retryable: false })
    expect(lark.calls.streamCard).toBe(1)
    await expect(edit({ text: 'Whole', live: false })).rejects.toMatchObject({ retryable: false })
  },
)

test('a card that cannot take the answer points to the message that will', async () => {
  const { team, edit } = await previewing()
  await edit({ text: 'Half' })
  await expect(edit({ text: table.repeat(6), live: false })).rejects.toMatchObject({ retryable: false })
  expect(team.shown).toMatchObject([{ live: false, text: expect.stringContaining('new message below') }])
})

test('streaming can be switched off', async () => {
  const { channel } = await larkChannel({ settings: { streaming: false } })
  expect(channel.limits.editMs).toBeUndefined()
})
