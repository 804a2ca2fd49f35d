import { readFileSync } from 'node:fs'
import { type Assessment, HutchError, type Turn } from '@hutch/core'
import type { History } from '../history/history.js'
import { notices } from '../notices.js'
import { checkPath, reachOf, shownPath } from '../paths/check.js'
import { onFile } from '../paths/file-error.js'
import type { Layout } from '../paths/layout.js'
import { withFile } from '../paths/open.js'
import { look } from '../paths/real-path.js'
import { writeWhole } from '../paths/write.js'
import { sizeText } from '../text.js'
import { type EditArgs, overwrite, replaceText } from './rewrite.js'

const maxBytes = 32 * 1024 * 1024

/** The arguments of `write_file` or `edit_file`. */
export type ChangeArgs = WriteArgs | EditArgs

/** The arguments of `write_file`. */
export interface WriteArgs {
  path: string
  content: string
}

/** What each call was judged to do, by its arguments. `before` is what an approver's diff started from. */
const assessed = new WeakMap<ChangeArgs, { path: string; protected: boolean; before?: Buffer }>()

function contentOf(path: string, name: string): Promise<Buffer> {
  return withFile(path, (descriptor, { size }) => {
    if (size <= maxBytes) return readFileSync(descriptor)
    const problem = `${name} has ${sizeText(size)}, and the file tools change files of up to ${sizeText(maxBytes)}.`
    throw new HutchError('file_too_large', problem, { hint: 'Use a command.' })
  })
}

async function plan(args: ChangeArgs, path: string) {
  if ('old_string' in args) {
    const before = await contentOf(path, args.path)
    const { bytes, count } = replaceText(before, args)
    return { before, after: bytes, report: `Edited ${args.path}${count > 1 ? ` in ${count} places` : ''}.` }
  }
  if (args.path.endsWith('/')) {
    throw new HutchError('file_invalid', `${args.path} names a folder.`, {
      hint: 'Name a file in it. Its folders are made with it.',
    })
  }
  const before = look(path) && (await contentOf(path, args.path))
  const after = overwrite(before, args.content)
  return {
    before,
    after,
    report: `${before ? 'Replaced' : 'Created'} ${args.path} (${sizeText(after.length)}).`,
  }
}

/** Says whether a change needs approval, and if so, shows it as a diff. */
export async function assessChange(layout: Layout, args: ChangeArgs, turn: Turn): Promise<Assessment> {
  const reach = await reachOf(layout, turn)
  const checked = checkPath(reach, args.path, 'write')
  assessed.set(args, checked)
  if (!checked.protected) return { effect: 'write' }
  const { before, after } = await onFile(args.path, () => plan(args, checked.path))
  assessed.set(args, { ...checked, before })
  const name = shownPath(reach, checked.path)
  const { unifiedDiff } = await import('../unified-diff.js')
  return {
    effect: 'external',
    reason: notices[turn.locale].steers(name),
    preview: unifiedDiff(name, before, after),
  }
}

/** Makes a change that has been assessed, and keeps the versions before and after it. */
export async function makeChange(history: History, args: ChangeArgs, turn: Turn): Promise<string> {
  const { path, protected: isProtected } = checkPath(await reachOf(history.layout, turn), args.path, 'write')
  const judged = assessed.get(args)
  const stale = () =>
    new HutchError(
      'file_changed',
      `${args.path} changed after this call was checked, so nothing was written.`,
      {
        hint: 'Read it again.',
      },
    )
  if (judged?.path !== path || judged.protected !== isProtected) throw stale()
  const change = async () => {
    const { before, after, report } = await plan(args, path)
    if (isProtected && before && !judged.before?.equals(before)) throw stale()
    await writeWhole(path, after)
    return report
  }
  return onFile(args.path, () => history.changeFile(turn, path, change))
}
