import type { Assessment, Turn } from '@hutch/core'
import { forget } from '../forget.js'
import { addNote, findMemory, mayChange } from '../notes.js'
import { notices } from '../notices.js'
import { search } from '../search/search.js'
import type { Setup } from '../settings.js'
import { gistOf } from '../tombstones.js'
import { frame, quote } from './quote.js'
import { episodeOf, isFromOutside, messagesOf, saidIn } from './sources.js'
import { nothingRecalled } from './withdraw.js'

/** The arguments of `remember`. */
export interface Remembering {
  text: string
  layer?: 'knowledge' | 'preference' | 'procedure'
  project?: boolean
  replaces?: string
}

const recallTokens = 2_000

/** Whether a text is what the person has just said. A longer one may add one word, but no figure. */
function isTheirWords(turn: Turn, text: string): boolean {
  const said = gistOf(saidIn(turn))
  const gist = gistOf(text, turn.tags.speaker)
  const added = gist.terms.filter((term) => !said.terms.includes(term))
  const leeway = gist.terms.length > 4 && !added.some((term) => gist.figures.includes(term)) ? 1 : 0
  return gist.terms.length > 0 && added.length <= leeway
}

const asking = (reason: string, preview: string): Assessment => ({
  effect: 'external',
  approver: 'asker',
  once: true,
  reason,
  preview,
})

/** Once outside content is in view, only the person's own words are kept without asking them. */
export function assessRemember({ text, replaces }: Remembering, turn: Turn): Assessment {
  const isSuspect = turn.tags.unattended || turn.log.messages.some(isFromOutside)
  if (!isSuspect || (!replaces && isTheirWords(turn, text))) return { effect: 'write' }
  return asking(notices[turn.locale].notSaid, text)
}

export async function assessForget(setup: Setup, id: string, turn: Turn): Promise<Assessment> {
  const { text } = mayChange(turn, await findMemory(setup, turn, id))
  const isSuspect = turn.tags.unattended || messagesOf(turn).some(isFromOutside)
  return isSuspect ? asking(notices[turn.locale].afterReading, text) : { effect: 'write' }
}

export async function remember(setup: Setup, turn: Turn, args: Remembering): Promise<string> {
  const { text, layer, project, replaces } = args
  const { id } = await addNote(setup, turn, {
    text,
    layer,
    replaces,
    reach: project === undefined ? undefined : project ? 'project' : 'private',
    origin: 'assistant',
    session: turn.session,
    evidence: [episodeOf(turn, 'message').id],
    insisted: isTheirWords(turn, text),
  })
  return notices.en.remembered(id)
}

export async function recall(setup: Setup, turn: Turn, query: string): Promise<string> {
  const lines = quote(await search(setup, turn, query), query, recallTokens)
  return lines.length > 0 ? frame(lines) : nothingRecalled
}

export async function forgetById(setup: Setup, turn: Turn, id: string): Promise<string> {
  await forget(setup, mayChange(turn, await findMemory(setup, turn, id)))
  return notices.en.forgotten
}
