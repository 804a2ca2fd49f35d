import type { Action } from '../contracts/action.js'
import type { Bot } from '../contracts/bot.js'
import type { Context, Need, Registrations, Undo } from '../contracts/plugin.js'
import type { Logger, Services } from '../contracts/services.js'
import type { Tool } from '../contracts/tool.js'
import { HutchError } from '../errors.js'
import { specOf } from '../turn/toolbox.js'
import type { HookTap } from './hooks.js'
import type { Host, Loaded } from './host.js'

/** The context of any plugin. */
export type AnyContext = Context<Need, keyof Services>

/** Makes a plugin's context. All that is done through it leaves its undoing in `closers`. */
export function createContext(
  host: Host,
  bot: Bot,
  { plugin, closers, ready, unloading }: Loaded,
): AnyContext {
  const { name } = plugin

  function own(undo: Undo): Undo {
    if (unloading.signal.aborted) undo()
    else closers.add(undo)
    return () => {
      if (closers.delete(undo)) undo()
    }
  }
  const register = <Kind extends keyof Registrations>(kind: Kind, item: Registrations[Kind]) => {
    // A bad tool fails here, under its plugin's name, and not later in every request.
    if (kind === 'tool') specOf(item as Tool)
    return own(host.registry.add(kind, item, name))
  }
  const tap =
    (stage: HookTap['stage']) =>
    (hook: HookTap['hook'], run: HookTap['run'], options = {}) =>
      own(host.hooks.tap({ ...options, hook, stage, plugin: name, run }))
  const level = (level: keyof Logger) => (message: string, fields?: Record<string, unknown>) =>
    host.service('logger')[level](message, { plugin: name, ...fields })
  const needed = (plugin.needs ?? []).map((need) => need.replace('?', '') as keyof Services)

  return {
    bot,
    home: bot.home,
    services: Object.fromEntries(needed.map((need) => [need, host.service(need)])) as unknown as Services,
    log: { debug: level('debug'), info: level('info'), warn: level('warn'), error: level('error') },
    signal: unloading.signal,
    provide(service, value) {
      if (!plugin.provides?.includes(service)) {
        throw new HutchError('plugin_invalid', `It provides "${service}" without saying so.`, {
          hint: `Add "${service}" to its \`provides\`.`,
        })
      }
      host.provide(service, value)
    },
    register,
    tool: (tool) => register('tool', tool as Tool),
    action: (action) => register('action', action as Action),
    provider: (provider) => register('provider', provider),
    channel: (channel) => register('channel', channel),
    prompt(text, options = {}) {
      let label = name
      for (let count = 2; host.registry.get('prompt', label); count++) label = `${name} ${count}`
      return register('prompt', { name: options.name ?? label, order: options.order ?? 0, text })
    },
    on: tap('on'),
    guard: tap('guard'),
    observe: tap('observe'),
    wrap: (what, wrapper, options) => own(host.hooks.wrap(what, wrapper, options?.inner)),
    onReady: (check) => void ready.push(check),
    serve: (start) => void host.servers.push({ plugin, start }),
    // What a plugin opens at first use may be ready only after the unloading.
    onClose: (close) => void (unloading.signal.aborted ? host.closeAll([close]) : closers.add(close)),
  }
}
