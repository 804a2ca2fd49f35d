import { basename } from 'node:path'
import type { Caller } from '@hutch/core'
import { toMarkdown } from './formats/markdown.js'
import { type Block, entry, placeOf, stateOf, summary, timeOf } from './formats/outline.js'
import { oneLine, visible } from './formats/plain-text.js'
import { notices } from './notices.js'
import type { AuditResult, Exported, Finding, Report, ReportSummary } from './records.js'

type Reader = Pick<Caller, 'surface' | 'locale'>

/** How much of a list a chat is sent. An export has all of it. */
const inChat = { findings: 30, files: 10 }

function toText(block: Block): string {
  if (block.kind === 'list') return block.items.map((item) => `  ${oneLine(item)}`).join('\n')
  if (block.kind === 'code') return visible(block.text).replace(/^/gm, '    ')
  return visible(block.kind === 'text' && block.label ? `${block.label}: ${block.text}` : block.text)
}

const render = (blocks: Block[], { surface }: Reader) =>
  surface === 'cli' ? blocks.map(toText).join('\n\n') : toMarkdown(blocks)

function cut(items: string[], most: number, { locale }: Reader): Block[] {
  const more = items.length > most ? [notices[locale].more(items.length - most)] : []
  return items.length > 0 ? [{ kind: 'list', items: [...items.slice(0, most), ...more] }] : []
}

function rowOf(finding: Finding, { locale }: Reader, folder = ''): string {
  const severity = notices[locale].severity[finding.severity]
  const place = folder + placeOf(finding)
  return [finding.id, severity, finding.title, place, stateOf(finding, locale)].join(' · ')
}

/** A line for each finding, or a single one in full. */
function listing(findings: Finding[], reader: Reader): Block[] {
  const [only] = findings
  if (only && findings.length === 1) return entry(only, reader.locale)
  const mixed = new Set(findings.map(({ folder }) => folder)).size > 1
  const rows = findings.map((one) => rowOf(one, reader, mixed ? `${basename(one.folder)}/` : ''))
  return cut(rows, reader.surface === 'cli' ? rows.length : inChat.findings, reader)
}

/** Blocks about some findings, and what to type next. */
function withNextSteps(blocks: Block[], { length }: Finding[], reader: Reader, report = ''): string {
  const { next } = notices[reader.locale]
  const isCli = reader.surface === 'cli'
  const step = (label: string, words: string) =>
    `${label}: ${isCli ? `hutch audit ${words}` : `\`/${words}\``}`
  const steps = [
    !isCli && length > inChat.findings && step(next.page, 'issues --offset N'),
    length > 1 && step(next.issues, 'issues --id ID'),
    length > 0 && step(next.mark, 'mark ID confirmed|false_positive|needs_review'),
    step(next.export, `export pdf|html|markdown|sarif|json ${report}`.trim()),
  ]
  return `${render(blocks, reader)}\n\n${steps.filter(Boolean).join(isCli ? '\n' : '  \n')}`
}

/** How an audit went. */
export function printAudit({ audit, findings, ...need }: AuditResult, reader: Reader): string {
  // On the command line another program is to answer, so it is told how.
  if (need.status === 'need_agent_response')
    return reader.surface === 'cli' ? JSON.stringify(need, null, 2) : notices[reader.locale].waits
  const blocks = [...summary(audit, findings, reader.locale, 3), ...listing(findings, reader)]
  return withNextSteps(blocks, findings, reader)
}

/** The findings that were asked for. */
export function printFindings(findings: Finding[], reader: Reader): string {
  if (findings.length === 0) return notices[reader.locale].noFindings
  return withNextSteps(listing(findings, reader), findings, reader)
}

/** A finding, with its new mark. */
export function printMarked(finding: Finding, reader: Reader): string {
  return render([{ kind: 'text', text: rowOf(finding, reader) }], reader)
}

/** A report in short. */
export function printReport({ id, audit, findings, coverage }: Report, reader: Reader): string {
  const say = notices[reader.locale]
  const files = (['read', 'partly', 'unread'] as const)
    .filter((part) => coverage[part].length > 0)
    .flatMap((part): Block[] => [
      { kind: 'heading', level: 3, text: say.coverage[part] },
      ...cut(coverage[part], inChat.files, reader),
    ])
  const heading: Block = { kind: 'heading', level: 2, text: say.report(id) }
  const opening = summary(audit, findings, reader.locale, 3)
  return withNextSteps([heading, ...opening, ...listing(findings, reader), ...files], findings, reader, id)
}

/** A line for each kept report. */
export function printReports(reports: ReportSummary[], reader: Reader): string {
  const say = notices[reader.locale]
  const rows = reports.map(({ id, created, audit, standing }) =>
    [id, timeOf(created), basename(audit.folder), `${say.findings}: ${standing}`].join(' · '),
  )
  const most = reader.surface === 'cli' ? rows.length : inChat.findings
  return rows.length > 0 ? render(cut(rows, most, reader), reader) : say.noReports
}

/** Where an export went. */
export function printExported({ path, data }: Exported, reader: Reader): string {
  return data ?? render([{ kind: 'text', text: notices[reader.locale].saved(String(path)) }], reader)
}
