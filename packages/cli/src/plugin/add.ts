import { existsSync, mkdirSync } from 'node:fs'
import { dirname, relative, resolve } from 'node:path'
import {
  configService,
  editConfig,
  findPlugin,
  isPath,
  type Settings,
  shortName,
  slipFor,
} from '@hutch/config'
import { parseJsonc, readText, valueAt } from '@hutch/config/files'
import { HutchError, isHutchError } from '@hutch/core'
import { warnOf } from '../care/config.js'
import type { Invocation } from '../invocation.js'
import { report } from '../output.js'
import { namedPlugins } from './list.js'
import { installedPackages, npmInHome } from './npm.js'

/** A path as the config holds it: from its own folder if it is inside, so that the two can be moved together. */
function configPath(typed: string, { config, project }: Invocation): string {
  const path = resolve(project, typed)
  const inside = relative(dirname(config.file), path)
  return inside.startsWith('..') ? path : `./${inside}`
}

/** The keys under `plugins` in the file itself. */
export function writtenPlugins({ config }: Invocation): Record<string, unknown> {
  return { ...(valueAt(parseJsonc(readText(config.file) ?? '', config.file), ['plugins']) as object) }
}

/** Whether a name in the config stands for `plugin`. */
export function isNameOf(plugin: string, invocation: Invocation) {
  const { config } = invocation
  const path = findPlugin(plugin, config)?.path
  return (name: string) =>
    shortName(name) === shortName(plugin) ||
    name === configPath(plugin, invocation) ||
    (path && findPlugin(name, config)?.path === path)
}

/** The entry under `providers` or `channels` that uses `plugin`, if one does. */
export function entryUsing(plugin: string, invocation: Invocation): string | undefined {
  const isSame = isNameOf(plugin, invocation)
  return namedPlugins(configService(invocation.config).read()).find(
    ([name, source]) => isSame(name) && !source.startsWith('plugins.'),
  )?.[1]
}

async function install(spec: string, home: string): Promise<string> {
  mkdirSync(home, { recursive: true, mode: 0o700 })
  const before = installedPackages(home)
  report(`Installing ${spec}…`, 'dim')
  await npmInHome('install', spec, home)
  const after = Object.entries(installedPackages(home))
  const [name] =
    after.find(([other, wanted]) => before[other] !== wanted) ??
    after.find(
      ([other, wanted]) =>
        spec.startsWith(`${other}@`) ||
        spec === wanted ||
        spec === resolve(home, wanted.replace(/^file:/, '')),
    ) ??
    []
  if (name) return name
  throw new HutchError('plugin_failed', `${spec} was already installed.`, {
    hint: 'Add it by its name, which `hutch plugin list` shows.',
  })
}

/** The name under which the config will find the plugin, once it is there to be found. */
async function obtain(typed: string, invocation: Invocation): Promise<string> {
  const { config, project } = invocation
  if (Object.hasOwn(config.catalogue, shortName(typed))) return shortName(typed)
  const local = existsSync(resolve(project, typed))
  if (local && /\.(tgz|tar\.gz)$/.test(typed)) return install(resolve(project, typed), config.home)
  if (local || isPath(typed)) return configPath(typed, invocation)
  if (findPlugin(typed, config)) return typed
  if (!/^[\w-]+$/.test(typed) || typed.includes('hutch')) return install(typed, config.home)
  // A package is run once it is installed, so a slip of the finger must not fetch a stranger's.
  const slip = slipFor(typed, Object.keys(config.catalogue))
  if (!slip) return install(`hutch-plugin-${typed}`, config.home)
  throw new HutchError('plugin_missing', `There is no bundled plugin "${typed}".`, {
    hint: `${slip} To install a package, give its full name.`,
  })
}

/** `hutch plugin add`. */
export async function run(
  { plugin, settings }: { plugin: string; settings?: Settings },
  invocation: Invocation,
) {
  const { config } = invocation
  const name = await obtain(plugin, invocation)
  const kind = config.catalogue[name]?.kind
  if ((kind === 'provider' || kind === 'channel') && !settings) {
    throw new HutchError('input_invalid', `"${name}" is built in, and needs only its settings.`, {
      hint: `Run \`hutch onboard\`, or add it under "${kind}s" in ${config.file}.`,
    })
  }
  if (!kind && !settings && entryUsing(name, invocation)) return { name, state: 'on' }
  const written = writtenPlugins(invocation)
  const key = Object.keys(written).find((other) => shortName(other) === shortName(name)) ?? name
  const kept = typeof written[key] === 'object' ? written[key] : undefined
  // A starter that is named stops giving way to other plugins, so it is only no longer switched off.
  const value = kind === 'starter' && !settings && !kept ? undefined : { ...kept, ...settings }
  try {
    warnOf(await editConfig([{ path: ['plugins', key], value }], config))
  } catch (error) {
    if (!isHutchError(error, 'config_invalid') || error.hint) throw error
    const hint = [
      `Give its settings: hutch plugin add ${name} --settings '{…}'`,
      `For a provider:    hutch config set providers.NAME '{"style":"${name}", …}'`,
      `For a channel:     hutch config set 'channels["${name}"].account' '{"default":{…}}'`,
    ].join('\n')
    throw new HutchError(error.code, error.message, { hint })
  }
  return { name, state: 'on' }
}

export const print = ({ name }: { name: string }) => `${name} is on.`
