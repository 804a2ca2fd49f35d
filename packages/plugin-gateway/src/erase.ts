import type { Change } from '@hutch/core'
import type { Desk } from './desk.js'
import { contactOf, type Person } from './directory.js'
import { fileKey, type Mail } from './outbox.js'
import type { Talk } from './serving/talk.js'
import { type Item, pausedRows, putItem } from './serving/ticket.js'
import { summon, tables, topics } from './tables.js'

/** Stops and blanks the waiting messages that are being erased, which would otherwise be run again from the start. */
export async function eraseWaiting({ store }: Desk, isErased: (item: Item) => boolean) {
  const rows = (await pausedRows(store)).filter(({ value }) => isErased(value))
  const changes = rows.flatMap(({ version, value: item }): Change[] => {
    const message = { ...item.message, text: '', native: undefined }
    const request = item.request && { ...item.request, summary: '' }
    return [
      { ...putItem({ ...item, message, request, stopped: true }), expect: version },
      summon({ kind: 'lane', key: item.conversation, urgent: true }),
    ]
  })
  if (changes.length > 0) await store.commit(changes)
}

/** Drops all that the gateway keeps of a person, but for messages of theirs that it has yet to begin on. */
export async function eraseUser(desk: Desk, user: string) {
  await eraseWaiting(desk, (item) => item.user === user)
  // Only the terminal's user needs looking up, so this also works when the channel is no longer set up.
  const contact = await contactOf(desk, user)
  const whole = contact ? `${contact.channel.name}:${contact.id}` : user
  const { records } = desk.store
  const person = (await records.get<Person>(tables.people, whole))?.value
  const addresses = person ? [whole, whole.slice(0, -person.user.length) + person.chat] : [whole]
  const removing = (table: string, keys: string[]) =>
    keys.map((key): Change => ({ op: 'delete', table, key }))

  const talk = (await records.list<Talk>(tables.talk)).filter(
    ({
      group,
      value: {
        message: { sender },
      },
    }) => whole.endsWith(`:${sender.id}`) && group.startsWith(whole.slice(0, -sender.id.length)),
  )
  const setAside = (await records.list<Item>(tables.setAside)).filter(({ value }) => value.user === user)
  const mail = (await records.list<Mail>(tables.outbox)).filter(({ value: { channel, to } }) =>
    addresses.includes(`${channel}:${'user' in to ? to.user : to.chat}`),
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
    ...removing(tables.people, addresses),
    { op: 'notify', topic: topics.erased },
  ])
}
