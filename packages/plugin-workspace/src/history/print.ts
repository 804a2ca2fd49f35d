import type { Caller } from '@hutch/core'
import { notices } from '../notices.js'
import { sizeText } from '../text.js'
import type { Diff } from './diff.js'
import type { ChangeSummary } from './last-change.js'
import type { Undone } from './undo.js'
import type { Version } from './versions.js'

type Reader = Pick<Caller, 'locale' | 'surface'>

const maxListed = 20

function list(title: string, items: string[], { locale }: Reader): string {
  if (items.length === 0) return ''
  const rest = items.length > maxListed ? [notices[locale].more(items.length - maxListed)] : []
  return [
    title + (locale === 'zh' ? '：' : ':'),
    ...[...items.slice(0, maxListed), ...rest].map((item) => `- ${item}`),
  ].join('\n')
}

function limits({ missed, commands }: ChangeSummary, reader: Reader): string[] {
  const say = notices[reader.locale]
  const note = commands === 'uncovered' ? say.commandsUncovered : say.commandLimits
  return [list(say.missed, missed, reader), commands ? note : '']
}

/** `files.diff` for people. A chat shows Markdown, so there the patch is fenced. */
export function printDiff(diff: Diff, reader: Reader): string {
  const say = notices[reader.locale]
  const longest = (diff.patch.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  const patch =
    diff.patch && reader.surface === 'chat' ? `${fence}diff\n${diff.patch}${fence}` : diff.patch.trimEnd()
  return [say.changesOf(diff.time), patch, diff.cut && say.diffCut, ...limits(diff, reader)]
    .filter(Boolean)
    .join('\n')
}

/** `files.undo` for people. */
export function printUndone(undone: Undone, reader: Reader): string {
  const say = notices[reader.locale]
  const didAny = undone.restored.length + undone.removed.length > 0
  const parts = (['restored', 'removed', 'kept', 'failed'] as const).map((part) =>
    list(say[part], undone[part], reader),
  )
  return [(didAny ? say.undid : say.undidNothing)(undone.time), ...parts, ...limits(undone, reader)]
    .filter(Boolean)
    .join('\n\n')
}

/** `files.versions` for people. */
export function printVersions(versions: Version[], { locale }: Reader): string {
  const say = notices[locale]
  const line = ({ version, time, by, kind, size = 0, current }: Version) =>
    `${version}. ${time}  ${kind === 'file' ? sizeText(size) : say.kinds[kind]}, ${say.made[by]}${current ? ` (${say.current})` : ''}`
  return versions.map(line).join('\n')
}

/** `files.revert` for people. */
export const printReverted = ({ path, version }: { path: string; version: number }, { locale }: Reader) =>
  notices[locale].reverted(path, version)
