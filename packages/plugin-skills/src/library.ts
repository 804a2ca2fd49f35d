import { matchesWildcard, type Scope, selfAudience } from '@hutch/core'
import type { ReadOnlyPath } from '@hutch/plugin-workspace'
import { builtIn } from './built-in.js'
import type { Shelves } from './disk/shelves.js'
import { projectRoots, type Root, rootsOf } from './roots.js'
import type { Setup } from './settings.js'
import { type Found, keyOf, type Survey } from './skill.js'

/** The skills of the disk and of the plugins. The disk is looked at afresh for each turn. */
export class Library {
  readonly #setup: Pick<Setup, 'ctx' | 'config'>
  readonly #surveys = new WeakMap<Scope, Promise<Survey>>()
  #shelves: Promise<Shelves> | undefined

  constructor(ctx: Setup['ctx'], config: Setup['config']) {
    this.#setup = { ctx, config }
  }

  /** What a scope has. Each turn, call or command has a scope of its own, and so sees what is there now. */
  survey(scope: Scope): Promise<Survey> {
    const survey = this.#surveys.get(scope) ?? this.#gather(scope)
    this.#surveys.set(scope, survey)
    return survey
  }

  /** A project's own skills. */
  async ofProject(project: string): Promise<Found[]> {
    const shelves = await this.#read(projectRoots(project, this.#setup.ctx.home))
    return this.#choose(shelves.flatMap(({ skills }) => skills))
  }

  /** The folders that a scope needs to read for its skills. */
  async folders(scope: Scope): Promise<ReadOnlyPath[]> {
    const roots = rootsOf(this.#setup, scope)
    const onDisk =
      roots.length > 0 ? await (await this.#open()).folders(roots, scope.audience !== selfAudience) : []
    return [...onDisk, ...this.#setup.ctx.bot.list('skill').flatMap(({ folder }) => folder ?? [])]
  }

  #open(): Promise<Shelves> {
    this.#shelves ??= import('./disk/shelves.js').then(({ Shelves }) => new Shelves(this.#setup.ctx))
    return this.#shelves
  }

  #read(roots: Root[]): Promise<Survey[]> {
    return Promise.all(roots.map(async (root) => (await this.#open()).read(root)))
  }

  async #gather(scope: Scope): Promise<Survey> {
    const shelves = await this.#read(rootsOf(this.#setup, scope))
    const skills = this.#choose([
      ...shelves.flatMap((shelf) => shelf.skills),
      ...this.#setup.ctx.bot.list('skill').map((skill): Found => ({ ...skill, source: 'plugin' })),
      ...builtIn,
    ])
    return { skills, skipped: shelves.flatMap(({ skipped }) => skipped) }
  }

  /** Keeps the first of each name, and puts higher priorities first. */
  #choose(all: Found[]): Found[] {
    const byKey = new Map<string, Found>()
    for (const skill of all) {
      const key = keyOf(skill.name)
      if (this.#setup.config.disabled.some((pattern) => matchesWildcard(pattern, skill.name))) continue
      const winner = byKey.get(key)
      if (!winner) byKey.set(key, skill)
      else if (!skill.file || winner.file !== skill.file)
        byKey.set(key, { ...winner, overrides: [...(winner.overrides ?? []), skill.file ?? skill.source] })
    }
    return [...byKey.values()].sort((first, second) => (second.priority ?? 0) - (first.priority ?? 0))
  }
}
