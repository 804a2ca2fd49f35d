import type { Meta, Uploaded } from '@hutch/client'
import { call } from '../actions.js'
import { client, online } from '../connection.js'
import { explain } from '../format.js'

/** A file, and where it is to go. With `unique`, it gets a number if that name is taken. */
export interface Outgoing {
  file: File
  path: string
  unique: boolean
}

const atOnce = 3
/** A request costs more than a small file does, so those travel together. */
const batchFiles = 100
const batchBytes = 2 ** 20

function batchesOf(files: Outgoing[]): Outgoing[][] {
  const batches: Outgoing[][] = []
  let bytes = 0
  for (const one of files) {
    const last = batches.at(-1)
    bytes += one.file.size
    if (last && last.length < batchFiles && bytes <= batchBytes && last[0]?.unique === one.unique)
      last.push(one)
    else {
      batches.push([one])
      bytes = one.file.size
    }
  }
  return batches
}

async function sendBatch(batch: Outgoing[], meta: Meta): Promise<Uploaded[]> {
  const [{ path, file, unique }] = batch as [Outgoing]
  try {
    if (batch.length === 1) return [await client().upload(path, file, { ...meta, unique })]
    const files = batch.map(({ path, file }): [string, File] => [path, file])
    return await client().uploadMany(files, { ...meta, unique })
  } catch (error) {
    // A file that the browser cannot read fails its whole request, just as a server that is away does.
    if (!online.get()) await call('protocol.hello').catch(() => {})
    if (batch.length === 1 || !online.get())
      return batch.map(() => ({ error: { code: 'unexpected', message: explain(error) } }))
    const results = []
    for (const one of batch) results.push(...(await sendBatch([one], meta)))
    return results
  }
}

/** Sends files, and gives where each one went, or why it did not. One that fails does not hold up the rest. */
export async function sendFiles(files: Outgoing[], meta: Meta, onProgress: (more: number) => void) {
  const outcomes = new Map<Outgoing, Uploaded>()
  const queue = batchesOf(files).values()
  async function work() {
    for (const batch of queue) {
      const results = await sendBatch(batch, meta)
      for (const [index, one] of batch.entries()) outcomes.set(one, results[index] as Uploaded)
      onProgress(batch.length)
    }
  }
  await Promise.all(Array.from({ length: atOnce }, work))
  return outcomes
}
