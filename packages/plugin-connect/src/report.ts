import type { Connection } from './connection.js'
import type { Desk } from './desk.js'
import { maySend } from './gmail/scopes.js'
import type { Holder } from './logins.js'
import { notices } from './notices.js'
import { type Service, services, titles } from './settings.js'

/** How a person's account with one service stands. */
export async function connectionOf(
  desk: Desk,
  service: Service,
  { user, locale }: Holder,
): Promise<Connection> {
  const { login, pending } = await desk.logins.read(service, user)
  const [say, title] = [notices[locale], titles[service]]
  const known = { service, account: login?.account, oauth: desk.config[service].clientId !== undefined }
  if (pending) return { ...known, state: 'waiting', message: say.waiting(title) }
  if (login && !login.ended) {
    const connected = { ...known, state: 'connected', message: say.connected(title, login.account) } as const
    if (service === 'github') return connected
    const send = maySend(login.grant)
    return { ...connected, send, message: `${connected.message} ${send ? say.maySend : say.readOnly}` }
  }
  const next = service === 'gmail' && !known.oauth ? say.setClient : say.howToConnect(service)
  if (login) return { ...known, state: 'ended', message: `${say.ended(title)} ${next}` }
  return { ...known, state: 'disconnected', message: `${say.notConnected(title)} ${next}` }
}

/** How each of a person's accounts stands. */
export function listConnections(desk: Desk, holder: Holder): Promise<Connection[]> {
  return Promise.all(services.map((service) => connectionOf(desk, service, holder)))
}
