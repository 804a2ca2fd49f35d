import { explain, HutchError, isHutchError } from '@hutch/core'
import { extractWWWAuthenticateParams } from '@modelcontextprotocol/sdk/client/auth.js'
import {
  type Challenge,
  type ClientSettings,
  type Consent,
  type Grant,
  obtainGrant,
  refreshGrant,
} from './grant.js'
import { fetchWithToken } from './token-fetch.js'
import type { Vault } from './vault.js'

type Stored = { grant?: Grant; challenge?: Challenge }

/** One holder's login to one resource. */
export interface AccountOptions {
  vault: Vault
  /** Its name in the vault. Put the person in it, where each has an account. */
  name: string
  /** The address that the tokens are for. They are sent to its origin alone. */
  resource: string
  client?: ClientSettings
  /** How to log in, as the hint of `login_needed`. */
  hint: string
}

/** Makes requests with a login's tokens, and keeps them fresh. It never opens a browser by itself. */
export class Account {
  readonly #options: AccountOptions
  /** What the resource asked for at its latest refusal. */
  #challenge?: Challenge

  constructor(options: AccountOptions) {
    this.#options = options
  }

  async #read(): Promise<Stored> {
    return (await this.#options.vault.read<Stored>(this.#options.name)) ?? {}
  }

  async #renew(): Promise<Grant | undefined> {
    const { vault, name, resource, client = {} } = this.#options
    const stored = await this.#read()
    const grant =
      client.grant === 'client_credentials'
        ? await obtainGrant(resource, client, this.#challenge ?? {})
        : stored.grant && (await refreshGrant(resource, client, stored.grant))
    if (grant) await vault.write(name, { ...stored, grant })
    return grant
  }

  #loginNeeded(what: string): HutchError {
    const { resource, hint } = this.#options
    return new HutchError('login_needed', `${new URL(resource).host} needs ${what}.`, { hint })
  }

  /** Notes what a refusal asks for. It throws if that is more rights, which no renewal brings. */
  async #inspect(response: Response) {
    const { scope, error, resourceMetadataUrl } = extractWWWAuthenticateParams(response)
    const isNarrow = response.status === 403 && error === 'insufficient_scope'
    if (response.status === 401 || isNarrow)
      this.#challenge = { scope, metadataUrl: resourceMetadataUrl?.href }
    if (!isNarrow) return
    await response.body?.cancel()
    const { vault, name } = this.#options
    await vault.locked(name, async () => {
      const stored = await this.#read()
      // The next login may be in another process, and must ask for the old scopes and the new.
      const challenge = { ...this.#challenge, scope: `${stored.grant?.tokens.scope ?? ''} ${scope ?? ''}` }
      await vault.write(name, { ...stored, challenge })
    })
    throw this.#loginNeeded('a login with more rights')
  }

  /** Like `fetch`. It throws `login_needed` if the resource wants a login, or a wider one. */
  readonly fetch = (url: string | URL, init?: RequestInit): Promise<Response> =>
    fetchWithToken(
      {
        ...this.#options,
        now: Date.now,
        read: async () => (await this.#read()).grant,
        renew: () => this.#renew(),
        inspect: (response) => this.#inspect(response),
        loginNeeded: () => this.#loginNeeded('a login'),
      },
      url,
      init,
    )

  /** Logs in. `show` gets the address that the person must open. Make a request first, to learn what is asked for. */
  async login(consent: Consent) {
    const { vault, name, resource, client = {} } = this.#options
    const challenge = (await this.#read()).challenge ?? this.#challenge ?? {}
    const person = client.grant === 'client_credentials' ? undefined : consent
    const grant = await obtainGrant(resource, client, challenge, person).catch((cause) => {
      if (isHutchError(cause)) throw cause
      const hint = 'If the service takes only clients that it knows, give a `clientId`.'
      const late = consent.signal.aborted
      throw new HutchError(
        'login_failed',
        late ? 'The login was not finished.' : `The login failed: ${explain(cause) || cause.name}.`,
        {
          cause,
          hint: late ? 'Start it again.' : hint,
        },
      )
    })
    await vault.locked(name, () => vault.write(name, { grant, challenge }))
  }

  /** Forgets the tokens. */
  logout(): Promise<void> {
    const { vault, name } = this.#options
    return vault.locked(name, () => vault.remove(name))
  }
}
