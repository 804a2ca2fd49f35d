import type { FileHandle } from 'node:fs/promises'
import { HutchError, imageType, maxImageBytes, type Scope, toolOutput } from '@hutch/core'
import { open } from '../files.js'
import type { Layout } from '../paths/layout.js'
import { clip, isBinary, isOtherEncoding, pieceDecoder, sizeText, sniffBytes } from '../text.js'

const defaultLines = 2000
const maxCharacters = 50_000
const chunkBytes = 256 * 1024
const otherEncoding =
  '[This file is not UTF-8, so all but its ASCII is garbled. Read it with a command, such as iconv -f GB18030.]\n'

/** The arguments of `read_file`. */
export interface ReadArgs {
  path: string
  offset?: number
  limit?: number
}

async function* textOf(handle: FileHandle, start: Uint8Array, signal: AbortSignal) {
  const decode = pieceDecoder(start)
  const buffer = Buffer.allocUnsafe(chunkBytes)
  for (let position = 0; ; ) {
    signal.throwIfAborted()
    const { bytesRead } = await handle.read(buffer, 0, chunkBytes, position)
    yield decode(buffer.subarray(0, bytesRead), bytesRead === 0)
    if (bytesRead === 0) return
    position += bytesRead
  }
}

/** Passes over the lines before `offset`, and takes a little more text than can be shown. */
async function takeFrom(chunks: AsyncIterable<string>, offset: number) {
  let passed = 0
  let unfinished = false
  let text = ''
  for await (const chunk of chunks) {
    let start = 0
    while (passed < offset - 1 && start < chunk.length) {
      const end = chunk.indexOf('\n', start)
      unfinished = end < 0
      start = unfinished ? chunk.length : end + 1
      if (!unfinished) passed++
    }
    text += chunk.slice(start)
    if (text.length > maxCharacters) break
  }
  return { text, linesBefore: passed + Number(unfinished) }
}

function numberLines(text: string, offset: number, limit: number, size: number): string {
  const lines = text.slice(0, maxCharacters).split(/\r?\n/)
  const cut = text.length > maxCharacters
  if (cut && lines.length === 1) {
    const note = `[Line ${offset} is cut at ${maxCharacters} characters; grep can search the rest. Any next line is at offset ${offset + 1}.]`
    return `${offset}\t${clip(text, 0, maxCharacters)}\n${note}`
  }
  if (cut || lines.at(-1) === '') lines.pop()
  const shown = lines.slice(0, limit).map((line, index) => `${offset + index}\t${line}`)
  if (cut || lines.length > limit) {
    shown.push(`[The file has ${sizeText(size)}. Read on with offset ${offset + shown.length}.]`)
  }
  return shown.join('\n')
}

/** Gives the model numbered lines of a text file, or a picture. */
export async function readFile(layout: Layout, { path, offset, limit }: ReadArgs, scope: Scope) {
  const { handle, size } = await open(layout, scope, path)
  try {
    const start = Buffer.alloc(Math.min(size, sniffBytes))
    await handle.read(start, 0, start.length, 0)
    const mediaType = imageType(start)
    if (mediaType && size > maxImageBytes) {
      const problem = `${path} is a picture of ${sizeText(size)}, and the most is ${sizeText(maxImageBytes)}.`
      throw new HutchError('file_too_large', problem, { hint: 'Make a smaller copy.' })
    }
    if (mediaType) {
      const text = `${path} (${mediaType}, ${sizeText(size)})`
      return toolOutput({ text, images: [{ data: await handle.readFile() }] })
    }
    if (isBinary(start)) {
      throw new HutchError('file_invalid', `${path} (${sizeText(size)}) is neither text nor a picture.`, {
        hint: 'Use a tool or a command that knows its format.',
      })
    }
    const first = offset || 1
    const { text, linesBefore } = await takeFrom(textOf(handle, start, scope.signal), first)
    if (text)
      return (
        (isOtherEncoding(start) ? otherEncoding : '') + numberLines(text, first, limit ?? defaultLines, size)
      )
    return linesBefore === 0 ? '[The file is empty.]' : `[The file ends at line ${linesBefore}.]`
  } finally {
    await handle.close()
  }
}
