import { setTimeout as delay } from 'node:timers/promises'
import { HutchError, isHutchError, untilAborted } from '@hutch/core'
import * as z from 'zod'
import { type CallOptions, exchange } from './exchange.js'
import { baseUrl, type Credentials } from './settings.js'

const mostTries = 3
const longestWaitMs = 5000
const renewEarlyMs = 5 * 60_000
const tokenAnswer = z.object({ tenant_access_token: z.string(), expire: z.number() })
const botAnswer = z.object({ bot: z.object({ open_id: z.string().min(1), app_name: z.string().optional() }) })
const endpointAnswer = z.object({
  URL: z.url(),
  ClientConfig: z.looseObject({ PingInterval: z.number().positive() }),
})

/** Where the long connection is to be made, and how often to ping it. */
export type Endpoint = z.output<typeof endpointAnswer>

/** A path in which each inserted value stays one segment. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent))
}

/**
 * The gateway retries messages and cards. Any other call would be lost to the model, so it is retried here: a read
 * after any passing fault, and a change only if a rate limit turned it away, since it then had no effect.
 * So is a card that a press has locked, which the gateway would send anew.
 */
function mayRepeat(method: string, route: string, { code, retryable }: HutchError): boolean {
  if (code === 'lark_card_locked') return true
  return method === 'GET' ? retryable : code === 'lark_rate_limit' && !/^(im|cardkit)\//.test(route)
}

function expected<Data>(schema: z.ZodType<Data>, answer: unknown): Data {
  const { success, data, error } = schema.safeParse(answer)
  if (success) return data
  throw new HutchError('lark_answer', `Lark's answer has an unknown form: ${z.prettifyError(error)}`)
}

/**
 * Lark's REST API, as one app. The SDK's own client is not used for this: it cannot be aborted, keeps a dead token
 * until a restart, and brings every API that Lark has into memory.
 */
export class Api {
  readonly baseUrl: string
  readonly appId: string
  readonly #appSecret: string
  readonly #now: () => number
  #token?: { value: string; renewAt: number }
  #renewal?: Promise<string>

  constructor(credentials: Credentials, now: () => number) {
    this.baseUrl = baseUrl(credentials)
    this.appId = credentials.appId
    this.#appSecret = credentials.appSecret
    this.#now = now
  }

  /** Calls the API at `route`, which comes after `/open-apis/`. `data` is the form of the answer, if it is wanted. */
  async call<Data = unknown>(
    method: string,
    route: string,
    options: CallOptions & { data?: z.ZodType<Data> } = {},
  ) {
    const { signal, data } = options
    for (let tries = 1; ; tries++) {
      try {
        const answer = await this.#withToken(method, `${this.baseUrl}/open-apis/${route}`, options)
        return data ? expected(data, answer) : (answer as Data)
      } catch (error) {
        if (tries === mostTries || !isHutchError(error) || !mayRepeat(method, route, error)) throw error
        await delay(Math.min(error.retryAfterMs ?? 400 * tries, longestWaitMs), undefined, { signal })
      }
    }
  }

  /** Fetches a file. */
  download(route: string, options: CallOptions & { mostBytes: number }): Promise<Uint8Array> {
    return this.call('GET', route, options)
  }

  /** The bot's own id and name. */
  async bot(signal?: AbortSignal) {
    return (await this.call('GET', 'bot/v3/info', { signal, data: botAnswer })).bot
  }

  /** Asks where to connect. It opens no connection. */
  async endpoint(signal?: AbortSignal): Promise<Endpoint> {
    const body = { AppID: this.appId, AppSecret: this.#appSecret }
    return expected(
      endpointAnswer,
      await exchange('POST', `${this.baseUrl}/callback/ws/endpoint`, { body, signal }),
    )
  }

  async #withToken(method: string, url: string, options: CallOptions): Promise<unknown> {
    const { signal } = options
    const token = () => (signal ? untilAborted(this.#currentToken(), signal) : this.#currentToken())
    const used = await token()
    return exchange(method, url, options, used).catch(async (error) => {
      if (!isHutchError(error, 'lark_token')) throw error
      if (this.#token?.value === used) this.#token = undefined
      return exchange(method, url, options, await token())
    })
  }

  /** A token is renewed only when a call needs it, and once for all the calls that do. */
  async #currentToken(): Promise<string> {
    if (this.#token && this.#now() < this.#token.renewAt) return this.#token.value
    this.#renewal ??= this.#renew().finally(() => {
      this.#renewal = undefined
    })
    return this.#renewal
  }

  async #renew(): Promise<string> {
    const url = `${this.baseUrl}/open-apis/auth/v3/tenant_access_token/internal`
    const body = { app_id: this.appId, app_secret: this.#appSecret }
    const { tenant_access_token: value, expire } = expected(
      tokenAnswer,
      await exchange('POST', url, { body }),
    )
    this.#token = { value, renewAt: this.#now() + expire * 1000 - renewEarlyMs }
    return value
  }
}
