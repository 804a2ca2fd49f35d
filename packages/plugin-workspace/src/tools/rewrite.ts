import { HutchError } from '@hutch/core'
import { encodingOf, hasCrLines, isBinary, isOtherEncoding } from '../text.js'

/** The arguments of `edit_file`. */
export interface EditArgs {
  path: string
  old_string: string
  new_string: string
  replace_all?: boolean
}

/** A file as a string of its code units, which turns back into exactly the same bytes, valid or not. */
function unitsOf(bytes: Buffer) {
  const encoding = encodingOf(bytes)
  if (encoding === 'utf-8') {
    return {
      units: bytes.toString('latin1'),
      fromText: (text: string) => Buffer.from(text).toString('latin1'),
      toBytes: (units: string) => Buffer.from(units, 'latin1'),
    }
  }
  const even = bytes.length - (bytes.length % 2)
  const ordered = (pairs: Buffer) => (encoding === 'utf-16be' ? Buffer.from(pairs).swap16() : pairs)
  return {
    units: ordered(bytes.subarray(0, even)).toString('utf16le'),
    fromText: (text: string) => text,
    toBytes: (units: string) => Buffer.concat([ordered(Buffer.from(units, 'utf16le')), bytes.subarray(even)]),
  }
}

const withEnding = (text: string, ending: string) => text.replace(/\r?\n/g, ending)

/** New content for a file, with the encoding, byte order mark and line endings that the model could not see. */
export function overwrite(before: Buffer | undefined, content: string): Buffer {
  if (!before || isBinary(before)) return Buffer.from(content)
  const { units, fromText, toBytes } = unitsOf(before)
  const mark = fromText('\ufeff')
  const hasCrLfLines = units.includes('\r\n') && !/(?<!\r)\n/.test(units)
  const ending = hasCrLines(units) ? '\r' : hasCrLfLines && '\r\n'
  const text = ending ? withEnding(content, ending) : content
  return toBytes(units.startsWith(mark) ? mark + fromText(text.replace(/^\ufeff/, '')) : fromText(text))
}

function refuse(problem: string, hint: string): never {
  throw new HutchError('edit_failed', problem, { hint })
}

function placesOf(wanted: string, text: string, { path, old_string, replace_all }: EditArgs): number[] {
  const places: number[] = []
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length)) places.push(at)
  const [first] = places
  if (first === undefined) {
    const hint = old_string.includes('\ufffd')
      ? 'Leave out the \ufffd characters, which stand for bytes that are not UTF-8.'
      : 'Read the file again, and copy the text exactly, without line numbers.'
    refuse(`old_string is not in ${path}.`, hint)
  }
  if (!replace_all && text.includes(wanted, first + 1)) {
    refuse(
      `old_string is in ${path} more than once.`,
      'Include more of the text around it, or set replace_all.',
    )
  }
  return places
}

/** How much two texts share at their start and at their end. */
function sharedEnds(one: string, other: string) {
  const most = Math.min(one.length, other.length)
  let start = 0
  let end = 0
  while (start < most && one[start] === other[start]) start++
  while (start + end < most && one.at(-1 - end) === other.at(-1 - end)) end++
  return { start, end }
}

/** Replaces text in a file, and leaves every other byte as it was. Any line ending matches the file's. */
export function replaceText(before: Buffer, args: EditArgs): { bytes: Buffer; count: number } {
  const { units, fromText, toBytes } = unitsOf(before)
  const ending = hasCrLines(units) ? '\r' : '\n'
  const old = fromText(withEnding(args.old_string, ending))
  const fresh = fromText(withEnding(args.new_string, ending))
  if (old === '') refuse('old_string is empty.', 'Use write_file to give a file its whole content.')
  if (old === fresh) refuse('old_string and new_string are the same.', 'There is nothing to change.')
  if (/\P{ASCII}/u.test(args.new_string) && isOtherEncoding(before)) {
    refuse(
      `${args.path} is not UTF-8, so this would mix two encodings.`,
      'Keep to ASCII, or convert the file first.',
    )
  }
  const places = placesOf(old, units.replaceAll('\r\n', '\n'), args)
  const shared = sharedEnds(old, fresh)
  const inserted = fresh.slice(shared.start, fresh.length - shared.end)

  let carriageReturns = 0
  let nextPair = units.indexOf('\r\n')
  /** Turns a position in the text with LF into one in the file. Positions must come in order. */
  const inFile = (position: number) => {
    while (nextPair >= 0 && nextPair - carriageReturns < position) {
      carriageReturns++
      nextPair = units.indexOf('\r\n', nextPair + 2)
    }
    return position + carriageReturns
  }
  const lastLineEnd = units.lastIndexOf('\n')
  const parts: string[] = []
  let lineEnd = -1
  let copied = 0
  for (const place of places) {
    const from = inFile(place + shared.start)
    if (lineEnd < from) lineEnd = from > lastLineEnd ? lastLineEnd : units.indexOf('\n', from)
    parts.push(
      units.slice(copied, from),
      units[lineEnd - 1] === '\r' ? inserted.replaceAll('\n', '\r\n') : inserted,
    )
    copied = inFile(place + old.length - shared.end)
  }
  return { bytes: toBytes(parts.join('') + units.slice(copied)), count: places.length }
}
