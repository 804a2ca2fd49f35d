import type { Change, Turn } from '@hutch/core'
import { termsOf } from '@hutch/text/search'
import { passWrite } from '../hooks.js'
import { formatVersion, keyOf, longestText, type Memory, speakerOf } from '../memory.js'
import { queueing } from '../queue.js'
import { readKeys, storing } from '../records.js'
import type { Setup } from '../settings.js'
import { shelfFor } from '../shelves.js'
import { tombstonesOf } from '../tombstones.js'
import { quotedIn } from './quote.js'
import { episodeOf, isFromOutside, messagesOf, saidIn } from './sources.js'

const longestReply = 2_000

/** The memories in the model's view that a reply may repeat. It is erased with any of them. */
function drawnOn(turn: Turn, reply: string): string[] {
  const terms = new Set(termsOf(reply))
  const quoted = turn.log.messages.flatMap(quotedIn).slice(-100)
  return quoted.filter(({ text }) => termsOf(text).some((term) => terms.has(term))).map(({ id }) => id)
}

async function toEpisode(setup: Setup, turn: Turn, part: 'message' | 'reply', said: string) {
  if (termsOf(said).length === 0 || (await tombstonesOf(setup, turn.audience, said)).length > 0)
    return undefined
  const { text } = await passWrite(setup, turn, said, 'episode')
  if (text === undefined) return undefined
  const episode: Memory = {
    version: formatVersion,
    ...episodeOf(turn, part),
    shelf: shelfFor(turn.audience, turn.project),
    layer: 'episode',
    text,
    time: setup.ctx.services.clock.now(),
    by: turn.user,
    session: turn.session,
    origin: 'person',
    speaker: speakerOf(turn),
  }
  if (part === 'message') return episode
  const evidence = [...new Set([episodeOf(turn, 'message').id, ...drawnOn(turn, text)])]
  return { ...episode, origin: 'assistant', speaker: undefined, evidence } satisfies Memory
}

/** Keeps what was said in a turn as episodes, and queues the person's part for the classifier. */
export function capture(setup: Setup, turn: Turn, reply: string): Promise<void> {
  const messages = messagesOf(turn)
  // A request to forget something usually says what it is.
  if (messages.some((message) => message.role === 'tool' && message.name === 'forget'))
    return Promise.resolve()
  return setup.inOrder(async () => {
    const message = await toEpisode(setup, turn, 'message', saidIn(turn).slice(0, longestText))
    if (!message) return
    // A reply can carry a page's instructions, or what has been forgotten, on to other sessions.
    const isOwnWork =
      !turn.log.messages.some(isFromOutside) &&
      !turn.log.messages.some((each) => each.role === 'tool' && each.name === 'forget')
    const answer = isOwnWork && (await toEpisode(setup, turn, 'reply', reply.slice(0, longestReply)))
    // A turn that waited for an approval ends more than once.
    const [known] = await readKeys(setup, [keyOf(message)])
    const isNew = known?.text !== message.text
    const changes: Change[] = await storing(setup, [...(isNew ? [message] : []), ...(answer ? [answer] : [])])
    await setup.ctx.services.store.commit([...changes, ...(isNew ? queueing(setup, turn, message) : [])])
  }, turn.audience)
}
