import type { Inbound, Json, Locale, Sender } from '@hutch/core'

export type { Channel, Inbound, Sender } from '@hutch/core'

/** A file's name and content. The name is text from a user, never a path. */
export interface ChatFile {
  name: string
  data: Uint8Array
}

/** The parts of a message that take calls to fetch. */
export interface Expansion {
  /** In place of the message's own. */
  text?: string
  /** Pictures too. */
  files?: ChatFile[]
  /** For the model: a quoted message, a linked document, or why something could not be read. */
  notes?: string[]
}

/** What `expand` is told besides the message. */
interface ExpandOptions {
  fileBytes: number
  signal: AbortSignal
  /** The message is in a thread whose session has earlier messages. */
  continues?: boolean
}

/** A press of a button. */
export interface Click {
  sender: Sender
  value: string
}

/** A chat, or the private chat with a user. */
export type Address = { chat: string; thread?: string } | { user: string }

/** Where something goes. */
export interface Envelope {
  to: Address
  /** The same on every retry, also after a restart. At most 32 letters and digits. */
  key: string
  /** The id of the message that it answers. If that is gone, it still goes to `to`, and stays in its thread. */
  replyTo?: string
}

/** A button. Its `value` has at most 64 ASCII characters, and comes back in a `Click`. */
export interface Button {
  label: string
  value: string
  style?: 'primary' | 'danger'
}

/** A message to send. All its text may come from a model: none of it may mention anyone or act as markup. */
export interface Outbound extends Envelope {
  /** Markdown within the channel's limits. Only a live message's may be empty. */
  text: string
  /** Plain text, which must be shown: an approval names its tool here. A channel that has no titles puts it first. */
  title?: string
  /** Only where `limits.buttons` is set. The text always says how to answer without them. */
  buttons?: Button[]
  /** A preview: edits will follow, and the last of them is not live. */
  live?: boolean
  /** The end of the model's reasoning, at most 1,000 characters. A channel may leave it out. */
  reasoning?: string
  /** The latest tool calls, at most 8. A channel may leave them out. */
  activity?: { text: string; state: 'running' | 'done' | 'failed' }[]
  /** What `reserve` gave. */
  reserved?: Json
}

/** What a channel can take. The gateway splits and throttles to fit. */
export interface ChannelLimits {
  /** The most that one message's `text` may measure. Leave room for its other fields. */
  size: number
  /** What text costs against `size`, such as its length once escaped. UTF-8 bytes by default. */
  measure?(text: string): number
  /** The most tables in one message. */
  tables?: number
  /** The least time between edits of a preview. Without it, there are no previews. */
  editMs?: number
  /** The largest file that `sendFile` takes. */
  fileBytes?: number
  buttons?: boolean
  /** Sending twice with one key gives one message, and the same reference. */
  idempotent?: boolean
}

/** The settings that every account has. */
export interface AccountSettings {
  /** Ids of senders. */
  owners?: readonly string[] | undefined
  /** Ids of senders who are members, or `*` for everyone. */
  allowFrom?: readonly string[] | undefined
  /** In a group, answer only when mentioned. True by default. */
  requireMention?: boolean | undefined
  /** The language of notices, unless the agent sets one. */
  locale?: Locale | undefined
}

/** How a connection stands. `failed` means that it has stopped trying, and `detail` gives the cause and the fix. */
export interface ChannelStatus {
  state: 'connecting' | 'connected' | 'failed'
  detail?: string
}

/** The gateway, as a channel sees it. */
export interface ChannelHost {
  /**
   * Resolves once the message is stored: acknowledge it then, and not if this rejects. Call it in the order of
   * arrival, for repeats and for a group's unmentioned talk too, but never for a bot's messages.
   */
  receive(message: Inbound): Promise<void>
  /** Resolves at once, with a line to show to whoever pressed. The gateway edits the message afterwards. */
  click(click: Click): Promise<string>
  /** Call it at each change. The state is `connecting` until then. */
  report(status: ChannelStatus): void
}

declare module '@hutch/core' {
  /**
   * One account on a chat service. Only `send` is needed for one that never receives. A call that throws is tried
   * again (after `retryAfterMs`, if it has one), unless it throws a `HutchError` that is not `retryable`.
   */
  interface Channel {
    settings?: AccountSettings
    limits: ChannelLimits
    /** Values to mask wherever they would be logged or shown. */
    secrets?: readonly string[]
    /** Starts receiving, and reconnects until the returned function is called. It need not wait to be connected. */
    connect?(host: ChannelHost): Promise<() => unknown>
    /** Works without `connect`. Returns what `edit` needs to find the message again, in any process. */
    send(message: Outbound, signal: AbortSignal): Promise<Json | undefined>
    /** Replaces all of a message, and may be repeated. Throw if it can no longer be edited: it is then sent anew. */
    edit?(sent: Json, message: Outbound, signal: AbortSignal): Promise<void>
    /** Makes what a preview needs before it is sent, such as a card. It is stored, so that a repeat sends the same. */
    reserve?(message: Outbound, signal: AbortSignal): Promise<Json>
    sendFile?(file: Envelope & ChatFile, signal: AbortSignal): Promise<void>
    /** Called only for a message that will be answered. A file over `fileBytes`, or one that fails, becomes a note. */
    expand?(message: Inbound, options: ExpandOptions): Promise<Expansion>
    /** Shows that the message is being worked on, until the returned function is called. Failures are ignored. */
    typing?(message: Inbound): Promise<() => unknown>
    /** The display name of a sender who came without one. The gateway caches it. */
    nameOf?(user: string, chat: string, signal: AbortSignal): Promise<string | undefined>
    /** Whether a user is in a group now, or nothing if that cannot be told. */
    hasMember?(chat: string, user: string, signal: AbortSignal): Promise<boolean | undefined>
    /** The user whom an id stands for, if it is a user's or a private chat's. Any other id is taken for a group's. */
    personOf?(id: string, signal: AbortSignal): Promise<string | undefined>
  }
}
