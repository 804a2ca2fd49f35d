import { explain, isHutchError } from '@hutch/core'
import { maskSecrets } from '@hutch/text/secrets'
import type { Desk } from '../desk.js'
import { tellOwners } from '../letters.js'
import { notices } from '../notices.js'
import type { Item } from './ticket.js'

const hourMs = 3_600_000

/** Errors about what a person asked for. Any other may speak of the owner's set-up. */
const askersOwn =
  /^(denied|not_allowed|name_taken|(input|image)_invalid|\w+_unknown|path_denied|file_(missing|too_large)|nothing_to_undo|turn_running|login_needed)$/

/** A channel's call is tried again unless it says that there is no point. */
export const isPassing = (error: unknown) => !isHutchError(error) || error.retryable

/** The cause and the fix, without the channels' secrets. */
export function describe({ bot }: Desk, error: unknown): string {
  const secrets = bot.list('channel').flatMap((channel) => channel.secrets ?? [])
  return maskSecrets(explain(error), secrets)
}

/** Makes a handler that logs a failure which nobody is waiting for. */
export const logging = (desk: Desk, what: string) => (error: unknown) => {
  desk.log.warn(`${what}: ${describe(desk, error)}`)
  return undefined
}

/** Whether only an owner sees this message's chat. */
export const ownerAlone = ({ role, message }: Pick<Item, 'role'> & { message?: { group: boolean } }) =>
  role === 'owner' && !message?.group

/** What to tell the asker of a failure. What they may not see goes to the owners, once an hour for each kind. */
export async function reportFailure(
  desk: Desk,
  asker: Pick<Item, 'user' | 'role' | 'locale' | 'channel'> & Partial<Item>,
  error: unknown,
): Promise<string> {
  const cause = describe(desk, error)
  const code = isHutchError(error) ? error.code : 'unexpected'
  if (askersOwn.test(code) && code !== 'agent_unknown') return cause
  desk.log.error(`A request failed: ${cause}`, { code, user: asker.user, session: asker.session })
  if (ownerAlone(asker)) return cause
  const key = `failure ${code} ${Math.floor(desk.clock.now() / hourMs)}`
  await tellOwners(
    desk,
    (locale) => ({ key, text: notices[locale].failedFor(asker.user, cause) }),
    asker.channel,
  ).catch(logging(desk, 'The owners could not be told of a failure'))
  return notices[asker.locale].failed
}
