import type { Coverage } from './records.js'

/** How many lines a file has, or nothing if that cannot be known. */
type CountLines = (file: string) => Promise<number | undefined>

/** What one tool result showed the model of a file. */
export interface Sighting {
  version: 1
  file: string
  lines: number[]
  /** A line was too long to be shown whole. */
  cut: boolean
  /** It is a picture, or empty. */
  whole: boolean
}

type Seen = Pick<Sighting, 'cut' | 'whole'> & { lines: Set<number> }

/** Which lines of which files have reached the model. */
export class Reading {
  readonly #seen = new Map<string, Seen>()
  readonly #changed = new Set<string>()
  /** Grows whenever the model is shown something new. */
  amount = 0

  constructor(earlier: readonly Sighting[]) {
    for (const sighting of earlier) this.add(sighting)
  }

  /** Counts a sighting in. False if it tells nothing new. */
  add({ file, lines, cut, whole }: Sighting): boolean {
    const seen = this.#seen.get(file) ?? { lines: new Set(), cut: false, whole: false }
    const before = seen.lines.size + Number(seen.whole)
    for (const line of lines) seen.lines.add(line)
    seen.cut ||= cut
    seen.whole ||= whole
    const added = seen.lines.size + Number(seen.whole) - before
    if (added === 0 && !cut) return false
    this.amount += added
    this.#seen.set(file, seen)
    this.#changed.add(file)
    return true
  }

  /** Sorts `files`, and any others that were read, by how much of each was shown. */
  async coverage(files: readonly string[], countLines: CountLines): Promise<Coverage> {
    for (const [file, seen] of this.#seen) {
      if (!this.#changed.delete(file) || seen.whole || seen.cut) continue
      seen.whole = seen.lines.size >= ((await countLines(file)) ?? Number.POSITIVE_INFINITY)
    }
    const coverage: Coverage = { read: [], partly: [], unread: [] }
    for (const file of [...new Set([...files, ...this.#seen.keys()])].sort()) {
      const seen = this.#seen.get(file)
      coverage[seen ? (seen.whole ? 'read' : 'partly') : 'unread'].push(file)
    }
    return coverage
  }
}
