import { columns } from '@hutch/commands'
import type { Caller } from '@hutch/core'
import { filesIn } from './disk/files.js'
import { readOrigin } from './install/origin.js'
import { named } from './invoke.js'
import { bestMatches } from './matches.js'
import { notices } from './notices.js'
import { missingFor } from './requirements.js'
import { activeKey, namesIn } from './session-state.js'
import type { Setup } from './settings.js'
import type { Found, Listed } from './skill.js'
import { alwaysOn } from './standing.js'

const mostInChat = 40

/** One skill in full. */
export interface Detailed extends Listed {
  files: string[]
  /** Where `hutch skills add` took it from. */
  origin?: string
}

async function describer(setup: Setup, caller: Caller): Promise<(skill: Found) => Listed> {
  const say = notices[caller.locale]
  const { on, held } = await alwaysOn(setup, caller, (await setup.library.survey(caller)).skills)
  const log = caller.session ? await setup.ctx.bot.sessions.read(caller.session) : undefined
  const active = log?.audience === caller.audience ? namesIn(log, activeKey) : []
  const isOwner = caller.role === 'owner'
  return (skill) => {
    const { name, description, source, file, manual, overrides } = skill
    const missing = missingFor(skill, caller)
    const reason = held.get(skill)
    const notes = [
      active.includes(name) && say.active,
      on.has(skill) && say.always,
      reason && say.held[reason],
      manual && say.manual,
      missing.length > 0 && say.lacks(missing),
      isOwner && overrides && say.overrides(overrides),
    ].flatMap((note) => note || [])
    const status = missing.length > 0 ? 'missing' : 'ready'
    return { name, description, source, status, file: isOwner ? file : undefined, missing, notes }
  }
}

/** The skills that a caller has, or the matches for `query`. An owner also gets those that were skipped. */
export async function list(setup: Setup, caller: Caller, query?: string): Promise<Listed[]> {
  const { skills, skipped } = await setup.library.survey(caller)
  const describe = await describer(setup, caller)
  if (query) return bestMatches(skills, query, mostInChat).map(describe)
  const problems = (caller.role === 'owner' ? skipped : []).map(({ reason, ...skill }): Listed => {
    const notes = [notices[caller.locale].skipped(reason)]
    return { ...skill, description: '', status: 'skipped', missing: [], notes }
  })
  return [...skills.map(describe), ...problems]
}

/** All that a caller may know of one skill. */
export async function info(setup: Setup, caller: Caller, name: string): Promise<Detailed> {
  const skill = await named(setup, caller, name)
  const { folder } = skill
  const origin = folder && caller.role === 'owner' ? readOrigin(folder) : undefined
  return {
    ...(await describer(setup, caller))(skill),
    files: folder ? filesIn(folder, 50) : [],
    origin: origin && `${origin.source} @ ${origin.commit ?? origin.digest.slice(0, 12)}`,
  }
}

const shorten = (text: string, most: number) =>
  text.length > most ? `${[...text].slice(0, most - 1).join('')}…` : text

/** A skill's words come from strangers, and must not become links or pictures in a chat. */
const asText = (text: string) => text.replace(/[\\[\]<>`]/g, '\\$&')

type Reader = Pick<Caller, 'surface' | 'locale'>

/** A list of skills, for people. */
export function printList(skills: Listed[], { surface, locale }: Reader): string {
  const say = notices[locale]
  if (skills.length === 0) return say.none
  if (surface !== 'chat') {
    const rows = columns(
      skills.map(({ name, source, description }) => [name, source, shorten(description, 70)]),
    )
    return rows
      .split('\n')
      .flatMap((row, index) => [row, ...(skills[index]?.notes ?? []).map((note) => `  ${note}`)])
      .join('\n')
  }
  // What has something to say must not be what is cut off.
  const ordered =
    skills.length > mostInChat ? skills.toSorted((a, b) => b.notes.length - a.notes.length) : skills
  const lines = ordered.slice(0, mostInChat).map(({ name, description, notes }) => {
    const note = notes.length > 0 ? ` (${notes.join(' ')})` : ''
    return `- \`${name.replaceAll('`', "'")}\` ${asText(shorten(description, 80) + note).trim()}`
  })
  return lines.join('\n') + (skills.length > mostInChat ? `\n\n${say.more(skills.length - mostInChat)}` : '')
}

/** One skill, for people. */
export function printInfo(skill: Detailed, { surface, locale }: Reader): string {
  const { labels } = notices[locale]
  const facts = {
    source: skill.source,
    file: skill.file,
    origin: skill.origin,
    files: skill.files.join(', '),
  }
  const lines = (['source', 'file', 'origin', 'files'] as const).flatMap((key) =>
    facts[key] ? `${labels[key]}: ${facts[key]}` : [],
  )
  const text = `${skill.name}: ${skill.description}\n\n- ${[...lines, ...skill.notes].join('\n- ')}`
  return surface === 'chat' ? asText(text) : text
}
