import type { Audience, Change, Row, Store } from '@hutch/core'
import type { Audit, Bookmark, Coverage, Finding, Report, ReportSummary } from './records.js'

/** What is stored. The large parts have tables of their own, so that listing stays cheap. */
interface Tables {
  audits: Audit
  bookmarks: Bookmark
  coverage: Coverage & { version: 1 }
  findings: Finding
  reports: ReportSummary
  contents: Report
}

/** The log of what an unfinished audit has shown the model. */
export const readingLog = (id: string) => `audit/${id}/reading`

/** One audience's part of the store. Nothing in it can reach another's. */
export function tablesOf({ records }: Store, audience: Audience) {
  const place = (table: keyof Tables, id: string) => ({ table: `audit.${table}`, key: `${audience} ${id}` })
  return {
    async get<Name extends keyof Tables>(name: Name, id: string): Promise<Row<Tables[Name]> | undefined> {
      const { table, key } = place(name, id)
      const row = await records.get<Tables[Name]>(table, key)
      return row?.group === audience ? row : undefined
    },
    /** Latest first. */
    async all<Name extends keyof Tables>(name: Name): Promise<Tables[Name][]> {
      const rows = await records.list<Tables[Name]>(`audit.${name}`, { group: audience, descending: true })
      return rows.map(({ value }) => value)
    },
    put<Name extends keyof Tables>(
      name: Name,
      id: string,
      value: Tables[Name],
      options: { order?: number; expect?: number } = {},
    ): Change {
      return { op: 'put', ...place(name, id), value, group: audience, ...options }
    },
    delete: (name: keyof Tables, id: string): Change => ({ op: 'delete', ...place(name, id) }),
    /** Drops what an audit needs only in order to go on. */
    closing: (id: string): Change[] => [
      { op: 'delete', ...place('bookmarks', id) },
      { op: 'erase', log: readingLog(id) },
    ],
  }
}

/** The audiences that have any audit. */
export async function audiences({ records }: Store): Promise<Audience[]> {
  return [...new Set((await records.list('audit.audits')).map(({ group }) => group as Audience))]
}

/** An id that is short enough to type. */
export const shortId = () => crypto.randomUUID().slice(0, 8)
