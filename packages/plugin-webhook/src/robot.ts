import { createHmac } from 'node:crypto'
import { type Clock, explain, HutchError } from '@hutch/core'
import { maskSecrets } from '@hutch/text/secrets'

import { parseJson, request } from '@hutch/transport'
import type { Outbound } from '@hutch/transport/channel'
import * as z from 'zod'
import { inert } from './inert.js'
import type { Service } from './services.js'
import type { Settings } from './settings.js'

const longestTitle = 64
/** The service counts a call from when it arrives, which may be later than when it was sent. */
const rateMargin = 1.1

const hmac = (key: string, data: string) => createHmac('sha256', key).update(data).digest('base64')

const verdictSchema = z.union([
  z.object({ code: z.number(), msg: z.string().optional() }),
  z
    .object({ errcode: z.coerce.number(), errmsg: z.string().optional() })
    .transform(({ errcode, errmsg }) => ({ code: errcode, msg: errmsg })),
])

/** One group robot. */
export class Robot {
  readonly #service: Service
  readonly #settings: Settings
  readonly #secrets: readonly string[]
  readonly #clock: Clock
  /** The times of the latest calls. */
  #calls: number[] = []

  constructor(service: Service, settings: Settings, secrets: readonly string[], clock: Clock) {
    this.#service = service
    this.#settings = settings
    this.#secrets = secrets
    this.#clock = clock
  }

  /** Resolves only if the service says that it took the message: most refusals come with the status 200. */
  async send(message: Pick<Outbound, 'text' | 'title'>, signal: AbortSignal): Promise<undefined> {
    const { label, passing, fixes } = this.#service
    this.#pace()
    const { status, text } = await this.#post(message, signal).catch((error) => {
      throw this.#failure(`${label} could not be reached: ${explain(error)}`, { retryable: true })
    })
    const verdict = verdictSchema.safeParse(parseJson(text)).data
    if (verdict?.code === 0 && status === 200) return
    const troubled = status === 429 || status >= 500
    if (!verdict) {
      // A page with the status 200 comes from something in between, such as a captive portal.
      const details = { retryable: troubled || status === 200, hint: 'Check the URL, and any proxy.' }
      throw this.#failure(`${label} gave no verdict, with the status ${status}.`, details)
    }
    const retryAfterMs = passing[verdict.code]
    throw this.#failure(
      `${label} refused the message: ${verdict.msg?.slice(0, 300) ?? 'no reason given'} (${verdict.code}).`,
      {
        retryable: troubled || retryAfterMs !== undefined,
        retryAfterMs,
        hint: fixes[verdict.code],
      },
    )
  }

  /** It carries no cause, which could hold the URL. */
  #failure(message: string, details: { retryable: boolean; retryAfterMs?: number; hint?: string }) {
    return new HutchError('channel_refused', maskSecrets(message, this.#secrets), details)
  }

  /** Holds back a call that would go over the rate, which costs far more than waiting does. */
  #pace() {
    const { label, rates } = this.#service
    const now = this.#clock.now()
    const free = rates.map(({ count, ms }) => (this.#calls.at(-count) ?? -Infinity) + ms * rateMargin)
    const retryAfterMs = Math.ceil(Math.max(...free) - now)
    if (retryAfterMs > 0)
      throw this.#failure(`The ${label} robot is at its rate limit.`, { retryable: true, retryAfterMs })
    this.#calls = [...this.#calls, now].slice(-Math.max(...rates.map(({ count }) => count)))
  }

  async #post(message: Pick<Outbound, 'text' | 'title'>, signal: AbortSignal) {
    const { url, secret, keyword } = this.#settings
    const text = inert(
      keyword && !message.text.includes(keyword) ? `${message.text}\n\n${keyword}` : message.text,
    )
    const title =
      message.title &&
      [...inert(message.title.replace(/[\s\p{Cc}]+/gu, ' '))].slice(0, longestTitle).join('').trim()
    const signed = secret ? this.#service.sign?.({ secret, now: this.#clock.now(), hmac }) : undefined
    const target = new URL(url)
    for (const [name, value] of Object.entries(signed?.query ?? {})) target.searchParams.set(name, value)
    const reply = await request(target.href, {
      method: 'POST',
      headers: { 'content-type': 'application/json; charset=utf-8' },
      body: JSON.stringify({ ...signed?.body, ...this.#service.body({ text, title: title || undefined }) }),
      redirect: 'manual',
      signal,
    })
    return { status: reply.status, text: await reply.text(65_536) }
  }
}
