const { isUtf8 } = process.getBuiltinModule('node:buffer')

/** How many bytes at a file's start decide whether it is text. */
export const sniffBytes = 8000

/** A file's encoding, by its byte order mark. */
export function encodingOf(start: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if (start[0] === 0xff && start[1] === 0xfe) return 'utf-16le'
  return start[0] === 0xfe && start[1] === 0xff ? 'utf-16be' : 'utf-8'
}

/** Whether a file that starts with these bytes is something other than text. */
export function isBinary(start: Uint8Array): boolean {
  return encodingOf(start) === 'utf-8' && start.subarray(0, sniffBytes).includes(0)
}

/** Whether most of what is not ASCII is not UTF-8 either, as in GBK or Latin-1. The bytes may end inside a character. */
export function isOtherEncoding(bytes: Uint8Array): boolean {
  if (encodingOf(bytes) !== 'utf-8' || isUtf8(bytes)) return false
  const beyondAscii = new TextDecoder()
    .decode(bytes, { stream: bytes.length >= sniffBytes })
    .replace(/\p{ASCII}+/gu, '')
  return beyondAscii.replaceAll('\ufffd', '').length * 2 < beyondAscii.length
}

/** A whole file's text, without its byte order mark. */
export const decode = (bytes: Uint8Array) => new TextDecoder(encodingOf(bytes)).decode(bytes)

/** Whether lines end in a lone CR, as in some spreadsheets' exports. Beside any LF, a CR ends no line. */
export const hasCrLines = (text: string) => text.includes('\r') && !text.includes('\n')

/** Decodes a file piece by piece, with LF for the line ends of a file of lone CRs. */
export function pieceDecoder(start: Uint8Array) {
  const decoder = new TextDecoder(encodingOf(start))
  let hasLf = false
  return (bytes: Uint8Array, isLast: boolean): string => {
    const text = decoder.decode(bytes, { stream: !isLast })
    hasLf ||= text.includes('\n')
    return hasLf ? text : text.replaceAll('\r', '\n')
  }
}

/** Part of a text, with no half of a surrogate pair at either end, which providers refuse. */
export function clip(text: string, from: number, to: number): string {
  return text.slice(from, to).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '')
}

/** A number of bytes for people to read. */
export function sizeText(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10))
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB'][power]}`
}
