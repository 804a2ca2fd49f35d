import type { Change } from '@hutch/core'
import type { Desk } from './desk.js'
import { contactOf, knownPerson } from './directory.js'
import { fileKey, type Mail } from './outbox.js'
import type { Talk } from './serving/talk.js'
import type { Item } from './serving/ticket.js'
import { tables, topics } from './tables.js'

/** Drops all that the gateway keeps of a person, but for messages of theirs that it has yet to answer. */
export async function eraseUser(desk: Desk, user: string) {
  const contact = await contactOf(desk, user)
  if (!contact) return
  const { channel, id } = contact
  const { records } = desk.store
  const chat = (await knownPerson(desk, channel, id))?.chat ?? id
  const removing = (table: string, keys: string[]) =>
    keys.map((key): Change => ({ op: 'delete', table, key }))

  const talk = (await records.list<Talk>(tables.talk)).filter(
    ({ group, value }) => group.startsWith(`${channel.name}:`) && value.message.sender.id === id,
  )
  const setAside = (await records.list<Item>(tables.setAside)).filter(({ value }) => value.user === user)
  const mail = (await records.list<Mail>(tables.outbox)).filter(
    ({ value: { channel: name, to } }) =>
      name === channel.name && ('user' in to ? to.user === id : to.chat === chat),
  )
  await desk.store.commit([
    ...removing(
      tables.talk,
      talk.map(({ key }) => key),
    ),
    ...removing(
      tables.setAside,
      setAside.map(({ key }) => key),
    ),
    ...removing(
      tables.outbox,
      mail.map(({ key }) => key),
    ),
    ...removing(
      tables.files,
      mail.flatMap(({ value }) => (value.files ?? []).map((_, index) => fileKey(value, index))),
    ),
    ...removing(tables.people, [`${channel.name}:${id}`, `${channel.name}:${chat}`]),
    { op: 'notify', topic: topics.erased },
  ])
}
