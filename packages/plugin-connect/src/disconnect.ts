import type { Connection } from './connection.js'
import { type Desk, hangUp } from './desk.js'
import { ask, below } from './http.js'
import type { Holder, Login } from './logins.js'
import { notices } from './notices.js'
import { connectionOf } from './report.js'
import { type Service, services, titles } from './settings.js'

const revokeMs = 5000

async function revokeAtGoogle({ config }: Desk, { grant }: Login): Promise<boolean> {
  const body = new URLSearchParams({ token: grant.refresh_token ?? grant.access_token })
  const signal = AbortSignal.timeout(revokeMs)
  const response = await ask(below(config.gmail.oauthURL, '/revoke'), { method: 'POST', body, signal })
  await response.body?.cancel()
  return response.ok
}

/** Forgets a login, and revokes it where Hutch can. If it is still valid, gives the page on which to revoke it. */
async function drop(desk: Desk, service: Service, user: string): Promise<string | undefined> {
  const login = await desk.logins.remove(service, user)
  if (service === 'github') hangUp(desk, user)
  if (!login || login.ended) return undefined
  if (service === 'github') {
    const page = login.grant.scope === undefined ? 'tokens' : 'applications'
    return below(desk.config.github.webURL, `/settings/${page}`)
  }
  const revoked = await revokeAtGoogle(desk, login).catch(() => false)
  return revoked ? undefined : 'https://myaccount.google.com/connections'
}

/** Disconnects the caller's account, and cancels a login that they have started. */
export async function disconnect(desk: Desk, service: Service, holder: Holder): Promise<Connection> {
  const say = notices[holder.locale]
  const page = await drop(desk, service, holder.user)
  const message = [say.disconnected(titles[service]), ...(page ? [say.revokeAt(page)] : [])].join(' ')
  return { ...(await connectionOf(desk, service, holder)), message }
}

/** Drops all of a person's accounts. */
export async function eraseUser(desk: Desk, user: string) {
  for (const service of services) await drop(desk, service, user)
}
