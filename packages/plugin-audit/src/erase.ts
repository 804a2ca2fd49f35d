import type { Audience, Change, Scope } from '@hutch/core'
import type { Desk } from './desk.js'
import { type Audit, type Finding, stands } from './records.js'
import { roundSession } from './rounds.js'
import { stopRuns } from './run.js'
import { audiences, tablesOf } from './tables.js'

/** Erases audits with their rounds and reports, the findings that only they filed, and who made `user`'s marks. */
async function erase(desk: Desk, audience: Audience, chosen: (audit: Audit) => boolean, user?: string) {
  const { bot, store } = desk
  const tables = tablesOf(store, audience)
  const isHere = ({ id }: Audit) => desk.runs.get(id)?.scope.audience === audience
  await stopRuns(desk, bot.scope(), (audit) => isHere(audit) && chosen(audit))
  const audits = (await tables.all('audits')).filter(chosen)
  if (audits.length === 0 && user === undefined) return
  const erased = new Set(audits.map(({ id }) => id))
  const changes: Change[] = []
  for (const audit of audits) {
    for (let round = 1; round <= audit.rounds; round++) {
      const session = roundSession(audit, round)
      if (await bot.sessions.read(session)) await bot.sessions.erase(session, bot.scope())
    }
    changes.push(
      tables.delete('audits', audit.id),
      tables.delete('coverage', audit.id),
      tables.delete('stamps', audit.id),
      ...(await tables.closing(audit.id)),
    )
  }

  const isTouched = ({ audits, mark }: Finding) =>
    audits.some((id) => erased.has(id)) || (mark !== undefined && mark.by === user)
  const remainder = (finding: Finding): Finding | undefined => {
    const left = finding.audits.filter((id) => !erased.has(id))
    const mark = finding.mark?.by === user ? undefined : finding.mark
    return left.length > 0 ? { ...finding, audits: left, mark } : undefined
  }
  for (const finding of (await tables.all('findings')).filter(isTouched)) {
    const left = remainder(finding)
    changes.push(left ? tables.put('findings', finding.id, left) : tables.delete('findings', finding.id))
  }
  for (const summary of await tables.all('reports')) {
    const { id, audit, created } = summary
    const report = erased.has(audit.id) ? undefined : (await tables.get('contents', id))?.value
    if (!report) changes.push(tables.delete('reports', id), tables.delete('contents', id))
    else if (report.findings.some(isTouched)) {
      const findings = report.findings.flatMap((finding) => remainder(finding) ?? [])
      const rest = { ...summary, standing: findings.filter(stands).length }
      changes.push(
        tables.put('reports', id, rest, { order: created }),
        tables.put('contents', id, { ...report, ...rest, findings }),
      )
    }
  }
  if (changes.length > 0) await store.commit(changes)
}

/** Erases the audits that were started from a session. */
export function eraseSession(desk: Desk, { audience, session }: Scope) {
  return erase(desk, audience, (audit) => audit.session !== undefined && audit.session === session)
}

/** Erases all of a person's own, and what they did in groups. */
export async function eraseUser(desk: Desk, user: string, { audience: own }: Scope) {
  for (const audience of await audiences(desk.store)) {
    await erase(desk, audience, (audit) => audience === own || audit.user === user, user)
  }
}
