import { isHutchError, type Json } from '@hutch/core'
import { layOut } from '@hutch/text/chat'
import type { Address, ChatFile, Envelope, Outbound } from '@hutch/transport/channel'
import type { WebClient } from '@slack/web-api'
import * as z from 'zod'
import { call } from './api.js'
import { contentOf } from './blocks.js'
import type { Settings } from './settings.js'

const sentMessage = z.object({ channel: z.string(), ts: z.string() })
/** Slack would fetch a link to preview it, and an address can carry data out. */
const noPreviews = { unfurl_links: false, unfurl_media: false }

async function channelOf(client: WebClient, to: Address): Promise<string> {
  return 'chat' in to ? to.chat : String((await client.conversations.open({ users: to.user })).channel?.id)
}

/** The sending half of an account. */
export function createSender(settings: Settings) {
  async function styledOrPlain<Result>(
    message: Outbound,
    signal: AbortSignal,
    post: (client: WebClient, content: ReturnType<typeof contentOf>) => Promise<Result>,
  ) {
    const attempt = (plain: boolean) =>
      call(settings, signal, (client) =>
        post(client, contentOf(layOut(message, { locale: settings.locale, plain }), message.buttons)),
      )
    return attempt(false).catch((error) =>
      isHutchError(error, 'slack_format') ? attempt(true) : Promise.reject(error),
    )
  }

  return {
    async send(message: Outbound, signal: AbortSignal) {
      const { to } = message
      const sent = await styledOrPlain(message, signal, async (client, content) =>
        client.chat.postMessage({
          channel: await channelOf(client, to),
          thread_ts: 'chat' in to ? to.thread : undefined,
          ...content,
          ...noPreviews,
        }),
      )
      return sentMessage.parse(sent)
    },

    async edit(sent: Json, message: Outbound, signal: AbortSignal) {
      const place = sentMessage.parse(sent)
      await styledOrPlain(message, signal, (client, content) => client.chat.update({ ...place, ...content }))
    },

    async sendFile({ to, name, data }: Envelope & ChatFile, signal: AbortSignal) {
      await call(settings, signal, async (client) => {
        const upload = { channel_id: await channelOf(client, to), filename: name, file: Buffer.from(data) }
        return client.filesUploadV2('chat' in to && to.thread ? { ...upload, thread_ts: to.thread } : upload)
      })
    },
  }
}
