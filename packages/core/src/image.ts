import type { Image } from './contracts/message.js'
import type { ImageInput } from './contracts/turn.js'
import { HutchError } from './errors.js'

/** The largest picture that is taken in, in bytes. */
export const maxImageBytes = 20 * 1024 * 1024

const signatures: [Image['mediaType'], RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
]

/** The type of a picture that models can read, from its first bytes. */
export function imageType(bytes: Uint8Array): Image['mediaType'] | undefined {
  const head = Buffer.from(bytes.subarray(0, 12)).toString('hex')
  return signatures.find(([, signature]) => signature.test(head))?.[0]
}

/** Checks a picture's real type and size. */
export function toImage({ data }: ImageInput): Image {
  const bytes = typeof data === 'string' ? Buffer.from(data, 'base64') : Buffer.from(data ?? [])
  const mediaType = imageType(bytes)
  if (!mediaType) {
    throw new HutchError('image_invalid', 'The picture is not a PNG, JPEG, GIF or WebP file.', {
      hint: 'Convert it to one of these, and give it as { data }, in bytes or base64.',
    })
  }
  if (bytes.length > maxImageBytes) {
    throw new HutchError('image_invalid', 'The picture is over 20 MiB.', { hint: 'Send a smaller one.' })
  }
  return { mediaType, data: bytes.toString('base64') }
}
