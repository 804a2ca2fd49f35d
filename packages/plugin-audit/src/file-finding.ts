import { HutchError } from '@hutch/core'
import { fileIn, pathIn } from './confine.js'
import type { Desk, Run } from './desk.js'
import { essence, locate, type Passage, textOf } from './evidence.js'
import { changeFinding } from './pool.js'
import type { Claim, Finding, Focus } from './records.js'
import { shortId, tablesOf } from './tables.js'

const maxFindings = 2000

const refused = (why: string, hint?: string) => new HutchError('input_invalid', `Refused: ${why}`, { hint })
const share = (first: Focus, second: Focus) => first === second || first === 'all' || second === 'all'

/** The finding that a claim repeats. A later audit seldom quotes exactly as much as the first did. */
function repeated(pool: Finding[], { audit }: Run, title: string, found: Passage): Finding | undefined {
  const quote = essence(found.text)
  const akin = pool.filter((finding) => finding.title === title || share(finding.focus, audit.focus))
  const overlaps = (finding: Finding) => {
    const earlier = essence(finding.evidence)
    if (!earlier.includes(quote) && !quote.includes(earlier)) return false
    const lastLine = finding.line + finding.evidence.split('\n').length - 1
    if (finding.title === title) return finding.line <= found.lastLine && found.line <= lastLine
    return !finding.audits.includes(audit.id) && finding.line === found.line && lastLine === found.lastLine
  }
  return akin.find((finding) => essence(finding.evidence) === quote) ?? akin.find(overlaps)
}

async function checked(desk: Desk, run: Run, claim: Claim): Promise<{ file: string; found: Passage }> {
  if ([claim.title, claim.impact, claim.fix].some((text) => !text.trim()))
    throw refused('the title, impact and fix must each say something.')
  if (claim.evidence.replace(/\s/g, '').length < 4)
    throw refused('the evidence is too short to show anything.', 'Quote a whole line.')
  const path = pathIn(run, claim.file)
  const file = await fileIn(desk, run, path)
  if (file === undefined) throw refused(`${claim.file} is outside the audited folder.`)
  const text = await textOf(desk.workspace, run.scope, path)
  const unnumbered = claim.evidence.replace(/^\d+\t/gm, '')
  const found = locate(text, claim.evidence, claim.line) ?? locate(text, unnumbered, claim.line)
  if (!found)
    throw refused(`that evidence is not in ${file}.`, 'Read the file, and quote one stretch of it exactly.')
  return { file, found }
}

/** The tool `report_finding`. */
export async function fileFinding(desk: Desk, run: Run | undefined, claim: Claim): Promise<string> {
  if (!run) throw refused('no audit is running.', 'A person starts one with /audit.')
  const { audit, scope } = run
  const { file, found } = await checked(desk, run, claim)
  const { line } = found
  const title = essence(claim.title)
  const tables = tablesOf(desk.store, scope.audience)
  const rows = await Promise.all(
    run.pool.flatMap((one) => (one.file === file ? tables.get('findings', one.id) : [])),
  )
  const earlier = repeated(
    rows.flatMap((row) => row?.value ?? []),
    run,
    title,
    found,
  )

  if (earlier?.audits.includes(audit.id)) {
    await changeFinding(desk, scope.audience, earlier.id, (finding) => ({
      otherLines: [...new Set([...finding.otherLines, line])].filter((other) => other !== finding.line),
    }))
    return `Already filed as ${earlier.id}: ${earlier.title}. For a different problem, quote the part that shows that one.`
  }
  if (run.filed >= maxFindings) throw refused(`an audit may file ${maxFindings} findings.`)
  run.filed++
  const fresh = { ...claim, title, file, line, evidence: found.text, otherLines: [], gone: false }
  const id = earlier?.id ?? shortId()
  const kept =
    earlier &&
    (await changeFinding(desk, scope.audience, id, ({ audits, evidence }) => ({
      ...fresh,
      evidence,
      audits: [...audits, audit.id],
    })))
  if (!kept) {
    const { folder, focus } = audit
    const finding: Finding = { version: 1, id, ...fresh, folder, focus, status: 'open', audits: [audit.id] }
    await desk.store.commit([tables.put('findings', id, finding, { expect: 0 })])
    run.pool.push({ id, file })
  }
  return `Filed ${id} at ${file}:${line}.${kept?.mark ? ` A person has marked it ${kept.status}.` : ''}`
}
