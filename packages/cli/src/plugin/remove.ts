import { join } from 'node:path'
import { editConfig, findPlugin, shortName } from '@hutch/config'
import { HutchError, isHutchError, suggest } from '@hutch/core'
import { warnOf } from '../care/config.js'
import type { Invocation } from '../invocation.js'
import { entryUsing, isNameOf, writtenPlugins } from './add.js'
import { installedPackages, npmInHome } from './npm.js'

/** `hutch plugin remove`. It deletes no file of the user's own. */
export async function run({ plugin }: { plugin: string }, invocation: Invocation) {
  const { config } = invocation
  const name = shortName(plugin)
  const path = findPlugin(plugin, config)?.path
  const written = Object.keys(writtenPlugins(invocation))
  const key = written.find(isNameOf(plugin, invocation))
  const installed = Object.keys(installedPackages(config.home))
  const uninstalled = installed.find((other) => join(config.home, 'node_modules', other) === path)

  const user = entryUsing(plugin, invocation)
  if (user) {
    throw new HutchError('input_invalid', `${user} uses "${plugin}".`, {
      hint: `Remove that first: hutch config unset ${user}`,
    })
  }
  const bundled = config.catalogue[name]
  if (!key && !uninstalled && !bundled) {
    const hint = suggest(name, [...Object.keys(config.catalogue), ...written, ...installed])
    throw new HutchError('plugin_missing', `There is no plugin "${plugin}".`, { hint })
  }
  const overridden = Boolean(bundled && uninstalled)
  const value = bundled?.kind === 'starter' ? false : undefined
  try {
    if (!overridden) warnOf(await editConfig([{ path: ['plugins', key ?? name], value }], config))
  } catch (error) {
    if (!isHutchError(error, 'config_invalid') || error.hint) throw error
    const hint = `That setting needs "${plugin}". Remove it first, with: hutch config unset PATH`
    throw new HutchError(error.code, error.message, { hint })
  }
  if (uninstalled) await npmInHome('uninstall', uninstalled, config.home)
  return { name: key ?? name, state: overridden ? 'bundled again' : uninstalled ? 'uninstalled' : 'off' }
}

export const print = ({ name, state }: { name: string; state: string }) => `${name} is ${state}.`
