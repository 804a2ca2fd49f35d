import { isHutchError } from '@hutch/core'
import type { Visitor } from '@hutch/plugin-gateway'
import { newCode, normalCode } from './codes.js'
import { digest } from './digest.js'
import type { People } from './people.js'
import type { Setup } from './settings.js'

const place = { table: 'claims', key: 'code' }
const lifeMs = 60 * 60_000

/** The code with which the terminal's user shows, from a chat, that it is they. */
export function createClaims({ ctx }: Setup, people: People) {
  const { store, clock } = ctx.services
  return {
    /** Makes a code, in place of any earlier one. Only its digest is stored. */
    async issue() {
      const code = newCode(16)
      const expires = clock.now() + lifeMs
      await store.commit([
        { op: 'put', ...place, value: { version: 1, digest: digest(code) }, order: expires },
      ])
      return { code, expires: new Date(expires).toISOString() }
    },

    async redeem({ channel, sender }: Visitor, typed: string): Promise<boolean> {
      const row = await store.records.get<{ digest: string }>(place.table, place.key)
      if (!row || row.order < clock.now() || row.value.digest !== digest(normalCode(typed))) return false
      try {
        await store.commit([{ op: 'delete', ...place, expect: row.version }])
      } catch (error) {
        if (isHutchError(error, 'store_conflict')) return false
        throw error
      }
      await people.add({
        channel: channel.name,
        kind: 'user',
        id: sender.id,
        role: 'self',
        name: sender.name,
      })
      const { denied } = await ctx.bot.hook(
        'userLink',
        { user: `${channel.name}:${sender.id}` },
        ctx.bot.scope(),
      )
      if (denied !== undefined)
        ctx.log.warn(`What was kept before the claim was not handed over. ${denied} Claim again.`)
      return true
    },
  }
}
