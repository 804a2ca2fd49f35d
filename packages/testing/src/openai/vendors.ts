import { demand } from '../wire/rules.js'

type Node = Record<string, unknown>

/** How one service's Chat Completions differ from the rest. */
export interface Vendor {
  /** The request's fields that it takes, besides the common ones. */
  fields: string[]
  /** The same for an assistant message. */
  replyFields?: string[]
  /** Whether it takes `reasoning_content` back, or requires it with each reply that calls tools. */
  reasoning?: 'taken' | 'required'
  /** It signs the first call of each reply, wants that back, and gives every call the index 0. */
  signs?: boolean
  /** It takes no pictures. */
  blind?: boolean
  /** It takes no user message right after a tool result. */
  strictTurns?: boolean
  callIds?: [RegExp, string]
  refusalStatus?: number
  wrapError?(error: object): object
  /** Checks the values of a request's fields. */
  checkFields?(body: Node): void
  /** Checks each schema inside a tool's. */
  checkSchema?(node: Node, path: string, tool: number): void
}

/** The services that the fake can stand in for. */
export const vendors = {
  generic: { fields: ['stream_options', 'max_completion_tokens', 'reasoning_effort'], reasoning: 'taken' },
  openai: {
    fields: ['stream_options', 'max_completion_tokens', 'store', 'reasoning_effort'],
    callIds: [/^.{1,40}$/, 'at most 40 characters long'],
  },
  openrouter: { fields: ['stream_options', 'reasoning'], replyFields: ['reasoning_details'] },
  deepseek: { fields: ['stream_options', 'thinking'], reasoning: 'required', blind: true },
  moonshot: {
    fields: ['stream_options', 'thinking'],
    reasoning: 'required',
    checkFields({ model, temperature = 1, thinking }) {
      demand(temperature === 1, 'invalid temperature: only 1 is allowed for this model')
      demand(
        (thinking as Node | undefined)?.type !== 'disabled' || !String(model).endsWith('-code'),
        'invalid thinking: only type=enabled is allowed for this model',
      )
    },
    checkSchema(node, path) {
      const complaint = `tools.function.parameters is not a valid moonshot flavored json schema, details: <At path '${path}': when using anyOf, type should be defined in anyOf items instead of the parent schema>`
      demand(!(node.type && node.anyOf), complaint)
    },
  },
  gemini: {
    fields: ['stream_options', 'max_completion_tokens', 'reasoning_effort'],
    signs: true,
    wrapError: (error) => [{ error }],
    checkSchema(node, path, tool) {
      const where = `tools[0].function_declarations[${tool}].parameters.${path}`
      demand(!node.$ref && !node.$defs, `Unknown name "$ref" at '${where}': Cannot find field.`)
      demand(node.type || node.anyOf || node.oneOf, `${where}: schema didn't specify the schema type field.`)
      demand(node.type !== 'array' || node.items, `${where}.items: missing field.`)
    },
  },
  groq: {
    fields: ['stream_options', 'reasoning_effort'],
    checkFields: ({ reasoning_effort }) =>
      demand(reasoning_effort !== 'none', '`reasoning_effort` must be one of `low`, `medium`, or `high`'),
  },
  mistral: {
    fields: ['reasoning_effort'],
    checkFields: ({ reasoning_effort = 'none' }) =>
      demand(
        /^(none|high)$/.test(String(reasoning_effort)),
        'reasoning_effort: supported values: high, none',
      ),
    strictTurns: true,
    callIds: [/^[a-zA-Z0-9]{9}$/, 'a-z, A-Z, 0-9, with a length of 9'],
    refusalStatus: 422,
    wrapError: (error) => ({ object: 'error', ...error }),
  },
} satisfies Record<string, Vendor>

/** Calls `check` on a schema, and on those in its properties, items and unions. */
export function walkSchema(node: Node, path: string[], check: (node: Node, path: string) => void) {
  check(node, path.join('.'))
  for (const [name, child] of Object.entries(node.properties ?? {}))
    walkSchema(child, [...path, 'properties', name], check)
  for (const keyword of ['items', 'anyOf', 'oneOf']) {
    for (const child of [node[keyword] ?? []].flat()) walkSchema(child as Node, [...path, keyword], check)
  }
}
