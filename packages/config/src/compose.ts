import { dirname, join } from 'node:path'
import {
  type Agent,
  explain,
  HutchError,
  isHutchError,
  type PluginInstance,
  type PluginLike,
  toInstances,
} from '@hutch/core'
import { type AgentKeys, agentKeysOf, readAgent } from './agents.js'
import type { ConfigDocument, Settings } from './document.js'
import { dormant } from './dormant.js'
import { checkSwitchedOff, type Entry, entriesOf } from './entries.js'
import { secretsFile } from './environment.js'
import type { Environment } from './files/variables.js'
import { type Found, findPlugin, missingPlugin, type Places } from './find-plugin.js'
import { checkUnfilled, fillSettings } from './settings.js'

/** What is wrong with one entry of a config. */
export interface Problem {
  source: string
  error: HutchError
  /** It fails only once the entry is used. */
  dormant?: boolean
}

/** What a config comes to. An entry with a problem is left out. */
export interface Composition {
  plugins: PluginInstance[]
  agents: Agent[]
  problems: Problem[]
}

/** A problem, from whatever was thrown for the entry at `source`. */
export function toProblem(source: string, thrown: unknown): Problem {
  if (isHutchError(thrown)) return { source, error: thrown }
  const details = { cause: thrown, hint: 'Fix it, or switch it off.' }
  return { source, error: new HutchError('plugin_failed', `${source}: ${explain(thrown)}`, details) }
}

function instantiate(exported: unknown, settings: unknown, { source, preset }: Entry): PluginInstance[] {
  if (typeof exported === 'function')
    return toInstances(exported(settings) ?? { source }).map((made) => ({ ...made, source, preset }))
  if (Array.isArray(exported)) return toInstances(exported).map((made) => ({ ...made, source, preset }))
  if (exported === undefined) {
    throw new HutchError('plugin_invalid', `${source}: It has no default export.`, {
      hint: 'Write `export default { name, setup(ctx) { … } }`.',
    })
  }
  const own = (exported as PluginInstance | null)?.settings as Settings | undefined
  return toInstances({
    ...exported,
    settings: { ...own, ...(settings as Settings) },
    source,
    preset,
  } as PluginLike)
}

/** Keeps the agent's tools from reading the secrets, and from changing unasked the code that is run next time. */
function shield(workspace: PluginInstance, { file, home }: Places, code: string[]): PluginInstance {
  const settings = (workspace.settings ?? {}) as Settings
  const add = (listed: unknown = [], ...paths: string[]) =>
    Array.isArray(listed) ? [...listed, ...paths] : listed
  const hidden = add(settings.hidden, file, secretsFile(home))
  const guarded = add(settings.protected, join(dirname(file), 'node_modules'), ...code)
  return { ...workspace, settings: { ...settings, hidden, protected: guarded } }
}

/** A starter's keys stay valid while it is off or broken. It is imported for them only if some key is unknown. */
async function knownKeys(
  { agents = [] }: ConfigDocument,
  loaded: PluginInstance[],
  { catalogue }: Places,
): Promise<AgentKeys> {
  const keys = agentKeysOf(loaded)
  if (agents.flatMap(Object.keys).every((key) => Object.hasOwn(keys, key))) return keys
  const starters = Object.values(catalogue).filter(({ kind }) => kind === 'starter')
  const exported = await Promise.all(starters.map(async ({ load }) => (await load()).default))
  return agentKeysOf([...toInstances(exported as PluginLike), ...loaded])
}

/** Loads the plugins that a config names, and gives each its settings. */
export async function compose(
  document: ConfigDocument,
  places: Places,
  env: Environment,
): Promise<Composition> {
  const problems: Problem[] = []
  const code = new Set<string>()
  const standIns: PluginInstance[] = []

  async function load(entry: Entry): Promise<PluginInstance[]> {
    const { kind, source, settings } = entry
    const name = entry.plugin()
    const found: Found | undefined = findPlugin(name, places)
    if (!found) throw missingPlugin(name, source, places)
    if (found.path) code.add(found.path)
    const { default: exported } = await found.load(source)
    const schemaOf = (given: unknown) => instantiate(exported, given, entry)[0]?.config
    try {
      return instantiate(exported, fillSettings(settings, env, source, schemaOf), entry)
    } catch (error) {
      if (!isHutchError(error, 'variable_unset')) throw error
      const [unfilled] = instantiate(exported, settings, entry)
      await checkUnfilled(unfilled?.config, settings, source)
      if (kind === 'plugin') throw error
      problems.push({ source, error, dormant: true })
      return [{ ...dormant(kind, String(settings.name), source, error), agentKeys: unfilled?.agentKeys }]
    }
  }

  async function agentOf(written: Settings & { name: string }, keys: AgentKeys): Promise<Agent[]> {
    const { name } = written
    const source = `agents.${name}`
    try {
      return [await readAgent(written, keys, env)]
    } catch (error) {
      if (!isHutchError(error, 'variable_unset')) throw error
      problems.push({ source, error, dormant: true })
      standIns.push(dormant('agent', name, source, error))
      // It keeps its chats, which would otherwise fall to an agent that was never meant for them.
      return [{ name, binding: written.binding } as Agent]
    }
  }

  const noting = (source: string) => (thrown: unknown) => {
    problems.push(toProblem(source, thrown))
    return []
  }
  const entries = entriesOf(document, places, env)
  const loaded = await Promise.all(entries.map((entry) => load(entry).catch(noting(entry.source))))
  const keys = await knownKeys(document, loaded.flat(), places)
  const agents = await Promise.all(
    (document.agents ?? []).map((agent) => agentOf(agent, keys).catch(noting(`agents.${agent.name}`))),
  )
  try {
    checkSwitchedOff(document, places)
  } catch (error) {
    noting('plugins')(error)
  }
  const plugins = [...standIns, ...loaded.flat()].map((plugin) =>
    plugin.source === 'plugins.workspace' ? shield(plugin, places, [...code]) : plugin,
  )
  return { plugins, agents: agents.flat(), problems }
}
