import { type Bot, HutchError, suggest, type TurnEvent, type TurnResult, type Usage } from '@hutch/core'
import type { Context } from 'hono'
import { askerFor, parse } from '../asker.js'
import { jsonOf } from '../http/body.js'
import type { Visit } from '../http/door.js'
import { eventStream } from '../http/event-stream.js'
import { problemOf } from '../problem.js'
import type { Runtime } from '../runtime.js'
import { shownResult } from '../turns/follow.js'
import { openConversation } from './conversation.js'
import { inputOf, requestSchema } from './request.js'

const retrySeconds = '5'

/** The agents, as models. */
export function listModels({ agents }: Bot) {
  return {
    object: 'list',
    data: agents.map(({ name }) => ({ id: name, object: 'model', created: 0, owned_by: 'hutch' })),
  }
}

/** A bot with one agent answers to any name, since many front ends send a fixed one. */
function agentFor({ agents }: Bot, model: string | null | undefined): string | undefined {
  const names = agents.map(({ name }) => name)
  if (model && names.includes(model)) return model
  if (!model || names.length === 1) return undefined
  throw new HutchError('agent_unknown', `There is no model "${model}".`, { hint: suggest(model, names) })
}

const usageOf = ({ input, output, cacheRead }: Usage) => ({
  prompt_tokens: input,
  completion_tokens: output,
  total_tokens: input + output,
  prompt_tokens_details: { cached_tokens: cacheRead },
})

function finishOf({ status, reason }: TurnResult) {
  if (status === 'denied' || reason === 'refused') return 'content_filter'
  return reason === 'length' || reason === 'step_limit' ? 'length' : 'stop'
}

/** Whether an event shows that the model is answering now, and not later. */
const isLive = ({ type }: TurnEvent) => type === 'text' || type === 'reasoning' || type === 'toolCall'

/** `POST /v1/chat/completions`. Nobody can be asked here, so a call that needs approval is refused. */
export async function complete(runtime: Runtime, request: Request, visit: Visit, context: Context) {
  const { ctx, config } = runtime
  const body = await parse(requestSchema, await jsonOf(request, config.maxBodyBytes))
  const meta = {
    user: body.user || (body.safety_identifier ?? body.user ?? undefined),
    agent: agentFor(ctx.bot, body.model),
  }
  const asker = await askerFor(runtime, visit.bearer, meta)
  const { role, agent } = ctx.bot.scope(asker)
  // From here on, an error is told to a user of the owner's token as to any member.
  context.set('visit', { ...visit, bearer: { ...visit.bearer, role } })
  const input = inputOf(body.messages.at(-1))
  const { session, turn: id, settle } = await openConversation(ctx, asker, body.messages)
  const turn = ctx.bot.send(input, { ...asker, session, id, signal: visit.signal })
  const head = {
    id: `chatcmpl-${id}`,
    created: Math.floor(ctx.services.clock.now() / 1000),
    model: agent.name,
  }
  const events = turn[Symbol.asyncIterator]()
  const nextEvent = () =>
    events.next().then(
      ({ value }): TurnEvent | undefined => value,
      () => undefined,
    )

  async function finish(content?: string) {
    const result = await turn.result.catch(async (error) => {
      await settle(undefined, '')
      throw error
    })
    await settle(result, content ?? result.text)
    if (result.status === 'stopped') visit.signal.throwIfAborted()
    const { status, wait } = shownResult(result, { role })
    return { ...result, hutch: { status, session, turn: id, wait } }
  }

  async function* chunks(first: TurnEvent | undefined, ended?: Awaited<ReturnType<typeof finish>>) {
    const chunk = (fields: object) => ({
      data: JSON.stringify({ ...head, object: 'chat.completion.chunk', ...fields }),
    })
    const delta = (delta: object, finish_reason: string | null = null, more = {}) =>
      chunk({ choices: [{ index: 0, delta, finish_reason }], ...more })
    let content = ''
    let gap = ''
    try {
      yield delta({ role: 'assistant', content: '' })
      for (let event = first; event; event = await nextEvent()) {
        if (event.type === 'reasoning') yield delta({ reasoning_content: event.text })
        if (event.type === 'toolCall' && content) gap = '\n\n'
        if (event.type !== 'text' || !event.text) continue
        content += gap + event.text
        yield delta({ content: gap + event.text })
        gap = ''
      }
      const result = ended ?? (await finish(content))
      if (result.text && (!content || result.status === 'denied'))
        yield delta({ content: content ? `\n\n${result.text}` : result.text })
      yield delta({}, finishOf(result), { hutch: result.hutch })
      if (body.stream_options?.include_usage) yield chunk({ choices: [], usage: usageOf(result.usage) })
      yield { data: '[DONE]' }
    } catch (error) {
      yield { data: JSON.stringify({ error: problemOf(error, role, ctx.log) }) }
    }
  }

  // The status is sent only once it is known that the turn neither waits nor fails at once.
  for (let event = await nextEvent(); event; event = await nextEvent())
    if (body.stream && isLive(event)) return eventStream(context, visit, chunks(event))
  const result = await finish()
  const waits = result.status === 'waiting'
  if (body.stream && !waits) return eventStream(context, visit, chunks(undefined, result))
  const message = { role: 'assistant', content: result.text, refusal: null }
  const choices = [{ index: 0, message, logprobs: null, finish_reason: waits ? null : finishOf(result) }]
  const completion = {
    ...head,
    object: 'chat.completion',
    choices,
    usage: usageOf(result.usage),
    hutch: result.hutch,
  }
  return Response.json(completion, waits ? { status: 202, headers: { 'retry-after': retrySeconds } } : {})
}
