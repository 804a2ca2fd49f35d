import { HutchError, type Scope } from '@hutch/core'
import type { Workspace } from '@hutch/plugin-workspace'

const maxMiB = 16
const encodingsByMark: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' }

/** Where a quote stands in a file, with the file's own text for it. */
export interface Passage {
  line: number
  lastLine: number
  text: string
}

/** A file's text as `read_file` shows it. */
export async function textOf(workspace: Workspace, scope: Scope, path: string): Promise<string> {
  const { handle, size } = await workspace.open(scope, path)
  try {
    if (size > maxMiB * 2 ** 20) throw new HutchError('file_too_large', `${path} is over ${maxMiB} MiB.`)
    const bytes = await handle.readFile()
    const decoder = new TextDecoder(encodingsByMark[bytes.toString('hex', 0, 2)])
    return decoder.decode(bytes).replace(/\r\n?/g, '\n')
  } finally {
    await handle.close()
  }
}

/** A quote with its layout taken away, so that indenting or wrapping code does not change it. */
export const essence = (quote: string) => quote.trim().replace(/\s+/g, ' ')

function countBreaks(text: string, from: number, to: number): number {
  let count = 0
  for (let at = from; at < to; at++) if (text[at] === '\n') count++
  return count
}

/** Of the places that have a quote, in any layout, the nearest to a line. */
export function locate(text: string, quote: string, near: number): Passage | undefined {
  if (!quote.trim()) return undefined
  const pattern = essence(quote)
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replaceAll(' ', '\\s+')
  let best: Passage | undefined
  let [line, counted] = [1, 0]
  for (const { index, 0: found } of text.matchAll(new RegExp(pattern, 'g'))) {
    line += countBreaks(text, counted, index)
    counted = index
    if (!best || Math.abs(line - near) < Math.abs(best.line - near))
      best = { line, lastLine: line + countBreaks(found, 0, found.length), text: found }
    if (line >= near) break
  }
  return best
}
