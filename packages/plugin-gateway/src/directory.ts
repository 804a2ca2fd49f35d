import {
  type Agent,
  type Audience,
  type Channel,
  HutchError,
  type Locale,
  type Role,
  self,
  suggest,
} from '@hutch/core'
import type { Address } from '@hutch/transport/channel'
import { boundAgent } from './bindings.js'
import { conversationOf, sessionOf } from './conversation.js'
import type { Desk } from './desk.js'
import type { Destination, Origin, Standing, Visitor } from './service.js'
import { tables } from './tables.js'

/** How long a channel gets for one call. */
export const callMs = 60_000

/** A private chat that the gateway has seen. */
export interface Person {
  version: number
  user: string
  chat: string
}

/** A user on a channel. */
export interface Contact {
  channel: Channel
  id: string
}

/** The channel with this name. Its kind alone will do, if that has one account or a default one. */
export function channelNamed({ bot }: Desk, name: string): Channel {
  const channels = bot.list('channel')
  const ofKind = channels.filter((channel) => channel.name.startsWith(`${name}:`))
  const exact = channels.find((channel) => channel.name === name || channel.name === `${name}:default`)
  const found = exact ?? (ofKind.length === 1 ? ofKind[0] : undefined)
  if (found) return found
  const names = channels.map((channel) => channel.name)
  throw new HutchError('channel_unknown', `There is no channel "${name}".`, {
    hint: names.length > 0 ? suggest(name, names) : 'Add one under "channels" in the config.',
  })
}

/** The language of notices. */
export const localeOf = (channel: Channel, agent?: Agent): Locale =>
  agent?.locale ?? channel.settings?.locale ?? 'en'

/** Who sees a group, or without one, a user's private chat. */
export const audienceOf = (channel: string, user: string, group?: string): Audience =>
  group === undefined ? `person:${user}` : `group:${channel}:${group}`

/** A visitor's standing now: what the account's lists say, and then each admission policy. */
export async function identify({ bot }: Desk, visitor: Visitor): Promise<Standing | undefined> {
  const { channel, sender } = visitor
  const { owners = [], allowFrom = [] } = channel.settings ?? {}
  const user = `${channel.name}:${sender.id}`
  let standing: Standing | undefined
  if (owners.includes(sender.id)) standing = { user, role: 'owner' }
  else if (allowFrom.includes(sender.id) || allowFrom.includes('*')) standing = { user, role: 'member' }
  for (const policy of bot.list('admission')) {
    if (policy.identify) standing = await policy.identify(visitor, standing)
  }
  return standing
}

/** The owners of the channel with this name, or if it has none, those of every channel. */
export async function ownersOf({ bot }: Desk, name?: string): Promise<Contact[]> {
  const all: Contact[] = []
  for (const channel of bot.list('channel')) {
    let ids = channel.settings?.owners ?? []
    for (const policy of bot.list('admission')) ids = (await policy.owners?.(channel, ids)) ?? ids
    for (const id of new Set(ids)) all.push({ channel, id })
  }
  const own = all.filter(({ channel }) => channel.name === name)
  return own.length > 0 ? own : all
}

/** Where a user can be reached. */
export async function contactOf(desk: Desk, user: string): Promise<Contact | undefined> {
  if (user !== self) {
    const channel = desk.bot.list('channel').find(({ name }) => user.startsWith(`${name}:`))
    return channel && { channel, id: user.slice(channel.name.length + 1) }
  }
  for (const owner of await ownersOf(desk)) {
    const standing = await identify(desk, { channel: owner.channel, sender: { id: owner.id } })
    if (standing?.user === self) return owner
  }
  return undefined
}

/** A user's role now. */
export async function roleOf(desk: Desk, user: string, origin?: Origin): Promise<Role | undefined> {
  if (user === self) return 'owner'
  const contact = await contactOf(desk, user)
  if (!contact) return undefined
  const { channel, id } = contact
  const from = origin?.channel === channel.name ? origin : undefined
  const sender = from?.sender?.id === id ? from.sender : { id }
  const chat = from && 'chat' in from.to ? from.to.chat : undefined
  const group = chat === undefined || (await knownPerson(desk, channel, chat)) ? undefined : chat
  return (await identify(desk, { channel, sender, group }))?.role
}

/** The private chat that goes by this id, its own or its user's. */
export async function knownPerson({ store }: Desk, channel: Channel, id: string) {
  return (await store.records.get<Person>(tables.people, `${channel.name}:${id}`))?.value
}

/** Looks up what an address stands for. An id that is not known to be a person's is a group's, which sees less. */
export async function locate(
  desk: Desk,
  place: { channel: string; to: Address | string },
): Promise<Destination> {
  const channel = channelNamed(desk, place.channel)
  const given = typeof place.to === 'string' ? { chat: place.to.trim() } : place.to
  const id = 'user' in given ? given.user : given.chat
  if (!id)
    throw new HutchError('input_invalid', 'The destination is empty.', {
      hint: 'Give the id of a chat or a user.',
    })
  const known = await knownPerson(desk, channel, id)
  const person =
    'user' in given || channel.settings?.owners?.includes(id)
      ? id
      : (known?.user ?? (await channel.personOf?.(id, AbortSignal.timeout(callMs))))
  const standing =
    person === undefined ? undefined : await identify(desk, { channel, sender: { id: person } })
  const audience = audienceOf(
    channel.name,
    standing?.user ?? `${channel.name}:${person}`,
    person ? undefined : id,
  )
  const ids = [id, person ?? id, known?.chat ?? id]
  const agent = boundAgent(desk.bot.agents, channel.name, ids) ?? desk.bot.scope().agent
  const conversation = conversationOf(
    channel.name,
    person ?? id,
    'thread' in given ? given.thread : undefined,
  )
  return {
    channel: channel.name,
    to: person === id ? { user: id } : given,
    group: !person,
    audience,
    agent: agent.name,
    session: await sessionOf(desk, { conversation, agent: agent.name, audience }),
    locale: localeOf(channel, agent),
  }
}
