import type { Asker, Locale } from '@hutch/core'

/** What an audit can look for. */
export const focuses = ['all', 'security', 'testing', 'deployment', 'architecture'] as const
/** Worst first. */
export const severities = ['critical', 'high', 'medium', 'low', 'info'] as const
/** How a finding stands. It is `open` until a person marks it. */
export const statuses = ['open', 'confirmed', 'false_positive', 'needs_review'] as const
/** What a report can be exported as. */
export const formats = ['json', 'markdown', 'html', 'pdf', 'sarif'] as const

export type Focus = (typeof focuses)[number]
export type Severity = (typeof severities)[number]
export type Status = (typeof statuses)[number]
export type Format = (typeof formats)[number]

/** The arguments of `report_finding`. */
export interface Claim {
  title: string
  severity: Severity
  file: string
  line: number
  evidence: string
  impact: string
  fix: string
}

/** A claim whose evidence was found. `file` is given from `folder`, and `evidence` is the file's own text. */
export interface Finding extends Claim {
  version: 1
  id: string
  /** The real path of the audited folder. */
  folder: string
  focus: Focus
  /** More lines of the file at which the same evidence was reported. */
  otherLines: number[]
  status: Status
  mark?: { by: string; at: number; note?: string }
  /** The evidence was no longer in the file at the last look. */
  gone: boolean
  /** The audits that filed it, oldest first. */
  audits: string[]
}

/** The files of a folder, by how much of each the model was shown. */
export type Coverage = Record<'read' | 'partly' | 'unread', string[]>

/** One investigation of a folder. */
export interface Audit {
  version: 1
  id: string
  folder: string
  focus: Focus
  user: string
  /** The session that it was started from. */
  session?: string
  started: number
  /** How many rounds have begun. */
  rounds: number
  status: 'running' | 'done' | 'stopped' | 'failed'
  error?: string
  files: Record<keyof Coverage, number>
}

/** Where an unfinished audit goes on, after a wait or a restart. */
export interface Bookmark {
  version: 1
  asker: Omit<Asker, 'signal' | 'context'>
  lastRound: number
  /** The answer of the round before. */
  notes: string
  /** How much had been read and filed when the current round began. */
  learnt: number
}

/** What `audit` gives: how it went, and all findings of the folder whose evidence is still there. */
export interface AuditResult {
  /** With `need_agent_response`, the provider's own fields say what is needed. */
  status: Audit['status'] | 'need_agent_response'
  audit: Audit
  findings: Finding[]
}

/** A report, as it is listed. */
export interface ReportSummary {
  version: 1
  id: string
  created: number
  locale: Locale
  /** The folder's latest audit. */
  audit: Audit
  /** How many findings are neither gone nor false positives. */
  standing: number
}

/** A folder's findings and its latest audit's coverage, as they stood at one time. */
export interface Report extends ReportSummary {
  findings: Finding[]
  coverage: Coverage
}

/** What `audit.export` gives. */
export interface Exported {
  report: string
  name: string
  /** Where it was saved, unless it was asked for `inline`. */
  path?: string
  /** Base64, if it was. */
  data?: string
}

/** Whether a finding still needs attention. */
export const stands = ({ gone, status }: Finding) => !gone && status !== 'false_positive'

declare module '@hutch/core' {
  interface Tags {
    /** The audit that this turn is a round of. */
    audit?: string
  }
}
