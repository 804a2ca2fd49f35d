import { setMaxListeners } from 'node:events'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { builtins } from './builtin/index.js'
import type { Bot, BotOptions } from './contracts/bot.js'
import type { Agent } from './contracts/scope.js'
import { HutchError } from './errors.js'
import { callAction } from './host/call-action.js'
import { Host } from './host/host.js'
import { chooseModel } from './model/choose-model.js'
import { generate } from './model/generate.js'
import { toScope } from './scope.js'
import { Sessions } from './session/sessions.js'
import { Turns } from './turn/turns.js'

/** The home folder: `$HUTCH_HOME`, or else `~/.hutch`. */
export function defaultHome(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.HUTCH_HOME?.replace(/^~(?=$|\/)/, homedir) || join(homedir(), '.hutch'))
}

function checkAgents(agents: readonly Agent[]) {
  for (const [index, { name, maxIteration = 1 }] of agents.entries()) {
    const refuse = (problem: string) => new HutchError('config_invalid', `The agent "${name}" ${problem}.`)
    // The name is part of a folder's name.
    if (!/^[\p{L}\p{N}_-]{1,64}$/u.test(name ?? ''))
      throw refuse('needs a name of letters, digits, "_" and "-"')
    if (agents.findIndex((other) => other.name === name) < index) throw refuse('is listed twice')
    if (!Number.isInteger(maxIteration) || maxIteration < 1) throw refuse('needs a maxIteration of 1 or more')
  }
}

/** Loads the plugins, and gives the bot that they make. If any fails, all are unloaded again. */
export async function createBot(options: BotOptions): Promise<Bot> {
  const agents = options.agents?.length ? options.agents : [{ name: 'main' }]
  checkAgents(agents)
  const host = new Host()
  const sessions = new Sessions(host)
  const turns = new Turns(host, sessions, agents, options.approve)
  const lifetime = new AbortController()
  // Each side call and action that brings no signal of its own listens to this one.
  setMaxListeners(0, lifetime.signal)
  let serving: Promise<void> | undefined
  let closing: Promise<void> | undefined

  async function close() {
    await serving?.catch(() => {})
    await host.stopServing()
    lifetime.abort(new HutchError('closed', 'The bot is closing.'))
    await turns.close()
    await host.unload()
  }

  const bot: Bot = {
    home: options.home ? resolve(options.home) : defaultHome(),
    agents,
    sessions,
    get plugins() {
      return host.loaded.map(({ plugin: { name, source, preset } }) => ({ name, source, preset }))
    },
    send: (input, sending) => turns.send(input, sending),
    resume: (session, resuming) => turns.resume(session, resuming),
    stop: async (session, asker) => turns.stop(session, bot.scope(asker)),
    steer: (session, input, asker) => turns.steer(session, input, bot.scope(asker)),
    call: async <Output>(name: string, input?: unknown, calling = {}) =>
      (await callAction(host.registry, name, input, bot.scope(calling), calling)) as Output,
    generate: (generating, scope = bot.scope()) => generate(host, generating, scope),
    scope: (asker = {}) => toScope(agents, asker, asker.signal ?? lifetime.signal),
    hook: async (name, value, scope) => host.hooks.run(name, value, scope),
    list: (kind) => host.registry.list(kind),
    model: (agent, choice) => chooseModel(host.registry, agent, choice),
    service: (name) => host.service(name),
    serve: () => (serving ??= host.serve()),
    close: () => (closing ??= close()),
  }
  await host.load([builtins(host.hooks, turns), options.plugins], bot)
  return bot
}
