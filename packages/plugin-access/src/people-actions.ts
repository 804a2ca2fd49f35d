import { columns } from '@hutch/commands'
import { type Caller, HutchError, type Locale, type Surface, self } from '@hutch/core'
import * as z from 'zod'
import type { Door } from './door.js'
import { notices } from './door-notices.js'
import type { Admitted } from './people.js'
import { refusal } from './refusals.js'
import type { Setup } from './settings.js'

const offer: Surface[] = ['cli', 'chat', 'rpc']
const code = () => z.string().max(60).describe('The pairing code')
const printAdmitted = ({ kind, id }: Admitted, { locale }: Pick<Caller, 'locale'>) =>
  notices[locale].approved(`${kind} ${id}`)

/** The group or the tenant that a command was typed in. */
function idHere(kind: Admitted['kind'], { tags: { chat }, audience }: Caller): string | undefined {
  if (kind === 'tenant') return chat?.sender?.tenant
  return kind === 'group' && audience.startsWith('group:') && chat && 'chat' in chat.to
    ? chat.to.chat
    : undefined
}

/** Registers the actions that let people in and out. */
export function addPeopleActions({ ctx }: Setup, door: () => Promise<Door>) {
  function channelFor(locale: Locale, typed = ''): string {
    const names = ctx.bot.list('channel').flatMap(({ name, connect }) => (connect ? name : []))
    const [match, other] = names.filter((name) => !typed || name === typed || name.startsWith(`${typed}:`))
    if (match && !other) return match
    throw refusal(locale, 'noChannel', names.join(', ') || '-')
  }

  function isConfigured({ channel, kind, id }: Admitted): boolean {
    const { owners = [], allowFrom = [] } =
      ctx.bot.list('channel').find(({ name }) => name === channel)?.settings ?? {}
    return [...owners, ...allowFrom].some(
      (listed) => listed === '*' || listed === (kind === 'tenant' ? `tenant:${id}` : id),
    )
  }

  ctx.action({
    name: 'access.list',
    description: 'List who has been let in, and who is asking',
    zh: '列出已开通和正在申请的人',
    offer,
    private: true,
    async run() {
      const { people, pairing } = await door()
      const configured = ctx.bot
        .list('channel')
        .flatMap(({ name: channel, settings }) => [
          ...(settings?.owners ?? []).map((id) => ({ channel, kind: 'config', id, role: 'owner' })),
          ...(settings?.allowFrom ?? []).map((id) => ({ channel, kind: 'config', id, role: 'member' })),
        ])
      const asking = (await pairing.pending()).map(({ channel, sender: { id, name }, code }) => ({
        channel,
        kind: 'asking',
        id,
        name,
        code,
      }))
      const all: {
        channel: string
        kind: string
        id: string
        role?: string
        name?: string
        code?: string
      }[] = [...configured, ...(await people.list()), ...asking]
      return all
    },
    print(all, { surface, locale }) {
      const plain = (name = '') => name.replace(/[`\p{C}]/gu, ' ')
      const table = columns(
        all.map((one) => [one.channel, one.kind, one.id, one.role ?? one.code ?? '', plain(one.name)]),
      )
      return table ? (surface === 'chat' ? `\`\`\`\n${table}\n\`\`\`` : table) : notices[locale].nobody
    },
  })

  ctx.action({
    name: 'access.approve',
    description: 'Let in the person who was given a pairing code',
    zh: '按配对码开通一个人',
    offer,
    input: () =>
      z.strictObject({
        code: code(),
        group: z.boolean().default(false).describe('Let in everybody in the group that they asked from'),
        owner: z.boolean().default(false).describe('Make them an owner'),
      }),
    command: { words: ['code'] },
    run: async ({ code, ...how }, { locale }): Promise<Admitted> =>
      (await door()).pairing.approve(code, how, locale),
    print: printAdmitted,
  })

  ctx.action({
    name: 'access.deny',
    description: 'Ignore the person who was given a pairing code, for a day',
    zh: '按配对码忽略一个人，为期一天',
    offer,
    input: () => z.strictObject({ code: code() }),
    command: { words: ['code'] },
    run: async ({ code }, { locale }) => (await door()).pairing.deny(code, locale),
    print: ({ id }, { locale }) => notices[locale].denied(id),
  })

  ctx.action({
    name: 'access.allow',
    description: 'Let in a user, a whole group or a whole tenant as members',
    zh: '开通一个人、整个群或整个企业',
    offer,
    input: () =>
      z.strictObject({
        kind: z.enum(['user', 'group', 'tenant']),
        id: z.string().max(200).optional().describe('In a chat, this group or your own tenant by default'),
        channel: z.string().optional().describe('Needed where there are several'),
      }),
    command: { words: ['kind', 'id'] },
    async run({ kind, channel, ...input }, caller) {
      const id = input.id ?? idHere(kind, caller)
      if (!id || /^@|\s/.test(id)) throw refusal(caller.locale, 'noId', kind)
      const entry: Admitted = {
        channel: channelFor(caller.locale, channel ?? caller.tags.chat?.channel),
        kind,
        id,
        role: 'member',
      }
      await (await door()).people.add(entry)
      return entry
    },
    print: printAdmitted,
  })

  ctx.action({
    name: 'access.remove',
    description: 'Shut out a user, a group or a tenant that was let in',
    zh: '移除已开通的人、群或企业',
    offer,
    input: () => z.strictObject({ id: z.string().describe('From `hutch access list`') }),
    command: { words: ['id'] },
    async run({ id }, { locale }) {
      const removed = await (await door()).people.remove(id)
      if (removed.length > 0) return removed.map((one) => ({ ...one, stillConfigured: isConfigured(one) }))
      throw refusal(locale, 'notListed', id)
    },
    print(removed, { locale }) {
      const say = notices[locale]
      const line = (one: (typeof removed)[number]) =>
        `${say.removed(one.id)}${one.stillConfigured ? ` ${say.stillConfigured}` : ''}`
      return removed.map(line).join('\n')
    },
  })

  ctx.action({
    name: 'access.claim',
    description: 'Make a code that links your chat account to this terminal, as the owner',
    async run(_, { user }) {
      // Another owner could otherwise take over this person's private memory.
      if (user !== self) throw new HutchError('not_allowed', "Only the terminal's user may do that.")
      return (await door()).claims.issue()
    },
    print: ({ code }) =>
      `Within an hour, send this to the bot in a private chat. Give it to nobody else.\n\n  /claim ${code}`,
  })
}
