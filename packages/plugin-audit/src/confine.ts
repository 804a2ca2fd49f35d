import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Call } from '@hutch/core'
import type { Desk, Run } from './desk.js'
import { within } from './folders.js'

/** The tools that take a path. */
export const fileTools = ['read_file', 'list_dir', 'glob', 'grep']
/** The tools that take none. */
export const otherTools = ['load_ref', 'report_finding']

/** A path that the model wrote: from the audited folder, or as the file tools print it, from the working one. */
export function pathIn({ audit: { folder }, working }: Run, written: string): string {
  const [direct, printed] = [resolve(folder, written), resolve(working, written)]
  return within(folder, printed) !== undefined && !existsSync(direct) ? printed : direct
}

/** Makes a file tool start from the audited folder. */
export function fromFolder(run: Run, { name, args }: Call): Partial<Call> | undefined {
  const path = args.path ?? '.'
  if (!fileTools.includes(name) || typeof path !== 'string') return undefined
  return { args: { ...args, path: pathIn(run, path) } }
}

/** The file that a path leads to, given from the audited folder, or nothing if it is outside. */
export async function fileIn({ workspace }: Desk, run: Run, path: string): Promise<string | undefined> {
  return within(run.audit.folder, (await workspace.check(run.scope, path, 'read')).path)
}

/** Why an audit may not make a call, if it may not. */
export async function objection(desk: Desk, run: Run | undefined, { name, args }: Call) {
  if (!run) return 'This audit has ended.'
  if (otherTools.includes(name)) return undefined
  if (!fileTools.includes(name)) return 'An audit only reads files and reports findings.'
  const outside = 'That is outside the audited folder. Give paths and patterns from that folder.'
  const glob = name === 'glob' ? args.pattern : args.glob
  if (/^[/~]|(^|[/{,])\.\.($|[/},])/.test(String(glob ?? ''))) return outside
  const file = await fileIn(desk, run, String(args.path)).catch(() => undefined)
  return file === undefined ? outside : undefined
}
