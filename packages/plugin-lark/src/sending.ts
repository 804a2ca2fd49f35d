import { type Channel, type Clock, isHutchError, type Locale, type Logger } from '@hutch/core'
import type { Outbound } from '@hutch/transport/channel'
import * as z from 'zod'
import { type Api, path } from './api.js'
import { toCard, toPost } from './card.js'
import { postMessage } from './post-message.js'
import { StreamingCards, streamingCard } from './streaming-card.js'

const sentMessage = z.object({ version: z.literal(1), message: z.string(), plain: z.boolean() })
const sentSchema = z.union([streamingCard, sentMessage])

/** Sends and edits messages: as cards, or as plain posts where Lark refuses the card. */
export function createSender(options: {
  api: Api
  clock: Clock
  log: Logger
  locale: Locale
}): Required<Pick<Channel, 'reserve' | 'send' | 'edit'>> {
  const { api, clock, log, locale } = options
  const cards = new StreamingCards(api, clock, locale)

  async function sendPreview(message: Outbound, signal: AbortSignal) {
    const card = message.reserved
      ? streamingCard.parse(message.reserved)
      : await cards.create(message, signal)
    const content = JSON.stringify({ type: 'card', data: { card_id: card.card } })
    await postMessage(api, message, { msg_type: 'interactive', content }, signal)
    return card
  }

  async function sendWhole(message: Outbound, signal: AbortSignal) {
    const post = (msg_type: string, content: string) =>
      postMessage(api, message, { msg_type, content }, signal)
    const posted = await post('interactive', await toCard(message, locale)).catch(async (error) => {
      if (!isHutchError(error, 'lark_refused') && !isHutchError(error, 'lark_unsupported')) throw error
      log.warn('Lark refused a card, so its text goes as a plain message.', { cause: error.message })
      return { msg_type: 'post', ...(await post('post', await toPost(message))) }
    })
    return { version: 1, message: posted.message_id, plain: posted.msg_type === 'post' }
  }

  return {
    reserve: (message, signal) => cards.create(message, signal),
    send: (message, signal) => (message.live ? sendPreview(message, signal) : sendWhole(message, signal)),
    async edit(stored, message, signal) {
      const sent = sentSchema.parse(stored)
      if ('card' in sent) return cards.update(sent, message, signal)
      const body = sent.plain
        ? { msg_type: 'post', content: await toPost(message) }
        : { content: await toCard(message, locale) }
      await api.call(sent.plain ? 'PUT' : 'PATCH', path`im/v1/messages/${sent.message}`, { body, signal })
    },
  }
}
