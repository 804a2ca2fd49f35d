import { newId } from '@hutch/core'
import { Quota } from './files/quota.js'
import { Port } from './http/port.js'
import type { ServerContext } from './service.js'
import type { Settings } from './settings.js'
import { tables } from './tables.js'
import { Tokens } from './tokens.js'
import { Turns } from './turns/turns.js'

/** Gives the runtime, which is loaded at first use. */
export type LazyRuntime = () => Promise<Runtime>

/** All that the plugin keeps while its bot lives. */
export class Runtime {
  /** Differs after each restart or reload. */
  readonly instance = newId()
  readonly ctx: ServerContext
  readonly config: Settings
  readonly tokens: Tokens
  readonly turns: Turns
  readonly quota: Quota
  readonly port: Port

  constructor(ctx: ServerContext, config: Settings) {
    this.ctx = ctx
    this.config = config
    this.tokens = new Tokens(ctx, config.token)
    this.turns = new Turns(ctx)
    this.quota = new Quota(ctx.services.store, config.maxMemberBytes)
    this.port = new Port(this)
  }

  /** Whether the first agent has a model to answer with. */
  get ready(): boolean {
    const { bot } = this.ctx
    try {
      return Boolean(bot.model(bot.scope().agent))
    } catch {
      return false
    }
  }

  /** The code is in the fragment, which a browser sends to no server and puts in no Referer. */
  async loginLink(): Promise<string> {
    return `${await this.port.ask()}/#login=${await this.tokens.loginCode()}`
  }

  /** Drops all that was derived from a session. */
  async forget(session: string) {
    const { store } = this.ctx.services
    this.turns.forget(session)
    for (const table of [tables.turns, tables.chats]) {
      const rows = await store.records.list(table, { group: session })
      if (rows.length > 0) await store.commit(rows.map(({ key }) => ({ op: 'delete', table, key })))
    }
  }

  async close() {
    await this.port.close()
    await this.turns.close()
  }
}
