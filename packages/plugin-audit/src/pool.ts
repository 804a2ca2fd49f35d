import { type Audience, type Caller, isHutchError } from '@hutch/core'
import type { Desk } from './desk.js'
import { auditedFolder } from './folders.js'
import { refusal } from './notices.js'
import { type Finding, type Status, severities, stands } from './records.js'
import { tablesOf } from './tables.js'

const worstFirst = (first: Finding, second: Finding) =>
  Number(stands(second)) - Number(stands(first)) ||
  severities.indexOf(first.severity) - severities.indexOf(second.severity) ||
  first.file.localeCompare(second.file, 'en') ||
  first.line - second.line

/** An audience's findings, worst first: those of one folder, or all. */
export async function findingsOf({ store }: Desk, audience: Audience, folder?: string): Promise<Finding[]> {
  const all = await tablesOf(store, audience).all('findings')
  return all.filter((finding) => folder === undefined || finding.folder === folder).sort(worstFirst)
}

/** Changes a finding as it now stands, so that a mark and an audit at the same moment both count. */
export async function changeFinding(
  { store }: Desk,
  audience: Audience,
  id: string,
  change: (finding: Finding) => Partial<Finding>,
): Promise<Finding | undefined> {
  const tables = tablesOf(store, audience)
  for (;;) {
    const row = await tables.get('findings', id)
    if (!row) return undefined
    const changed = { ...row.value, ...change(row.value) }
    try {
      await store.commit([tables.put('findings', id, changed, { expect: row.version })])
      return changed
    } catch (error) {
      if (!isHutchError(error, 'store_conflict')) throw error
    }
  }
}

/** The action `audit.issues`. */
export async function listFindings(
  desk: Desk,
  { status, folder, id, offset }: { status?: Status; folder?: string; id?: string; offset: number },
  caller: Caller,
): Promise<Finding[]> {
  const all = await findingsOf(desk, caller.audience, await auditedFolder(desk, caller, folder))
  if (id === undefined) return all.filter((finding) => !status || finding.status === status).slice(offset)
  const found = all.filter((finding) => finding.id === id.toLowerCase())
  if (found.length === 0) throw refusal(caller, 'noFinding', id)
  return found
}

/** The action `audit.mark`. */
export async function markFinding(
  desk: Desk,
  { id, status, note }: { id: string; status: Status; note?: string },
  caller: Caller,
): Promise<Finding> {
  const mark = status === 'open' ? undefined : { by: caller.user, at: desk.clock.now(), note }
  const marked = await changeFinding(desk, caller.audience, id.toLowerCase(), () => ({ status, mark }))
  if (!marked) throw refusal(caller, 'noFinding', id)
  return marked
}
