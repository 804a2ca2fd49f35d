import { createRateLimit } from '@hutch/commands'
import type { Finding } from '@hutch/core'
import type { Admission } from '@hutch/plugin-gateway'
import { createClaims } from './claim.js'
import { notices } from './door-notices.js'
import { createPairing } from './pairing.js'
import { createPeople } from './people.js'
import type { Setup } from './settings.js'

/** All that decides who is let in from a channel. */
export function createDoor(setup: Setup) {
  const { ctx, config } = setup
  const people = createPeople(setup)
  const pairing = createPairing(setup, people)
  const claims = createClaims(setup, people)
  const count = createRateLimit(ctx.services.clock)
  const limit = config.messagesPerMinute || Infinity

  const admit: NonNullable<Admission['admit']> = async (arrival, entrance) => {
    const say = notices[arrival.locale]
    const sender = `${arrival.channel.name}:${arrival.sender.id}`
    // Commands are counted apart, so that /stop still works for somebody who has said too much.
    const over = entrance.standing?.role !== 'owner' && count(`${sender} ${arrival.command}`, limit)
    if (over)
      return over.first && entrance.standing
        ? { reply: say.tooFast(Math.ceil(over.retryAfterMs / 1000)) }
        : {}

    const code = /^\s*\/claim\s+(.{1,60})$/is.exec(arrival.text)?.[1]
    if (code && (await claims.redeem(arrival, code))) return { reply: say.claimed }
    if (code) return config.pairing || entrance.standing ? { reply: say.badClaim } : {}
    if (entrance.standing) return entrance
    if (count(`${sender} stranger`, 1)) return {}
    return { reply: config.pairing ? await pairing.greet(arrival, arrival.locale) : undefined }
  }

  async function findOwnerless(): Promise<Finding[]> {
    const findings: Finding[] = []
    for (const channel of ctx.bot.list('channel')) {
      if (!channel.connect || (await people.owners(channel, channel.settings?.owners ?? [])).length > 0)
        continue
      const fix = 'Run `hutch access claim`, and send the bot what it prints.'
      findings.push({ level: 'warning', text: `${channel.name} has no owner.`, fix })
    }
    return findings
  }

  async function erase(user: string) {
    await pairing.erase(user)
    await people.dropName(user)
  }

  return { people, pairing, claims, admit, erase, findOwnerless }
}

/** All that decides who is let in from a channel. */
export type Door = ReturnType<typeof createDoor>
