import { testHutch } from '@hutch/testing/binary'
import { fakeLark } from '@hutch/testing/lark'
import { fakeOpenAI } from '@hutch/testing/openai'
import { expect, onTestFinished } from 'vitest'

/** The message that has `obedient` call these tools. */
export const using = (...calls) => `use ${Buffer.from(JSON.stringify(calls)).toString('base64')}`

/** A model that can be talked into anything: it calls what it is told to, and repeats all that came back. */
function obedient({ messages }) {
  const asked = messages.findLastIndex(({ role }) => role === 'user')
  const results = messages.slice(asked).filter(({ role }) => role === 'tool')
  if (results.length > 0) return `Results: ${results.map(({ text }) => text).join('\n')}`
  const calls = /(?:^|\n)use ([\w+/=]+)/.exec(messages[asked].text)?.[1]
  if (!calls) return 'Noted.'
  return {
    calls: JSON.parse(Buffer.from(calls, 'base64').toString()).map(([name, args]) => ({ name, args })),
  }
}

/**
 * The real `hutch gateway` with the starter set, on a fake Lark. Olga has claimed it from the terminal, and Otto is
 * another owner. Max and Mia are members, and Sam is a stranger.
 */
export async function team(home = {}) {
  const [lark, model] = [await fakeLark({ rateLimits: false }), await fakeOpenAI(obedient)]
  onTestFinished(async () => void (await Promise.all([lark.close(), model.close()])))
  const [olga, otto, max, mia, sam] = ['Olga', 'Otto', 'Max', 'Mia', 'Sam'].map((name) => lark.person(name))
  const account = { ...lark.account, owners: [otto.id], allowFrom: [max.id, mia.id] }
  const config = {
    providers: { openai: model.settings },
    channels: [{ name: 'lark', account: { default: account } }],
    // A card stops streaming a moment before it gets its last text, which `ask` could not tell from the answer.
    plugins: { access: { messagesPerMinute: 0 }, gateway: { previews: false } },
  }
  const hutch = testHutch({ config, home })
  const gateway = hutch.start('gateway')
  await gateway.waitFor('lark:default is connected')
  const group = lark.group('team')

  /** Says something in private or in the group, and gives the answer that is shown there. */
  async function ask(person, text, chat = person.chat) {
    const { id } = await person.says(chat === person.chat ? text : `@Hutch ${text}`, { in: chat })
    const answer = () => chat.shown.find(({ replyTo, live }) => replyTo === id && !live)
    await expect.poll(answer, { interval: 10, message: `${person.name} said: ${text}` }).toBeDefined()
    return answer().text
  }

  await ask(olga, `/claim ${(await hutch.json('access claim')).code}`)
  return { lark, model, hutch, gateway, group, olga, otto, max, mia, sam, ask }
}
