// The browser build has no loader of modules by glob, which would only slow the start.
import { asFunction, asValue, createContainer } from 'awilix/browser'
import type { Bot } from '../contracts/bot.js'
import type { Close, PluginInstance, PluginLike } from '../contracts/plugin.js'
import type { Services } from '../contracts/services.js'
import { systemClock } from '../defaults/clock.js'
import { consoleLogger } from '../defaults/logger.js'
import { createMemoryStore } from '../defaults/memory-store.js'
import { createScheduler } from '../defaults/scheduler.js'
import { explain, HutchError, isHutchError } from '../errors.js'
import { validate } from '../schema.js'
import { type AnyContext, createContext } from './context.js'
import { toInstances } from './define-plugin.js'
import { HookSet } from './hooks.js'
import { loadOrder } from './load-order.js'
import { Registry } from './registry.js'

/** A plugin whose set-up has begun. */
export interface Loaded {
  plugin: PluginInstance
  closers: Set<Close>
  ready: (() => unknown)[]
  unloading: AbortController
}

async function settingsOf(plugin: PluginInstance): Promise<unknown> {
  const settings = plugin.settings ?? {}
  if (!plugin.config) return settings
  const checked = await validate(plugin.config, settings, plugin.source ?? plugin.name)
  if (checked.problems === undefined) return checked.value
  throw new HutchError('config_invalid', checked.problems)
}

function blame(plugin: PluginInstance, cause: unknown): HutchError {
  const known = isHutchError(cause)
  const problem = `The plugin "${plugin.name}" could not start: ${known ? cause.message : explain(cause)}`
  const hint = known ? cause.hint : 'Fix it, or switch it off.'
  return new HutchError(known ? cause.code : 'plugin_failed', problem, { cause, hint })
}

/** Loads plugins, holds their services and registrations, and unloads them. */
export class Host {
  readonly registry = new Registry()
  readonly hooks = new HookSet(() => this.service('logger'))
  readonly loaded: Loaded[] = []
  readonly servers: { plugin: PluginInstance; start: Parameters<AnyContext['serve']>[0] }[] = []
  readonly #running: Close[] = []
  readonly #provided = new Set<string>()
  readonly #container = createContainer().register({
    store: asFunction(() => createMemoryStore()).singleton(),
    scheduler: asFunction(() => createScheduler()).singleton(),
    clock: asValue(systemClock),
    logger: asValue(consoleLogger),
  })

  /** Core's own services always exist, and a plugin's needs were checked before it loaded. */
  service<Name extends keyof Services>(name: Name): Services[Name] {
    return this.#container.resolve(name as string, { allowUnregistered: true })
  }

  provide<Name extends keyof Services>(name: Name, service: Services[Name]) {
    this.#container.register(name, asValue(service))
    this.#provided.add(name)
  }

  /** Loads all of the plugins, or none. */
  async load(plugins: PluginLike, bot: Bot) {
    const ordered = loadOrder(toInstances(plugins), Object.keys(this.#container.registrations))
    try {
      for (const plugin of ordered) await this.#setUp(plugin, await settingsOf(plugin), bot)
      for (const { ready } of this.loaded) for (const check of ready) await check()
    } catch (error) {
      await this.unload()
      throw error
    }
  }

  async #setUp(plugin: PluginInstance, settings: unknown, bot: Bot) {
    const loaded = { plugin, closers: new Set<Close>(), ready: [], unloading: new AbortController() }
    this.loaded.push(loaded)
    try {
      await plugin.setup(createContext(this, bot, loaded), settings)
      const owed = plugin.provides?.find((service) => !this.#provided.has(service))
      if (owed) {
        throw new HutchError('service_missing', `It did not provide "${owed}".`, {
          hint: 'Call ctx.provide in setup.',
        })
      }
    } catch (error) {
      throw blame(plugin, error)
    }
  }

  /** Starts all of the long-running work, or none. */
  async serve() {
    for (const { plugin, start } of this.servers) {
      try {
        const stop = await start()
        if (typeof stop === 'function') this.#running.push(stop)
      } catch (error) {
        await this.stopServing()
        throw blame(plugin, error)
      }
    }
  }

  stopServing(): Promise<void> {
    return this.closeAll(this.#running.splice(0))
  }

  async unload() {
    for (const { closers, unloading } of this.loaded.splice(0).reverse()) {
      unloading.abort()
      await this.closeAll([...closers])
    }
  }

  /** Runs each, last first. A failure is logged, and stops no other. */
  async closeAll(closers: Close[]) {
    for (const close of closers.reverse()) {
      try {
        await close()
      } catch (error) {
        this.service('logger').warn(`A plugin failed to close: ${explain(error)}`)
      }
    }
  }
}
