import { createHash } from 'node:crypto'
import { chmodSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { type Audience, type Scope, selfAudience } from '@hutch/core'
import type { Folders } from '@hutch/plugin-workspace'
import { entriesOf, entryAt, realPath, textOf } from './disk.js'
import { type GitSettings, gitConfigText, readGitSettings } from './git-settings.js'
import { type Guard, isWithin, type Rule, ruleFor } from './rules.js'
import { findSteeringFiles } from './steering-files.js'
import { findToolchains, type Toolchains } from './toolchains.js'

const keepTemporaryMs = 3 * 24 * 60 * 60 * 1000
const resurveyMs = 10_000

/** What is too slow to look up for every command. */
export interface Survey {
  toolchains: Toolchains
  git: GitSettings
  steering: string[]
}

const nameFor = (...parts: unknown[]) =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16)

/** The folder that holds all of an audience's places. */
export const placesOf = (home: string, audience: Audience) => join(home, 'sandbox', nameFor(audience))

/** The folder of the place in which a scope's commands run. A turn that is held to one folder shares it with no other. */
export function placeOf(home: string, { agent, audience, tags }: Scope, working?: string): string {
  return join(placesOf(home, audience), nameFor(agent.name, tags.writeOnlyIn?.session ?? working))
}

/** Deletes a folder of places. Some package managers make their caches read-only. */
export async function erasePlaces(folder: string) {
  const unlock = (path: string) => {
    chmodSync(path, 0o700)
    for (const entry of entriesOf(path)) if (entry.isDirectory()) unlock(join(path, entry.name))
  }
  const remove = () => rm(folder, { recursive: true, force: true })
  await remove().catch(() => {
    unlock(folder)
    return remove()
  })
}

function writeIfChanged(path: string, text: string) {
  if (textOf(path) !== text) writeFileSync(path, text)
}

/** What one agent's commands keep for one audience in one working folder: HOME with its package caches, and TMPDIR. */
export class Place {
  readonly folder: string
  readonly home: string
  readonly temporary: string
  /** How many commands run here now. */
  running = 0
  readonly #working: string
  /** Where git's paths start: the top of the work tree. */
  readonly #top: string
  readonly #gitConfig: string
  #survey?: { of: string; at: number; found: Promise<Survey> }

  constructor(folder: string, { working, repository }: Folders) {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    this.folder = realpathSync(folder)
    this.home = join(this.folder, 'home')
    this.temporary = join(this.folder, 'tmp')
    this.#working = working
    this.#top = repository?.top ?? working
    this.#gitConfig = join(repository?.gitFolders[0] ?? join(working, '.git'), 'config')
    for (const { name } of entriesOf(this.temporary)) {
      const path = join(this.temporary, name)
      try {
        if (Date.now() - Number(entryAt(path)?.ctimeMs) > keepTemporaryMs) rmSync(path, { recursive: true })
      } catch {
        // A command has made it read-only. It only takes room.
      }
    }
  }

  /** Has the next command look again, as after one that may have made a repository. */
  forgetSurvey() {
    if (this.#survey) this.#survey.at = 0
  }

  /** Looks at the user's programs and git config, and for steering files in the writable folders. */
  survey(reach: readonly Rule[]): Promise<Survey> {
    const writable = reach.filter(({ access }) => access === 'write').map(({ path }) => path)
    const gitConfig = entryAt(this.#gitConfig)?.mtimeMs
    const of = JSON.stringify([writable, process.env.PATH, gitConfig])
    // A running command could swap a newly found path for a link just before it is mounted. The known ones are pinned.
    const recent = this.running > 0 || Date.now() - (this.#survey?.at ?? 0) < resurveyMs
    if (this.#survey?.of !== of || !recent)
      this.#survey = { of, at: Date.now(), found: this.#look(reach, writable) }
    return this.#survey.found
  }

  async #look(reach: readonly Rule[], writable: string[]): Promise<Survey> {
    const git = readGitSettings(this.#top, dirname(this.#gitConfig))
    const isWritable = (path: string) => ruleFor(reach, path)?.access === 'write'
    return {
      toolchains: findToolchains(realPath(homedir()) ?? homedir(), isWritable),
      steering: findSteeringFiles([this.#working, ...writable]),
      git: await git,
    }
  }

  /** Gets the private folders ready for a command, and gives their rules and variables. */
  furnish(
    scope: Scope,
    git: GitSettings,
    placeholders: Guard[],
  ): { rules: Rule[]; env: Record<string, string> } {
    for (const folder of [this.home, this.temporary]) mkdirSync(folder, { recursive: true, mode: 0o700 })
    const ignoreFile = join(this.folder, 'gitignore')
    const configFile = join(this.folder, 'gitconfig')
    const isOwner = scope.audience === selfAudience
    const defaults: [string, string][] = [
      ['user.name', 'Hutch'],
      ['user.email', 'hutch@localhost'],
      // Or git writes a Chinese name in octal, which no tool takes.
      ['core.quotePath', 'false'],
    ]
    // Or `git stash -u` and `git clean` would fail to remove the placeholders.
    const standing = placeholders
      .filter(({ path }) => isWithin(path, this.#working))
      .map(({ path }) => `/${relative(this.#top, path)}/\n`)
    writeIfChanged(ignoreFile, `${isOwner ? git.ignored : ''}\n${standing.join('')}`)
    writeIfChanged(
      configFile,
      gitConfigText([...defaults, ...(isOwner ? git.personal : []), ['core.excludesFile', ignoreFile]]),
    )
    return {
      rules: [
        { path: this.folder, access: 'read' },
        { path: this.home, access: 'write' },
        { path: this.temporary, access: 'write' },
      ],
      env: { HOME: this.home, TMPDIR: this.temporary, GIT_CONFIG_SYSTEM: configFile },
    }
  }
}
