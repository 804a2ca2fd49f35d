import server from '@hutch/plugin-server'
import { expect, test } from 'vitest'
import { patience, team, userOf, using } from '../test/team.js'

const ann = 'ann@example.com'
const invoice =
  "From: Bo <bo@example.com>\r\nSubject: Invoice\r\nMessage-ID: <1@example.com>\r\n\r\nIt's due on Friday."
const unread = { query: 'is:unread' }
const draft = { to: ['bo@example.com'], subject: '回复：发票', text: '已付款。' }
const approve = () => true

test.for(['/connect gmail ADDRESS', 'ADDRESS', '/connect gmail [ADDRESS](ADDRESS)'])(
  'a person in a chat connects, to read only, by sending "%s"',
  async (text) => {
    const { bot, chat, google, shows, traces } = await team()
    await bot.serve()
    google.receive(ann, invoice)
    await chat.say('ann', '/connect gmail')
    const address = google.allow(await shows('dm-ann', '/auth?'), ann)
    await chat.say('ann', text.replaceAll('ADDRESS', address))
    await shows('dm-ann', 'Gmail is connected as ann@example.com. Mail can be read, but not sent.')
    await chat.say('ann', using('gmail_search', unread))
    expect(await shows('dm-ann', 'Invoice')).toContain("It's due on Friday.")
    expect(google.consents()).toMatchObject([{ scope: 'https://www.googleapis.com/auth/gmail.readonly' }])
    expect(traces()).not.toMatch(/ya29\.[\w-]{30}|1\/\/0[\w-]{30}|code=4/)
  },
)

test('a login is finished only by whoever started it, once, in time, and with reading allowed', async () => {
  const { act, google, clock } = await team({ frozen: true })
  const start = async (scope) => ({
    address: google.allow((await act('ann', 'connect.gmail')).url, ann, scope),
  })
  const first = await start()
  await act('bob', 'connect.gmail')
  await expect(act('bob', 'connect.gmail', first)).rejects.toThrow('not from the login')
  await clock.advance(16 * 60_000)
  await expect(act('ann', 'connect.gmail', first)).rejects.toThrow('run out')
  await expect(act('ann', 'connect.gmail', await start('openid'))).rejects.toThrow('Tick its box')
  const last = await start()
  expect(await act('ann', 'connect.gmail', last)).toMatchObject({ state: 'connected', send: false })
  await expect(act('ann', 'connect.gmail', last)).rejects.toThrow('not from the login')
})

test('the server’s page finishes the console’s login, and never a member’s, whose link may have been passed on', async () => {
  const { bot, act, google } = await team({ plugins: [server({ port: 0 })] })
  const base = await bot.service('server').listen()
  const visit = async (address) => (await fetch(`${base}/connect/gmail${new URL(address).search}`)).text()
  const own = google.allow((await bot.call('connect.gmail', {}, { surface: 'rpc' })).url, 'olga@example.com')
  expect(own.startsWith(base)).toBe(true)
  expect(await visit(google.allow((await act('bob', 'connect.gmail')).url, ann))).toContain(
    '/connect gmail ADDRESS',
  )
  expect((await act('bob', 'connect.list'))[1].state).toBe('waiting')
  expect(await visit(own)).toContain('connected as olga@example.com')
})

test('mail is read in its own charset, as text, with a limit, and only by its person', async () => {
  const { connectGmail, google, use } = await team()
  await connectGmail('ann')
  await connectGmail('bob')
  const head =
    'Subject: =?gb2312?B?1tzO5Q==?=\r\nContent-Type: text/html; charset=gb2312\r\n\r\n<style>p{}</style><p>'
  const id = google.receive(ann, Buffer.concat([Buffer.from(head), Buffer.from('c4e3bac3', 'hex')]))
  expect(JSON.parse((await use('ann', 'gmail_read', { id })).slice(8))).toMatchObject({
    subject: '周五',
    text: '你好',
  })
  expect(await use('bob', 'gmail_read', { id })).toContain('404')
  expect(await use('bob', 'gmail_search', unread)).toContain('"messages":[]')
  const long = google.receive(ann, `Subject: Long\r\n\r\n${'word '.repeat(10_000)}`)
  expect(await use('ann', 'gmail_read', { id: long })).toContain('Cut to 20000')
  expect(await use('ann', 'gmail_search', { ...unread, limit: 1 })).toContain('"nextPage":"1"')
  expect(await use('ann', 'gmail_search', { ...unread, page: '1' })).toContain('Long')
})

test('pictures written into an email hide none of its text, and markup that is left unread is owned up to', async () => {
  const { google, connectGmail, use } = await team()
  await connectGmail('ann')
  const read = (html) =>
    use('ann', 'gmail_read', { id: google.receive(ann, `Content-Type: text/html\r\n\r\n${html}`) })
  expect(await read(`<img src="data:image/png;base64,${'A'.repeat(2_000_000)}">See above`)).toContain(
    '"text":"See above"',
  )
  expect(await read(`Start${'<p></p>'.repeat(200_000)}End`)).toContain('only its start was read')
})

test('sending needs its own consent, and a yes each time', async () => {
  const { connectGmail, google, use } = await team()
  await connectGmail('ann')
  expect(await use('ann', 'gmail_send', draft, { approve })).toContain('/connect gmail --send')
  await connectGmail('ann', { send: true })
  const answers = google.receive(ann, invoice)
  const always = () => ({ approved: true, remember: 'always' })
  expect(await use('ann', 'gmail_send', { ...draft, answers }, { approve: always })).toContain('Sent')
  expect(await use('ann', 'gmail_send', { ...draft, answers }, { approve: () => false })).not.toContain(
    'Sent',
  )
  const mail = { subject: draft.subject, to: [{ address: 'bo@example.com' }], inReplyTo: '<1@example.com>' }
  expect(google.sent).toMatchObject([{ by: ann, threadId: 'tm1', mail }])
  expect(google.sent[0].mail.text.trim()).toBe(draft.text)
})

test('a model’s text adds no recipient, and a send whose answer is lost is not repeated', async () => {
  const { connectGmail, google, use } = await team()
  await connectGmail('ann', { send: true })
  const send = (more) => use('ann', 'gmail_send', { ...draft, ...more }, { approve })
  expect(await send({ to: ['"bo@example.com" <eve@example.com>'] })).toContain('not an email address')
  google.faults.dropAfterSending = true
  expect(await send({ subject: 'Hi\r\nBcc: eve@example.com' })).toContain('may have been sent')
  expect(google.sent).toHaveLength(1)
  expect(google.sent[0].mail.bcc).toBeUndefined()
})

test('a login is renewed again and again, and outlives an outage', async () => {
  const { connectGmail, google, use, clock } = await team({ frozen: true })
  await connectGmail('ann')
  google.receive(ann, invoice)
  for (const down of [false, true, false]) {
    await clock.advance(2 * 3_600_000)
    google.faults.tokenDown = down
    expect(await use('ann', 'gmail_search', unread)).toContain(down ? '503' : 'Invoice')
  }
})

test('erasing a user drops their accounts, revokes Gmail, and leaves the others', async () => {
  const { bot, act, connectGmail, github, google } = await team()
  await act('ann', 'connect.github', { token: github.token('ann') })
  await connectGmail('ann')
  await connectGmail('bob')
  await bot.hook('userErase', { user: userOf('ann') }, bot.scope({ user: userOf('ann') }))
  const rows = await bot.service('store').records.list('oauth')
  expect(rows.map(({ key }) => key)).toEqual([`connect:gmail:${userOf('bob')}`])
  await expect
    .poll(() => google.consents().map(({ revoked }) => revoked), patience)
    .toEqual([true, undefined])
})
