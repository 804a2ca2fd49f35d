import { type Message, type ModelChoice, type ModelRequest, type Provider, userText } from '@hutch/core'
import {
  adaptSchema,
  encodeBody,
  exchange,
  historyEncoder,
  isOwn,
  isRefusal,
  outputLimit,
  toolsEncoder,
} from '@hutch/transport/model'
import type { Endpoint } from '@hutch/transport/settings'
import type { FunctionTool, ResponseInputItem } from 'openai/resources/responses/responses'
import type { Client } from './client.js'
import { dataUrl } from './pictures.js'
import { ResponsesAssembler, type ResponsesNative } from './responses-assembler.js'

/** The API refuses a lower limit. */
const leastOutput = 16

function toItems(message: Message, choice: ModelChoice, unreadable: WeakSet<object>): ResponseInputItem[] {
  if (message.role === 'assistant') {
    const native = isOwn(message, choice) ? (message.native as ResponsesNative | undefined) : undefined
    const said = message.text
      ? [{ role: 'assistant' as const, content: message.text, phase: native?.phase }]
      : []
    const calls = (message.toolCalls ?? []).map(({ id, name, args }) => ({
      type: 'function_call' as const,
      call_id: id,
      name,
      arguments: JSON.stringify(args),
    }))
    // Reasoning that led to nothing is refused.
    if (said.length + calls.length === 0) return []
    return [...(native && !unreadable.has(native) ? (native.reasoning ?? []) : []), ...said, ...calls]
  }
  const text = message.role === 'user' ? userText(message) : message.text
  const pictures = (message.images ?? []).map((image) => ({
    type: 'input_image' as const,
    image_url: dataUrl(image),
    detail: 'auto' as const,
  }))
  const content = pictures.length > 0 ? [{ type: 'input_text' as const, text }, ...pictures] : text
  if (message.role === 'user') return [{ role: 'user', content }]
  return [{ type: 'function_call_output', call_id: message.callId, output: content }]
}

/** Calls one model over the Responses API. OpenAI stores nothing: the reasoning travels encrypted in the session. */
export function responsesModel(
  client: Client,
  endpoint: Endpoint,
  model: string,
  reasons: boolean,
): Provider['complete'] {
  const { enableThinking, temperature } = endpoint
  const choice = { provider: endpoint.name, model }
  const unreadable = new WeakSet<object>()
  const newEncoder = () => historyEncoder(/^[\w-]{1,64}$/, (message) => toItems(message, choice, unreadable))
  let encodeHistory = newEncoder()
  const encodeTools = toolsEncoder(
    // Left to itself this API is strict, which makes every optional argument required.
    ({ name, description, parameters }): FunctionTool => ({
      type: 'function',
      name,
      description,
      parameters: adaptSchema(parameters),
      strict: false,
    }),
  )
  /** Some models cannot stop reasoning, and are asked for little of it instead. */
  let leastEffort = 'none'
  /** Only a verified organisation may see summaries of the reasoning. */
  let summary: 'auto' | undefined = 'auto'

  function forgetReasoning(messages: readonly Message[]) {
    for (const message of messages)
      if (message.role === 'assistant' && message.native) unreadable.add(Object(message.native))
    encodeHistory = newEncoder()
  }

  function encode(request: ModelRequest): string {
    const limit = outputLimit(request, endpoint)
    const reasoning = enableThinking ? { effort: 'medium', summary } : { effort: leastEffort }
    const unthinking = enableThinking === false && leastEffort === 'none'
    const fields = {
      model,
      stream: true,
      store: false,
      include: reasons || enableThinking ? ['reasoning.encrypted_content'] : undefined,
      reasoning: enableThinking === undefined ? undefined : reasoning,
      temperature: reasons && !unthinking ? undefined : temperature,
      max_output_tokens: limit && Math.max(leastOutput, limit),
      instructions: request.system || undefined,
    }
    return encodeBody(
      fields,
      { tools: encodeTools(request.tools), input: encodeHistory(request.messages) },
      endpoint,
    )
  }

  return async (request, { signal, emit }) => {
    for (let body = encode(request); ; ) {
      try {
        const assembler = new ResponsesAssembler(emit)
        return await exchange({ client, endpoint, request, signal, path: '/responses', body, assembler })
      } catch (error) {
        if (isRefusal(error, /'none' is not supported/)) leastEffort = 'low'
        else if (isRefusal(error, /reasoning.summar/)) summary = undefined
        // Reasoning is encrypted for one organisation, so a new key can make it unreadable.
        else if (isRefusal(error, /encrypted.content|of type 'reasoning'/i)) forgetReasoning(request.messages)
        else throw error
        const mended = encode(request)
        if (mended === body) throw error
        body = mended
      }
    }
  }
}
