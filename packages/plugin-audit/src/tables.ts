import { type Audience, type Change, newId, type Row, type Store } from '@hutch/core'
import type { Sighting } from './reading.js'
import type { Audit, Bookmark, Coverage, Finding, Report, ReportSummary } from './records.js'

/** What is stored. The large parts have tables of their own, so that listing stays cheap. */
interface Tables {
  audits: Audit
  bookmarks: Bookmark
  coverage: Coverage & { version: 1 }
  /** For each file with findings, how it stood when their lines were last checked. */
  stamps: { version: 1; files: [string, string][] }
  findings: Finding
  reports: ReportSummary
  contents: Report
}

/** One audience's part of the store. Nothing in it can reach another's. */
export function tablesOf({ records }: Store, audience: Audience) {
  const place = (table: keyof Tables, id: string) => ({ table: `audit.${table}`, key: `${audience} ${id}` })
  const table = 'audit.sightings'
  const sightings = (id: string) => records.list<Sighting[]>(table, { group: id })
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
    /** What an unfinished audit has shown the model. These are rows, since erasing a log has the store rebuilt. */
    sightings: async (id: string) => (await sightings(id)).flatMap(({ value }) => value),
    addSightings: (id: string, value: Sighting[]): Change => ({
      op: 'put',
      table,
      key: newId(),
      group: id,
      value,
    }),
    /** Drops what an audit needs only in order to go on. */
    closing: async (id: string): Promise<Change[]> => [
      { op: 'delete', ...place('bookmarks', id) },
      ...(await sightings(id)).map(({ key }): Change => ({ op: 'delete', table, key })),
    ],
  }
}

/** The audiences that have any audit. */
export async function audiences({ records }: Store): Promise<Audience[]> {
  return [...new Set((await records.list('audit.audits')).map(({ group }) => group as Audience))]
}

/** An id that is short enough to type. */
export const shortId = () => crypto.randomUUID().slice(0, 8)
