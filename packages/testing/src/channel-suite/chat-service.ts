import type { Channel } from '@hutch/core'
import type { ChatFile } from '@hutch/transport/channel'

/** A message from the bot, as a person would see it now. */
export interface Shown {
  /** All of its text. It may have more around it, such as a title. */
  text: string
  /** Its title, if that is not in `text`. */
  title?: string
  /** The labels of its buttons. */
  buttons?: string[]
  file?: ChatFile
}

/** What the suite's user says. */
export interface Said {
  /** The same for a redelivery. Make the service's own kind of id from it. */
  number: number
  text: string
  group: boolean
  /** With a mention of the bot before the text. */
  mentioned: boolean
  file?: ChatFile
}

/** The far side of a channel: a fake of its service, with one user, and one group that the bot is in. */
export interface ChatService {
  /** The user's id. A send-only channel has none. */
  user?: string
  /** The group's id. */
  group: string
  /** What the bot has sent to the group, or to the user in private, oldest first. */
  shown(where: 'group' | 'private'): Shown[] | Promise<Shown[]>
  /** Makes the next message that the bot sends fail as an overloaded service would. */
  failNext(): unknown
  /** Delivers a message from the user. Resolves only if it is acknowledged. Needed if the channel has `connect`. */
  say?(message: Said): Promise<unknown>
  /** Presses, as the user, the group's newest button with this label. Needed if the channel has buttons. */
  press?(label: string): Promise<unknown>
  /** Drops the connection. */
  drop?(): unknown
}

/** Makes a new channel and its service, for one test. Clean up with vitest's `onTestFinished`. */
export type StartChannel = () => Promise<{ channel: Channel; service: ChatService }>
