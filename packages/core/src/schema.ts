import type { Validator } from '@cfworker/json-schema'
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec'
import { explain, HutchError } from './errors.js'
import { suggest } from './suggest.js'

/** A plain JSON Schema. */
export interface JsonSchema {
  '~standard'?: undefined
  [keyword: string]: unknown
}

/** zod, any other Standard Schema, or plain JSON Schema. */
export type Schema<Value = unknown> = StandardSchemaV1<unknown, Value> | JsonSchema

/** A valid value, or what is wrong with it. */
export type Validation<Value> = { value: Value; problems?: undefined } | { problems: string }

type Issue = StandardSchemaV1.Issue

const converted = new WeakMap<object, JsonSchema>()
const validators = new WeakMap<object, Validator>()

/** The JSON Schema of what `schema` accepts. */
export function toJsonSchema(schema: Schema): JsonSchema {
  if (!schema['~standard']) return schema as JsonSchema
  let json = converted.get(schema)
  if (json) return json
  const { jsonSchema, vendor } = schema['~standard'] as Partial<StandardJSONSchemaV1.Props>
  const hint = 'Use zod 4.2 or later, another Standard JSON Schema library, or plain JSON Schema.'
  if (!jsonSchema)
    throw new HutchError('schema_invalid', `This ${vendor} schema cannot give JSON Schema.`, { hint })
  try {
    json = { ...jsonSchema.input({ target: 'draft-2020-12' }) }
  } catch (cause) {
    throw new HutchError('schema_invalid', `${explain(cause)}.`, {
      cause,
      hint: 'Use only JSON types in it.',
    })
  }
  delete json.$schema
  converted.set(schema, json)
  return json
}

/** The keys that `schema` knows at `path`, so that a misspelt one can be corrected. */
function keysAt(schema: Schema, path: readonly PropertyKey[]): string[] {
  type Node = { properties?: Record<string, Node>; items?: Node; additionalProperties?: Node; anyOf?: Node[] }
  const alternatives = (node: Node | undefined): Node[] => node?.anyOf?.flatMap(alternatives) ?? [node ?? {}]
  try {
    let nodes = alternatives(toJsonSchema(schema) as Node)
    for (const key of path) {
      nodes = nodes.flatMap((node) =>
        alternatives(node.properties?.[String(key)] ?? node.items ?? node.additionalProperties),
      )
    }
    return nodes.flatMap(({ properties = {} }) => Object.keys(properties))
  } catch {
    return []
  }
}

function locate(path: readonly PropertyKey[], problem: string): string {
  const sentence = /[.?!]$/.test(problem) ? problem : `${problem}.`
  return path.length > 0 ? `${path.join('.')}: ${sentence}` : sentence
}

/** Validators list the choices, and leave out the value that is none of them. */
function withGiven(problem: string, whole: unknown, path: readonly PropertyKey[]): string {
  const given = path.reduce((value, key) => (value as Record<PropertyKey, unknown> | undefined)?.[key], whole)
  if (given === undefined || (typeof given === 'object' && given !== null)) return problem
  const shown = typeof given === 'string' ? JSON.stringify(given.slice(0, 100)) : String(given)
  return `${locate([], problem)} It is ${shown}.`
}

/** zod says only "Invalid input" of a union. If one alternative alone has the value's type, its issues are meant. */
function unfold(issue: Issue): Issue[] {
  const { errors = [], path = [] } = issue as { errors?: (Issue & { code?: string })[][] } & Issue
  const [meant, other] = errors.filter(([first]) => first?.code !== 'invalid_type' || first.path?.length)
  if (!meant || other) return [issue]
  return meant.flatMap((inner) => unfold({ ...inner, path: [...path, ...(inner.path ?? [])] }))
}

/** The first few issues that a Standard Schema found in `value`, as sentences. */
export function problemsOf(
  issues: readonly Issue[],
  schema: Schema,
  value: unknown,
  root: string[] = [],
): string {
  const sentences = issues
    .slice(0, 10)
    .flatMap(unfold)
    .slice(0, 10)
    .flatMap((issue) => {
      const path = (issue.path ?? []).map((part) => (typeof part === 'object' ? part.key : part))
      if ('keys' in issue && Array.isArray(issue.keys)) {
        const known = keysAt(schema, path)
        const advice = (key: string) => (known.length > 0 ? suggest(key, known) : 'Remove it.')
        return issue.keys.map((key) => locate([...root, ...path, key], `Unknown key. ${advice(key)}`))
      }
      return locate(
        [...root, ...path],
        'values' in issue ? withGiven(issue.message, value, path) : issue.message,
      )
    })
  return sentences.join(' ')
}

async function plainProblems(schema: JsonSchema, value: unknown, root: string[]): Promise<string[]> {
  let validator = validators.get(schema)
  if (!validator) {
    const { Validator } = await import('@cfworker/json-schema')
    // The validator marks the schema that it is given, which may be frozen or shared.
    validator = new Validator(structuredClone(schema), '2020-12', false)
    validators.set(schema, validator)
  }
  // It also throws on `undefined`, which a caller in JavaScript may well pass for a missing field.
  const { errors } = validator.validate(JSON.parse(JSON.stringify(value ?? null)))
  return errors
    .filter(({ keyword }) => !['properties', 'items', '$ref', 'false'].includes(keyword))
    .map(({ keyword, instanceLocation, error }) => {
      const [, ...parts] = decodeURI(instanceLocation).split('/')
      const path = parts.map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'))
      const isChoice = keyword === 'enum' || keyword === 'const'
      return locate([...root, ...path], isChoice ? withGiven(error, value, path) : error)
    })
}

/** Checks `value` against any kind of schema. Each problem names its path, under `root` if there is one. */
export async function validate<Value>(
  schema: Schema<Value>,
  value: unknown,
  root?: string,
): Promise<Validation<Value>> {
  const prefix = root ? [root] : []
  const standard = schema['~standard']
  if (!standard) {
    const problems = await plainProblems(schema as JsonSchema, value, prefix)
    return problems.length > 0 ? { problems: problems.slice(0, 10).join(' ') } : { value: value as Value }
  }
  const result = await standard.validate(value)
  if (!result.issues) return { value: result.value }
  return { problems: problemsOf(result.issues, schema, value, prefix) }
}
