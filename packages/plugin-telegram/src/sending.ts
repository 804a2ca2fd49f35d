import { isHutchError, type Json } from '@hutch/core'
import { layOut } from '@hutch/text/chat'
import type { ChatFile, Envelope, Outbound } from '@hutch/transport/channel'
import { InputFile } from 'grammy'
import * as z from 'zod'
import { call } from './api.js'
import { type Formatted, format, formatPlainly } from './format.js'
import type { Settings } from './settings.js'

const sentMessage = z.object({ chat: z.number(), message: z.number() })

/** In a group, an answer points at its question. */
function placeOf({ to, replyTo }: Envelope) {
  if ('user' in to) return { chat: to.user }
  const [chat, message] = replyTo?.split(':') ?? []
  const answers = chat === to.chat && chat.startsWith('-')
  return {
    chat: to.chat,
    message_thread_id: to.thread ? Number(to.thread) : undefined,
    reply_parameters: answers
      ? { message_id: Number(message), allow_sending_without_reply: true }
      : undefined,
  }
}

function extrasOf({ buttons = [] }: Outbound) {
  const row = buttons.map(({ label, value }) => ({ text: label, callback_data: value }))
  return {
    reply_markup: row.length > 0 ? { inline_keyboard: [row] } : undefined,
    // Telegram would fetch the link to preview it, and an address can carry data out.
    link_preview_options: { is_disabled: true },
  }
}

/** The sending half of an account. */
export function createSender(settings: Settings) {
  const { locale } = settings

  async function styledOrPlain<Result>(message: Outbound, post: (formatted: Formatted) => Promise<Result>) {
    const styled = format(layOut(message, { locale }))
    try {
      if (styled) return await post(styled)
    } catch (error) {
      if (!isHutchError(error, 'telegram_format')) throw error
    }
    return post(formatPlainly(layOut(message, { locale, plain: true })))
  }

  return {
    async send(message: Outbound, signal: AbortSignal) {
      const { chat, ...place } = placeOf(message)
      const sent = await styledOrPlain(message, ({ text, entities }) =>
        call(settings, signal, (api) =>
          api.sendMessage(chat, text, { entities, ...place, ...extrasOf(message) }),
        ),
      )
      return { chat: sent.chat.id, message: sent.message_id }
    },

    async edit(sent: Json, message: Outbound, signal: AbortSignal) {
      const { chat, message: id } = sentMessage.parse(sent)
      await styledOrPlain(message, ({ text, entities }) =>
        call(settings, signal, (api) =>
          api.editMessageText(chat, id, text, { entities, ...extrasOf(message) }),
        ),
      ).catch((error) => {
        if (!isHutchError(error, 'telegram_unchanged')) throw error
      })
    },

    async sendFile(file: Envelope & ChatFile, signal: AbortSignal) {
      const { chat, ...place } = placeOf(file)
      // grammY writes the name into a header without quoting it.
      const document = new InputFile(file.data, file.name.replace(/[\r\n;"\\]/g, '_'))
      await call(settings, signal, (api) => api.sendDocument(chat, document, place))
    },
  }
}
