import { basename, delimiter, isAbsolute, relative, resolve } from 'node:path'
import { isWithin, realPath } from './real-path.js'

const freshMs = 2_000
const maxPaths = 1_000
/** A subfolder's builds need these, and they hold nothing of the user's own. */
const installed = new Set(['node_modules', '.venv', 'venv', '__pycache__'])

const known = new Map<string, { at: number; paths: Set<string> }>()

/** Git runs outside the sandbox, so it gets no secret, and is never one that a command has put in the work tree. */
function gitEnvironment(top: string) {
  const { PATH = '', HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL } = process.env
  const isOutside = (folder: string) =>
    isAbsolute(folder) && ![folder, realPath(folder)].some((path) => isWithin(path, top))
  const folders = [...PATH.split(delimiter).filter(isOutside), '/usr/bin']
  return { PATH: folders.join(delimiter), HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL }
}

function list(top: string, project: string): string[] {
  const ignored = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']
  const elsewhere = ['--', '.', `:(exclude,literal)${relative(top, project)}`]
  const { execFileSync } = process.getBuiltinModule('node:child_process')
  // The one setting by which this command could run another program is switched off.
  const output = execFileSync('git', ['-c', 'core.fsmonitor=false', ...ignored, ...elsewhere], {
    cwd: top,
    env: gitEnvironment(top),
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: 5_000,
  })
  return output
    .split('\0')
    .flatMap((path) => (path && !installed.has(basename(path)) ? resolve(top, path) : []))
}

/**
 * What git ignores in a work tree outside `project`, which is where people keep their keys. A path stays listed once
 * it has been, since a command can write git's index. Gives nothing if git cannot tell, or there are too many.
 */
export function ignoredAround(top: string, project: string): string[] | undefined {
  const entry = known.get(project) ?? { at: -Infinity, paths: new Set() }
  known.set(project, entry)
  if (performance.now() - entry.at > freshMs) {
    try {
      for (const path of list(top, project)) entry.paths.add(path)
    } catch {
      return undefined
    }
    entry.at = performance.now()
  }
  return entry.paths.size <= maxPaths ? [...entry.paths] : undefined
}
