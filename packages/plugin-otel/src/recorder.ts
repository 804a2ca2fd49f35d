import { isHutchError, type Logger, type Scope, type Usage, type Wrapper } from '@hutch/core'
import {
  type Attributes,
  context,
  metrics,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api'
import { describeMessages } from './content.js'
import type { Settings } from './settings.js'

/** The bucket bounds that the conventions advise. */
const secondBounds = Array.from({ length: 14 }, (_, power) => 0.01 * 2 ** power)
const tokenBounds = Array.from({ length: 14 }, (_, power) => 4 ** power)

const tokensOf = ({ input, output, cacheRead, cacheWrite }: Usage): Attributes => ({
  'gen_ai.usage.input_tokens': input,
  'gen_ai.usage.output_tokens': output,
  'gen_ai.usage.cache_read.input_tokens': cacheRead,
  'gen_ai.usage.cache_creation.input_tokens': cacheWrite,
})

interface Operation {
  kind: 'invoke_agent' | 'chat' | 'execute_tool'
  subject: string
  /** For the span and the metrics, so of few values. */
  labels: Attributes
  scope: Scope
}

/** The wrappers that record turns, model calls and tools. */
export async function createRecorder(config: Settings, log: Logger) {
  const own = config.endpoint
    ? (await import('./exporting.js')).exportTo(config.endpoint, config, log)
    : undefined
  const tracer = (own?.traces ?? trace).getTracer('hutch')
  const meter = (own?.metrics ?? metrics).getMeter('hutch')
  const histogram = (name: string, unit: string, explicitBucketBoundaries: number[]) =>
    meter.createHistogram(name, { unit, advice: { explicitBucketBoundaries } })
  const durations = histogram('gen_ai.client.operation.duration', 's', secondBounds)
  const tokens = histogram('gen_ai.client.token.usage', '{token}', tokenBounds)
  /** The span of each session's running turn. Parents are found here, so that no context manager is needed. */
  const turns = new Map<string | undefined, Span>()

  /** An error's message may quote what was said, so only its code is recorded. */
  async function record<Result>(
    { kind, subject, scope, ...operation }: Operation,
    work: (span: Span, fail: (type: string) => void) => Promise<Result>,
  ) {
    const labels: Attributes = { 'gen_ai.operation.name': kind, ...operation.labels }
    const parent = turns.get(kind === 'invoke_agent' ? scope.tags.parent : scope.session)
    const outer = parent ? trace.setSpan(context.active(), parent) : context.active()
    const attributes = { ...labels, 'gen_ai.conversation.id': scope.session }
    const span = tracer.startSpan(
      `${kind} ${subject}`,
      { kind: kind === 'chat' ? SpanKind.CLIENT : SpanKind.INTERNAL, attributes },
      outer,
    )
    const began = performance.now()
    const fail = (type: string) => {
      labels['error.type'] = type
      span.setAttribute('error.type', type).setStatus({ code: SpanStatusCode.ERROR })
    }
    try {
      return await context.with(trace.setSpan(outer, span), () => work(span, fail))
    } catch (error) {
      if (!isHutchError(error, 'suspended') && !scope.signal.aborted)
        fail(isHutchError(error) ? error.code : '_OTHER')
      throw error
    } finally {
      span.end()
      durations.record((performance.now() - began) / 1000, labels)
    }
  }

  const turn: Wrapper<'turn'> = (scope, next) => {
    const subject = scope.agent.name
    return record(
      { kind: 'invoke_agent', subject, labels: { 'gen_ai.agent.name': subject }, scope },
      async (span) => {
        turns.set(scope.session, span)
        const result = await next().finally(() => turns.delete(scope.session))
        span.setAttributes({
          ...tokensOf(result.usage),
          'hutch.turn.id': result.id,
          'hutch.turn.status': result.status,
        })
        return result
      },
    )
  }

  const model: Wrapper<'model'> = (request, next, scope) => {
    const labels = {
      'gen_ai.provider.name': request.provider,
      'gen_ai.request.model': request.model,
      'hutch.purpose': request.purpose,
    }
    return record({ kind: 'chat', subject: request.model, labels, scope }, async (span) => {
      span.setAttributes({ 'gen_ai.request.max_tokens': request.maxTokens })
      if (config.content) {
        span.setAttribute(
          'gen_ai.system_instructions',
          JSON.stringify([{ type: 'text', content: request.system }]),
        )
        span.setAttribute('gen_ai.input.messages', describeMessages(request.messages))
      }
      const reply = await next()
      const finish = reply.message.toolCalls?.length
        ? 'tool_call'
        : reply.finish === 'refused'
          ? 'content_filter'
          : reply.finish
      span.setAttributes({ ...tokensOf(reply.usage), 'gen_ai.response.finish_reasons': [finish] })
      if (config.content)
        span.setAttribute(
          'gen_ai.output.messages',
          describeMessages([reply.message], { finish_reason: finish }),
        )
      for (const type of ['input', 'output'] as const) {
        tokens.record(reply.usage[type], {
          ...labels,
          'gen_ai.operation.name': 'chat',
          'gen_ai.token.type': type,
        })
      }
      return reply
    })
  }

  const tool: Wrapper<'tool'> = ({ id, name, args, effect }, next, scope) =>
    record(
      { kind: 'execute_tool', subject: name, labels: { 'gen_ai.tool.name': name }, scope },
      async (span, fail) => {
        span.setAttributes({
          'gen_ai.tool.call.id': id,
          'gen_ai.tool.type': 'function',
          'hutch.tool.effect': effect,
        })
        if (config.content) span.setAttribute('gen_ai.tool.call.arguments', JSON.stringify(args))
        const outcome = await next()
        if (config.content) span.setAttribute('gen_ai.tool.call.result', outcome.text)
        if (outcome.isError) fail('tool_error')
        return outcome
      },
    )

  return { turn, model, tool, close: () => own?.close() }
}
