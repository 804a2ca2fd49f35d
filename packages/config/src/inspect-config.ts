import {
  type Bot,
  type Context,
  createBot,
  HutchError,
  type PluginInstance,
  suggest,
  untilAborted,
} from '@hutch/core'
import { type Composition, type Problem, toProblem } from './compose.js'
import { type ConfigOptions, placesOf, readConfigText } from './config-file.js'
import { checked } from './document.js'
import { composeText } from './load-config.js'

const setupLimitMs = 10_000

/** A bot of the entries that work, and what is wrong with the others. Close the bot. */
export interface Inspection {
  bot: Bot
  problems: Problem[]
}

async function inTime<Value>(work: Promise<Value> | Value, what: string): Promise<Value> {
  const patience = new AbortController()
  const late = new HutchError('plugin_failed', `${what} took over 10 s.`, {
    hint: 'Fix it, or switch it off.',
  })
  const timer = setTimeout(() => patience.abort(late), setupLimitMs)
  try {
    return await untilAborted(Promise.resolve(work), patience.signal)
  } finally {
    clearTimeout(timer)
  }
}

/** Makes the bot again and again, each time without the plugin that failed. */
async function boot({ plugins, agents, problems }: Composition, home: string): Promise<Bot> {
  let starting: PluginInstance | undefined
  async function watch(plugin: PluginInstance, work: () => unknown) {
    starting = plugin
    await inTime(work(), 'Its setup')
    starting = undefined
  }
  const watched = plugins.map((plugin) => ({
    ...plugin,
    setup(ctx: Context, config: never) {
      const onReady = (check: () => unknown) => ctx.onReady(() => watch(plugin, check))
      return watch(plugin, () => plugin.setup({ ...ctx, onReady } as never, config))
    },
  }))
  try {
    return await createBot({ plugins: watched, agents, home })
  } catch (error) {
    // A missing or doubled service is found before any setup, and its error names the plugin.
    const named = /^The plugins? "(.+?)"|each other: (\S+)/.exec((error as Error).message)
    const culprit = starting ?? plugins.findLast(({ name }) => name === (named?.[1] ?? named?.[2]))
    if (!culprit && agents.length === 0) throw error
    problems.push(toProblem(culprit ? (culprit.source ?? culprit.name) : 'agents', error))
    const others = plugins.filter((plugin) => plugin !== culprit)
    return boot({ plugins: others, agents: culprit ? agents : [], problems }, home)
  }
}

/** Core meets a misspelt provider only when the agent is used. */
function unknownProviders(bot: Bot, problems: Problem[]): Problem[] {
  const known = bot.list('provider').map(({ name }) => name)
  const broken = (name: string) => problems.some(({ source }) => source === `providers.${name}`)
  return bot.agents.flatMap(({ name, provider, fallbacks = [] }) =>
    [provider, ...fallbacks.map((fallback) => fallback.provider)].flatMap((wanted) => {
      if (wanted === undefined || known.includes(wanted) || broken(wanted)) return []
      const hint = known.length > 0 ? suggest(wanted, known) : 'Add it under "providers".'
      const error = new HutchError('config_invalid', `agents.${name}: There is no provider "${wanted}".`, {
        hint,
      })
      return [{ source: `agents.${name}`, error }]
    }),
  )
}

/**
 * Loads as much of a config as works, for the commands that mend it. `text` stands in for the file's. A plugin that
 * guards something may be among those left out, so run no turns on this bot.
 */
export async function inspectConfig(options: ConfigOptions = {}, text?: string): Promise<Inspection> {
  const { file, home } = placesOf(options)
  const composing = (async () => composeText(text ?? readConfigText(options), options))()
  const { plugins, agents, problems } = await inTime(composing, 'Loading the plugins').catch(
    (error): Composition => ({ plugins: [], agents: [], problems: [toProblem(file, error)] }),
  )
  const valid: PluginInstance[] = []
  for (const plugin of plugins) {
    const { config, settings = {}, name, source = name } = plugin
    try {
      if (config) await checked(config, settings, source)
      valid.push(plugin)
    } catch (error) {
      problems.push(toProblem(source, error))
    }
  }
  const bot = await boot({ plugins: valid, agents, problems }, home)
  return { bot, problems: [...problems, ...unknownProviders(bot, problems)] }
}
