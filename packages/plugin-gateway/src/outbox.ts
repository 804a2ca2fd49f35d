import type { Change, Json } from '@hutch/core'
import type { ChatFile, Outbound } from '@hutch/transport/channel'
import type { Desk } from './desk.js'
import { keyOf, stamp } from './keys.js'
import type { Place, Receipt } from './service.js'
import { summon, tables, version } from './tables.js'

/** A preview that may be showing. Until `sent` is stored, it is not known whether it arrived. */
export interface Draft {
  reserved?: Json
  sent?: Json
}

/** Something to send, as the outbox holds it. */
export interface Mail
  extends Place,
    Pick<Outbound, 'text' | 'title' | 'buttons' | 'replyTo' | 'reasoning' | 'activity'> {
  /** The row's key, which is also the channel's key for the first part. */
  key: string
  /** The key that a plugin sent it with. Only such mail has a receipt. */
  letter?: string
  /** The preview that becomes its first part. */
  draft?: Draft
  /** The key of the mail whose place it takes. */
  replaces?: string
  /** Sent after it if it is refused, so that whoever waits for it knows. */
  apology?: string
  /** The names of its files. */
  files?: string[]
  /** How many of its parts and files have been dealt with. */
  done?: number
  /** The channel's reference to its last part. */
  sent?: Json
  /** A part of it was refused for good. */
  refused?: boolean
  error?: string
  /** How often it has failed, and when it is to be tried next. */
  failures?: number
  notBefore?: number
}

/** Names a place. Its mail is sent in order. */
export const routeOf = ({ channel, to }: Place) =>
  keyOf(channel, JSON.stringify('user' in to ? [to.user] : [to.chat, to.thread]))

/** The key of the content of a mail's file. */
export const fileKey = (mail: Mail, index: number) => keyOf(mail.key, 'file', index)

/** The change that stores how a mail stands. */
export function putMail(mail: Mail, state: Receipt['state'], order: number): Change & { op: 'put' } {
  return { op: 'put', table: tables.outbox, key: mail.key, value: { ...mail, version }, group: state, order }
}

/** The changes that put new mail in the outbox. They conflict if its key is taken. */
export function posting({ clock }: Desk, mail: Mail, files: ChatFile[] = []): Change[] {
  const order = stamp(clock)
  const contents = files.map(({ data }, index): Change => {
    const value = { version, base64: Buffer.from(data).toString('base64') }
    return { op: 'put', table: tables.files, key: fileKey(mail, index), value, order }
  })
  return [
    { ...putMail({ ...mail, files: files.map(({ name }) => name) }, 'pending', order), expect: 0 },
    ...contents,
    { op: 'put', table: tables.routes, key: mail.key, value: version, group: routeOf(mail), order },
    summon({ kind: 'route', key: routeOf(mail) }),
  ]
}
