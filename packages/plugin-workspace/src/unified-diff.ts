import { structuredPatch } from 'diff'
import { decode, hasCrLines, isBinary, sizeText } from './text.js'

const timeoutMs = 500

const linesOf = (text: string) => (text === '' ? [] : text.replace(/\n$/, '').split('\n'))

function hunksOf(before: string, after: string) {
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, timeout: timeoutMs })
  if (patch) return patch.hunks
  // Texts that share little take too long to align, and read as well one after the other.
  const [removed, added] = [linesOf(before), linesOf(after)]
  const lines = [...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)]
  return [{ oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines }]
}

/** The change from one content of a file to another, where `undefined` is no file. */
export function unifiedDiff(name: string, before: Buffer | undefined, after: Buffer | undefined): string {
  const header = `--- ${before ? name : '/dev/null'}\n+++ ${after ? name : '/dev/null'}`
  const [old = Buffer.alloc(0), fresh = Buffer.alloc(0)] = [before, after]
  if (isBinary(old) || isBinary(fresh))
    return `${header}\nBinary: ${sizeText(old.length)} → ${sizeText(fresh.length)}`
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`
  const [from, to] = [decode(old), decode(fresh)]
  const byLine = (text: string) => (hasCrLines(from) && hasCrLines(text) ? text.replaceAll('\r', '\n') : text)
  const hunks = hunksOf(byLine(from), byLine(to)).map(
    (hunk) =>
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@\n${hunk.lines.join('\n')}`,
  )
  return showControls([header, ...hunks].join('\n'))
}

/** Spells out the characters that could make a terminal show something other than what would be written. */
function showControls(text: string): string {
  return text
    .replace(/\r$/gm, (found, at) => (at + 1 === text.length || text[at + 1] === '\n' ? '' : found))
    .replace(
      /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
      (character) => `\\u{${character.charCodeAt(0).toString(16)}}`,
    )
}
