import { checkedDocument } from '@hutch/config/documents'
import { type Finding, matchesWildcard, type Role, suggest } from '@hutch/core'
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
    // A slip of letter case must not leave a tool free that was meant to be held back.
    const [written, name] = mode === 'auto' ? [pattern, tool] : [pattern.toLowerCase(), tool.toLowerCase()]
    const exactness = written === name ? Infinity : written.replaceAll('*', '').length
    return mode && matchesWildcard(written, name) ? [{ mode, exactness }] : []
  })
  const best = Math.max(...fitting.map(({ exactness }) => exactness))
  return strictness.findLast((mode) => fitting.some((rule) => rule.mode === mode && rule.exactness === best))
}

/** Finds the rules that name no tool, and nearly do. Any other may be for a server that is not loaded here. */
export async function findSlips(setup: Setup): Promise<Finding[]> {
  const known = setup.ctx.bot.list('tool').map(({ name }) => name.toLowerCase())
  const patterns = Object.keys({ ...setup.config.tools, ...(await permissions(setup).read()).tools })
  return patterns.flatMap((pattern): Finding[] => {
    const written = pattern.toLowerCase()
    const fix = known.some((name) => matchesWildcard(written, name)) ? '' : suggest(written, known)
    const text = `The rule for "${pattern}" fits no tool.`
    return fix.startsWith('Did you mean') ? [{ level: 'warning', text, fix }] : []
  })
}
