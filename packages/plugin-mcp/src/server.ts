import { resolve } from 'node:path'
import { explain, HutchError, isHutchError, type ToolOutput } from '@hutch/core'
import type { Catalogue } from './catalogue.js'
import { within } from './limits.js'
import type { Link } from './link.js'
import type { Usable } from './servers-file.js'
import type { Calling, ServerState } from './service.js'
import type { Setup } from './settings.js'
import { trustItem } from './trust.js'
import type { Target } from './variables.js'

const { hash } = process.getBuiltinModule('node:crypto')
const { existsSync, statSync } = process.getBuiltinModule('node:fs')
const table = 'mcp.catalogues'
const version = 1
/** After a failure, turns leave a server alone for this long. A call to one of its tools always tries. */
const pauseMs = 30_000
/** After a server has kept one turn waiting in vain, no other waits for it for this long. */
const slowMs = 10 * 60_000
/** The least time between two listings that a server asks for. */
const relistMs = 200

type Cached = { version: number; launch: string; catalogue?: Catalogue; slowAt?: number }

/** When the scripts that a command names were last saved. Whoever is writing a server expects its new tools. */
function scriptTimes({ argv, cwd }: Target) {
  const scripts = argv.filter((word) => /\.([cm]?[jt]s|py)$/.test(word)).map((word) => resolve(cwd, word))
  return scripts.map((script) => existsSync(script) && statSync(script).mtimeMs)
}

/** Whether a server may start. The home's always may. */
export async function isTrusted({ ctx }: Setup, listed: Usable): Promise<boolean> {
  return listed.scope === 'home' || ((await ctx.services.access?.isTrusted(trustItem(listed))) ?? false)
}

/** A configured server, shared by all sessions. It knows its tools from the last time, and runs only when needed. */
export class Server {
  listed: Usable
  readonly target: Target
  catalogue?: Catalogue
  failure?: unknown
  /** Settles once what was cached has been read. */
  readonly recalled: Promise<void>
  readonly #setup: Setup
  readonly #changed: () => void
  readonly #cached: { key: string; launch: string }
  #loading?: Promise<Link>
  #link?: Link
  #listing?: Promise<void>
  #outdated = false
  #failedAt = 0
  #slowAt = 0
  #closed = false

  constructor(setup: Setup, listed: Usable, target: Target, changed: () => void) {
    this.listed = listed
    this.target = target
    this.#setup = setup
    this.#changed = changed
    const launch = hash(
      'sha256',
      JSON.stringify({ ...target, toolTimeout: undefined, edited: scriptTimes(target) }),
    )
    this.#cached = { key: hash('sha256', `${listed.file}#${listed.name}`), launch }
    this.recalled = setup.ctx.services.store.records.get<Cached>(table, this.#cached.key).then((row) => {
      if (row?.value.version !== version || row.value.launch !== launch) return
      this.catalogue = row.value.catalogue
      this.#slowAt = row.value.slowAt ?? 0
    })
  }

  get state(): ServerState {
    if (this.failure) return isHutchError(this.failure, 'login_needed') ? 'needs_login' : 'failed'
    if (this.#link?.connected) return 'connected'
    return this.#listing ? 'starting' : 'idle'
  }

  async #remember(part: Partial<Cached>) {
    const { key, launch } = this.#cached
    const { services, log } = this.#setup.ctx
    await services.store
      .commit([{ op: 'put', table, key, value: { version, launch, ...part } }])
      .catch((error) => log.warn(`The tools of ${this.listed.name} were not cached: ${explain(error)}`))
  }

  async #load(): Promise<Link> {
    const { Link } = await import('./link.js')
    const { target } = this
    const account =
      target.transport === 'stdio' ? undefined : (await import('./login.js')).accountOf(this.#setup, this)
    // A project's server runs as it would from the user's shell, in any virtual environment that is active.
    const { PATH } = process.env
    const env = this.listed.scope === 'project' && PATH ? { PATH, ...target.env } : target.env
    this.#link = new Link(
      this.#setup,
      { ...target, env, fetch: account?.fetch },
      {
        beforeStart: async () => {
          if (this.#closed)
            throw new HutchError(
              'mcp_failed',
              `The MCP server "${target.name}" has been switched off or changed.`,
            )
          // Its files may have been edited since the turn began, by the model too.
          if (await isTrusted(this.#setup, this.listed)) return
          throw new HutchError(
            'mcp_untrusted',
            `The MCP server "${target.name}" has changed since it was trusted.`,
            {
              hint: 'See `hutch trust list`.',
            },
          )
        },
        changed: () => void this.refresh(),
      },
    )
    return this.#link
  }

  #connect(): Promise<Link> {
    this.#loading ??= this.#load()
    return this.#loading
  }

  async #list() {
    try {
      const link = await this.#connect()
      await link.connect()
      this.#outdated = false
      const catalogue = await link.catalogue()
      this.failure = undefined
      if (this.#closed || JSON.stringify(catalogue) === JSON.stringify(this.catalogue)) return
      this.catalogue = catalogue
      this.#changed()
      await this.#remember({ catalogue })
    } catch (error) {
      this.#outdated = false
      if (this.#closed) return
      this.failure = error
      this.#failedAt = Date.now()
    }
  }

  /** Connects, and lists its tools anew. It never rejects: `failure` says what went wrong. */
  refresh(): Promise<void> {
    this.#outdated = true
    this.#listing ??= this.#list().finally(() => {
      this.#listing = undefined
      if (this.#outdated)
        setTimeout(() => this.#outdated && !this.#closed && this.refresh(), relistMs).unref()
    })
    return this.#listing
  }

  /** Learns its tools if they are not known, waiting for no longer than `ms`. */
  async discover(ms: number) {
    if (this.catalogue) return
    const needsLogin = this.state === 'needs_login'
    // A login in another process should count from the next turn.
    if (!needsLogin && Date.now() - this.#failedAt < pauseMs) return
    const listing = this.#listing ?? this.refresh()
    if (Date.now() - this.#slowAt < slowMs || (await within(listing, ms)) || this.catalogue) return
    this.#slowAt = Date.now()
    await this.#remember({ slowAt: this.#slowAt })
  }

  async ask(
    method: string,
    params: Record<string, unknown>,
    calling: Calling,
    harmless = true,
  ): Promise<ToolOutput> {
    const link = await this.#connect()
    try {
      const output = await link.ask(method, params, calling, harmless)
      this.failure = undefined
      // The model's next step should see the tools that this call has brought.
      if (this.#outdated || this.#listing) await within(this.#listing ?? this.refresh(), 1000)
      return output
    } catch (error) {
      if (!calling.signal.aborted && (!link.connected || isHutchError(error, 'login_needed')))
        this.failure = error
      throw error
    }
  }

  /** Ends it, at once or when the calls under way have ended. */
  async close(when: 'now' | 'idle') {
    this.#closed = true
    await (await this.#loading)?.close(when)
  }
}
