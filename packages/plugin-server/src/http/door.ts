import { isIP } from 'node:net'
import { createRateLimit } from '@hutch/commands'
import { HutchError } from '@hutch/core'
import type { Runtime } from '../runtime.js'
import { topics } from '../tables.js'
import type { Bearer } from '../tokens.js'

/** A timer cannot be set for longer. */
const longestTimerMs = 2 ** 31 - 1
const maxOpen = 256
/** The owner's own programs upload whole folders, a request for each file. */
const ownerAllowance = 50
const loopback = ['localhost', '127.0.0.1', '[::1]']
const closing = () => new HutchError('closed', 'The server is closing.', { hint: 'Try again in a moment.' })

/** A request that has been let in. */
export interface Visit {
  bearer: Bearer
  /** Aborts when the client leaves, its token is revoked or runs out, or the server closes. */
  signal: AbortSignal
  /** Call it once the response is complete. */
  leave(): void
  /** Call it if the client stops reading the response. */
  abandon(): void
}

/** Decides which requests come in. */
export class Door {
  readonly #runtime: Runtime
  readonly #visits = new Map<string, Set<AbortController>>()
  readonly #unwatch: () => void
  readonly #count: ReturnType<typeof createRateLimit>
  closed = false

  constructor(runtime: Runtime) {
    this.#runtime = runtime
    this.#count = createRateLimit(runtime.ctx.services.clock)
    this.#unwatch = runtime.ctx.services.store.watch(topics.revoked, (name) => {
      const reason = new HutchError('unauthorized', 'The token has been revoked.')
      for (const visit of this.#visits.get(String(name)) ?? []) visit.abort(reason)
    })
  }

  /** Refuses a request that a page of another site made, also by pointing a name of its own at this machine. */
  checkSource({ url, headers }: Request) {
    const { host: bound, hosts, origins } = this.#runtime.config
    const host = (headers.get('host') ?? new URL(url).host).toLowerCase()
    const name = host.replace(/:\d+$/, '')
    const isOwnAddress = !['::1', ...loopback].includes(bound) && isIP(name.replace(/^\[|\]$/g, '')) > 0
    const known = [...loopback, bound, ...hosts].map((one) => one.toLowerCase())
    if (!isOwnAddress && !known.includes(name) && !known.includes(host)) {
      throw new HutchError('not_allowed', 'The server does not answer to that host name.', {
        hint: "If it is yours, add it to the server's `hosts`.",
      })
    }
    const origin = headers.get('origin')
    if (origin !== null && ![`http://${host}`, `https://${host}`, ...origins].includes(origin)) {
      throw new HutchError('not_allowed', 'Pages of that origin may not use the server.', {
        hint: "If it is yours, add it to the server's `origins`.",
      })
    }
    if (this.closed) throw closing()
  }

  /** Counts requests against an account's allowance for this minute. */
  charge(account: string, allowance = 1, requests = 1) {
    const limit = allowance * this.#runtime.config.requestsPerMinute
    const excess = this.#count(account, limit, requests)
    if (!excess) return
    throw new HutchError('rate_limited', `That is more than ${limit} requests in a minute.`, {
      hint: "Wait, or raise the server's `requestsPerMinute`.",
      retryAfterMs: excess.retryAfterMs,
    })
  }

  chargeBearer({ name, role }: Bearer, requests = 1) {
    this.charge(`token ${name}`, role === 'owner' ? ownerAllowance : 1, requests)
  }

  /** Lets in the bearer of a token. Where a request comes from earns it nothing, since a proxy is local too. */
  async admit(request: Request): Promise<Visit> {
    const token = /^Bearer +(\S.*)$/i.exec(request.headers.get('authorization') ?? '')?.[1]
    const bearer = token && (await this.#runtime.tokens.bearerOf(token))
    if (!bearer) {
      this.charge('strangers')
      throw new HutchError(
        'unauthorized',
        token ? 'The token is wrong, revoked or too old.' : 'A token is needed.',
        {
          hint: 'Send "Authorization: Bearer TOKEN". `hutch token show` prints the owner\'s.',
        },
      )
    }
    this.chargeBearer(bearer)
    if (this.closed) throw closing()
    const open = this.#visits.get(bearer.name) ?? new Set()
    if (open.size >= maxOpen && bearer.role !== 'owner')
      throw new HutchError('rate_limited', `The token has ${maxOpen} requests open.`, { retryAfterMs: 1000 })
    this.#visits.set(bearer.name, open)
    return this.#visit(request, bearer, open)
  }

  #visit({ signal }: Request, bearer: Bearer, open: Set<AbortController>): Visit {
    const { clock } = this.#runtime.ctx.services
    const controller = new AbortController()
    const expire = () => controller.abort(new HutchError('unauthorized', 'The token is too old.'))
    const lifeMs = (bearer.expires ?? Infinity) - clock.now()
    const cancelExpiry = lifeMs <= longestTimerMs ? clock.after(lifeMs, expire) : undefined
    function leave() {
      open.delete(controller)
      cancelExpiry?.()
      signal.removeEventListener('abort', abandon)
    }
    function abandon() {
      leave()
      controller.abort(new HutchError('cancelled', 'The client has left.'))
    }
    open.add(controller)
    signal.addEventListener('abort', abandon)
    if (signal.aborted) abandon()
    return { bearer, signal: controller.signal, leave, abandon }
  }

  close() {
    this.closed = true
    this.#unwatch()
    for (const open of this.#visits.values()) for (const visit of open) visit.abort(closing())
  }
}
