import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { Scope } from '@hutch/core'
import type { Desk } from './desk.js'
import { locate, textOf } from './evidence.js'
import { unlessUnreadable } from './folders.js'
import { changeFinding, findingsOf } from './pool.js'
import type { Audit, Finding } from './records.js'
import { tablesOf } from './tables.js'

/** A file system's clock may be this coarse, so a file that is younger could change again unnoticed. */
const settledMs = 2000

/** A text that differs once the file has changed, if there is one. */
function stampOf(path: string): string | undefined {
  try {
    const { ino, size, ctimeMs } = statSync(path)
    return Date.now() - ctimeMs > settledMs ? `${ino} ${size} ${ctimeMs}` : undefined
  } catch {
    return undefined
  }
}

function follow(text: string, { evidence, line, otherLines }: Finding) {
  const lines = [line, ...otherLines].flatMap((near) => locate(text, evidence, near)?.line ?? [])
  const [first = line, ...others] = new Set(lines)
  return { line: first, otherLines: others, gone: lines.length === 0 }
}

/** Follows each finding of an audit's folder to its evidence's present line, or notes that the evidence is gone. */
export async function relocate(desk: Desk, scope: Scope, { id, folder }: Audit) {
  const { workspace, store } = desk
  // A folder that is out of reach from here says nothing of its findings.
  if (!(await workspace.list(scope, folder).catch(unlessUnreadable))) return
  const tables = tablesOf(store, scope.audience)
  const known = (await tables.get('stamps', id))?.value.files ?? []
  const stamps = new Map(known)
  const findings = await findingsOf(desk, scope.audience, folder)
  for (const file of new Set(findings.map((finding) => finding.file))) {
    const stamp = stampOf(join(folder, file))
    if (stamp && stamp === stamps.get(file)) continue
    const text = await textOf(workspace, scope, join(folder, file)).catch(unlessUnreadable)
    if (stamp && text !== undefined) stamps.set(file, stamp)
    else stamps.delete(file)
    const change = (finding: Finding) => follow(text ?? '', finding)
    const moved = findings.filter(
      (one) => one.file === file && JSON.stringify(one) !== JSON.stringify({ ...one, ...change(one) }),
    )
    await Promise.all(moved.map((one) => changeFinding(desk, scope.audience, one.id, change)))
  }
  const files = [...stamps]
  if (String(files) !== String(known)) await store.commit([tables.put('stamps', id, { version: 1, files })])
}
