import { dirname } from 'node:path'
import { type Clock, explain, type Logger, type Scope, type Store, type Turn } from '@hutch/core'
import { notices } from '../notices.js'
import { pacer } from '../pace.js'
import { reachOf } from '../paths/check.js'
import type { Layout } from '../paths/layout.js'
import { look } from '../paths/real-path.js'
import type { Checkpoint, Folders } from '../service.js'
import { sizeText } from '../text.js'
import type { Archive, Change, Origin } from './archive.js'
import { Archives, type SnapshotSettings } from './archives.js'
import { hashOf } from './contents.js'
import { isSameTree, scan, scanKnown, stepsBetween, type Tree } from './scan.js'
import { isSame, type Step } from './state.js'

/** A checkpoint this young is not made again, as when a command is assessed and then run. */
const freshMs = 500

/** What is known of a running turn that has asked for a checkpoint. */
interface Watch {
  /** The folders at the last scan. Missing while they are not saved. */
  tree?: Tree
  /** The tree that is on disk as the working folder's last scan. */
  stored?: Tree
  verdict?: Checkpoint
  /** When the checkpoint was made for the command that is to come. Missing between commands. */
  readyAt?: number
}

const idOf = (session: string, turn: string) => hashOf(JSON.stringify([session, turn]))
/** Each turn has checkpoints of its own, since those of one tree may run at once. */
const watchId = ({ session, id }: Turn) => idOf(session, id)
/** What a turn's children change is a part of its own change, so that one `/undo` takes back all of it. */
const changeId = (turn: Turn) =>
  turn.tags.root ? idOf(turn.tags.root.session, turn.tags.root.turn) : watchId(turn)
/** The folder under whose name a scan is kept. */
const scanned = ({ onlyWritable, working }: Folders) => onlyWritable ?? working

/** Records what turns do to files. The folders are scanned around each command, to tell its work from a person's. */
export class History {
  readonly layout: Layout
  readonly archives: Archives
  readonly clock: Clock
  readonly #settings: SnapshotSettings
  readonly #log: Logger
  readonly #watches = new Map<string, Watch>()

  constructor(
    layout: Layout,
    settings: SnapshotSettings,
    services: { store: Store; clock: Clock },
    log: Logger,
  ) {
    this.layout = layout
    this.archives = new Archives(layout.home, settings, services)
    this.clock = services.clock
    this.#settings = settings
    this.#log = log
  }

  #origin({ session: own, tags, user, project, agent }: Turn): Origin {
    const session = tags.root?.session ?? own
    return { by: 'turn', session, user, project, agent: agent.name, at: this.clock.now() }
  }

  /** Runs `change` on the file at a real path, and keeps what was there before and after, new folders included. */
  changeFile<Result>(turn: Turn, file: string, change: () => Promise<Result>): Promise<Result> {
    return this.archives.use(turn.audience, async (archive) => {
      const pace = pacer()
      const paths = [file]
      for (let folder = dirname(file); !look(folder); folder = dirname(folder)) paths.unshift(folder)
      const steps: Step[] = []
      for (const path of paths) {
        const before = await archive.contents.capture(path, pace)
        steps.push({ path, before, after: before })
      }
      turn.signal.throwIfAborted()
      const result = await change()
      for (const step of steps) step.after = await archive.contents.capture(step.path, pace)
      const made = steps.filter(({ before, after }) => !isSame(before, after))
      if (made.length > 0) archive.add(changeId(turn), this.#origin(turn), { steps: made })
      const watch = this.#watches.get(watchId(turn))
      if (watch) watch.readyAt = undefined
      for (const { path, after } of made)
        if (watch?.tree?.has(dirname(path))) watch.tree.set(path, { state: after })
      return result
    })
  }

  /** See `Workspace.checkpoint`. */
  checkpoint(turn: Turn): Promise<Checkpoint> {
    const watch = this.#watches.get(watchId(turn)) ?? {}
    this.#watches.set(watchId(turn), watch)
    const make = async (archive: Archive) => {
      const isFresh = watch.readyAt !== undefined && performance.now() - watch.readyAt < freshMs
      // A folder that was too large once is not walked again for each of the turn's commands.
      if (!watch.verdict || (watch.tree && !isFresh))
        watch.verdict = await this.#scan(archive, turn, watch, true, turn.signal)
      watch.readyAt = performance.now()
      return watch.verdict
    }
    return this.archives.use(turn.audience, make).catch((error) => {
      turn.signal.throwIfAborted()
      watch.verdict = { covered: false, reason: notices[turn.locale].notSaved(explain(error)) }
      watch.readyAt = performance.now()
      return watch.verdict
    })
  }

  async #scan(
    archive: Archive,
    turn: Turn,
    watch: Watch,
    unsure: boolean,
    signal?: AbortSignal,
  ): Promise<Checkpoint> {
    const id = watchId(turn)
    const reach = await reachOf(this.layout, turn)
    // A turn that is resumed after a crash goes on from the checkpoint that it left.
    const earlier = watch.tree ?? archive.checkpoint(id)
    const last = earlier ? undefined : archive.lastTree(scanned(reach))
    const known = earlier ?? last ?? new Map()
    const scanning = { reach, contents: archive.contents, known, limits: this.#settings, pace: pacer(signal) }
    const tree = await scan(scanning)
    if (earlier) {
      watch.tree = tree ?? (await scanKnown(scanning))
      const steps = stepsBetween(earlier, watch.tree, unsure)
      if (steps.length > 0) archive.add(changeId(turn), this.#origin(turn), { steps })
    } else if (tree) {
      if (!last || !isSameTree(last, tree)) archive.saveTree(scanned(reach), tree)
      const child = turn.tags.root && { id, tags: { writeOnlyIn: turn.tags.writeOnlyIn } }
      archive.add(changeId(turn), this.#origin(turn), { commands: 'covered', child })
      archive.holdCheckpoint(id, scanned(reach), this.clock.now())
      Object.assign(watch, { tree, stored: new Map(tree) })
    }
    if (tree) return { covered: true }
    const { maxFiles, maxBytes } = this.#settings
    return { covered: false, reason: notices[turn.locale].tooLarge(maxFiles, sizeText(maxBytes)) }
  }

  /** Brings the checkpoint up to date if the call that is about to run has waited for approval since. */
  async beforeCall(turn: Turn) {
    if (this.#watches.get(watchId(turn))?.readyAt !== undefined) await this.checkpoint(turn)
  }

  /** Records what a call did, if it asked for a checkpoint. */
  async afterCall(turn: Turn) {
    const watch = this.#watches.get(watchId(turn))
    if (watch?.readyAt === undefined) return
    watch.readyAt = undefined
    const record = async (archive: Archive) => {
      const wasCovered = watch.tree && watch.verdict?.covered
      const isCovered = watch.tree && (await this.#scan(archive, turn, watch, false)).covered
      if (!wasCovered || !isCovered)
        archive.add(changeId(turn), this.#origin(turn), { commands: 'uncovered' })
    }
    await this.archives.use(turn.audience, record).catch((error) => {
      this.#log.warn(`What a command changed could not be recorded for /undo. ${explain(error)}`)
    })
  }

  /** Records what has changed since a turn's last command, and lets go of its checkpoint. */
  async endTurn(turn: Turn, wasInCall: boolean) {
    const id = watchId(turn)
    if (wasInCall) await this.afterCall(turn)
    const watch = this.#watches.get(id)
    this.#watches.delete(id)
    if (watch?.tree) {
      await this.archives.use(turn.audience, async (archive) => {
        await this.#scan(archive, turn, watch, true)
        const folder = scanned(await reachOf(this.layout, turn))
        if (watch.tree && !(watch.stored && isSameTree(watch.stored, watch.tree)))
          archive.saveTree(folder, watch.tree)
        archive.dropCheckpoint(id)
        const change = archive.change(id)
        if (change?.steps.length === 0 && change.children.length === 0 && change.commands === 'covered')
          archive.remove(change)
      })
    }
    await this.archives.pruneIfDue()
  }

  /** Completes the change of a turn that a crash cut short. Who made each step can no longer be told. */
  async recover(archive: Archive, change: Change, scope: Scope): Promise<Change> {
    let all = change.steps
    for (const { id, tags } of [...change.children, { id: change.id, tags: {} }]) {
      const known = !this.#watches.has(id) && archive.checkpoint(id)
      if (!known) continue
      const reach = await reachOf(this.layout, { ...scope, project: change.project, tags })
      const scanning = {
        reach,
        contents: archive.contents,
        known,
        limits: this.#settings,
        pace: pacer(scope.signal),
      }
      const steps = stepsBetween(known, (await scan(scanning)) ?? (await scanKnown(scanning)), true)
      archive.add(change.id, change, { steps })
      archive.dropCheckpoint(id)
      all = all.concat(steps)
    }
    return { ...change, steps: all }
  }
}
