import { explain } from '@hutch/core'
import type { Admission, Entrance, Place } from '@hutch/plugin-gateway'
import type { Report } from './connection.js'
import { notices } from './notices.js'
import { requestIn } from './secrets.js'
import type { Setup } from './settings.js'

type Arrival = Parameters<NonNullable<Admission['admit']>>[0]

/** Tells a chat, if there is one, what came of work that outlasts the message that began it. */
export function tellLater({ ctx }: Setup, place: Place | undefined, outcome: Promise<string | undefined>) {
  outcome
    .catch(explain)
    .then(async (text) => {
      if (text && place && !ctx.signal.aborted) await ctx.services.gateway?.send(place, { text })
    })
    .catch((error) => ctx.log.warn(`The outcome of a login could not be sent: ${explain(error)}`))
}

/**
 * Takes a message with a token out of the gateway's hands. The gateway would store it as it is, so it is dealt
 * with here, from memory, and goes no further.
 */
export function intercept(setup: Setup, arrival: Arrival, entrance: Entrance): Entrance {
  const { channel, sender, group, text, locale } = arrival
  const say = notices[locale]
  if (!entrance.standing) return entrance
  if (group !== undefined) return { reply: say.leaked }
  const request = requestIn(text)
  if (!request) return { reply: say.unread }
  const advice = request.action === 'connect.github' ? `\n\n${say.deleteMessage}` : ''
  const outcome = setup.ctx.bot
    .call<Report>(request.action, request.input, { ...entrance.standing, locale, surface: 'chat' })
    .then(({ message }) => message, explain)
    .then((message) => message + advice)
  tellLater(setup, { channel: channel.name, to: { user: sender.id } }, outcome)
  return {}
}
