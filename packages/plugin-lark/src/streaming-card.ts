import { type Clock, HutchError, type Locale } from '@hutch/core'
import type { Outbound } from '@hutch/transport/channel'
import * as z from 'zod'
import { type Api, path } from './api.js'
import { answerElement, answerOf, type CardContent, toCard } from './card.js'
import { isFinal } from './failures.js'
import { notices } from './notices.js'
import { remember } from './recent.js'

/** Lark ends streaming after ten minutes, and may then drop updates without saying so. */
const lifeMs = 9.5 * 60_000

/** A card that streams, and when it was made. */
export const streamingCard = z.object({ version: z.literal(1), card: z.string(), madeAt: z.number() })

type StreamingCard = z.output<typeof streamingCard>

/** All of a card but its answer. While this stays the same, only the answer is sent, and Lark types it out. */
function frameOf({ title, reasoning, activity, buttons }: CardContent): string {
  return JSON.stringify([title, reasoning, activity, buttons])
}

/** Makes and updates CardKit cards, which unlike messages can be updated any number of times. */
export class StreamingCards {
  readonly #api: Api
  readonly #clock: Clock
  readonly #locale: Locale
  readonly #sequences = new Map<string, number>()
  readonly #frames = new Map<string, string>()

  constructor(api: Api, clock: Clock, locale: Locale) {
    this.#api = api
    this.#clock = clock
    this.#locale = locale
  }

  async create(message: Outbound, signal: AbortSignal): Promise<StreamingCard> {
    const madeAt = this.#clock.now()
    const body = { type: 'card_json', data: await toCard(message, this.#locale) }
    const data = z.object({ card_id: z.string() })
    const { card_id } = await this.#api.call('POST', 'cardkit/v1/cards', { body, signal, data })
    remember(this.#frames, card_id, frameOf(message))
    return { version: 1, card: card_id, madeAt }
  }

  /** Shows `message` on the card. If the card cannot take it, it throws, and the answer goes out anew. */
  async update(card: StreamingCard, message: Outbound, signal: AbortSignal): Promise<void> {
    try {
      if (this.#clock.now() - card.madeAt > lifeMs) {
        throw new HutchError('lark_card_closed', 'Lark streams to a card for only ten minutes.')
      }
      await (message.live ? this.#stream(card, message, signal) : this.#finish(card, message, signal))
    } catch (error) {
      // Half an answer should not stay above the whole one.
      if (!message.live && isFinal(error)) {
        await this.#finish(card, { text: notices[this.#locale].continuedBelow }, signal).catch(() => {})
      }
      throw error
    }
  }

  async #stream(card: StreamingCard, message: Outbound, signal: AbortSignal): Promise<void> {
    const frame = frameOf(message)
    if (this.#frames.get(card.card) === frame) {
      const content = await answerOf(message, this.#locale)
      return this.#change(card, 'PUT', `/elements/${answerElement}/content`, { content }, signal)
    }
    await this.#replace(card, message, signal)
    remember(this.#frames, card.card, frame)
  }

  async #finish(card: StreamingCard, content: CardContent, signal: AbortSignal): Promise<void> {
    const settings = JSON.stringify({ config: { streaming_mode: false } })
    await this.#change(card, 'PATCH', '/settings', { settings }, signal)
    await this.#replace(card, content, signal)
  }

  async #replace(card: StreamingCard, content: CardContent, signal: AbortSignal): Promise<void> {
    this.#frames.delete(card.card)
    const data = await toCard(content, this.#locale)
    await this.#change(card, 'PUT', '', { card: { type: 'card_json', data } }, signal)
  }

  async #change(
    { card, madeAt }: StreamingCard,
    method: string,
    part: string,
    fields: object,
    signal: AbortSignal,
  ) {
    // The card's age rises across restarts too, which a counter would not.
    const sequence = Math.max((this.#sequences.get(card) ?? 0) + 1, Math.floor(this.#clock.now() - madeAt))
    remember(this.#sequences, card, sequence)
    await this.#api.call(method, path`cardkit/v1/cards/${card}` + part, {
      body: { ...fields, sequence },
      signal,
    })
  }
}
