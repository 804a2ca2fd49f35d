import { HutchError, type Schema, toJsonSchema, validate } from '@hutch/core'
import { isRecord } from './files/jsonc.js'
import { type Environment, expandVariables, referredTo } from './files/variables.js'
import { plain } from './overrides.js'

interface Shape {
  type?: string | string[]
  anyOf?: Shape[]
  properties?: Record<string, Shape>
  additionalProperties?: Shape
  items?: Shape
}

const alternatives = (shape: Shape | undefined): Shape[] =>
  shape?.anyOf?.flatMap(alternatives) ?? [shape ?? {}]

/** A key as `known` spells it, if an override made it: `BASE_URL` cannot say that it is `baseURL`. */
export function spelling(key: string, written: unknown, known: string[]): string {
  const isOverride = referredTo(written)?.startsWith('HUTCH_')
  return (isOverride && known.find((name) => plain(name) === plain(key))) || key
}

function typed(text: string, shapes: Shape[]): unknown {
  const types = shapes.flatMap(({ type }) => type ?? [])
  if (types.includes('string')) return text
  if (types.some((type) => type === 'number' || type === 'integer') && /^-?\d+(\.\d+)?$/.test(text))
    return Number(text)
  if (types.includes('boolean') && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true'
  return types.includes('array') ? text.split(',').map((item) => item.trim()) : text
}

/** Gives what came from a variable the type that the schema wants, and an override its spelling, as in `baseURL`. */
function fit(written: unknown, value: unknown, shape: Shape | undefined): unknown {
  const shapes = alternatives(shape)
  if (referredTo(written)) return typed(String(value), shapes)
  if (Array.isArray(written) && Array.isArray(value)) {
    const items = shapes.find((one) => one.items)?.items
    return value.map((item, index) => fit(written[index], item, items))
  }
  if (!isRecord(written) || !isRecord(value)) return value
  const { properties = {}, additionalProperties } = shapes.find(({ type }) => type === 'object') ?? {}
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => {
      const known = spelling(key, written[key], Object.keys(properties))
      return [known, fit(written[key], item, properties[known] ?? additionalProperties)]
    }),
  )
}

/** Whether anything but a key came from a variable. Only then is the schema read, which takes a millisecond. */
function needsFitting(written: unknown): boolean {
  if (typeof written !== 'object' || written === null) return referredTo(written) !== undefined
  return Object.entries(written).some(([key, item]) => !/^(apiKey|baseURL)$/.test(key) && needsFitting(item))
}

/** An entry's settings with their variables filled in, as the types that its schema wants. */
export function fillSettings(
  written: unknown,
  env: Environment,
  source: string,
  schemaOf: (filled: unknown) => Schema | undefined,
): unknown {
  const filled = expandVariables(written, env, source)
  const schema = needsFitting(written) && schemaOf(filled)
  if (!schema) return filled
  try {
    return fit(written, filled, toJsonSchema(schema) as Shape)
  } catch {
    // A schema with types that JSON lacks judges the text as it is.
    return filled
  }
}

/** Settings that cannot be filled in are still checked for misspelt keys. */
export async function checkUnfilled(schema: Schema | undefined, written: unknown, source: string) {
  const { problems } = schema ? await validate(schema, written, source) : {}
  if (problems?.includes('Unknown key')) throw new HutchError('config_invalid', problems)
}
