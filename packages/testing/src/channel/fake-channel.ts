import { type Channel, type Context, HutchError, type Inbound, newId, type PluginInstance } from '@hutch/core'
import type {
  AccountSettings,
  Address,
  ChannelHost,
  ChannelLimits,
  ChatFile,
  Envelope,
  Expansion,
  Outbound,
} from '@hutch/transport/channel'

/** How a fake channel is set up. It has buttons, files and idempotency keys, and previews once given `editMs`. */
export interface FakeChannelOptions extends AccountSettings {
  /** `fake:default` by default. */
  name?: string
  limits?: Partial<ChannelLimits>
  secrets?: string[]
  /** Display names, by user. */
  names?: Record<string, string>
}

/** A message from the bot, as it now stands. */
export interface Posted extends Outbound {
  /** The private chat with `ann` is `dm-ann`. */
  chat: string
  file?: ChatFile
  /** Each text that it has had. */
  history: string[]
}

/** A chat service in memory. It is also the plugin that registers its channel, and it outlives a bot. */
export interface FakeChannel extends PluginInstance {
  channel: Channel
  /** All that the bot has sent, oldest first. */
  posted: Posted[]
  /** The ids of the messages that the bot is shown to be working on. */
  typing: Set<string>
  /** Called before each send and edit. Throw from it to make the call fail. */
  intercept?(call: 'send' | 'edit', message: Envelope): unknown
  /** Says something in private, or with `chat` in that group, with a mention. Resolves with its id once acknowledged. */
  say(from: string, text: string, more?: Partial<Inbound> & { expansion?: Expansion }): Promise<string>
  /** Presses the newest button with this label, and gives what the person is shown. */
  press(from: string, label: string): Promise<string>
  /** The texts of the finished messages in a chat. */
  texts(chat: string): string[]
}

const chatOf = (to: Address) => ('user' in to ? `dm-${to.user}` : to.chat)

/** Makes a chat service that refuses whatever is over the limits that it declares. */
export function fakeChannel(options: FakeChannelOptions = {}): FakeChannel {
  const { name = 'fake:default', limits: declared, names = {}, secrets, ...settings } = options
  const limits = { size: 4000, fileBytes: 1_000_000, buttons: true, idempotent: true, ...declared }
  const posted: Posted[] = []
  const expansions = new Map<string, Expansion>()
  let host: ChannelHost | undefined

  function connected(): ChannelHost {
    if (!host) throw new Error(`${name} is not connected. Call bot.serve() first.`)
    return host
  }

  async function check(call: 'send' | 'edit', message: Outbound, file?: ChatFile) {
    await fake.intercept?.(call, message)
    const size = limits.measure?.(message.text) ?? Buffer.byteLength(message.text)
    if (size > limits.size || (file?.data.length ?? 0) > limits.fileBytes) {
      throw new HutchError('channel_refused', 'The message is too large.')
    }
    if (!message.text && !message.live && !file)
      throw new HutchError('channel_refused', 'The message is empty.')
  }

  async function post(message: Outbound, file?: ChatFile): Promise<number> {
    await check('send', message, file)
    const earlier = limits.idempotent ? posted.findIndex(({ key }) => key === message.key) : -1
    if (earlier >= 0) return earlier
    return posted.push({ ...message, chat: chatOf(message.to), file, history: [message.text] }) - 1
  }

  const channel: Channel = {
    name,
    settings,
    limits,
    secrets,
    async connect(given) {
      host = given
      given.report({ state: 'connected' })
      return () => {
        host = undefined
      }
    },
    send: (message) => post(message),
    async edit(sent, message) {
      await check('edit', message)
      const { chat, key, to, replyTo, history } = posted[Number(sent)] as Posted
      posted[Number(sent)] = { ...message, chat, key, to, replyTo, history: [...history, message.text] }
    },
    async sendFile({ name, data, ...envelope }) {
      await post({ ...envelope, text: '' }, { name, data })
    },
    async expand({ id }, { fileBytes }) {
      const { text, files = [], notes = [] } = expansions.get(id) ?? {}
      const large = files.filter(({ data }) => data.length > fileBytes)
      return {
        text,
        files: files.filter((file) => !large.includes(file)),
        notes: [...notes, ...large.map((file) => `${file.name} is too large.`)],
      }
    },
    async typing({ id }) {
      fake.typing.add(id)
      return () => fake.typing.delete(id)
    },
    nameOf: async (user) => names[user],
  }

  const fake: FakeChannel = {
    name: `channel ${name}`,
    setup: (ctx: Context) => ctx.channel(channel),
    channel,
    posted,
    typing: new Set(),
    async say(from, text, { expansion, ...more } = {}) {
      const group = more.chat !== undefined
      const message = {
        id: newId(),
        chat: `dm-${from}`,
        group,
        mentioned: group,
        sender: { id: from },
        text,
        ...more,
      }
      if (expansion) expansions.set(message.id, expansion)
      await connected().receive(message)
      return message.id
    },
    async press(from, label) {
      const button = posted.flatMap(({ buttons = [] }) => buttons).findLast((shown) => shown.label === label)
      if (!button) throw new Error(`No message has a button "${label}".`)
      return connected().click({ sender: { id: from }, value: button.value })
    },
    texts: (chat) =>
      posted
        .filter((message) => message.chat === chat && !message.live && !message.file)
        .map(({ text }) => text),
  }
  return fake
}
