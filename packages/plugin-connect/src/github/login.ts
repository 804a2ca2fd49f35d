import { type Caller, HutchError, newId, sleep } from '@hutch/core'
import * as z from 'zod'
import type { Report } from '../connection.js'
import { requirePrivacy } from '../consent.js'
import type { Desk } from '../desk.js'
import { tellLater } from '../door.js'
import { ask, below, dataOf } from '../http.js'
import type { Holder } from '../logins.js'
import { loginFailed, notices } from '../notices.js'
import { connectionOf } from '../report.js'
import { type Grant, postForm, requestGrant } from '../token-endpoint.js'

const deviceGrant = 'urn:ietf:params:oauth:grant-type:device_code'
const deviceSchema = z.object({
  device_code: z.string(),
  user_code: z.string(),
  verification_uri: z.url(),
  expires_in: z.number(),
  interval: z.number().default(5),
})

type Device = z.output<typeof deviceSchema> & { id: string }

/** Asks GitHub whose token it is, and stores it. */
async function adopt(desk: Desk, holder: Holder, grant: Grant, pending?: string): Promise<Report> {
  const say = notices[holder.locale]
  const refused = new HutchError('login_failed', say.badToken, { hint: say.copyAgain })
  // An error about a bad header would repeat the token.
  if (!/^[\w.-]+$/.test(grant.access_token)) throw refused
  const headers = { authorization: `Bearer ${grant.access_token}` }
  const response = await ask(below(desk.config.github.apiURL, '/user'), { headers })
  const { login } = await dataOf(response, z.object({ login: z.string() })).catch((error) =>
    Promise.reject(response.status === 401 ? refused : error),
  )
  await desk.logins.save('github', holder, login, grant, pending)
  return connectionOf(desk, 'github', holder)
}

/** Waits for the person to enter the code. It gives nothing if they start again or disconnect meanwhile. */
async function poll(
  desk: Desk,
  holder: Holder,
  device: Device,
  signal: AbortSignal,
): Promise<Report | undefined> {
  const { clock } = desk.ctx.services
  const say = notices[holder.locale]
  const expires = clock.now() + device.expires_in * 1000
  for (let seconds = device.interval; ; ) {
    await sleep(clock, seconds * 1000, signal)
    if (clock.now() >= expires - 1000) throw loginFailed('github', holder.locale, say.declined)
    if ((await desk.logins.read('github', holder.user)).pending?.id !== device.id) return undefined
    const fields = { grant_type: deviceGrant, device_code: device.device_code }
    const answer = await requestGrant(desk.config, 'github', fields).catch((error) =>
      error.retryable ? undefined : Promise.reject(error),
    )
    if (!answer) continue
    if (!('error' in answer)) return adopt(desk, holder, { scope: '', ...answer }, device.id)
    if (answer.error === 'slow_down') seconds = answer.interval ?? seconds + 5
    else if (/denied|expired/.test(answer.error)) throw loginFailed('github', holder.locale, say.declined)
    else if (answer.error !== 'authorization_pending')
      throw loginFailed('github', holder.locale, say.refused('GitHub', answer.error))
  }
}

async function startDeviceFlow(desk: Desk, caller: Caller, client_id: string): Promise<Device> {
  const { webURL, scope } = desk.config.github
  const answer = await postForm(below(webURL, '/login/device/code'), { client_id, scope }, deviceSchema)
  if ('error' in answer) {
    throw new HutchError('login_failed', notices[caller.locale].refused('GitHub', answer.error), {
      hint: "Check `plugins.connect.github.clientId`, and enable the device flow in the app's settings.",
    })
  }
  const id = newId()
  await desk.logins.begin('github', caller, {
    id,
    expires: desk.ctx.services.clock.now() + answer.expires_in * 1000,
  })
  return { ...answer, id }
}

/** Connects with a token, or else by the device flow, which needs no browser on this machine and no open port. */
export async function connectGitHub(desk: Desk, token: string | undefined, caller: Caller): Promise<Report> {
  requirePrivacy(caller, 'github', token !== undefined)
  if (token !== undefined) return adopt(desk, caller, { access_token: token.trim() })
  const say = notices[caller.locale]
  const { clientId, webURL } = desk.config.github
  if (!clientId) {
    const url = below(webURL, '/settings/personal-access-tokens/new')
    return { ...(await connectionOf(desk, 'github', caller)), url, message: say.needToken(url) }
  }

  const device = await startDeviceFlow(desk, caller, clientId)
  const { verification_uri: url, user_code: code } = device
  const message = say.enterCode(url, code, Math.round(device.expires_in / 60))
  // A command's process ends with its answer, so there the answer waits.
  const waits = caller.surface === 'cli'
  const polling = poll(desk, caller, device, waits ? caller.signal : desk.ctx.signal).catch(async (error) => {
    if (!desk.ctx.signal.aborted) await desk.logins.abandon('github', caller, device.id)
    throw error
  })
  if (waits) {
    caller.progress(message)
    return (await polling) ?? connectionOf(desk, 'github', caller)
  }
  tellLater(
    desk,
    caller.tags.chat,
    polling.then((report) => report?.message),
  )
  return { ...(await connectionOf(desk, 'github', caller)), url, code, message }
}
