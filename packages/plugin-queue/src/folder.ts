import { mkdir, open, readdir, rename, rm, writeFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { HutchError } from '@hutch/core'
import { maxResponseBytes } from './judge.js'
import type { Setup } from './settings.js'

const isMissing = (error: unknown) => (error as NodeJS.ErrnoException).code === 'ENOENT'

/** Reads a file that another program writes, with the time of its last change. */
export async function readIfThere(path: string): Promise<{ bytes: Buffer; changed: number } | undefined> {
  const file = await open(path).catch((error) => (isMissing(error) ? undefined : Promise.reject(error)))
  try {
    const found = await file?.stat()
    if (!file || !found) return undefined
    if (!found.isFile() || found.size > maxResponseBytes) {
      throw new HutchError('input_invalid', `${path} is not a file of up to 20 MiB.`, { hint: 'Replace it.' })
    }
    return { bytes: await file.readFile(), changed: found.mtimeMs }
  } finally {
    await file?.close()
  }
}

/** Writes a file so that nobody sees half of it. */
export async function writeWhole(path: string, text: string) {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 })
  const draft = `${path}.${process.pid}.draft`
  await writeFile(draft, text, { mode: 0o600, flush: true })
  await rename(draft, path)
}

/** The folder that Hutch and the desktop agent share. */
export function folderOf({ ctx, config }: Setup) {
  const root = resolve(ctx.home, config.dir)
  const request = (id: string) => join(root, 'requests', `${id}.json`)
  const response = (id: string) => join(root, 'responses', `${id}.json`)
  return {
    request,
    response,
    remove: (id: string) => Promise.all([request(id), response(id)].map((path) => rm(path, { force: true }))),

    /** Makes the folders, and gives the highest number in use, so that no old response is taken for a new one. */
    async prepare(): Promise<number> {
      let highest = 0
      for (const part of ['requests', 'responses']) {
        await mkdir(join(root, part), { recursive: true, mode: 0o700 })
        for (const name of await readdir(join(root, part)))
          highest = Math.max(highest, Number(/^req_(\d+)\.json$/.exec(name)?.[1] ?? 0))
      }
      return highest
    },
  }
}
