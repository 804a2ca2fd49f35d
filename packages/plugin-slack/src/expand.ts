import { HutchError, type Inbound } from '@hutch/core'
import type { Expansion } from '@hutch/transport/channel'
import { enclosuresOf, fetchEnclosures } from '@hutch/transport/channel'
import { call } from './api.js'
import { readText } from './read-event.js'
import type { Settings } from './settings.js'

const userMention = /@([UW][A-Z0-9]{6,})\b/g
const mostNames = 20

/** The name that a user is shown by. */
export async function nameOf(
  settings: Settings,
  id: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { user } = await call(settings, signal, (client) => client.users.info({ user: id }))
  return user?.profile?.display_name || user?.real_name || user?.name
}

async function withNames(settings: Settings, text: string, signal: AbortSignal): Promise<string> {
  const ids = [...new Set(Array.from(text.matchAll(userMention), ([, id = '']) => id))].slice(0, mostNames)
  const names = await Promise.all(ids.map((id) => nameOf(settings, id, signal).catch(() => undefined)))
  return text.replace(userMention, (_, id) => `@${names[ids.indexOf(id)] ?? id}`)
}

/** A thread's session begins after the message that it hangs from. */
async function threadOpening(settings: Settings, { chat, thread }: Inbound, signal: AbortSignal) {
  if (!thread) return undefined
  const replies = await call(settings, signal, (client) =>
    client.conversations.replies({ channel: chat, ts: thread, limit: 1 }),
  ).catch(() => undefined)
  return readText(replies?.messages?.[0]?.text ?? '')
}

/** A file may be kept by another service, which must not be given the token. */
function isSlacks(address: string, { apiUrl }: Settings): boolean {
  if (!URL.canParse(address)) return false
  const [file, api] = [new URL(address), new URL(apiUrl)]
  return file.origin === api.origin || file.origin === `https://files.${api.host}`
}

/** Fetches a message's files, the names of those it mentions, and what it replies to. */
export async function expand(
  settings: Settings,
  message: Inbound,
  { continues, ...options }: { fileBytes: number; signal: AbortSignal; continues?: boolean },
): Promise<Expansion> {
  const { files, quote = continues ? undefined : await threadOpening(settings, message, options.signal) } =
    enclosuresOf(message)
  async function locate(url: string) {
    if (!isSlacks(url, settings)) throw new HutchError('slack_file', 'Slack does not offer it for download.')
    return { url, headers: { authorization: `Bearer ${settings.botToken}` } }
  }
  return {
    text: await withNames(settings, message.text, options.signal),
    ...(await fetchEnclosures({ files, quote }, { ...options, locate })),
  }
}
