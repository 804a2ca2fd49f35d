import { type LoadedConfig, loadConfig, secretsFile } from '@hutch/config'
import { readText } from '@hutch/config/files'
import { type Bot, createBot, explain } from '@hutch/core'
import type {} from '@hutch/plugin-backup'
import type { Channel } from '@hutch/transport/channel'
import type { Invocation } from '../invocation.js'
import { createLog } from './log.js'
import { secretsOf } from './secrets.js'

/** Keeps one bot serving, on the last config that worked. */
export class Supervisor {
  /** Rejects if a reload has left no bot serving. */
  readonly lost: Promise<never>
  readonly #options: Invocation['config']
  readonly #secrets = new Set<string>()
  readonly #log = createLog(this.#secrets)
  #lose: (error: unknown) => void = () => {}
  #serving: { bot: Bot; config: LoadedConfig } | undefined
  /** The text of the files as they were last read. */
  #read = ''
  /** Starting, reloading and stopping take turns. */
  #busy: Promise<unknown> = Promise.resolve()
  #stopping = false

  constructor(options: Invocation['config']) {
    this.#options = options
    this.lost = new Promise((_, reject) => {
      this.#lose = reject
    })
  }

  start(): Promise<void> {
    return this.#inTurn(async () => {
      this.#read = this.#files().join('\0')
      const config = await this.#load()
      const bot = await this.#open(config)
      await this.#serve(bot, config)
      if (bot.list('channel').length === 0)
        this.#log.warn('No channel is set up. Add one with `hutch onboard`.')
      this.#log.info('The gateway is ready.', { channels: bot.list('channel').map(({ name }) => name) })
    })
  }

  reload() {
    this.#inTurn(() => this.#reload()).catch(this.#lose)
  }

  stop(): Promise<void> {
    this.#stopping = true
    return this.#inTurn(async () => {
      if (!this.#serving) return
      this.#log.info('Stopping once the running turns have ended.')
      await this.#serving.bot.close()
      this.#log.info('The gateway has stopped.')
    })
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#busy.then(work)
    this.#busy = done.catch(() => {})
    return done
  }

  #files() {
    return [readText(this.#options.file), readText(secretsFile(this.#options.home))]
  }

  async #load(): Promise<LoadedConfig> {
    const config = await loadConfig(this.#options)
    for (const secret of secretsOf(this.#options)) this.#secrets.add(secret)
    return config
  }

  async #open(config: LoadedConfig): Promise<Bot> {
    const bot = await createBot({ ...config, plugins: [this.#log.plugin, config.plugins] })
    const channels: readonly Channel[] = bot.list('channel')
    for (const secret of channels.flatMap(({ secrets = [] }) => secrets)) this.#secrets.add(secret)
    return bot
  }

  async #serve(bot: Bot, config: LoadedConfig) {
    try {
      await bot.service('restores')?.makeWay(() => this.#inTurn(() => this.#pause()).catch(this.#lose))
      await bot.serve()
    } catch (error) {
      await bot.close()
      throw error
    }
    this.#serving = { bot, config }
  }

  async #pause() {
    const old = this.#serving
    if (!old || this.#stopping) return
    this.#log.info('Pausing for a restore, once the running turns have ended.')
    this.#serving = undefined
    await old.bot.close()
    await this.#serve(await this.#open(old.config), old.config)
    this.#log.info('The gateway is serving again.')
  }

  /** The bot for the changed files, unless they have not changed. */
  async #successor() {
    const [text, secrets] = this.#files()
    const read = [text, secrets].join('\0')
    // An editor may empty or remove the file for a moment as it saves.
    if (read === this.#read || (!text?.trim() && !this.#read.startsWith('\0'))) return undefined
    this.#read = read
    const config = await this.#load()
    return { config, bot: await this.#open(config) }
  }

  async #reload() {
    const old = this.#serving
    if (!old || this.#stopping) return
    const refuse = (error: unknown) =>
      void this.#log.error(
        `The changed config was not taken, and the last good one stays in use: ${explain(error)}`,
      )
    const next = await this.#successor().catch(refuse)
    if (!next) return
    this.#log.info('The config has changed. Reloading once the running turns have ended.')
    this.#serving = undefined
    await old.bot.close()
    if (this.#stopping) return next.bot.close()
    try {
      await this.#serve(next.bot, next.config)
      this.#log.info('The config has been reloaded.')
    } catch (error) {
      await this.#serve(await this.#open(old.config), old.config)
      refuse(error)
    }
  }
}
