import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import type { Audience, Clock, Store } from '@hutch/core'
import { Archive } from './archive.js'
import { hashOf } from './contents.js'
import type { Limits } from './scan.js'

const format = 'v1'
const dayMs = 24 * 60 * 60 * 1000
const lockPollMs = 20
/** How many times the size of the largest checkpoint an audience's versions may take. */
const keptCheckpoints = 4

/** The plugin's `snapshots` settings. */
export interface SnapshotSettings extends Limits {
  days: number
}

/** The archives of all audiences, and their locks. */
export class Archives {
  readonly #folder: string
  readonly #settings: SnapshotSettings
  readonly #services: { store: Store; clock: Clock }
  readonly #queues = new Map<string, Promise<unknown>>()

  constructor(home: string, settings: SnapshotSettings, services: { store: Store; clock: Clock }) {
    this.#folder = join(home, 'snapshots', format)
    this.#settings = settings
    this.#services = services
  }

  /** Runs `work` as the only user of an audience's archive, in any process. */
  use<Result>(audience: Audience, work: (archive: Archive) => Promise<Result>): Promise<Result> {
    return this.#locked(hashOf(audience), work)
  }

  #locked<Result>(name: string, work: (archive: Archive) => Promise<Result>): Promise<Result> {
    const run = async () => {
      for (;;) {
        const lease = await this.#services.store.lease(`snapshots:${name}`)
        if (lease) {
          try {
            return await work(new Archive(join(this.#folder, name), this.#settings.maxBytes))
          } finally {
            await lease.release()
          }
        }
        // In real time, also where a test has stopped the bot's clock.
        await delay(lockPollMs)
      }
    }
    const result = (this.#queues.get(name) ?? Promise.resolve()).then(run)
    const settled: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.#queues.get(name) === settled && this.#queues.delete(name))
    this.#queues.set(name, settled)
    return result
  }

  get #retention() {
    const { days, maxBytes } = this.#settings
    return { since: this.#services.clock.now() - days * dayMs, maxBytes: maxBytes * keptCheckpoints }
  }

  /** Applies the retention to every audience, unless that was done in the last day. */
  async pruneIfDue() {
    if (!existsSync(this.#folder)) return
    const marker = join(this.#folder, 'pruned')
    const now = this.#services.clock.now()
    const last = existsSync(marker) ? Number(readFileSync(marker, 'utf8')) : undefined
    if (last !== undefined && Math.abs(now - last) < dayMs) return
    writeFileSync(marker, String(now), { mode: 0o600 })
    if (last === undefined) return
    for (const name of readdirSync(this.#folder)) {
      if (name !== 'pruned') await this.#locked(name, (archive) => archive.prune(this.#retention))
    }
  }

  /** Deletes all that was saved for an audience. */
  eraseAll(audience: Audience): Promise<void> {
    return this.use(audience, () =>
      rm(join(this.#folder, hashOf(audience)), { recursive: true, force: true }),
    )
  }

  /** Deletes all that was saved for a session. The scans go too, since they may hold what it wrote. */
  async erase(audience: Audience, session: string) {
    if (!existsSync(join(this.#folder, hashOf(audience)))) return
    await this.use(audience, async (archive) => {
      for await (const change of archive.changes(session)) {
        if (change.session === session || change.source === session) archive.remove(change)
      }
      await archive.prune(this.#retention, Number.POSITIVE_INFINITY)
    })
  }

  /** Resolves once no archive is in use by this process. */
  async idle() {
    await Promise.all(this.#queues.values())
  }
}
