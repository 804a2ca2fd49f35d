import { explain, HutchError, isHutchError, type Json, type Locale, type Logger } from '@hutch/core'
import type { ChatFile, Envelope, Outbound } from '@hutch/transport/channel'
import type { Api } from './api.js'
import { cardText, editCard, postCard } from './cards.js'
import { postMessage, templateOf } from './messages.js'

const notices = {
  en: { above: 'See the message above.', below: 'See the message below.' },
  zh: { above: '请见上方消息。', below: '请见下方消息。' },
}

/** The sending half of an account. Only a card has buttons or can be edited, and it holds little. */
export function createSender(api: Api, locale: Locale, log: Logger) {
  async function sendWithButtons(message: Outbound, signal: AbortSignal) {
    const { to, buttons } = message
    const text = cardText(message, locale)
    if (!text) await postMessage(api, to, templateOf(message), signal)
    try {
      return await postCard(api, to, text ?? notices[locale].above, buttons, signal)
    } catch (error) {
      if (!isHutchError(error) || error.retryable) throw error
      log.warn('A message goes without its buttons.', { cause: explain(error) })
      return text ? postMessage(api, to, templateOf(message), signal) : undefined
    }
  }

  return {
    async send(message: Outbound, signal: AbortSignal): Promise<string | undefined> {
      const { to, live, buttons } = message
      if (live) return postCard(api, to, String(cardText(message, locale)), buttons, signal)
      return buttons?.length
        ? sendWithButtons(message, signal)
        : postMessage(api, to, templateOf(message), signal)
    },

    async edit(sent: Json, message: Outbound, signal: AbortSignal) {
      const text = cardText(message, locale)
      if (typeof sent === 'string') {
        await editCard(api, sent, text ?? notices[locale].below, text ? message.buttons : [], signal)
        if (text) return
      }
      throw new HutchError('dingtalk_edit', 'The message cannot be edited to hold this.')
    },

    async sendFile({ to, name, data }: Envelope & ChatFile, signal: AbortSignal) {
      const fileType = name.match(/\.(\w+)$/)?.[1]?.toLowerCase() ?? 'file'
      const mediaId = await api.upload(name, data, signal)
      await postMessage(api, to, ['sampleFile', { mediaId, fileName: name, fileType }], signal)
    },
  }
}
