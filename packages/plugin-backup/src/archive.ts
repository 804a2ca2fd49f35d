import { createReadStream, existsSync } from 'node:fs'
import {
  cp,
  lstat,
  mkdir,
  mkdtemp,
  open,
  readdir,
  readFile,
  realpath,
  rename,
  rm,
  writeFile,
} from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { type Caller, explain, HutchError, isHutchError } from '@hutch/core'
import { create, extract } from 'tar'
import { Inventory, type Piece, readAll } from './contents.js'
import { checkRoom, fill } from './fill.js'
import type { BackupContext } from './setup.js'
import { atStandstill } from './standstill.js'

const format = 1
const stagePrefix = '.hutch-backup-'
/** In the store's dump already, or made again when needed. */
const leftOut =
  /^(store|documents|sandbox|snapshots|cache|node_modules|gateway\.log|before-restore-.*|\.hutch-backup-.*)$/
/** They say how to reach the store, so a restore never changes them. */
const settingsFiles = ['config.json', '.env']

async function inStage<Result>(beside: string, work: (stage: string) => Promise<Result>): Promise<Result> {
  await mkdir(beside, { recursive: true, mode: 0o700 })
  const stage = await mkdtemp(join(beside, stagePrefix))
  return work(stage).finally(() => rm(stage, { recursive: true, force: true }))
}

/** Files are copied before they are packed, since a gateway may be changing them. */
async function copyHome(home: string, to: string, skip: string) {
  await mkdir(to)
  const filter = async (path: string) => {
    const found = await lstat(path).catch(() => undefined)
    return (
      path !== skip &&
      !basename(path).startsWith(stagePrefix) &&
      Boolean(found?.isFile() || found?.isDirectory())
    )
  }
  for (const name of existsSync(home) ? await readdir(home) : []) {
    // A person may keep the config or a workspace elsewhere. Links deeper down may be a model's, and are not followed.
    const source = await realpath(join(home, name)).catch(() => undefined)
    if (source && !leftOut.test(name))
      await cp(source, join(to, name), { recursive: true, preserveTimestamps: true, filter })
  }
}

/** Writes the store, as it is at one moment, and the home folder's files to a new archive. */
export async function backUp({ home, services }: BackupContext, file: string) {
  if (existsSync(file)) throw new HutchError('name_taken', `${file} exists.`, { hint: 'Name a new file.' })
  return inStage(dirname(file), async (stage) => {
    const dump = await open(join(stage, 'store.jsonl'), 'w')
    const write = (pieces: Piece[]) =>
      dump.appendFile(pieces.map((piece) => `${JSON.stringify(piece)}\n`).join(''))
    const { counts, digest } = await readAll(services.store, write).finally(() => dump.close())
    await writeFile(join(stage, 'backup.json'), JSON.stringify({ format, digest }))
    await copyHome(home, join(stage, 'home'), file)
    const packed = join(stage, 'packed')
    await create({ file: packed, cwd: stage, gzip: true, mode: 0o600 }, [
      'backup.json',
      'store.jsonl',
      'home',
    ])
    const written = await open(packed)
    await written.sync().finally(() => written.close())
    await rename(packed, file)
    return { file, ...counts }
  })
}

async function eachPiece(stage: string, take: (pieces: Piece[]) => unknown) {
  for await (const line of createInterface(createReadStream(join(stage, 'store.jsonl'))))
    await take([JSON.parse(line)])
}

/** Unpacks an archive and reads all of it, so that a damaged one changes nothing. */
async function unpack(file: string, stage: string) {
  try {
    await extract({
      file,
      cwd: stage,
      strict: true,
      preserveOwner: false,
      filter: (_, entry) => 'type' in entry && /^(File|Directory)$/.test(entry.type),
    })
    const manifest = JSON.parse(await readFile(join(stage, 'backup.json'), 'utf8'))
    if (manifest.format > format)
      throw new HutchError('format_newer', `${file} is from a newer Hutch.`, { hint: 'Upgrade Hutch.' })
    const inventory = new Inventory()
    await eachPiece(stage, ([piece]) => inventory.add(piece as Piece))
    if (inventory.digest !== manifest.digest) throw new Error('its contents do not match their digest')
  } catch (cause) {
    if (isHutchError(cause)) throw cause
    const hint = 'Name a file that `hutch backup` wrote. Nothing was changed.'
    throw new HutchError('input_invalid', `${file} is not a whole backup: ${explain(cause)}.`, {
      cause,
      hint,
    })
  }
}

async function restoreFiles({ home, services, log }: BackupContext, from: string, replace: boolean) {
  const kept = settingsFiles.filter((name) => existsSync(join(home, name)))
  for (const name of kept) await rm(join(from, name), { force: true })
  await cp(from, home, { recursive: true, force: replace, preserveTimestamps: true })
  // The data is here now, and not in the database that the backup's config may name.
  if (kept.includes('config.json') || !existsSync(join(home, 'config.json'))) return
  await services.config
    ?.edit([{ path: ['plugins', 'sql'], value: undefined }])
    .catch((error) => log.warn(explain(error)))
}

/** Puts a backup into the store in use and the home folder. What it replaces is backed up first. */
export function restore(ctx: BackupContext, caller: Caller, file: string, replace: boolean) {
  const { home, services } = ctx
  return inStage(home, async (stage) => {
    await unpack(file, stage)
    const used = await checkRoom(services.store, replace)
    return atStandstill(ctx, caller, async () => {
      const saved = replace ? await backUp(ctx, join(home, `before-restore-${Date.now()}.tgz`)) : undefined
      const counts = await fill(services.store, used, (take) => eachPiece(stage, take))
      await restoreFiles(ctx, join(stage, 'home'), replace)
      return { ...counts, saved: saved?.file }
    })
  })
}
