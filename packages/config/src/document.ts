import { HutchError, type Schema, suggest, validate } from '@hutch/core'
import { isRecord } from './files/jsonc.js'

/** The keys of a config file. */
export const sections = ['providers', 'agents', 'channels', 'plugins']

/** The sections that are lists, whose entries go by their `name`. */
export const namedLists = ['agents', 'channels']

/** What a plugin is given. Its own schema checks it. */
export type Settings = Record<string, unknown>

/** A config file, as far as its shape does not depend on plugins. */
export interface ConfigDocument {
  providers?: Record<string, Settings>
  agents?: (Settings & { name: string })[]
  channels?: { name: string; account: Record<string, Settings> }[]
  plugins?: Record<string, Settings | boolean>
}

function refuse(path: string, problem: string, hint: string): never {
  throw new HutchError('config_invalid', `${path}: ${problem}`, { hint })
}

function checkKeys(value: object, known: string[], prefix: string, otherwise = '') {
  const key = Object.keys(value).find((other) => !known.includes(other))
  if (key !== undefined) refuse(prefix + key, 'Unknown key.', `${suggest(key, known)} ${otherwise}`.trim())
}

function checkEntries(value: unknown, path: string, switches = false) {
  if (!isRecord(value)) refuse(path, 'It must be an object.', 'Write it as { "name": { … } }.')
  for (const [name, settings] of Object.entries(value)) {
    if (isRecord(settings) || (switches && typeof settings === 'boolean')) continue
    refuse(
      `${path}.${name}`,
      'It must be an object of settings.',
      `Write it as { … }${switches ? ', or false' : ''}.`,
    )
  }
}

function checkList(value: unknown, path: string): Settings[] {
  const hint = 'Write it as [{ "name": "…", … }].'
  if (!Array.isArray(value)) refuse(path, 'It must be a list.', hint)
  const index = value.findIndex((entry) => !isRecord(entry) || typeof entry.name !== 'string')
  return index < 0 ? value : refuse(`${path}.${index}`, 'It needs a name.', hint)
}

/** Checks the shape of a parsed config. It is done by hand, because building a schema would slow every start. */
export function toDocument(parsed: Record<string, unknown>): ConfigDocument {
  const document: Record<string, unknown> = Object.fromEntries(
    Object.entries(parsed).filter(([key, value]) => key !== '$schema' && value !== null),
  )
  checkKeys(document, sections, '')
  checkEntries(document.providers ?? {}, 'providers')
  checkEntries(document.plugins ?? {}, 'plugins', true)
  checkList(document.agents ?? [], 'agents')
  for (const channel of checkList(document.channels ?? [], 'channels')) {
    const path = `channels.${channel.name}`
    checkKeys(channel, ['name', 'account'], `${path}.`, 'Settings go under account.default.')
    checkEntries(channel.account, `${path}.account`)
  }
  return document
}

/** A value that fits `schema`. An error names its place under `source`. */
export async function checked<Value>(schema: Schema<Value>, value: unknown, source: string): Promise<Value> {
  const result = await validate(schema, value, source)
  if (result.problems !== undefined) throw new HutchError('config_invalid', result.problems)
  return result.value
}
