import { readText } from '@hutch/config/files'
import { explain, HutchError } from '@hutch/core'
import type { ReadOnlyPath } from '@hutch/plugin-workspace'
import type { Root } from '../roots.js'
import type { Setup } from '../settings.js'
import { keyOf, type Survey } from '../skill.js'
import { findPlaces, isWithin, type Place } from './find.js'
import type { Reading } from './read-place.js'
import { splitSkillFile } from './split.js'

const { existsSync, realpathSync } = process.getBuiltinModule('node:fs')
const keyFiles = ['.env', '.env.local', 'scripts/.env']
const table = 'skills'
/** Raise it whenever the same file would be read differently. */
const version = 1
/** Room for `@owner/name`, and for folders by topic. */
const depth = 3

/** What was read from one root, by file. */
interface Shelf {
  version: number
  readings: Record<string, Reading & { stamp: string }>
}

/** The folders of one root: those to mount, each skill's, and once they are asked for, the key files in them. */
interface Reach {
  tops: string[]
  skills: string[]
  keys?: ReadOnlyPath[]
}

function bodyIn(file: string): string {
  const text = readText(file)
  if (text === undefined) throw new HutchError('file_invalid', `${file} has been removed.`)
  return splitSkillFile(text).body
}

/** Reads folders of skills. Parsing hundreds of files takes longer than a start may, so what they say is stored. */
export class Shelves {
  readonly #ctx: Setup['ctx']
  readonly #shelves = new Map<string, Shelf>()
  readonly #reaches = new Map<string, Reach>()

  constructor(ctx: Setup['ctx']) {
    this.#ctx = ctx
  }

  /** The skills that are in a root now. */
  async read(root: Root): Promise<Survey> {
    const { source } = root
    const places = this.#find(root)
    const { readings } = await this.#shelf(root, places)
    const survey: Survey = { skills: [], skipped: [] }
    const taken = new Set<string>()
    // Forks keep the name of their original. The folder that has that name keeps it, and the others go by theirs.
    for (const { name, file } of places) {
      if (keyOf(readings[file]?.header?.name ?? '') === keyOf(name)) taken.add(keyOf(name))
    }
    for (const { name: alias, folder, file } of places) {
      const { header, problem = '' } = readings[file] ?? {}
      if (!header) {
        survey.skipped.push({ name: alias, source, file, reason: problem })
        continue
      }
      const key = keyOf(header.name)
      const name = taken.has(key) && key !== keyOf(alias) ? alias : header.name
      taken.add(key)
      survey.skills.push({ ...header, name, alias, source, folder, file, body: () => bodyIn(file) })
    }
    return survey
  }

  /**
   * The roots that hold skills, and the folders that their links lead to, as they were when last read. If they are
   * `shared`, the files in which skills keep the owner's keys are excepted.
   */
  folders(roots: Root[], shared: boolean): ReadOnlyPath[] {
    return roots.flatMap((root) => {
      if (!this.#reaches.has(root.path)) this.#find(root)
      const reach = this.#reaches.get(root.path) as Reach
      if (!shared) return reach.tops
      reach.keys ??= reach.skills
        .flatMap((folder) => keyFiles.map((name) => `${folder}/${name}`))
        .flatMap((path) => (existsSync(path) ? { except: path } : []))
      return [...reach.tops, ...reach.keys]
    })
  }

  #find({ path, within }: Root): Place[] {
    const places = findPlaces(path, depth, within)
    const skills = places.flatMap(({ folder, problem }) => (problem ? [] : folder))
    const real = skills.length > 0 && realpathSync(path)
    const tops = real ? [real, ...skills.filter((folder) => !isWithin(folder, real))] : []
    this.#reaches.set(path, { tops, skills })
    return places
  }

  async #shelf({ path }: Root, places: Place[]): Promise<Shelf> {
    const { services, log } = this.#ctx
    const stored = this.#shelves.get(path) ?? (await services.store.records.get<Shelf>(table, path))?.value
    const known = stored?.version === version ? stored.readings : {}
    const shelf: Shelf = { version, readings: {} }
    let changed = false
    for (const place of places) {
      const { file, stamp, problem } = place
      let reading = problem === undefined ? known[file] : { problem, stamp }
      if (reading?.stamp !== stamp) {
        reading = { ...(await import('./read-place.js')).readPlace(place), stamp }
        changed = true
      }
      shelf.readings[file] = reading
    }
    this.#shelves.set(path, shelf)
    if (changed) {
      await services.store
        .commit([{ op: 'put', table, key: path, value: shelf }])
        .catch((error) => log.warn(`The list of skills was not stored. ${explain(error)}`))
    }
    return shelf
  }
}
