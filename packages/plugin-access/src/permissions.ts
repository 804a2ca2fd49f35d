import { checkedDocument } from '@hutch/config/documents'
import { matchesWildcard, type Role } from '@hutch/core'
import * as z from 'zod'
import { type Mode, type Rules, rules, type Setup } from './settings.js'

const schema = z.strictObject({
  tools: rules.default({}),
  grants: z
    .array(
      z.strictObject({
        id: z.string(),
        tool: z.string(),
        what: z.string(),
        user: z.string(),
        audience: z.string(),
      }),
    )
    .default([]),
})

const strictness: Mode[] = ['auto', 'confirm', 'disabled']

/** The rules that were set by command, and the approvals that hold for always. */
export function permissions({ ctx }: Setup) {
  return checkedDocument(ctx.services.store, { name: 'permissions', version: 1, schema })
}

/** A rule, with a mode for each role that it names. */
export function byRole(rule: Rules[string] | undefined): Partial<Record<Role, Mode>> {
  return typeof rule === 'string' ? { owner: rule, member: rule } : { ...rule }
}

/** The mode of the most exact pattern that fits, or of the strictest among equals. `set` overrides `configured`. */
export function modeFor(configured: Rules, set: Rules, tool: string, role: Role): Mode | undefined {
  const fitting = Object.keys({ ...configured, ...set }).flatMap((pattern) => {
    const mode = byRole(set[pattern])[role] ?? byRole(configured[pattern])[role]
    const exactness = pattern === tool ? Infinity : pattern.replaceAll('*', '').length
    return mode && matchesWildcard(pattern, tool) ? [{ mode, exactness }] : []
  })
  const best = Math.max(...fitting.map(({ exactness }) => exactness))
  return strictness.findLast((mode) => fitting.some((rule) => rule.mode === mode && rule.exactness === best))
}
