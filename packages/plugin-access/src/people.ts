import { checkedDocument } from '@hutch/config/documents'
import { type Channel, explain, isHutchError, self } from '@hutch/core'
import type { Standing, Visitor } from '@hutch/plugin-gateway'
import * as z from 'zod'
import { notices } from './door-notices.js'
import type { Setup } from './settings.js'

const name = 'people'
const admitted = z.strictObject({
  channel: z.string().transform((name) => (name.includes(':') ? name : `${name}:default`)),
  kind: z.enum(['user', 'group', 'tenant']),
  id: z.string(),
  /** `self` is an owner who is also the terminal's user. A group or a tenant makes members, whatever this says. */
  role: z.enum(['member', 'owner', 'self']).default('member'),
  name: z.string().optional(),
})
const schema = z.strictObject({ admitted: z.array(admitted).default([]) })

/** A user, a group or a tenant that has been let in. */
export type Admitted = z.infer<typeof admitted>

const keyOf = ({ channel, kind, id }: Pick<Admitted, 'channel' | 'kind' | 'id'>) => `${channel} ${kind} ${id}`
const userOf = ({ channel, id }: Admitted) => `${channel}:${id}`

/** Who has been let in, besides those whom the config names. */
export function createPeople({ ctx }: Setup) {
  const { store, gateway } = ctx.services
  const document = checkedDocument(store, { name, version: 1, schema })
  let lastGood: Map<string, Admitted> | undefined
  let cached: Promise<Map<string, Admitted>> | undefined
  const forget = () => {
    cached = undefined
  }
  ctx.onClose(store.watch(`document:${name}`, forget))
  const list = async () => (await document.read()).admitted

  /** A list that a person has broken leaves the last good one in force, since no message could be taken without. */
  async function read() {
    try {
      lastGood = new Map((await list()).map((one) => [keyOf(one), one]))
    } catch (error) {
      if (!lastGood || !isHutchError(error, 'document_invalid')) {
        forget()
        throw error
      }
      const why = explain(error)
      ctx.log.error(notices.en.unreadable(why))
      // Finding the owners waits for this very reading.
      gateway
        ?.tellOwners((locale) => ({ key: `people ${why}`, text: notices[locale].unreadable(why) }))
        .catch((failure) => ctx.log.warn(`The owners were not told: ${explain(failure)}`))
    }
    return lastGood
  }
  const load = () => (cached ??= read())

  async function change(edit: (all: Admitted[]) => Admitted[]) {
    await document.update((value) => {
      value.admitted = edit(value.admitted)
    })
    forget()
  }

  return {
    list,

    /** Letting somebody in again never lowers their role. */
    add: (entry: Admitted) =>
      change((all) => {
        const ranks = admitted.shape.role.unwrap().options
        const old = all.find((other) => keyOf(other) === keyOf(entry))
        if (old && ranks.indexOf(old.role) > ranks.indexOf(entry.role)) return all
        return [...all.filter((other) => other !== old), entry]
      }),

    /** By the service's own id, or by the user's whole one. */
    async remove(id: string): Promise<Admitted[]> {
      let removed: Admitted[] = []
      await change((all) => {
        removed = all.filter((one) => one.id === id || userOf(one) === id)
        return all.filter((one) => !removed.includes(one))
      })
      return removed
    },

    async dropName(user: string) {
      const isTheirs = (one: Admitted) =>
        one.name !== undefined && (one.role === 'self' ? self : userOf(one)) === user
      if ((await list()).some(isTheirs))
        await change((all) => all.map((one) => (isTheirs(one) ? { ...one, name: undefined } : one)))
    },

    async identify(
      { channel, sender, group }: Visitor,
      standing: Standing | undefined,
    ): Promise<Standing | undefined> {
      const all = await load()
      const find = (kind: Admitted['kind'], id = '') => all.get(keyOf({ channel: channel.name, kind, id }))
      const user = standing?.user ?? `${channel.name}:${sender.id}`
      const role = find('user', sender.id)?.role
      if (role === 'self') return { user: self, role: 'owner' }
      if (role === 'owner') return { user, role }
      const configured = channel.settings?.allowFrom ?? []
      const byGroup = group && (find('group', group) || configured.includes(group))
      const byTenant =
        sender.tenant && (find('tenant', sender.tenant) || configured.includes(`tenant:${sender.tenant}`))
      return standing ?? (role || byGroup || byTenant ? { user, role: 'member' } : undefined)
    },

    async owners(channel: Channel, configured: readonly string[]): Promise<string[]> {
      const made = [...(await load()).values()].filter(
        (one) => one.channel === channel.name && one.kind === 'user' && one.role !== 'member',
      )
      return [...new Set([...configured, ...made.map(({ id }) => id)])]
    },
  }
}

/** Who has been let in. */
export type People = ReturnType<typeof createPeople>
