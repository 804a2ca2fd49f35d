import type { Address } from '@hutch/transport/channel'

/** A group's id is `cid` and base64. A robot writes to a private chat by its user's id, so that stands for the chat. */
export function isGroup(id: string): boolean {
  return /^cid[\w+/]{16,}=*$/.test(id)
}

/** The group or the user that an address names. */
export function recipientOf(to: Address): { id: string; group: boolean } {
  return 'user' in to ? { id: to.user, group: false } : { id: to.chat, group: isGroup(to.chat) }
}
