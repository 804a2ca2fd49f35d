import { mkdirSync, rmdirSync, rmSync, unlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { newId } from '@hutch/core'
import { entriesOf, entryAt, realPath, textOf } from './disk.js'
import type { Guard } from './rules.js'

interface Claim {
  version: 1
  pid: number
  /** When that process began. In a container, each start of Hutch has the same `pid`. */
  started: number
  guards: Guard[]
}

function isAlive({ pid, started }: Claim): boolean {
  if (pid === process.pid) return started === performance.timeOrigin
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}

function place({ path, blank }: Guard) {
  try {
    if (blank === undefined) mkdirSync(path)
    else writeFileSync(path, blank, { flag: 'wx' })
  } catch (error) {
    // Where Hutch cannot make it on a read-only disk or in another user's folder, a command cannot either.
    const { code } = error as NodeJS.ErrnoException
    const foreign = code === 'EACCES' && entryAt(join(path, '..'))?.uid !== process.getuid?.()
    if (code !== 'EEXIST' && code !== 'EROFS' && !foreign) throw error
  }
}

function remove({ path, blank }: Guard) {
  try {
    if (realPath(path) !== path) return
    if (blank === undefined) rmdirSync(path)
    else if (textOf(path) === blank) unlinkSync(path)
  } catch {
    // Somebody has put something there since, and it is theirs.
  }
}

/**
 * A mount needs something to cover, so while a command runs, something empty stands at each guarded path that is
 * missing. Removing one would lift the mount of every command that uses it. So each command records its claim in a
 * file, which other processes heed, and which lets the next one tidy up after a crash.
 */
export class Placeholders {
  readonly #folder: string

  constructor(folder: string) {
    this.#folder = folder
  }

  #claims(): (Claim & { file: string })[] {
    return entriesOf(this.#folder).flatMap(({ name }) => {
      const file = join(this.#folder, name)
      try {
        return { ...(JSON.parse(textOf(file)) as Claim), file }
      } catch {
        // It is being written, or has just been released.
        return []
      }
    })
  }

  /** The paths at which a placeholder may stand. */
  standing(): Set<string> {
    return new Set(this.#claims().flatMap(({ guards }) => guards.map(({ path }) => path)))
  }

  /** Puts placeholders at the guards' paths, until the returned function is called. */
  claim(guards: Guard[]): () => void {
    const file = join(this.#folder, `${newId()}.json`)
    const claim: Claim = { version: 1, pid: process.pid, started: performance.timeOrigin, guards }
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 })
    writeFileSync(file, JSON.stringify(claim))
    try {
      for (const guard of guards) place(guard)
    } catch (error) {
      this.sweep(file)
      throw error
    }
    return () => this.sweep(file)
  }

  /** Removes what no running command needs: that of the released claim, and that of processes which have died. */
  sweep(released?: string) {
    const claims = this.#claims()
    const over = claims.filter((claim) => claim.file === released || !isAlive(claim))
    const held = claims.filter((claim) => !over.includes(claim))
    const needed = new Set(held.flatMap(({ guards }) => guards.map(({ path }) => path)))
    for (const { guards, file } of over) {
      for (const guard of guards) if (!needed.has(guard.path)) remove(guard)
      rmSync(file, { force: true })
    }
  }
}
