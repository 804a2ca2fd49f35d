import { hash, randomBytes } from 'node:crypto'
import { type Caller, explain, HutchError, self } from '@hutch/core'
import { listenForCode } from '@hutch/oauth'
import * as z from 'zod'
import type { Report } from '../connection.js'
import { requirePrivacy } from '../consent.js'
import type { Desk } from '../desk.js'
import { ask, below, dataOf } from '../http.js'
import type { Holder } from '../logins.js'
import { loginFailed, notices } from '../notices.js'
import { connectionOf } from '../report.js'
import { returnPath } from '../settings.js'
import { requestGrant } from '../token-endpoint.js'
import { mayRead, scopes } from './scopes.js'

const loginMs = 15 * 60_000
/** On the person's own device, where nothing answers. They copy the address, and its code is useless without PKCE. */
const nowhere = `http://127.0.0.1:18799${returnPath}`

const random = () => randomBytes(32).toString('base64url')

/** Starts a login. Google's device flow does not give Gmail's scopes, so it is the code flow. */
async function begin(desk: Desk, holder: Holder, redirect: string, send: boolean | undefined) {
  const { authURL, clientId = '' } = desk.config.gmail
  const [id, verifier] = [random(), random()]
  await desk.logins.begin('gmail', holder, {
    id,
    verifier,
    redirect,
    expires: desk.ctx.services.clock.now() + loginMs,
  })
  const query = new URLSearchParams({
    client_id: clientId,
    redirect_uri: redirect,
    response_type: 'code',
    scope: send ? `${scopes.read} ${scopes.send}` : scopes.read,
    state: id,
    code_challenge: hash('sha256', verifier, 'base64url'),
    code_challenge_method: 'S256',
    // Without both, a second login brings no refresh token.
    access_type: 'offline',
    prompt: 'consent',
  })
  return { id, url: `${authURL}?${query}` }
}

/** Finishes the holder's own login, from the query that Google sent their browser back with. */
async function finish(desk: Desk, holder: Holder, query: URLSearchParams): Promise<Report> {
  const { config, logins } = desk
  const say = notices[holder.locale]
  const failed = (cause: string) => loginFailed('gmail', holder.locale, cause)
  const { pending } = await logins.read('gmail', holder.user)
  if (!pending || pending.id !== query.get('state')) throw failed(say.noSuchLogin)
  const { id, verifier: code_verifier = '', redirect: redirect_uri = '' } = pending
  const code = query.get('code')
  const grant = code
    ? await requestGrant(config, 'gmail', {
        grant_type: 'authorization_code',
        code,
        code_verifier,
        redirect_uri,
      })
    : undefined
  if (!grant || 'error' in grant || !mayRead(grant)) {
    await logins.abandon('gmail', holder, id)
    if (!grant) throw failed(say.declined)
    throw failed('error' in grant ? say.refused('Google', grant.error) : say.notGranted)
  }
  const headers = { authorization: `Bearer ${grant.access_token}` }
  const response = await ask(below(config.gmail.apiURL, '/gmail/v1/users/me/profile'), { headers })
  const { emailAddress } = await dataOf(response, z.object({ emailAddress: z.string() }))
  await logins.save('gmail', holder, emailAddress, grant, id)
  return connectionOf(desk, 'gmail', holder)
}

/** A chat may have made a Markdown link of the address. */
const queryIn = (address: string) =>
  new URLSearchParams(/\?([^\s\])>#]*)/.exec(address.replaceAll('&amp;', '&'))?.[1])

async function loginHere(desk: Desk, caller: Caller, send: boolean | undefined): Promise<Report> {
  const say = notices[caller.locale]
  const callback = await listenForCode()
  const late = new AbortController()
  const cancel = desk.ctx.services.clock.after(loginMs, () => late.abort())
  try {
    const { id, url } = await begin(desk, caller, callback.url, send)
    const answered = callback.answer(id, AbortSignal.any([caller.signal, late.signal]))
    caller.progress(`${say.openLink(url)}\n${say.pasteInShell}`)
    const query = await answered.catch(() =>
      Promise.reject(loginFailed('gmail', caller.locale, say.declined)),
    )
    return await finish(desk, caller, query)
  } finally {
    cancel()
    callback.close()
  }
}

/** Starts a login, or with `address` finishes it. */
export async function connectGmail(
  desk: Desk,
  { address, send }: { address?: string; send?: boolean },
  caller: Caller,
): Promise<Report> {
  requirePrivacy(caller, 'gmail', address !== undefined)
  const say = notices[caller.locale]
  const { clientId, redirectURL } = desk.config.gmail
  if (!clientId) throw new HutchError('config_invalid', say.noClient, { hint: say.setClient })
  if (address !== undefined) return finish(desk, caller, queryIn(address))
  if (caller.surface === 'cli' && !redirectURL) return loginHere(desk, caller, send)

  const server =
    caller.user === self && !caller.tags.chat ? await desk.ctx.services.server?.address() : undefined
  const local = server?.startsWith('http://127.0.0.1:') ? below(server, returnPath) : nowhere
  const { url } = await begin(desk, caller, redirectURL ?? local, send)
  return {
    ...(await connectionOf(desk, 'gmail', caller)),
    url,
    message: `${say.openLink(url)}\n\n${say.pasteBack}`,
  }
}

/**
 * The page that a browser comes back to. It finishes only the login of the terminal's user. Anybody else brings
 * the address to their own chat, or a member could pass their link to a colleague, and be given that colleague's mail.
 */
export async function welcomeBack(desk: Desk, request: Request): Promise<Response> {
  const query = new URL(request.url).searchParams
  const { pending } = await desk.logins.read('gmail', self)
  const text =
    pending?.id === query.get('state')
      ? await finish(desk, desk.ctx.bot.scope(), query).then(({ message }) => message, explain)
      : `${notices.en.bringBack}\n\n${notices.zh.bringBack}`
  const headers = { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store' }
  return new Response(`${text}\n`, { headers })
}
