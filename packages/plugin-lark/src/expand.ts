import { type Channel, explain, type Inbound, imageType } from '@hutch/core'
import { clip } from '@hutch/text/chat'
import type { ChatFile } from '@hutch/transport/channel'
import * as z from 'zod'
import { type Api, path } from './api.js'
import { readDocuments } from './documents.js'
import { nativeSchema } from './events.js'
import { type Reading, readContent } from './read-content.js'
import { remember } from './recent.js'

const mostFiles = 10
const mostQuoted = 20_000

const fetchedMessage = z.object({
  message_id: z.string(),
  msg_type: z.string(),
  deleted: z.boolean().optional(),
  sender: z.object({ sender_type: z.string(), sender_name: z.string().optional() }).optional(),
  body: z.object({ content: z.string() }),
  mentions: z.array(z.object({ key: z.string(), id: z.string(), name: z.string() })).default([]),
})

/** What is gathered for one message. Each failure becomes a note, so that the model can say what it lacks. */
class Gathering {
  readonly files: ChatFile[] = []
  readonly notes: string[] = []
  readonly #api: Api
  readonly #options: { fileBytes: number; signal: AbortSignal }

  constructor(api: Api, options: { fileBytes: number; signal: AbortSignal }) {
    this.#api = api
    this.#options = options
  }

  /** Fetches a message's pictures and files, and names what in it cannot be read. */
  async attachments(
    message: string,
    { resources, unread }: Pick<Reading, 'resources' | 'unread'>,
  ): Promise<void> {
    if (unread.length > 0) this.notes.push(`This cannot be read from Lark: ${clip(unread.join(', '), 200)}.`)
    if (resources.length > mostFiles) this.notes.push(`Only the first ${mostFiles} attachments were fetched.`)
    const { fileBytes, signal } = this.#options
    for (const { type, key, name } of resources.slice(0, mostFiles)) {
      try {
        // The endpoints for images and files serve only the app's own uploads.
        const from = path`im/v1/messages/${message}/resources/${key}`
        const data = await this.#api.download(from, { query: { type }, signal, mostBytes: fileBytes })
        const extension = type === 'image' ? imageType(data)?.replace('image/', '.') : undefined
        this.files.push({ name: extension ? `${name}-${this.files.length + 1}${extension}` : name, data })
      } catch (error) {
        this.notes.push(`The attachment "${name}" could not be fetched. ${explain(error)}`)
      }
    }
  }

  /** Adds another message, or those that it forwards, as a note. Returns its text. */
  async quote(message: string, heading: string): Promise<string> {
    try {
      const { items } = await this.#api.call('GET', path`im/v1/messages/${message}`, {
        // By default, a card comes as a request to upgrade the client.
        query: { card_msg_content_type: 'user_card_content', with_sender_name: 'true' },
        signal: this.#options.signal,
        data: z.object({ items: z.array(fetchedMessage) }),
      })
      const readings = items.map((item) => ({
        item,
        ...readContent(item.msg_type, item.body.content, item.mentions),
      }))
      const lines = readings.map(({ item: { sender, deleted }, text }) => {
        const speaker = sender?.sender_name ?? (sender?.sender_type === 'app' ? 'a bot' : 'somebody')
        return `${speaker}: ${deleted ? '[recalled]' : text}`
      })
      const text = clip(lines.join('\n'), mostQuoted)
      this.notes.push(`${heading}:\n${text.replace(/^/gm, '> ')}`)
      const [first, ...forwarded] = readings
      if (first && !first.item.deleted) await this.attachments(message, first)
      if (forwarded.some(({ resources }) => resources.length > 0)) {
        this.notes.push('Lark does not serve the attachments of forwarded messages.')
      }
      return text
    } catch (error) {
      this.notes.push(`${heading} could not be fetched. ${explain(error)}`)
      return ''
    }
  }
}

/** Fetches what a message points to: its attachments, what it quotes or forwards, and linked documents. */
export function createExpander(api: Api): NonNullable<Channel['expand']> {
  const openers = new Map<string, string>()

  /** Every message in a topic names the topic's first as its parent, and the model needs that only once. */
  function opensConversation({ id, thread }: Inbound): boolean {
    if (!thread) return true
    remember(openers, thread, openers.get(thread) ?? id)
    return openers.get(thread) === id
  }

  return async (message, options) => {
    const { parent, root, forwards, colleague, ...parts } = nativeSchema.parse(message.native)
    const gathering = new Gathering(api, options)
    const texts = [message.text]
    await gathering.attachments(message.id, parts)
    if (forwards) texts.push(await gathering.quote(message.id, 'The forwarded messages'))
    const startsTopic = message.thread !== undefined && parent === root
    if ((opensConversation(message) || !startsTopic) && parent) {
      texts.push(
        await gathering.quote(parent, startsTopic ? "This topic's first message" : 'The quoted message'),
      )
    }
    const reader = { user: message.sender.id, chat: message.chat, colleague }
    const documents = await readDocuments(api, texts.join('\n'), reader, options.signal)
    options.signal.throwIfAborted()
    return { files: gathering.files, notes: [...gathering.notes, ...documents] }
  }
}
