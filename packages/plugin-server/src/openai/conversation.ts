import { type Asker, type Change, isHutchError, newId, type Row, type TurnResult } from '@hutch/core'
import { conceal } from '../conceal.js'
import type { ServerContext } from '../service.js'
import { tables } from '../tables.js'
import { digest } from '../tokens.js'
import { type ChatMessage, partsOf } from './request.js'

/** Where a history has got to: a session, with the turn that waits or else the length of its log. */
interface Mark {
  session: string
  turn?: string
  length?: number
}

const table = tables.chats

/**
 * Finds the session for a chat. A client sends the whole history each time. One that this asker was given goes on in
 * its session, tool calls and all; any other is imported into a new one. A request whose turn waits finds it again.
 */
export async function openConversation(ctx: ServerContext, asker: Asker, messages: ChatMessage[]) {
  const { bot } = ctx
  const { store } = ctx.services
  const { audience, agent } = bot.scope(asker)
  const keyOf = (history: ChatMessage[]) => {
    const said = history.map((one) => [one.role, partsOf(one).map((part) => part.text?.trim() ?? part)])
    return digest(JSON.stringify([audience, agent.name, said]))
  }
  const put = (key: string, value: Mark): Change => ({ op: 'put', table, key, value, group: value.session })

  /** Of two requests with one history, only one may go on in its session. */
  async function claim(row: Row<Mark> | undefined): Promise<Mark | undefined> {
    if (!row || (await bot.sessions.read(row.value.session))?.length !== row.value.length) return undefined
    return store.commit([{ op: 'delete', table, key: row.key, expect: row.version }]).then(
      () => row.value,
      (error) => (isHutchError(error, 'store_conflict') ? undefined : Promise.reject(error)),
    )
  }

  async function begin(history: ChatMessage[]): Promise<Mark> {
    const session = newId()
    const hasContent = history.some((one) => partsOf(one).some(({ text }) => text?.trim() !== ''))
    const messages = JSON.parse(JSON.stringify(history), (field, value) =>
      typeof value === 'string' && ['content', 'text'].includes(field) ? conceal(ctx, value) : value,
    )
    if (hasContent) await bot.call('session.import', { session, messages }, asker)
    return { session }
  }

  const history = messages.slice(0, -1)
  const asked = keyOf(messages)
  const waiting = (await store.records.get<Mark>(table, asked))?.value
  const { session, turn = newId() } =
    waiting ?? (await claim(await store.records.get<Mark>(table, keyOf(history)))) ?? (await begin(history))

  return {
    session,
    turn,
    /** Notes how the turn came out, and the text that the client was given. */
    async settle(result: TurnResult | undefined, content: string) {
      if (result?.status === 'waiting') return store.commit([put(asked, { session, turn })])
      const length = (await bot.sessions.read(session))?.length
      const next = keyOf([...messages, { role: 'assistant', content }])
      const changes: Change[] = waiting ? [{ op: 'delete', table, key: asked }] : []
      if (result?.status === 'done') changes.push(put(next, { session, length }))
      if (changes.length > 0) await store.commit(changes)
    },
  }
}
