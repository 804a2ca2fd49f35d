import {
  type AssistantMessage,
  type Image,
  type Message,
  type ModelChoice,
  type ModelRequest,
  userText,
} from '@hutch/core'
import {
  adaptSchema,
  encodeBody,
  historyEncoder,
  isOwn,
  outputLimit,
  toolsEncoder,
} from '@hutch/transport/model'
import type { Dialect } from '@hutch/transport/presets'
import type { Endpoint } from '@hutch/transport/settings'
import type { ChatCompletionMessageParam, ChatCompletionTool } from 'openai/resources/chat/completions'
import type { ChatNative } from './chat-assembler.js'
import { dataUrl } from './pictures.js'

/** What Gemini takes in place of the signature of a call that it did not make. */
const unsigned = { google: { thought_signature: 'skip_thought_signature_validator' } }

function thinkingFields({ thinkingField, effort = 'medium' }: Dialect, enabled: boolean | undefined) {
  if (enabled === undefined) return undefined
  if (thinkingField === 'thinking') return { thinking: { type: enabled ? 'enabled' : 'disabled' } }
  if (thinkingField === 'reasoning') return { reasoning: { enabled } }
  if (thinkingField === 'enable_thinking') return { enable_thinking: enabled }
  if (thinkingField === 'reasoning_effort') return { reasoning_effort: enabled ? effort : 'none' }
  return undefined
}

function fromUser(text: string, images: Image[] | undefined): ChatCompletionMessageParam {
  if (!images?.length) return { role: 'user', content: text.trim() ? text : '(empty)' }
  const pictures = images.map((image) => ({ type: 'image_url' as const, image_url: { url: dataUrl(image) } }))
  return { role: 'user', content: text.trim() ? [{ type: 'text', text }, ...pictures] : pictures }
}

function fromAssistant(message: AssistantMessage, choice: ModelChoice, dialect: Dialect) {
  const own = isOwn(message, choice)
  const nativeOf = (part: { native?: unknown }) => (own ? (part.native as ChatNative | undefined) : undefined)
  const calls = message.toolCalls?.length ? message.toolCalls : undefined
  const replayed = dialect.replayReasoning !== 'never' && message.by?.provider === choice.provider
  const reasoning = replayed ? message.reasoning : undefined
  return {
    role: 'assistant',
    content: message.text.trim() ? message.text : calls ? null : '(no answer)',
    // Moonshot counts the empty string as missing.
    reasoning_content: reasoning || (dialect.replayReasoning === 'always' ? ' ' : undefined),
    reasoning_details: nativeOf(message)?.reasoning_details,
    tool_calls: calls?.map((call, index) => ({
      id: call.id,
      type: 'function',
      function: { name: call.name, arguments: JSON.stringify(call.args) },
      extra_content:
        nativeOf(call)?.extra_content ?? (dialect.signedCalls && index === 0 ? unsigned : undefined),
    })),
  }
}

/** Makes the function that writes the body of a Chat Completions request to one model. */
export function chatEncoder(endpoint: Endpoint, model: string, dialect: Dialect) {
  const choice = { provider: endpoint.name, model }
  // Kimi needs its own ids back, however long. OpenAI takes forty characters.
  const idRule = dialect.shortCallIds
    ? /^[a-zA-Z0-9]{9}$/
    : dialect.replayReasoning === 'always'
      ? /^[\w.:-]+$/
      : /^[\w.:-]{1,40}$/
  const encodeHistory = historyEncoder(idRule, (message) => {
    if (message.role === 'user') return [fromUser(userText(message), message.images)]
    if (message.role === 'assistant') return [fromAssistant(message, choice, dialect)]
    return [{ role: 'tool', tool_call_id: message.callId, content: message.text }]
  })
  const encodeTools = toolsEncoder(
    ({ name, description, parameters }): ChatCompletionTool => ({
      type: 'function',
      function: { name, description, parameters: adaptSchema(parameters, dialect) },
    }),
  )
  const bridge = dialect.strictTurns && { role: 'assistant', content: 'I have the results.' }

  function listMessages(system: string, messages: readonly Message[]): unknown[] {
    const items: unknown[] = [system && { role: 'system', content: system }]
    let pictures: Image[] = []
    encodeHistory(messages).forEach((json, index) => {
      items.push(json)
      const message = messages[index]
      if (message?.role !== 'tool') return
      if (message.images) pictures.push(...message.images)
      const next = messages[index + 1]?.role
      if (next === 'tool') return
      if (next === 'user' || pictures.length > 0) items.push(bridge)
      // A tool message holds only text, and nothing may come between the results of one reply.
      if (pictures.length > 0) items.push(fromUser('The pictures in the tool results above:', pictures))
      pictures = []
    })
    return items
  }

  return (request: ModelRequest): string => {
    const fields = {
      model,
      stream: true,
      stream_options: dialect.streamOptions === false ? undefined : { include_usage: true },
      temperature: dialect.fixedTemperature ? undefined : endpoint.temperature,
      [dialect.maxTokensField ?? 'max_tokens']: outputLimit(request, endpoint),
      ...thinkingFields(dialect, endpoint.enableThinking),
    }
    const lists = {
      tools: encodeTools(request.tools),
      messages: listMessages(request.system, request.messages),
    }
    return encodeBody(fields, lists, endpoint)
  }
}
