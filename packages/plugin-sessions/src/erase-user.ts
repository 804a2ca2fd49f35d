import { type Bot, type Caller, type Entry, HutchError, type Message, type SessionSummary } from '@hutch/core'

const erased = '[erased]'

/** It keeps its place and its calls' ids, so that the history stays one that providers accept. */
function blank(message: Message): Message {
  if (message.role === 'tool')
    return { role: 'tool', callId: message.callId, name: message.name, text: erased }
  if (message.role === 'user') return { role: 'user', text: erased, note: message.note }
  return {
    role: 'assistant',
    text: erased,
    toolCalls: message.toolCalls?.map(({ id, name }) => ({ id, name, args: {} })),
  }
}

/** A group's log without a user's turns, and without the summaries and state that may have drawn on them. */
function without(user: string, entries: Entry[]): Entry[] {
  const theirs = new Set<number>()
  const summaries = new Set<number>()
  let inTurn = false
  let spoken = false
  const nothing = (at: number): Entry => ({ kind: 'label', at })

  return entries.map((entry, position): Entry => {
    const { at } = entry
    if (entry.kind === 'turn') inTurn = entry.user === user
    spoken ||= inTurn
    if (!spoken) return entry
    if (entry.kind === 'compact') {
      summaries.add(position)
      return nothing(at)
    }
    const tainted = (place: number | undefined) => theirs.has(Number(place)) || summaries.has(Number(place))
    if (entry.kind === 'replace') return tainted(entry.position) ? nothing(at) : entry
    if (entry.kind === 'rollback') {
      const messages = entry.messages.map((message, index) =>
        tainted(entry.positions[index]) ? blank(message) : message,
      )
      return { ...entry, messages, state: [] }
    }
    if (!inTurn || entry.kind === 'prompt' || entry.kind === 'intent') return entry
    if (entry.kind === 'turn') return { ...entry, user: erased, role: 'member', tags: {} }
    if (entry.kind === 'message') {
      theirs.add(position)
      return { ...entry, message: blank(entry.message) }
    }
    if (entry.kind !== 'end') return nothing(at)
    inTurn = false
    return { kind: 'end', at, id: entry.id, failure: { code: 'erased', message: erased } }
  })
}

/** A chat service's own id, as `hutch access list` shows it, would erase nothing and seem to have worked. */
function requireWholeId(user: string, sessions: SessionSummary[]) {
  const people = sessions.flatMap(({ audience }) => /^person:(.*)/s.exec(audience ?? '')?.[1] ?? [])
  const meant = people.includes(user) ? undefined : people.find((other) => other.endsWith(`:${user}`))
  if (meant)
    throw new HutchError('input_invalid', `There is no user "${user}".`, { hint: `Did you mean ${meant}?` })
}

/** Erases a user's own sessions, their turns in groups, and whatever each plugin keeps of them. */
export async function eraseUser(bot: Bot, caller: Caller, user: string) {
  const audience = `person:${user}` as const
  const scope = bot.scope({
    user: caller.user,
    role: 'owner',
    audience,
    locale: caller.locale,
    signal: caller.signal,
  })
  const counts = { user, sessions: 0, groups: 0 }
  const sessions = await bot.sessions.list()
  requireWholeId(user, sessions)
  for (const { id, audience: owner } of sessions) {
    if (owner === audience) {
      // A subagent's session has gone with the one that started it.
      if (!(await bot.sessions.read(id))) continue
      await bot.stop(id)
      await bot.sessions.erase(id, scope)
      counts.sessions++
    } else if (
      (await bot.sessions.entries(id)).some((entry) => entry.kind === 'turn' && entry.user === user)
    ) {
      if ((await bot.sessions.read(id))?.open?.start.user === user) await bot.stop(id)
      await bot.sessions.redact(id, (entries) => without(user, entries))
      counts.groups++
    }
  }
  const { denied } = await bot.hook('userErase', { user }, scope)
  if (denied !== undefined)
    throw new HutchError('denied', `The erasure is not finished. ${denied}`, { hint: 'Run it again.' })
  return counts
}
