import {
  appendFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import type { Tags } from '@hutch/core'
import { pacer } from '../pace.js'
import { look } from '../paths/real-path.js'
import { Contents, hashOf } from './contents.js'
import type { Tree } from './scan.js'
import type { State, Step } from './state.js'

/** Who changed files, and when. */
export interface Origin {
  by: 'turn' | 'undo' | 'revert'
  session: string
  /** The session whose version was brought back. Erasing either erases this. */
  source?: string
  user: string
  agent: string
  project?: string
  at: number
}

/** The checkpoint of a turn that another started. */
export interface ChildCheckpoint {
  id: string
  tags: Pick<Tags, 'writeOnlyIn'>
}

/** A line of a change's file. Each adds to those before it. */
export interface Addition {
  steps?: Step[]
  /** Commands ran, with or without a checkpoint of all that they could change. */
  commands?: 'covered' | 'uncovered'
  /** It has been undone, except for these paths. */
  kept?: string[]
  /** A child of the turn has taken a checkpoint, of its own. */
  child?: ChildCheckpoint
}

/** All that one turn, undo or revert did to files. */
export interface Change extends Origin, Addition {
  id: string
  steps: Step[]
  children: ChildCheckpoint[]
}

/** How much is kept. */
export interface Retention {
  /** Changes from before this time go. */
  since: number
  maxBytes: number
}

const digits = 10
const logName = /^\d{10}-/

function parse<Value>(text: string): Value | undefined {
  try {
    return JSON.parse(text)
  } catch {
    // A crash can leave half a line.
    return undefined
  }
}

/**
 * One audience's snapshots on disk. `changes/` has a log for each change, named `NUMBER-ID` in the order begun, `trees/`
 * the last scan of each working folder, and `checkpoints/` the first scan of each turn that has not ended. Use it only
 * under its lock.
 */
export class Archive {
  readonly contents: Contents
  readonly #folder: string
  #names?: string[]

  constructor(folder: string, maxBytes: number) {
    this.#folder = folder
    this.contents = new Contents(join(folder, 'contents'), maxBytes)
    for (const part of ['changes', 'trees', 'checkpoints'])
      mkdirSync(join(folder, part), { recursive: true, mode: 0o700 })
  }

  /** The files of the changes, oldest first. */
  get #logs(): string[] {
    this.#names ??= readdirSync(join(this.#folder, 'changes'))
      .filter((name) => logName.test(name))
      .sort()
    return this.#names
  }

  #logOf(id: string): string | undefined {
    return this.#logs.findLast((name) => name.endsWith(`-${id}`))
  }

  /** Adds to a change, and starts it if it is new. */
  add(id: string, origin: Origin, addition: Addition) {
    const known = this.#logOf(id)
    const number = Number.parseInt(this.#logs.at(-1) ?? '0', 10) + 1
    const name = known ?? `${String(number).padStart(digits, '0')}-${id}`
    const line = JSON.stringify(known ? addition : { ...origin, ...addition })
    appendFileSync(join(this.#folder, 'changes', name), `\n${line}`, { mode: 0o600 })
    if (!known) this.#logs.push(name)
  }

  /** A change as it stands. */
  change(id: string): Change | undefined {
    const name = this.#logOf(id)
    return name === undefined ? undefined : this.#read(name)
  }

  #read(name: string, mentioning = ''): Change | undefined {
    const text = readFileSync(`${this.#folder}/changes/${name}`, 'utf8')
    if (!text.includes(mentioning)) return undefined
    const id = name.slice(digits + 1)
    const lines = text.split('\n').flatMap((line) => (line && parse<Change>(line)) || [])
    if (!lines[0]?.by) return undefined
    const commands =
      lines.find((line) => line.commands === 'uncovered') ?? lines.find((line) => line.commands)
    const steps = lines.flatMap((line) => line.steps ?? [])
    const children = lines.flatMap((line) => line.child ?? [])
    return { ...lines[0], id, steps, children, commands: commands?.commands, kept: lines.at(-1)?.kept }
  }

  /** The changes, latest first, each read only when it is reached. With `value`, those that name that path or session. */
  async *changes(value?: string): AsyncGenerator<Change> {
    const pace = pacer()
    const mentioning = value && JSON.stringify(value)
    for (const name of this.#logs.toReversed()) {
      const change = this.#read(name, mentioning)
      if (change) yield change
      await pace()
    }
  }

  /** Deletes a change. Its contents stay until the next `prune`. */
  remove({ id, children }: Change) {
    for (const one of [...children, { id }]) this.dropCheckpoint(one.id)
    const name = this.#logOf(id)
    if (name === undefined) return
    rmSync(join(this.#folder, 'changes', name))
    this.#logs.splice(this.#logs.indexOf(name), 1)
  }

  #readTree(...parts: string[]): Tree | undefined {
    const path = join(this.#folder, ...parts)
    return existsSync(path) ? new Map(parse<Tree>(readFileSync(path, 'utf8'))) : undefined
  }

  /** The last scan of a working folder. */
  lastTree(working: string): Tree | undefined {
    return this.#readTree('trees', hashOf(working))
  }

  /** Stores the last scan of a working folder. */
  saveTree(working: string, tree: Tree) {
    const draft = join(this.#folder, 'tree.tmp')
    writeFileSync(draft, JSON.stringify([...tree]), { mode: 0o600 })
    renameSync(draft, join(this.#folder, 'trees', hashOf(working)))
  }

  /** Makes a working folder's last scan the checkpoint of a change, so that it outlasts a crash. */
  holdCheckpoint(id: string, working: string, now: number) {
    const tree = join(this.#folder, 'trees', hashOf(working))
    utimesSync(tree, now / 1000, now / 1000)
    linkSync(tree, join(this.#folder, 'checkpoints', id))
  }

  /** The checkpoint of a change whose turn has not ended. */
  checkpoint(id: string): Tree | undefined {
    return this.#readTree('checkpoints', id)
  }

  dropCheckpoint(id: string) {
    rmSync(join(this.#folder, 'checkpoints', id), { force: true })
  }

  /** Deletes the changes and scans that are past `retention`, and then all content that nothing needs. */
  async prune({ since, maxBytes }: Retention, treesSince = since) {
    const needed = new Set<string>()
    let bytes = 0
    const keep = (state: State) => {
      if (state.kind !== 'file' || needed.has(state.hash)) return
      needed.add(state.hash)
      bytes += state.size
    }
    for await (const change of this.changes()) {
      const { id, at, steps } = change
      const isRunning = existsSync(join(this.#folder, 'checkpoints', id))
      if (at < since || (bytes > maxBytes && !isRunning)) this.remove(change)
      else for (const state of steps.flatMap(({ before, after }) => [before, after])) keep(state)
    }
    for (const name of readdirSync(join(this.#folder, 'trees'))) {
      const path = join(this.#folder, 'trees', name)
      if ((look(path)?.mtimeMs ?? 0) < treesSince) rmSync(path, { force: true })
    }
    for (const part of ['trees', 'checkpoints']) {
      for (const name of readdirSync(join(this.#folder, part))) {
        for (const { state } of this.#readTree(part, name)?.values() ?? []) keep(state)
      }
    }
    await this.contents.keepOnly(needed, pacer())
  }
}
