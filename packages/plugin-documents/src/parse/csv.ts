import { isUtf8 } from 'node:buffer'
import { analyse } from 'chardet'
import iconv from 'iconv-lite'
import type { Parsed } from '../job.js'
import { Transcript } from './transcript.js'

const sampleBytes = 64 * 1024
const sure = 50
const enoughCharacters = 12

/** Excel saves CSV in the code page of its machine, and does not say which. */
function encodingOf(bytes: Buffer): string {
  const first = bytes.findIndex((byte) => byte > 127)
  const sample = bytes.subarray(Math.max(first, 0), first + sampleBytes)
  // Common Chinese characters are pairs of high bytes, and accents stand alone.
  const text = sample.toString('latin1')
  const pairs = text.match(/[\xa1-\xfe]{2}/g) ?? []
  const high = text.match(/[\x80-\xff]/g)?.length ?? 0
  // A few names are too little for statistics, however many rows repeat them.
  if (new Set(pairs).size < enoughCharacters && pairs.length * 2 > high * 0.95) return 'GB18030'
  const [best] = analyse(sample).filter(({ name }) => iconv.encodingExists(name))
  if (best && best.confidence >= sure && !best.name.startsWith('ISO-8859-1')) return best.name
  return pairs.length * 2 > high * 0.7 ? 'GB18030' : 'windows-1252'
}

/** A CSV file's lines as they are written, so that no separator, date or number is guessed at. */
export function readCsv(bytes: Buffer): Parsed {
  const encoding = isUtf8(bytes) ? 'UTF-8' : encodingOf(bytes)
  const transcript = new Transcript()
  const [header = '', rest] = iconv
    .decode(bytes, encoding)
    .trimEnd()
    .split(/(?:\r\n?|\n)(.*)/s)
  transcript.begin({ title: `Rows under ${header.slice(0, 2000)}` }, header)
  if (rest) transcript.add(rest)
  return transcript.finish(`CSV, read as ${encoding}`)
}
