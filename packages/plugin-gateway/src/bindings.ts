import { type Agent, HutchError, validate } from '@hutch/core'
import { agentKeys } from './agent-keys.js'
import type { Desk } from './desk.js'
import type { Binding } from './service.js'

const bindingsOf = (agent: Agent): Binding[] => [agent.binding ?? []].flat()

const covers = ({ match }: Binding, channel: string) =>
  match.account ? channel === `${match.channel}:${match.account}` : channel.startsWith(`${match.channel}:`)

/** The agent for a chat that goes by `ids`: the one whose binding fits it most closely, or else the first unbound one. */
export function boundAgent(agents: readonly Agent[], channel: string, ids: string[]): Agent | undefined {
  let best = { agent: agents.find((agent) => bindingsOf(agent).length === 0), closeness: 0 }
  for (const agent of agents) {
    for (const binding of bindingsOf(agent)) {
      const { account, chatIds = [] } = binding.match
      if (!covers(binding, channel) || (chatIds.length > 0 && !chatIds.some((id) => ids.includes(id))))
        continue
      const closeness = 1 + (account ? 1 : 0) + (chatIds.length > 0 ? 2 : 0)
      if (closeness > best.closeness) best = { agent, closeness }
    }
  }
  return best.agent
}

/** Refuses a binding of the wrong shape, and warns of one that names no channel. */
export async function checkBindings({ bot, log }: Desk) {
  const schema = agentKeys.binding()
  for (const agent of bot.agents) {
    for (const binding of bindingsOf(agent)) {
      const { problems } = await validate(schema, binding, `agents.${agent.name}.binding`)
      if (problems !== undefined) throw new HutchError('config_invalid', problems)
      if (bot.list('channel').some(({ name }) => covers(binding, name))) continue
      log.warn(
        `The agent "${agent.name}" is bound to a channel or account that is not set up.`,
        binding.match,
      )
    }
  }
}
