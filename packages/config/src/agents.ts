import {
  type Agent,
  HutchError,
  inputOf,
  isHutchError,
  type PluginInstance,
  type Schema,
  suggest,
  validate,
} from '@hutch/core'
import * as z from 'zod'
import type { Settings } from './document.js'
import type { Environment } from './files/variables.js'
import { checkUnfilled, fillSettings, spelling } from './settings.js'

/** The keys that an agent may have, with their schemas. Only those that are written are built. */
export type AgentKeys = NonNullable<PluginInstance['agentKeys']>

const text = () => z.string()

const coreKeys: AgentKeys = {
  name: text,
  provider: text,
  model: text,
  fallbacks: () => z.array(z.strictObject({ provider: text().optional(), model: text().optional() })),
  instructions: text,
  maxIteration: () => z.int().positive(),
  tools: () => z.array(text()),
  locale: () => z.enum(['en', 'zh']),
}

/** Core's keys of an agent, and those that `plugins` add. */
export function agentKeysOf(plugins: readonly PluginInstance[]): AgentKeys {
  return Object.assign({}, coreKeys, ...plugins.map(({ agentKeys }) => agentKeys), coreKeys)
}

/** An agent with its variables filled in. All that is wrong with it is thrown at once, and else an unset variable. */
export async function readAgent(written: Settings, keys: AgentKeys, env: Environment): Promise<Agent> {
  const agent: Settings = {}
  const problems: string[] = []
  let unset: HutchError | undefined
  for (const [typed, value] of Object.entries(written)) {
    const key = spelling(typed, value, Object.keys(keys))
    const source = `agents.${written.name}.${key}`
    if (!Object.hasOwn(keys, key)) {
      problems.push(`${source}: Unknown key. ${suggest(key, Object.keys(keys))}`)
      continue
    }
    const schema = inputOf({ input: keys[key] }) as Schema
    try {
      const result = await validate(
        schema,
        fillSettings(value, env, source, () => schema),
        source,
      )
      if (result.problems === undefined) agent[key] = result.value
      else problems.push(result.problems)
    } catch (error) {
      if (!isHutchError(error, 'variable_unset')) throw error
      unset ??= error
      await checkUnfilled(schema, value, source)
    }
  }
  if (problems.length > 0) throw new HutchError('config_invalid', problems.join(' '))
  if (unset) throw unset
  return agent as unknown as Agent
}
