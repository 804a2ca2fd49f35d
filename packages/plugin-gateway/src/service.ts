import type { Audience, Change, Channel, Locale, Role, Scope, Sender, Undo } from '@hutch/core'
import type { Address, Button, ChatFile } from '@hutch/transport/channel'

/** A place to send to. It is JSON, so that it can be stored. */
export interface Place {
  /** Such as `lark:default`. */
  channel: string
  to: Address
}

/** Where a turn came from. A job can give its destination, which `send_message` then takes for "this chat". */
export interface Origin extends Place {
  sender?: Sender
}

/** A place, and what a turn for it would run with. */
export interface Destination extends Place {
  group: boolean
  audience: Audience
  agent: string
  /** The chat's current session, which may have nothing in it yet. */
  session: string
  locale: Locale
}

/** Something to send. */
export interface Letter {
  /** Sending again with a key from the last 7 days does nothing. A new one by default. */
  key?: string
  /** Markdown of any length. */
  text: string
  title?: string
  files?: ChatFile[]
  /** A button's value is a slash command, which runs with the rights of whoever presses it. */
  buttons?: Button[]
  /** The key of an earlier letter with buttons, sent to the same place, which this one takes the place of. */
  replaces?: string
}

/** How to send a letter. */
export interface SendingOptions {
  /** Stored in one transaction with the letter. If its key has been used, they are not made either. */
  alongside?: readonly Change[]
  /** For the `delivery` hook. By default, the owner before the destination's audience. */
  scope?: Scope
  /** The text has passed `delivery` already, as a turn's answer has. */
  checked?: boolean
}

/** How a letter stands. */
export interface Receipt {
  key: string
  state: 'pending' | 'sent' | 'failed'
  /** Why the last attempt failed, with no secrets in it. */
  error?: string
}

/** How plugins reach chats. All of it works in any process: a running gateway does the sending. */
export interface Gateway {
  /** Stores a letter, to be sent in order and tried for a day. Rejects with `denied` if `delivery` refuses it. */
  send(place: Place, letter: Letter, options?: SendingOptions): Promise<Receipt>
  /** Sends a letter to a user in private. Gives nothing if they are on no channel. `self` is reached by their linked id. */
  tell(user: string, letter: Letter, options?: SendingOptions): Promise<Receipt | undefined>
  /** Sends a letter to each owner in private: those of `channel`, or if it has none, all. `replaces` works here too. */
  tellOwners(letter: Letter | ((locale: Locale) => Letter), channel?: string): Promise<Receipt[]>
  receipt(key: string): Promise<Receipt | undefined>
  /** Hears of each letter that is sent or given up. After a restart, ask `receipt` for those that were missed. */
  onReceipt(listener: (receipt: Receipt) => void): Undo
  /** Looks up a place, or what a person typed: `lark` or `lark:default`, and the id of a chat or of a user. */
  locate(place: { channel: string; to: Address | string }): Promise<Destination>
  /** A user's role now, or nothing if they are no longer admitted. `origin` counts if a group or tenant admits them. */
  roleOf(user: string, origin?: Origin): Promise<Role | undefined>
  /** Whether a gateway is running on this store. */
  running(): Promise<boolean>
}

/** Somebody on a channel. */
export interface Visitor {
  channel: Channel
  sender: Sender
  /** The id of the group that they speak in. */
  group?: string
}

/** Who a visitor is to the bot. */
export interface Standing {
  /** `channel:account:id`, or `self` for an id that is linked to the terminal's user. */
  user: string
  role: Role
}

/** What becomes of a message that was addressed to the bot. */
export interface Entrance {
  /** Without one, the message goes no further. */
  standing?: Standing
  /** Sent to its chat. */
  reply?: string
}

/**
 * A policy on who is let in, added with `ctx.register('admission', …)`. Each is given what the one before it decided,
 * and the first what `owners` and `allowFrom` say. They run before the acknowledgement, so they must be quick; if
 * one throws, the message is not acknowledged.
 */
export interface Admission {
  name: string
  /** A visitor's standing now. It changes nothing, and is asked often. */
  identify?(visitor: Visitor, standing: Standing | undefined): Promise<Standing | undefined>
  /** Asked once for each new message to the bot, a stranger's too: the place for pairing, claiming and rate limits. */
  admit?(
    arrival: Visitor & { text: string; locale: Locale; command: boolean },
    entrance: Entrance,
  ): Promise<Entrance>
  /** Takes what must not be stored out of talk that nobody has addressed to the bot, which `admit` never sees. */
  conceal?(text: string): string
  /** The ids of a channel's owners. */
  owners?(channel: Channel, ids: readonly string[]): Promise<readonly string[]>
}

/** The chats that an agent answers. The most specific match wins. */
export interface Binding {
  match: { channel: string; account?: string; chatIds?: string[] }
}

declare module '@hutch/core' {
  interface Services {
    gateway: Gateway
  }
  interface Registrations {
    admission: Admission
  }
  interface Tags {
    chat?: Origin
  }
  interface Agent {
    binding?: Binding | Binding[]
  }
}
