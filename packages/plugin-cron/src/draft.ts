import { type Scope, suggest } from '@hutch/core'
import type { Desk } from './desk.js'
import type { Changes } from './inputs.js'
import { type Job, namePattern, zoneOf } from './job.js'
import { refusal } from './refusals.js'
import { checkAudience, creatorRole, destinationOf, isOwnChat, mayReadAs, requirePerson } from './rights.js'
import { readDuration, secondMs } from './time/duration.js'
import { readSchedule, splitZone } from './time/schedule.js'
import { wallText } from './time/zone.js'

/** Reads a schedule as a person typed it. `in 20m` becomes the time that it stands for. */
export async function typedSchedule(
  desk: Desk,
  typed: Pick<Job, 'expr' | 'tz' | 'agent'>,
  { locale }: Scope,
) {
  const now = desk.clock.now()
  const { expr, tz } = splitZone(typed.expr)
  if (tz && typed.tz && tz.toLowerCase() !== typed.tz.toLowerCase())
    throw refusal(locale, 'twoZones', tz, typed.tz)
  const read = (text: string) => readSchedule(text, zoneOf(desk, typed), now, locale)
  const delay = /^@?in (.*)/i.exec(expr)?.[1]
  if (delay === undefined) return read(expr)
  const ms = readDuration(delay)
  if (!ms) throw refusal(locale, 'badDuration', delay)
  const at = Math.ceil((now + ms) / secondMs) * secondMs
  const exact = await read(new Date(at).toISOString())
  // The local time reads better, but in a repeated hour it may stand for another moment.
  const local = await read(wallText(at, exact.tz))
  return local.at === at ? local : exact
}

async function timing(desk: Desk, job: Job, changes: Changes, caller: Scope): Promise<Partial<Job>> {
  const expr = changes.expr ?? splitZone(job.expr).expr
  const tz = changes.tz ?? (splitZone(expr).tz ? undefined : zoneOf(desk, job))
  const schedule = await typedSchedule(desk, { expr, tz }, caller)
  if (schedule.frequent && caller.role !== 'owner') throw refusal(caller.locale, 'tooOften')
  if (schedule.at && schedule.at <= desk.clock.now() && job.enabled)
    throw refusal(caller.locale, 'past', `${wallText(schedule.at, schedule.tz)} (${schedule.tz})`)
  return { expr: schedule.expr, tz: schedule.tz }
}

/** Where results go: where the changes say, or for a new job, the chat that it is made in. */
async function aim(
  { bot, gateway }: Desk,
  before: Job | undefined,
  changes: Changes,
  { tags, locale }: Scope,
) {
  if (changes.deliver === false) return undefined
  const here = tags.chat && { channel: tags.chat.channel, to: tags.chat.to }
  const usual = before?.deliver ?? (before && !changes.deliver ? undefined : here)
  if (!changes.channel && !changes.to && (usual || !changes.deliver)) return usual
  if (changes.lookup === false && changes.channel && changes.to)
    return { channel: changes.channel, to: changes.to }
  if (!gateway) throw refusal(locale, 'noGateway')
  const channels = bot.list('channel')
  const names = channels.map(({ name }) => name)
  const named =
    changes.channel || usual?.channel || here?.channel || (names.length === 1 ? names[0] : undefined)
  if (!named) throw refusal(locale, 'noChannel', names.join(', '))
  const { channel, to } = await gateway.locate({ channel: named, to: changes.to || onlyChat })
  if (!changes.to && channels.find(({ name }) => name === channel)?.connect)
    throw refusal(locale, 'noChat', channel)
  return { channel, to }
}

/** Stands for the one group of a channel that only sends. */
export const onlyChat = 'group'

function grants({ bot }: Desk, typed: string[], { role, locale }: Scope): string[] | undefined {
  const tools = bot.list('tool')
  const known = tools.map(({ name }) => name)
  const names = [...new Set(typed.flatMap((list) => list.split(/[\s,]+/)).filter(Boolean))]
  for (const name of names) {
    const tool = tools[known.indexOf(name)]
    // A server's tools may not be loaded in this process, so only a plain slip is refused.
    const suggestion = tool || name.includes('*') ? '' : suggest(name, known)
    if (!/^[\w*-]{1,64}$/.test(name) || suggestion.startsWith('Did you mean'))
      throw refusal(locale, 'unknownTool', name, suggestion)
    // Whom a tool asks may depend on its arguments, so a member's grants are judged again at each call.
    const asksOwner = !tool || tool.role === 'owner' || (tool.effect ?? 'external') === 'external'
    if (role !== 'owner' && asksOwner) throw refusal(locale, 'ownersChoice', `--allow ${name}`)
  }
  return names.length > 0 ? names : undefined
}

function newJob({ name, expr, prompt }: Changes, caller: Scope): Job {
  if (expr === undefined || prompt === undefined) throw refusal(caller.locale, 'incomplete')
  const tidy = name.normalize('NFC').trim()
  if (!namePattern.test(tidy)) throw refusal(caller.locale, 'badName', name)
  return { name: tidy, expr, prompt, enabled: true, locale: caller.locale, creator: caller.user }
}

/** Sets who answers for a job's tools and destination, and refuses what the caller may not choose. */
async function vouch(desk: Desk, job: Job, changes: Changes, caller: Scope): Promise<Job> {
  const aimed = Boolean(changes.deliver || changes.channel || changes.to)
  const { chat } = caller.tags
  const own = job.creator === caller.user
  const sender = chat?.sender && { id: chat.sender.id, tenant: chat.sender.tenant }
  const origin =
    own && chat && (aimed || !job.origin) ? { channel: chat.channel, to: chat.to, sender } : job.origin
  if (caller.role === 'owner' && own) return { ...job, origin }
  if ((aimed || changes.prompt) && !mayReadAs(job, caller)) throw refusal(caller.locale, 'notOwnJob')
  const destination = await destinationOf(desk, job)
  if (caller.role === 'owner') {
    checkAudience(desk, job, await creatorRole(desk, job), destination)
    const grant = { by: caller.user, allow: changes.allow ? job.allow : job.grant?.allow }
    return aimed || changes.allow ? { ...job, grant } : job
  }
  // An owner's grant was for the job as it stood, so a member's change ends it.
  const changed = { ...job, origin, grant: undefined }
  if (destination && !isOwnChat(changed, destination)) throw refusal(caller.locale, 'notOwnChat')
  if (!(await creatorRole(desk, changed))) throw refusal(caller.locale, 'notOwnChat')
  return changed
}

/** The job that `changes` make of `before`, or a new one, if the caller may make it. Nothing is stored. */
export async function draft(
  desk: Desk,
  before: Job | undefined,
  changes: Changes,
  caller: Scope,
): Promise<Job> {
  requirePerson(caller)
  const { name: _, creator: __, enabled, ...rest } = changes
  const base = before ?? newJob(changes, caller)
  if (Object.values(rest).every((value) => value === undefined)) {
    const switched = { ...base, enabled: enabled ?? base.enabled }
    if (enabled) await timing(desk, switched, changes, { ...caller, role: 'owner' })
    return switched
  }
  if (changes.timeout !== undefined && !readDuration(changes.timeout))
    throw refusal(caller.locale, 'badDuration', changes.timeout)
  if (changes.lookup === false && caller.role !== 'owner')
    throw refusal(caller.locale, 'ownersChoice', '--no-lookup')

  const deliver = await aim(desk, before, changes, caller)
  const bound =
    changes.lookup === false ? undefined : (await destinationOf(desk, { ...base, deliver }))?.agent
  // A member reaches an agent only through a chat that it answers, so their job cannot take one elsewhere.
  const usual = (caller.role === 'owner' && base.agent) || bound || caller.agent.name
  if (changes.agent && changes.agent !== usual && caller.role !== 'owner')
    throw refusal(caller.locale, 'ownersChoice', '--agent')
  const job: Job = {
    ...base,
    prompt: changes.prompt ?? base.prompt,
    enabled: enabled ?? base.enabled,
    once: changes.once ?? base.once,
    deliver,
    allow: changes.allow ? grants(desk, changes.allow, caller) : base.allow,
    timeout: changes.timeout ?? base.timeout,
    retries: changes.retries ?? base.retries,
    agent: desk.bot.scope({ agent: changes.agent ?? usual }).agent.name,
  }
  return vouch(desk, { ...job, ...(await timing(desk, job, changes, caller)) }, changes, caller)
}
