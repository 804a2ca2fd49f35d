import { configService, editConfig, inspectConfig, type Problem, variablesOf } from '@hutch/config'
import { isRecord, maskSecrets, type Path } from '@hutch/config/files'
import { explain, HutchError } from '@hutch/core'
import { presets } from '@hutch/transport/presets'
import { show, toPath, unset } from '../care/config.js'
import { type Invocation, withBot } from '../invocation.js'
import { Draft } from '../onboard/draft.js'
import { run as onboard } from '../onboard/index.js'
import { askForWord } from '../onboard/model-step.js'

export { run as runDoctor } from '../care/doctor.js'
export { run as listPlugins } from '../plugin/list.js'

export const showConfig = show.run
export const unsetConfig = unset.run

const masked = String(maskSecrets('any', ['key']))
const notesOf = (problems: Problem[]) => problems.map(({ error }) => explain(error))

/** `value` as it is written down: with a reference for each secret, and the old one where a client sent the mask back. */
function withReferences(draft: Draft, value: unknown, path: Path, isSecret: boolean): unknown {
  const inner = (item: unknown, key: string | number) => withReferences(draft, item, [...path, key], isSecret)
  if (Array.isArray(value)) return value.map((item, index) => inner(item, item?.name ?? index))
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item, key)]))
  if (typeof value !== 'string' || value === '' || value.includes('${')) return value
  if (!value.includes(masked))
    return isSecret || maskSecrets(value, path) !== value ? draft.keepSecret(path, value) : value
  const old = draft.written(path)
  if (maskSecrets(old, path) === value) return old
  throw new HutchError('input_invalid', `Nothing was saved. ${path.join('.')} holds the mask of a secret.`, {
    hint: 'Give the whole value, or the masked one unchanged.',
  })
}

export async function setConfig(
  given: { path: string; value: unknown; secret?: boolean; merge?: boolean },
  { config }: Invocation,
) {
  const draft = new Draft(config)
  const path = toPath(given.path)
  const value = withReferences(draft, given.value, path, given.secret ?? false)
  if (!given.merge || !isRecord(value)) draft.set(path, value)
  else for (const [key, item] of Object.entries(value)) draft.set([...path, key], item)
  const { changed } = draft
  return { path: given.path, value: maskSecrets(value, path), changed, notes: notesOf(await draft.save()) }
}

export async function setSecret({ name, value }: { name: string; value: string }, { config }: Invocation) {
  if (process.env[name]) {
    throw new HutchError('name_taken', `${name} is set in Hutch's environment, which wins over .env.`, {
      hint: 'Change it there, or choose another name.',
    })
  }
  return { name, notes: notesOf(await editConfig([], { ...config, secrets: { [name]: value } })) }
}

export const listSecrets = (_: unknown, { config }: Invocation) =>
  Object.keys(variablesOf({ ...config, env: {} }))

export const listPresets = () =>
  Object.entries(presets).map(([name, { label, style, baseURL, defaultModel, keyVariable }]) => ({
    name,
    label,
    style,
    baseURL,
    defaultModel,
    needsKey: keyVariable !== undefined,
  }))

export function listProviders(_: unknown, { config }: Invocation) {
  const service = configService(config)
  const filled = (value: unknown) => {
    try {
      return service.expand(value, 'providers')
    } catch {
      return undefined
    }
  }
  return Object.entries(service.read().providers ?? {}).map(
    ([name, { style, baseURL, defaultModel, apiKey }]) => ({
      name,
      style: style ?? presets[name]?.style ?? 'openai',
      baseURL: maskSecrets(baseURL ?? presets[name]?.baseURL),
      defaultModel: defaultModel ?? presets[name]?.defaultModel,
      hasKey: Boolean(filled(apiKey)),
    }),
  )
}

/** It reads the config anew, so that what has just been saved can be tried. */
export async function testProvider(wanted: { provider: string; model?: string }, { config }: Invocation) {
  const { bot, problems } = await inspectConfig(config)
  return withBot(bot, async () => {
    const problem = problems.find(({ source }) => source === `providers.${wanted.provider}`)
    if (problem) throw problem.error
    const choice = bot.model({ name: 'test' }, wanted)
    const began = performance.now()
    await askForWord(bot, choice)
    return { ...choice, ms: Math.round(performance.now() - began) }
  })
}

export function runSetup({ answers, ...given }: { answers?: object }, invocation: Invocation) {
  const flags = Object.entries<unknown>({ ...answers, ...given, force: true })
  // On the command line it stands for standard input, which is not the client's.
  if (flags.some(([, value]) => value === '-')) throw new HutchError('input_invalid', '"-" is no answer.')
  return onboard({ words: flags.map(([name, value]) => ({ text: `--${name}=${value}` })) }, invocation)
}
