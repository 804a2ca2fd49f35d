import type { Locale, Sender } from '@hutch/core'
import type { Letter, Visitor } from '@hutch/plugin-gateway'
import { newCode, normalCode } from './codes.js'
import { notices } from './door-notices.js'
import type { People } from './people.js'
import { refusal } from './refusals.js'
import type { Setup } from './settings.js'

const table = 'pairing'
const lifeMs = 24 * 60 * 60_000
const quietMs = 10 * 60_000
const maxPending = 500
/** Beyond this many in an hour, requests wait in `hutch access list` and owners get no card. */
const cardsAnHour = 20

/** A stranger's request to be let in. */
export interface Request {
  version: 1
  code: string
  channel: string
  sender: Sender
  group?: string
  repliedAt: number
  carded: boolean
  denied?: boolean
}

/** A stranger chooses their own name, so it is shown as code, where it can be no link or markup. */
const describe = ({ name, id }: Sender) =>
  [name?.replace(/[`\p{C}]/gu, ' ').slice(0, 60), id].flatMap((part) => (part ? `\`${part}\`` : [])).join(' ')

function card({ code, sender, group }: Request, locale: Locale): Letter {
  const say = notices[locale]
  return {
    key: `pairing:${code}`,
    title: say.requestTitle,
    text: say.request(describe(sender), group && `\`${group}\``, code),
    buttons: [
      { label: say.buttons.person, value: `/access approve ${code}`, style: 'primary' },
      ...(group ? [{ label: say.buttons.group, value: `/access approve ${code} --group` }] : []),
      { label: say.buttons.deny, value: `/access deny ${code}` },
    ],
  }
}

/** Codes by which an owner lets a stranger in. */
export function createPairing({ ctx }: Setup, people: People) {
  const { store, clock, gateway } = ctx.services
  const current = () => store.records.list<Request>(table, { min: clock.now() - lifeMs })

  async function find(typed: string, locale: Locale) {
    const row = (await current()).find(({ value }) => value.code === normalCode(typed) && !value.denied)
    if (row) return row
    throw refusal(locale, 'badCode', typed)
  }

  async function settleCard(
    { code, channel, carded }: Request,
    text: (say: (typeof notices)['en']) => string,
  ) {
    if (carded)
      await gateway?.tellOwners(
        (locale) => ({ text: text(notices[locale]), replaces: `pairing:${code}` }),
        channel,
      )
  }

  return {
    pending: async () => (await current()).map(({ value }) => value).filter(({ denied }) => !denied),

    /** What to tell a stranger, if anything. They keep one code, and hear it at most every ten minutes. */
    async greet({ channel, sender, group }: Visitor, locale: Locale): Promise<string | undefined> {
      const now = clock.now()
      const key = `${channel.name}:${sender.id}`
      const old = await store.records.get<Request>(table, key)
      if (old && old.order >= now - lifeMs) {
        if (old.value.denied || now - old.value.repliedAt < quietMs) return undefined
        await store.commit([
          { op: 'put', table, key, order: old.order, value: { ...old.value, repliedAt: now } },
        ])
        return notices[locale].pairing(old.value.code)
      }
      if ((await store.records.count(table, { min: now - lifeMs })) >= maxPending)
        return notices[locale].unknown
      const carded = (await store.records.count(table, { min: now - 60 * 60_000 })) < cardsAnHour
      const value: Request = {
        version: 1,
        code: newCode(8),
        channel: channel.name,
        sender,
        group,
        repliedAt: now,
        carded,
      }
      const expired = await store.records.list(table, { max: now - lifeMs - 1 })
      await store.commit([
        ...expired.map((row) => ({ op: 'delete' as const, table, key: row.key })),
        { op: 'put', table, key, order: now, value },
      ])
      if (carded) await gateway?.tellOwners((locale) => card(value, locale), channel.name)
      return notices[locale].pairing(value.code)
    },

    async approve(code: string, { owner, group: whole }: { owner: boolean; group: boolean }, locale: Locale) {
      const { key, value } = await find(code, locale)
      const { channel, sender, group } = value
      if (whole && (!group || owner)) throw refusal(locale, group ? 'groupOwner' : 'noGroup')
      const entry =
        whole && group
          ? ({ channel, kind: 'group', id: group, role: 'member' } as const)
          : ({
              channel,
              kind: 'user',
              id: sender.id,
              role: owner ? 'owner' : 'member',
              name: sender.name,
            } as const)
      await people.add(entry)
      await store.commit([{ op: 'delete', table, key }])
      await settleCard(value, (say) => say.approved(whole ? `\`${group}\`` : describe(sender)))
      const place = await gateway?.locate({ channel, to: group ? { chat: group } : { user: sender.id } })
      if (place) await gateway?.send(place, { text: notices[place.locale].welcome })
      return entry
    },

    erase: (user: string) => store.commit([{ op: 'delete', table, key: user }]),

    /** They get no answer, and owners no card, until their code would have expired. */
    async deny(code: string, locale: Locale) {
      const { key, order, value } = await find(code, locale)
      await store.commit([{ op: 'put', table, key, order, value: { ...value, denied: true } }])
      await settleCard(value, (say) => say.denied(describe(value.sender)))
      return { id: value.sender.id }
    },
  }
}
