import { basename } from 'node:path'
import { type Assessment, HutchError, newId, type Turn, untilAborted } from '@hutch/core'
import type { ChatFile } from '@hutch/transport/channel'
import type { Desk } from './desk.js'
import { channelNamed, locate } from './directory.js'
import { checkDelivery, checkFile, send } from './letters.js'
import { notices } from './notices.js'
import type { Place, Receipt } from './service.js'
import { presence } from './status.js'
import { topics } from './tables.js'

/** How long the model waits to hear that it was sent. */
const patienceMs = 15_000

/** What the model gives `send_message`. */
export interface Arguments {
  text?: string
  files?: string[]
  to?: string
  channel?: string
}

function aim(desk: Desk, { to, channel }: Arguments, turn: Turn): { here?: Place; channel: string } {
  const origin = turn.tags.chat
  const [only, ...others] = desk.bot.list('channel')
  const name = channel || origin?.channel || (others.length === 0 ? only?.name : undefined)
  if (!name) throw new HutchError('input_invalid', 'There are several channels.', { hint: 'Give `channel`.' })
  const named = channelNamed(desk, name).name
  const id = origin && ('user' in origin.to ? origin.to.user : origin.to.chat)
  if (named === origin?.channel && (!to || to === id)) return { here: origin, channel: named }
  if (to) return { channel: named }
  throw new HutchError('input_invalid', 'This turn is not in a chat on that channel.', { hint: 'Give `to`.' })
}

/** Sending to the turn's own chat is a write, and to any other it is external. */
export function assess(desk: Desk, args: Arguments, turn: Turn): Assessment {
  if (aim(desk, args, turn).here) return { effect: 'write' }
  return { effect: 'external', reason: notices[turn.locale].sendElsewhere }
}

/** The files are read now, so that what is sent later is what passed the check. */
async function readFiles(desk: Desk, channel: string, paths: string[], turn: Turn) {
  const files: (ChatFile & { path: string })[] = []
  for (const wanted of paths) {
    if (!desk.workspace)
      throw new HutchError('service_missing', 'Files cannot be sent without the workspace plugin.')
    const { path, size, handle } = await desk.workspace.open(turn, wanted)
    try {
      checkFile(desk, channelNamed(desk, channel), basename(path), size)
      files.push({ path, name: basename(path), data: await handle.readFile() })
    } finally {
      await handle.close()
    }
  }
  return files
}

/** Sends text and files, and tells the model what really came of it. */
export async function sendMessage(desk: Desk, args: Arguments, turn: Turn): Promise<string> {
  const { here, channel } = aim(desk, args, turn)
  const place = here ?? (await locate(desk, { channel, to: String(args.to) }))
  const files = await readFiles(desk, channel, args.files ?? [], turn)
  const text = await checkDelivery(desk, turn, args.text ?? '', args.files && files.map(({ path }) => path))
  const key = newId()
  const undo: (() => void)[] = []
  const outcome = new Promise<Receipt | undefined>((resolve) => {
    const hear = (data: unknown) => (data as Receipt).key === key && resolve(data as Receipt)
    undo.push(
      desk.store.watch(topics.receipt, hear),
      desk.clock.after(patienceMs, () => resolve(undefined)),
    )
  })
  try {
    await send(desk, place, { key, text, files }, { checked: true })
    if ((await presence(desk)).length === 0)
      return 'Not sent yet: it is stored, and will go out once `hutch gateway` runs.'
    const receipt = await untilAborted(outcome, turn.signal)
    if (receipt?.state !== 'failed')
      return receipt ? 'Sent.' : 'Not sent yet: it is stored, and will be tried again.'
    throw new HutchError(
      'send_failed',
      `The channel refused it. ${turn.role === 'owner' ? receipt.error : ''}`,
    )
  } finally {
    for (const stop of undo) stop()
  }
}
