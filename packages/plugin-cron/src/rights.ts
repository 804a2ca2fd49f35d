import {
  type Approve,
  type Audience,
  type HutchError,
  matchesWildcard,
  type Role,
  type Scope,
  self,
} from '@hutch/core'
import type { Destination, Place } from '@hutch/plugin-gateway'
import type { Desk } from './desk.js'
import { type Job, localeOf } from './job.js'
import { notices } from './notices.js'
import { refusal } from './refusals.js'

/** Refuses whatever a scheduled turn, or a turn that one began, asks of the jobs. */
export function requirePerson({ tags, locale }: Scope) {
  if (tags.unattended || tags.job) throw refusal(locale, 'unattended')
}

/** Whether somebody may see what a job draws on: its creator, or the terminal's user, who has the whole store. */
export const mayReadAs = ({ creator }: Job, { user }: Scope) => user === creator || user === self

/** Looks up where a job's results go. */
export async function destinationOf(desk: Desk, job: Job): Promise<Destination | undefined> {
  if (!job.deliver) return undefined
  if (!desk.gateway) throw refusal(localeOf(desk, job), 'noGateway')
  return desk.gateway.locate(job.deliver)
}

/** The id of a chat or a user, without any topic. */
export function idOf(to: Place['to'] | string): string {
  if (typeof to === 'string') return to
  return 'user' in to ? to.user : to.chat
}

/** Whether a destination is the creator's private chat, or the group in which they made the job. */
export function isOwnChat({ creator, origin }: Job, { audience, channel, to }: Destination): boolean {
  // Once its person has claimed the bot, a private chat has another audience than the jobs that were made in it.
  const isOrigin = origin?.channel === channel && idOf(origin.to) === idOf(to)
  return isOrigin || audience === `person:${creator}`
}

/** The present role of a job's creator, or nothing if they have been shut out. */
export async function creatorRole({ bot, gateway }: Desk, job: Job): Promise<Role | undefined> {
  const { creator, origin, deliver } = job
  if (creator === self) return 'owner'
  const onChannel = origin || bot.list('channel').some(({ name }) => creator.startsWith(`${name}:`))
  // Nothing can be asked about a library's own user, so they get the lesser role.
  if (!onChannel) return 'member'
  // A group admits its people only there, and so only the jobs that report to it.
  const elsewhere = origin && (!deliver || idOf(deliver.to) !== idOf(origin.to))
  return gateway?.roleOf(creator, elsewhere ? { ...origin, to: { user: origin.sender?.id ?? '' } } : origin)
}

/** Refuses a destination that is another person's alone, unless the creator is an owner. */
export function checkAudience(desk: Desk, job: Job, role: Role | undefined, destination?: Destination) {
  if (role === 'owner' || !destination || destination.group || isOwnChat(job, destination)) return
  throw refusal(localeOf(desk, job), 'notOwnAudience')
}

/** Whether a job's creator is in the group that it reports to, if its channel can tell. */
async function isInGroup({ bot }: Desk, { creator }: Job, { group, channel, to }: Destination) {
  if (!group || !creator.startsWith(`${channel}:`)) return undefined
  const account = bot.list('channel').find(({ name }) => name === channel)
  return account?.hasMember?.(idOf(to), creator.slice(channel.length + 1), bot.scope().signal)
}

/** A job's creator reads its results too, so one for a chat that they are not in has an audience of both. */
function audienceOf({ creator }: Job, destination: Destination | undefined, isThere: boolean): Audience {
  if (!destination) return `person:${creator}`
  return isThere || creator === self ? destination.audience : `group:cron:${creator}:${destination.audience}`
}

/** What a job may do now. It rejects if the job may not run at all. */
export async function presentRights(desk: Desk, job: Job) {
  const locale = localeOf(desk, job)
  const role = await creatorRole(desk, job)
  if (!role) throw refusal(locale, 'notAdmitted', job.creator)
  const destination = await destinationOf(desk, job)
  const { grant } = job
  const granter = grant && (await creatorRole(desk, { ...job, creator: grant.by, origin: undefined }))
  const backed = role === 'owner' || granter === 'owner'
  checkAudience(desk, job, role, destination)
  const isOwn = destination !== undefined && isOwnChat(job, destination)
  if (destination && !backed && !isOwn) throw refusal(locale, 'notOwnChat')
  const isThere = (destination && (await isInGroup(desk, job, destination))) ?? isOwn
  if (role !== 'owner' && isOwn && !isThere) throw refusal(locale, 'leftGroup', job.creator)

  const refused = new Map<string, string>()
  const approve: Approve = ({ name, approver, once }) => {
    const covers = (patterns?: string[]) => patterns?.some((pattern) => matchesWildcard(pattern, name))
    if (!once && covers(job.allow)) {
      if (role === 'owner' || approver === 'asker') return { approved: true, by: job.creator }
      if (backed && covers(grant?.allow)) return { approved: true, by: grant?.by }
    }
    const say = notices[locale]
    const reason = once || job.heartbeat ? say.neverGranted : say.notGranted(job.name, name)
    refused.set(name, reason)
    return { approved: false, reason }
  }
  return { role, audience: audienceOf(job, destination, isThere), destination, approve, refused }
}

/** Whether an error speaks only of the job. Any other may tell of the owner's set-up. */
export const isPlain = ({ code }: Pick<HutchError, 'code'>) => /^(denied|not_allowed|job_\w+)$/.test(code)
