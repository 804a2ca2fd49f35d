import { basename } from 'node:path'
import { HutchError, type Input, imageType, maxImageBytes, type Row, type Scope, sleep } from '@hutch/core'
import type { ChatFile, Expansion } from '@hutch/transport/channel'
import { callChannel } from './deadline.js'
import { isPassing, logging } from './failures.js'
import type { Station } from './station.js'
import { recap, type Talk, waitingSession } from './talk.js'
import type { Ticket } from './ticket.js'

const expandMs = 180_000
const expandTries = 3
const mostImages = 20

/** The last part of a name, with nothing that a file system or a shell would trip on, and its extension kept. */
function safeName(name: string): string {
  const plain = name.replace(/^.*[/\\]/s, '').replace(/[^\p{L}\p{N}\p{M} ._()+-]/gu, '_')
  return (
    [...plain]
      .slice(-60)
      .join('')
      .replace(/^[-. ]+/, '') || 'file'
  )
}

async function expand(
  station: Station,
  { channel, item }: Ticket,
  stopping: AbortSignal,
): Promise<Expansion> {
  const fileBytes = Math.floor(station.settings.maxFileMegabytes * 2 ** 20)
  const log = item.message.thread ? await station.bot.sessions.read(String(item.session)) : undefined
  const continues = Boolean(log?.messages.length)
  const call = async (signal: AbortSignal) =>
    (await channel.expand?.(item.message, { fileBytes, signal, continues })) ?? {}
  for (let tries = 1; ; tries++) {
    try {
      return await callChannel(stopping, call, expandMs)
    } catch (error) {
      stopping.throwIfAborted()
      logging(station, "A message's attachments could not be fetched")(error)
      if (tries === expandTries || !isPassing(error))
        return { notes: ['[What came with this message could not be fetched.]'] }
      await sleep(station.clock, 500 * tries, stopping)
    }
  }
}

async function save(station: Station, scope: Scope, file: ChatFile): Promise<string> {
  const name = safeName(file.name)
  const path = await station.workspace
    ?.write(scope, `inbox/${name}`, file.data, { unique: true })
    .catch(logging(station, 'An attachment could not be saved'))
  return path
    ? `[Attached, and saved as inbox/${basename(path)}]`
    : `[${name} was attached, but could not be saved.]`
}

/** Passes a message through the `inbound` hook, and gives its text. */
export async function checkInbound(
  { bot }: Station,
  { item }: Ticket,
  scope: Scope,
  text = item.message.text,
) {
  const verdict = await bot.hook('inbound', { ...item.message, text }, scope)
  if (verdict.denied !== undefined) throw new HutchError('denied', verdict.denied)
  return verdict.value.text
}

/** Fetches all that belongs to a message, and gives what its turn is sent and what rides along. */
export async function takeIn(
  station: Station,
  ticket: Ticket,
  talk: Row<Talk>[],
  scope: Scope,
): Promise<{ input: Input; briefing: Record<string, string> }> {
  const { message, beside, rewritten } = ticket.item
  const { text: expanded, files = [], notes = [] } = await expand(station, ticket, scope.signal)
  const text = await checkInbound(station, ticket, scope, rewritten ? message.text : expanded)
  // A quoted or forwarded message is checked as it would be by itself.
  const verdicts = await Promise.all(
    notes.map((note) => station.bot.hook('inbound', { ...message, text: note }, scope)),
  )
  const quoted = verdicts.flatMap((verdict) => (verdict.denied === undefined ? verdict.value.text : []))
  const saved: string[] = []
  for (const file of files) saved.push(await save(station, scope, file))
  const images = files
    .filter(({ data }) => data.length <= maxImageBytes && imageType(data))
    .slice(0, mostImages)
  return {
    input: { text: text.trim() ? text : '(no text)', images },
    briefing: {
      waiting: beside ? await waitingSession(station, beside) : '',
      talk: await recap(station, ticket, talk, scope),
      enclosures: [...quoted, ...saved].join('\n'),
      speaker: message.group ? `[From ${scope.tags.speaker}]` : '',
    },
  }
}
