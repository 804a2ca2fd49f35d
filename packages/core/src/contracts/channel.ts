import type { Json } from './message.js'

/** Somebody on a chat service. `id` is the service's own, as written in `owners` and `allowFrom`. */
export interface Sender {
  id: string
  name?: string
  /** The company or workspace that they belong to. */
  tenant?: string
}

/** A message that has arrived. It is stored before it is acknowledged, so it is JSON and takes no call to make. */
export interface Inbound {
  /** The same on every redelivery, and unique within the account. */
  id: string
  chat: string
  /** A topic with a conversation of its own. A mere reply to a message is not one. */
  thread?: string
  group: boolean
  sender: Sender
  /** The bot itself was mentioned. That mention is not in `text`; others are there as names. */
  mentioned: boolean
  /** With a placeholder such as `[image]` for whatever is not text. */
  text: string
  /** What `expand` needs. */
  native?: Json
}

/** One account on a chat service. Core only lists it: import its other members from `@hutch/transport/channel`. */
export interface Channel {
  /** `lark:default`: the kind of channel, then the account. */
  name: string
}
