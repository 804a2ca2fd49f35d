import type { Agent, Asker, Audience, Scope } from './contracts/scope.js'
import { HutchError } from './errors.js'
import { notices } from './notices.js'
import { suggest } from './suggest.js'

/** The terminal's user, who is an owner. */
export const self = 'self'

/** The private audience of `self`. */
export const selfAudience: Audience = `person:${self}`

function refuse(message: string, hint: string): never {
  throw new HutchError('not_allowed', message, { hint })
}

function audienceOf(user: string, name: string | undefined): Audience {
  if (name === undefined || name === user) return `person:${user}`
  return /^(person|group):/.test(name) ? (name as Audience) : `group:${name}`
}

/** The agent called `name`, or the first. */
export function findAgent(agents: readonly Agent[], name: string | undefined): Agent {
  const agent = name === undefined ? agents[0] : agents.find((candidate) => candidate.name === name)
  if (agent) return agent
  const known = agents.map((candidate) => candidate.name)
  throw new HutchError('agent_unknown', `There is no agent "${name}".`, {
    hint: suggest(String(name), known),
  })
}

/** Decides the rights and the audience of an asker. */
export function toScope(
  agents: readonly Agent[],
  asker: Asker & { session?: string },
  signal: AbortSignal,
): Scope {
  const user = asker.user === undefined ? self : asker.user
  const role = asker.role ?? (asker.user === undefined ? 'owner' : 'member')
  // A lookup that failed in the caller's code must not turn a visitor into the owner.
  if (typeof user !== 'string' || user === '') {
    refuse('The user must be a string that is not empty.', 'Leave `user` out to act as the owner.')
  }
  if (role !== 'owner' && role !== 'member') refuse(`There is no role "${role}".`, 'Use "owner" or "member".')
  if (user === self && role !== 'owner') {
    refuse(`The id "${self}" belongs to the owner.`, 'Give your own users a prefix, such as "web:".')
  }
  const audience = audienceOf(user, asker.audience)
  if (role !== 'owner' && audience.startsWith('person:') && audience !== `person:${user}`) {
    refuse("That is another person's private audience.", 'Leave `audience` out, or name a group.')
  }
  const agent = findAgent(agents, asker.agent)
  const { session, project, context, tags = {} } = asker
  const locale = asker.locale ?? agent.locale ?? 'en'
  if (!Object.hasOwn(notices, locale)) {
    throw new HutchError('input_invalid', `There is no locale "${locale}".`, { hint: 'Use "en" or "zh".' })
  }
  return { user, role, audience, agent, session, project, locale, tags, signal, context }
}
