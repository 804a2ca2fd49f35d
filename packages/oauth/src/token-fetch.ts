import { type FetchOptions, fetch } from '@hutch/transport'
import type { Vault } from './vault.js'

/** A token is renewed once this much of its life has passed. */
const renewAt = 0.9

/** An access token, when it was given, and for how long if the service said. */
export interface Token {
  tokens: { access_token: string; expires_in?: number }
  time: number
}

/** Where one login's token is kept, and how it is renewed. */
export interface TokenKeeper {
  vault: Vault
  /** The login's name in the vault, which is locked during `renew`. */
  name: string
  /** The token is sent to this address's origin alone. */
  resource: string
  now(): number
  read(): Promise<Token | undefined>
  /** Gets a new token and stores it. It gives nothing if there is none to be had. */
  renew(): Promise<Token | undefined>
  /** Sees each of the resource's answers first, and may throw. */
  inspect?(response: Response): Promise<void>
  /** What is thrown if the resource refuses even a renewed token. */
  loginNeeded(): Error
}

function renewOnce(keeper: TokenKeeper, stale: Token | undefined): Promise<Token | undefined> {
  return keeper.vault.locked(keeper.name, async () => {
    // A refresh token may work only once, and another process may have just spent it.
    const token = await keeper.read()
    const isSame = token?.time === stale?.time && token?.tokens.access_token === stale?.tokens.access_token
    return token && !isSame ? token : keeper.renew()
  })
}

async function freshToken(keeper: TokenKeeper): Promise<Token | undefined> {
  const token = await keeper.read()
  if (!token) return undefined
  const spent = (keeper.now() - token.time) / 1000 / (token.tokens.expires_in ?? Infinity)
  if (spent < renewAt) return token
  // While it is still valid, a failure to renew it need not fail the request.
  return (
    (await renewOnce(keeper, token).catch((error) => (spent < 1 ? token : Promise.reject(error)))) ?? token
  )
}

/** Like `fetch`, with a token that is renewed before it runs out, and once more if it is refused. */
export async function fetchWithToken(
  keeper: TokenKeeper,
  url: string | URL,
  init: FetchOptions = {},
): Promise<Response> {
  if (new URL(url).origin !== new URL(keeper.resource).origin) return fetch(url, init)
  let token = await freshToken(keeper)
  for (let renewed = false; ; renewed = true) {
    const headers = new Headers(init.headers)
    if (token) headers.set('authorization', `Bearer ${token.tokens.access_token}`)
    const response = await fetch(url, { ...init, headers })
    await keeper.inspect?.(response)
    if (response.status !== 401) return response
    await response.body?.cancel()
    token = renewed ? undefined : await renewOnce(keeper, token)
    if (!token) throw keeper.loginNeeded()
  }
}
