import { sleep, untilAborted } from '../abort.js'
import type { ModelChoice } from '../contracts/message.js'
import { type Delta, type ModelReply, type ModelRequest, noUsage } from '../contracts/provider.js'
import type { Scope } from '../contracts/scope.js'
import { HutchError, isHutchError } from '../errors.js'
import type { Host } from '../host/host.js'
import { notices } from '../notices.js'
import { chooseModel, findProvider } from './choose-model.js'
import { pairCalls } from './pairing.js'
import type { ShownText } from './shown-text.js'

/** The pauses before each retry. They are short enough that a dead endpoint is reported within three seconds. */
const pausesMs = [200, 400, 800]
/** A provider that asks for a longer pause is given up on. */
const longestPauseMs = 30_000
const maxRebuilds = 8

/** One question to a model. */
export interface ModelCall {
  scope: Scope
  choice: ModelChoice
  /** Called for each attempt, since the session may change in between. */
  build(choice: ModelChoice): ModelRequest
  /** Missing if nobody watches the answer arrive. */
  shown?: ShownText
  notify?(text: string): void
  /** Removes the pictures that a provider has refused. False if there were none. */
  dropImages?(): boolean
}

/** Plain JavaScript may leave these out. The log counts a step by its usage, so without one a turn would never end. */
function withDefaults({ message, finish, usage }: ModelReply): ModelReply {
  return {
    message: { ...message, text: message.text ?? '' },
    finish: finish ?? 'stop',
    usage: { ...noUsage, ...usage },
  }
}

async function attempt(
  host: Host,
  { scope, build, shown }: ModelCall,
  choice: ModelChoice,
): Promise<ModelReply> {
  const built = build(choice)
  const continuation = shown?.begin() ?? []
  const asked = continuation.length > 0 ? { ...built, messages: [...built.messages, ...continuation] } : built
  const verdict = await host.hooks.run('modelRequest', asked, scope)
  scope.signal.throwIfAborted()
  if (verdict.denied !== undefined) throw new HutchError('denied', verdict.denied)

  const wrapped = await host.hooks.around('model', verdict.value, scope, async (request) => {
    const provider = findProvider(host.registry, request.provider)
    const { signal } = scope
    let live = true
    let begun = false
    const emit = (delta: Delta) => {
      begun = true
      if (live && delta.text) shown?.add(delta)
    }
    try {
      const whole = { ...request, messages: pairCalls(request.messages) }
      const answer = withDefaults(await untilAborted(provider.complete(whole, { signal, emit }), signal))
      answer.message.by = { provider: provider.name, model: request.model }
      return answer
    } catch (error) {
      if (begun && isHutchError(error)) error.midAnswer = true
      throw error
    } finally {
      live = false
    }
  })
  const reply = withDefaults(wrapped)
  if (shown) reply.message.text = shown.end(reply.message.text)
  return reply
}

async function withRetries(host: Host, call: ModelCall, choice: ModelChoice): Promise<ModelReply> {
  const { scope } = call
  let retries = 0
  let rebuilds = 0
  for (;;) {
    try {
      return await attempt(host, call, choice)
    } catch (error) {
      scope.signal.throwIfAborted()
      if (!isHutchError(error)) throw error
      if (error.code === 'request_stale' && rebuilds++ < maxRebuilds) continue
      if (error.code === 'image_rejected' && call.dropImages?.()) continue
      const pause = pausesMs[retries++]
      if (!error.retryable || pause === undefined || (error.retryAfterMs ?? 0) > longestPauseMs) throw error
      // One notice is enough, and an endpoint that is simply down gets none before its error.
      if (retries === 1 && error.code !== 'provider_unreachable') {
        call.notify?.(notices[scope.locale].retrying(error.message))
      }
      await sleep(
        host.service('clock'),
        (error.retryAfterMs ?? 0) + pause * (0.75 + Math.random() / 4),
        scope.signal,
      )
    }
  }
}

/** Asks a model, with retries, and then each of the agent's fallbacks. */
export async function callModel(host: Host, call: ModelCall): Promise<ModelReply> {
  const { agent, locale } = call.scope
  let { choice } = call
  for (let failures = 0; ; failures++) {
    try {
      return await withRetries(host, call, choice)
    } catch (error) {
      const fallback = agent.fallbacks?.[failures]
      if (!fallback || !isHutchError(error) || !error.code.startsWith('provider_')) throw error
      choice = chooseModel(host.registry, agent, fallback)
      call.notify?.(notices[locale].failingOver(error.message, `${choice.provider}/${choice.model}`))
    }
  }
}
