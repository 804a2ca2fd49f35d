import { HutchError, type Locale, newId, type Scope } from '@hutch/core'
import { fetchWithToken, type Token, type TokenKeeper, Vault } from '@hutch/oauth'
import type { Send } from './http.js'
import { loginFailed, notices } from './notices.js'
import { type Service, type Setup, titles } from './settings.js'
import { type Grant, requestGrant } from './token-endpoint.js'

const version = 1
/** How Google and GitHub say that a refresh token will never work again. */
const finalRefusals = ['invalid_grant', 'bad_refresh_token']

/** Whose account, and in which language they are told of it. */
export type Holder = Pick<Scope, 'user' | 'locale'>

/** One person's login to one service. */
export interface Login {
  /** New with each login. */
  id: string
  /** Their name or address there. */
  account: string
  grant: Grant
  /** When the grant was given. */
  time: number
  /** The service has refused to renew it. */
  ended?: boolean
}

/** A login that has been started. Only the latest can be finished. */
export interface Pending {
  id: string
  expires: number
  verifier?: string
  redirect?: string
}

interface Stored {
  version?: number
  login?: Login
  pending?: Pending
}

const nameOf = (service: Service, user: string) => `connect:${service}:${user}`

function loginNeeded(service: Service, locale: Locale, why: 'notConnected' | 'ended'): HutchError {
  const say = notices[locale]
  return new HutchError('login_needed', say[why](titles[service]), { hint: say.howToConnect(service) })
}

/** Everybody's logins, encrypted. Each change is made under a lock that holds across processes. */
export class Logins {
  readonly #setup: Setup
  readonly #vault: Vault

  constructor(setup: Setup) {
    const { ctx } = setup
    const secret = ctx.services.config?.variable('HUTCH_OAUTH_KEY') ?? process.env.HUTCH_OAUTH_KEY
    this.#setup = setup
    this.#vault = new Vault({ store: ctx.services.store, home: ctx.home, secret })
  }

  get #now(): number {
    return this.#setup.ctx.services.clock.now()
  }

  /** What a person has now. A started login that has run out is left out. */
  async read(service: Service, user: string): Promise<Stored> {
    const { login, pending, ...format } = (await this.#vault.read<Stored>(nameOf(service, user))) ?? {}
    if (Number(format.version) > version)
      throw new HutchError('format_newer', 'This login is from a newer Hutch.', { hint: 'Upgrade Hutch.' })
    return { login, pending: pending && pending.expires > this.#now ? pending : undefined }
  }

  /** Changes what is stored, and gives what was there before. */
  #change(service: Service, user: string, change: (stored: Stored) => Stored) {
    const name = nameOf(service, user)
    return this.#vault.locked(name, async () => {
      const before = await this.read(service, user)
      const after = change(before)
      if (!after.login && !after.pending) await this.#vault.remove(name)
      else if (after !== before) await this.#vault.write(name, { ...after, version })
      return before
    })
  }

  /** Notes that a login has been started. An earlier login works until this one is finished. */
  async begin(service: Service, { user }: Holder, pending: Pending) {
    await this.#change(service, user, ({ login }) => ({ login, pending }))
  }

  /** Drops a started login, unless another has taken its place. */
  async abandon(service: Service, { user }: Holder, id: string) {
    await this.#change(service, user, (stored) =>
      stored.pending?.id === id ? { login: stored.login } : stored,
    )
  }

  /** Stores a login. If it finishes the started login `id`, that must not have been replaced or cancelled. */
  async save(service: Service, { user, locale }: Holder, account: string, grant: Grant, id?: string) {
    await this.#change(service, user, ({ pending }) => {
      if (id !== undefined && pending?.id !== id)
        throw loginFailed(service, locale, notices[locale].noSuchLogin)
      return { login: { id: newId(), account, grant, time: this.#now } }
    })
    this.#setup.ctx.log.info('An account was connected.', { service, user })
  }

  /** Forgets a login, and one that has been started. It gives the login, so that it can be revoked. */
  async remove(service: Service, user: string): Promise<Login | undefined> {
    const { login } = await this.#change(service, user, () => ({}))
    if (login) this.#setup.ctx.log.info('An account was disconnected.', { service, user })
    return login
  }

  /** A person's login. It throws `login_needed` if they have none that works. */
  async working(service: Service, { user, locale }: Holder): Promise<Login> {
    const { login } = await this.read(service, user)
    if (!login || login.ended) throw loginNeeded(service, locale, login ? 'ended' : 'notConnected')
    return login
  }

  async #token(service: Service, holder: Holder): Promise<Token> {
    const { grant, time } = await this.working(service, holder)
    return { tokens: grant, time }
  }

  /** Spends the refresh token. The login must be locked. */
  async #renew(service: Service, holder: Holder): Promise<Token | undefined> {
    const { login, pending } = await this.read(service, holder.user)
    const refresh_token = login?.grant.refresh_token
    if (!refresh_token) return undefined
    const answer = await requestGrant(this.#setup.config, service, {
      grant_type: 'refresh_token',
      refresh_token,
    })
    if ('error' in answer && !finalRefusals.includes(answer.error))
      throw new HutchError('login_failed', notices[holder.locale].refused(titles[service], answer.error))
    const change =
      'error' in answer ? { ended: true } : { grant: { ...login.grant, ...answer }, time: this.#now }
    await this.#vault.write(nameOf(service, holder.user), {
      version,
      pending,
      login: { ...login, ...change },
    })
    return this.#token(service, holder)
  }

  /** A `fetch` with a person's present token, which it keeps fresh and sends only to the origin of `resource`. */
  sender(service: Service, holder: Holder, resource: string): Send {
    const keeper: TokenKeeper = {
      vault: this.#vault,
      name: nameOf(service, holder.user),
      resource,
      now: () => this.#now,
      read: () => this.#token(service, holder),
      renew: () => this.#renew(service, holder),
      loginNeeded: () => loginNeeded(service, holder.locale, 'ended'),
    }
    return (url, init) => fetchWithToken(keeper, url, init)
  }
}
