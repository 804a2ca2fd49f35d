import { type Clock, explain, type Logger } from '@hutch/core'
import { clip } from '@hutch/text/chat'
import type { ChannelHost } from '@hutch/transport/channel'
import { type Attempt, stayConnected } from '@hutch/transport/channel'
import type { Message, Update, UserFromGetMe } from 'grammy/types'
import { call } from './api.js'
import { toInbound, toSender } from './read-message.js'
import type { Settings } from './settings.js'

const pollSeconds = 30
const toastLength = 200

/**
 * Polls until the returned function is called. Asking from an offset makes Telegram forget all before it, so the offset
 * passes an update only once that is stored. grammY's own loop passes one whose handler has failed.
 */
export function keepPolling(
  settings: Settings,
  clock: Clock,
  log: Logger,
  host: ChannelHost,
): () => Promise<void> {
  let offset: number | undefined

  /** One that cannot be read is passed over, or it would hold up all that follow. */
  function read(message: Message, bot: UserFromGetMe) {
    try {
      return toInbound(message, bot)
    } catch (error) {
      log.error('Telegram sent a message in a form that Hutch does not know.', { cause: explain(error) })
      return undefined
    }
  }

  async function handle({ message, callback_query: press }: Update, bot: UserFromGetMe, signal: AbortSignal) {
    const inbound = message && read(message, bot)
    if (inbound) await host.receive(inbound)
    if (!press?.data) return
    const text = clip(await host.click({ sender: toSender(press.from), value: press.data }), toastLength)
    // A press from before a restart is too old to be answered, and has had its effect all the same.
    call(settings, signal, (api) => api.answerCallbackQuery(press.id, { text })).catch(() => {})
  }

  async function hold({ signal, opened }: Attempt): Promise<never> {
    const bot = await call(settings, signal, (api) => api.getMe())
    for (let timeout = 0; ; timeout = pollSeconds) {
      const updates = await call(settings, signal, (api) =>
        api.getUpdates({ offset, timeout, allowed_updates: ['message', 'callback_query'] }),
      )
      // After a quiet week Telegram numbers its updates anew, and an old offset could pass over them.
      offset = undefined
      for (const update of updates) {
        await handle(update, bot, signal)
        offset = update.update_id + 1
        opened()
      }
      opened()
    }
  }

  return stayConnected({ clock, host, refusals: ['telegram_settings'], hold })
}
