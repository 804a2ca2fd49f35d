import type { Caller, Locale } from '@hutch/core'
import type { Desk } from './desk.js'
import { auditedFolder, workingIn } from './folders.js'
import { refusal } from './notices.js'
import { findingsOf } from './pool.js'
import { type Report, type ReportSummary, stands } from './records.js'
import { relocate } from './relocate.js'
import { shortId, tablesOf } from './tables.js'

/** A kept report by its id, or else a fresh one. */
export interface ReportChoice {
  report?: string
  folder?: string
  locale?: Locale
}

const substance = ({ locale, audit, findings }: Report) => JSON.stringify([locale, audit, findings])

async function build(desk: Desk, choice: ReportChoice, caller: Caller): Promise<Report> {
  const tables = tablesOf(desk.store, caller.audience)
  const folder = await auditedFolder(desk, caller, choice.folder)
  const audit = (await tables.all('audits')).find((one) => !folder || one.folder === folder)
  const stored = audit && (await tables.get('coverage', audit.id))
  if (!audit || !stored) throw refusal(caller, 'noAudit', '')
  const { version, ...coverage } = stored.value
  await relocate(desk, workingIn(caller, audit.folder), audit)
  const findings = await findingsOf(desk, caller.audience, audit.folder)
  const summary: ReportSummary = {
    version,
    id: shortId(),
    created: desk.clock.now(),
    locale: choice.locale ?? caller.locale,
    audit,
    standing: findings.filter(stands).length,
  }
  const report = { ...summary, findings, coverage }

  // Exporting in five formats makes one report, not five.
  const last = (await tables.all('reports')).find((kept) => kept.audit.id === audit.id)
  const previous = last && (await tables.get('contents', last.id))?.value
  if (previous && substance(previous) === substance(report)) return previous
  await desk.store.commit([
    tables.put('reports', report.id, summary, { order: report.created, expect: 0 }),
    tables.put('contents', report.id, report),
  ])
  return report
}

/** The action `audit.report`. */
export async function reportFor(desk: Desk, choice: ReportChoice, caller: Caller): Promise<Report> {
  if (choice.report === undefined) return build(desk, choice, caller)
  const row = await tablesOf(desk.store, caller.audience).get('contents', choice.report.toLowerCase())
  if (!row) throw refusal(caller, 'noReport', choice.report)
  return row.value
}

/** The action `audit.reports`. */
export function listReports({ store }: Desk, { audience }: Caller): Promise<ReportSummary[]> {
  return tablesOf(store, audience).all('reports')
}
