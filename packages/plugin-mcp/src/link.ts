import { explain, HutchError, isHutchError, type ToolOutput, untilAborted } from '@hutch/core'
import { maskSecrets } from '@hutch/text/secrets'
import { getDefaultEnvironment } from '@modelcontextprotocol/sdk/client/stdio.js'
import { ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js'
import { type Catalogue, readCatalogue } from './catalogue.js'
import { Connection } from './connection.js'
import { followProgress } from './progress.js'
import { toOutput } from './results.js'
import type { Calling } from './service.js'
import type { Setup } from './settings.js'
import type { Target } from './variables.js'

const quietSeconds = 120
const longestSeconds = 3600

/** What a link tells and asks its holder. */
export interface LinkHooks {
  /** Throws if the server may not be started now. */
  beforeStart?(): Promise<void>
  /** Its tools may differ from those last listed. */
  changed?(): void
}

const codeOf = (error: unknown) => (error as { code?: unknown } | undefined)?.code
const isRefusedPost = (error: unknown) => [400, 404, 405].includes(Number(codeOf(error)))

/** A server that is connected when it is needed, and again whenever its connection has been lost. */
export class Link {
  readonly #setup: Setup
  readonly #target: Target
  readonly #hooks: LinkHooks
  readonly #open = new Set<Connection>()
  #current?: Connection
  #starting?: Promise<Connection>
  #closed = false

  constructor(setup: Setup, target: Target, hooks: LinkHooks = {}) {
    this.#setup = setup
    this.#hooks = hooks
    const inherited = setup.ctx.services.sandbox?.environment() ?? getDefaultEnvironment()
    this.#target = { ...target, env: { ...inherited, ...target.env } }
  }

  get connected(): boolean {
    return this.#current?.usable ?? false
  }

  #fail(what: string, cause: unknown, hint?: string): HutchError {
    if (isHutchError(cause)) return cause
    const { name, secrets } = this.#target
    const said = cause === undefined ? '' : `: ${explain(cause) || codeOf(cause)}`
    const why = maskSecrets(said, secrets)
      .replace(/[\s\p{C}]+/gu, ' ')
      .slice(0, 600)
      .replace(/[. ]+$/, '')
    return new HutchError('mcp_failed', `The MCP server "${name}" ${what}${why}.`, { hint })
  }

  async #shakeHands(target: Target): Promise<Connection> {
    if (this.#closed) throw new Error('it was closed')
    const connection: Connection = new Connection(target, {
      toolsChanged: () => this.#hooks.changed?.(),
      closed: () => this.#open.delete(connection),
    })
    this.#open.add(connection)
    await connection.start()
    return connection
  }

  async #start(): Promise<Connection> {
    const target = this.#target
    await this.#hooks.beforeStart?.()
    try {
      this.#current = await this.#shakeHands(target).catch((error): Promise<Connection> => {
        if (target.transport !== 'http' || !isRefusedPost(error)) throw error
        return this.#shakeHands({ ...target, transport: 'sse' }).catch((second) =>
          Promise.reject<Connection>(isHutchError(second) ? second : error),
        )
      })
    } catch (cause) {
      const stdio = target.transport === 'stdio'
      throw this.#fail(
        stdio ? 'did not start' : 'cannot be reached',
        cause,
        stdio ? undefined : 'Check its `url`, and that it is running.',
      )
    }
    this.#hooks.changed?.()
    return this.#current
  }

  async connect(): Promise<Connection> {
    if (this.#current?.usable) return this.#current
    this.#starting ??= this.#start().finally(() => {
      this.#starting = undefined
    })
    return this.#starting
  }

  /** Makes a request. One that is not `harmless` is sent again only if the server cannot have acted on it. */
  async request(method: string, params: Record<string, unknown>, calling?: Calling, harmless = true) {
    const { name, toolTimeout } = this.#target
    const progress = followProgress(name, calling)
    const limits =
      toolTimeout && calling
        ? { timeout: toolTimeout * 1000 }
        : {
            timeout: quietSeconds * 1000,
            resetTimeoutOnProgress: true,
            maxTotalTimeout: longestSeconds * 1000,
          }
    const unknown = harmless ? '' : 'The call may or may not have taken effect: check before repeating it. '
    const options = { ...limits, signal: calling?.signal, onprogress: calling && progress.report }
    try {
      for (let again = false; ; again = true) {
        const connection = await (calling ? untilAborted(this.connect(), calling.signal) : this.connect())
        try {
          return await connection.request(method, params, options)
        } catch (error) {
          calling?.signal.throwIfAborted()
          const code = codeOf(error)
          if (isHutchError(error)) throw error
          if (code === ErrorCode.RequestTimeout) {
            connection.retire()
            throw this.#fail(
              `timed out after ${limits.timeout / 1000} s`,
              undefined,
              `${unknown}Its \`toolTimeout\` sets the limit.`,
            )
          }
          // Servers use the code for a closed connection for errors of their own too.
          if (error instanceof McpError && (connection.usable || code !== ErrorCode.ConnectionClosed))
            throw this.#fail('refused the request', error)
          connection.retire()
          const unread =
            isRefusedPost(error) || code === 'ECONNREFUSED' || (harmless && code === 'ECONNRESET')
          if (unread && !again) continue
          const cause = error instanceof McpError ? connection.ending : error
          throw this.#fail('was lost during the call', cause, `${unknown}The next call connects again.`)
        }
      }
    } finally {
      progress.end()
    }
  }

  async catalogue(): Promise<Catalogue> {
    return readCatalogue((await this.connect()).client, (method, params) => this.request(method, params))
  }

  /** Makes a request whose result is for the model. */
  async ask(
    method: string,
    params: Record<string, unknown>,
    calling: Calling,
    harmless: boolean,
  ): Promise<ToolOutput> {
    const result = await this.request(method, params, calling, harmless)
    return toOutput(this.#setup, result, calling)
  }

  async close(when: 'now' | 'idle' = 'now') {
    this.#closed = true
    await Promise.all(
      Array.from(this.#open, (connection) => (when === 'now' ? connection.close() : connection.retire())),
    )
  }
}
