import { readSync } from 'node:fs'
import type { Scope } from '@hutch/core'
import { pacer } from '../pace.js'
import { reachOf, shownPath } from '../paths/check.js'
import { isPathError } from '../paths/file-error.js'
import type { Layout } from '../paths/layout.js'
import { withFile } from '../paths/open.js'
import { findFiles, skippedNote } from '../search/find-files.js'
import { toRegExp, withinTime } from '../search/patterns.js'
import { clip, isBinary, pieceDecoder } from '../text.js'

const maxMatches = 200
const maxSeconds = 60
const shownCharacters = 240
const chunkBytes = 64 * 1024
const batchCharacters = 512 * 1024
/** A longer line is searched in pieces, which overlap so that a match across two is found. */
const pieceCharacters = 256 * 1024
const overlapCharacters = 4096

/** The arguments of `grep`. */
export interface GrepArgs {
  pattern: string
  path?: string
  glob?: string
  ignore_case?: boolean
}

/** Whole lines of a file, or a piece of one long line. */
interface Passage {
  file: string
  line: number
  text: string
}

function countLines(text: string): number {
  let count = 0
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++
  return count
}

function* passagesOf(file: string, descriptor: number, buffer: Buffer): Generator<Passage> {
  let decode: ReturnType<typeof pieceDecoder> | undefined
  let line = 1
  let text = ''
  for (;;) {
    const bytes = buffer.subarray(0, readSync(descriptor, buffer))
    if (!decode && isBinary(bytes)) return
    const isLast = bytes.length < buffer.length
    decode ??= pieceDecoder(bytes)
    const added = decode(bytes, isLast)
    text += added
    if (isLast) return yield { file, line, text }
    if (added.includes('\n')) {
      const lines = text.slice(0, text.lastIndexOf('\n') + 1)
      yield { file, line, text: lines }
      line += countLines(lines)
      text = text.slice(lines.length)
    } else if (text.length > pieceCharacters) {
      yield { file, line, text }
      text = text.slice(-overlapCharacters)
    }
  }
}

function excerpt(line: string, at: number): string {
  const from = line.length > shownCharacters ? Math.max(0, at - shownCharacters / 4) : 0
  const to = from + shownCharacters
  // A slice would keep the whole passage in memory.
  const text = Buffer.from(clip(line, from, to)).toString()
  return `${from > 0 ? '…' : ''}${text}${to < line.length ? '…' : ''}`
}

function addMatches({ file, line, text }: Passage, regExp: RegExp, matches: Map<string, string>) {
  for (let start = 0; start < text.length && matches.size <= maxMatches; line++) {
    const next = text.indexOf('\n', start)
    const end = next < 0 ? text.length : next
    const content = text.slice(start, text[end - 1] === '\r' ? end - 1 : end)
    const at = content.search(regExp)
    if (at >= 0 && !matches.has(`${file}:${line}`)) matches.set(`${file}:${line}`, excerpt(content, at))
    start = end + 1
  }
}

/** Lists the lines that match a regular expression. */
export async function grep(layout: Layout, args: GrepArgs, scope: Scope): Promise<string> {
  const regExp = toRegExp(args.pattern, args.ignore_case)
  const reach = await reachOf(layout, scope)
  const pace = pacer(scope.signal)
  const deadline = performance.now() + maxSeconds * 1000
  const buffer = Buffer.allocUnsafe(chunkBytes)
  const matches = new Map<string, string>()
  const batch: Passage[] = []
  let characters = 0

  const isOver = () => matches.size > maxMatches || performance.now() > deadline
  const matchBatch = () => {
    characters = 0
    let file = ''
    const match = () => {
      for (const passage of batch.splice(0)) {
        file = passage.file
        addMatches(passage, regExp, matches)
      }
    }
    withinTime(match, () => shownPath(reach, file))
  }
  const search = async (file: string, descriptor: number) => {
    for (const passage of passagesOf(file, descriptor, buffer)) {
      batch.push(passage)
      characters += passage.text.length
      if (characters > batchCharacters) matchBatch()
      if (isOver()) return
      await pace()
    }
  }
  for await (const files of findFiles(reach, args.path ?? '.', args.glob, pace)) {
    for (const file of files) {
      await withFile(file, (descriptor) => search(file, descriptor)).catch((error) => {
        if (!isPathError(error)) throw error
      })
      if (isOver()) break
    }
    matchBatch()
    if (isOver()) break
  }

  const lines = [...matches].slice(0, maxMatches).map(([place, text]) => `${shownPath(reach, place)}:${text}`)
  const limit = matches.size > maxMatches ? `${maxMatches} matches` : `${maxSeconds} seconds`
  if (isOver()) lines.push(`[The search stopped at ${limit}. Narrow the pattern, path or glob.]`)
  return lines.join('\n') || `No matches. ${skippedNote}`
}
