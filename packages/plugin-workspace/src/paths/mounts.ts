import { readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { type Scope, selfAudience } from '@hutch/core'
import type { Access, Folders, Mount, ReadOnlyPath, Repository } from '../service.js'
import { ignoredAround } from './ignored-around.js'
import {
  type Layout,
  onlyWritableFolder,
  ownFolder,
  projectFiles,
  projectFolder,
  promptFiles,
  workspaceFolder,
} from './layout.js'
import { absolute, fold, isWithin, look, realPath } from './real-path.js'
import { findRepository } from './repository.js'

/** A scope's folders, with what the check needs besides the mounts. */
export interface Reach extends Folders {
  userHome: string
  /** The user's home is in a writable folder. It is mounted read-only, so that no command can add a dot entry. */
  homeIsWritable: boolean
}

const steeringInWorkspace = [...promptFiles, 'HEARTBEAT.md', 'skills', 'memory']
const steeringInProject = [...projectFiles, '.hutch', '.git']
/** Live kernel state, which includes the environment of Hutch's own process. */
const kernelFolders = ['/proc', '/sys', '/dev']

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch {
    return []
  }
}

/** The access of each path, where the deepest decides. */
class Rules extends Map<string, Access> {
  accessOf(path: string): Access | undefined {
    return this.get(path) ?? (path === '/' ? undefined : this.accessOf(dirname(path)))
  }

  hide(path: string) {
    if ((this.accessOf(path) ?? 'hidden') !== 'hidden') this.set(path, 'hidden')
  }

  /** `own` stays writable, since it may lie in a folder of such a name, as in `~/.hutch`. */
  protect(path: string, own: string) {
    if (this.accessOf(path) === 'write') this.set(path, 'protected')
    for (const [inner, access] of this) {
      if (access === 'write' && inner !== own && isWithin(inner, path)) this.set(inner, 'protected')
    }
  }

  /** Makes all else read-only. */
  confineTo(folder: string) {
    const access = this.accessOf(folder)
    for (const [path, old] of this) if (old !== 'hidden' && !isWithin(path, folder)) this.set(path, 'read')
    if (access === 'write') this.set(folder, access)
  }

  /** Makes a mount of each writable folder above a restricted path, since a mount cannot be renamed. */
  pinParents() {
    for (const [path, access] of [...this]) {
      if (access === 'write') continue
      for (let parent = dirname(path); parent !== '/'; parent = dirname(parent)) {
        if (this.accessOf(parent) === 'write') this.set(parent, 'write')
      }
    }
  }
}

/** Hides the dot entries of the user's home, if it is in view. Tells whether the rest of it is writable. */
function coverUserHome(rules: Rules, userHome: string, granted: ReadonlySet<string>): boolean {
  const access = rules.accessOf(userHome) ?? 'hidden'
  if (access === 'hidden') return false
  for (const entry of entriesOf(userHome)) {
    const path = join(userHome, entry.name)
    // macOS keeps in Library what other systems keep in dot entries.
    if (entry.name.startsWith('.') || (process.platform === 'darwin' && entry.name === 'Library')) {
      const real = realPath(path)
      if (!granted.has(real) && !isWithin(userHome, real)) rules.hide(real)
    } else if (access === 'write' && !entry.isSymbolicLink() && !rules.has(path)) rules.set(path, 'write')
  }
  if (access === 'write') rules.set(userHome, 'read')
  return access === 'write'
}

/** Hides Hutch's home, and whatever its entries link to. */
function coverHutchHome(rules: Rules, home: string, own: string, granted: ReadonlySet<string>) {
  rules.hide(home)
  for (const entry of entriesOf(home)) {
    if (!entry.isSymbolicLink()) continue
    const real = realPath(join(home, entry.name))
    if (real === own || granted.has(real)) continue
    if (entry.name === 'skills') rules.protect(real, own)
    else rules.hide(real)
  }
}

/**
 * Lets git work in a project that is only a part of its repository. The rest of the work tree has to be readable, or
 * git would take it for deleted; what git ignores there is hidden. A repository that holds the user's home, or lies in a closed place, stays out.
 */
function openRepository(
  rules: Rules,
  project: string,
  userHome: string,
  closed: string[],
): Repository | undefined {
  const repository = findRepository(project)
  if (!repository) return undefined
  const { top, gitFolders } = repository
  const isClosed = (path: string) =>
    isWithin(userHome, path) ||
    path.startsWith(`${userHome}/.`) ||
    closed.some((place) => isWithin(path, place))
  if (gitFolders.some(isClosed) || (top !== project && isClosed(top))) return undefined
  if (!rules.accessOf(top)) {
    const ignored = ignoredAround(top, project)
    if (!ignored) return undefined
    rules.set(top, 'read')
    for (const path of ignored) if (!rules.has(path) && !look(path)?.isSymbolicLink()) rules.hide(path)
  }
  // What the config has made read-only stays so.
  for (const folder of gitFolders) if (rules.get(folder) !== 'read') rules.set(folder, 'protected')
  return repository
}

function toMounts(rules: Rules): Mount[] {
  return [...rules]
    .map(([path, access]): Mount => {
      const found = look(path)
      return { path, access, kind: found ? (found.isDirectory() ? 'folder' : 'file') : 'missing' }
    })
    .filter(({ kind, access }) => kind !== 'missing' || access === 'hidden' || access === 'protected')
    .sort((first, second) => first.path.length - second.path.length)
}

/** Works out what a scope can reach, from the disk as it is now. `added` is what plugins let it read. */
export function findReach(layout: Layout, scope: Scope, added: readonly ReadOnlyPath[] = []): Reach {
  const home = realPath(layout.home)
  const userHome = realPath(homedir())
  const workspace = realPath(workspaceFolder(layout.home, scope.agent))
  const own = ownFolder(layout.home, scope)
  const project = projectFolder(layout, scope)
  const roots = project ? [own, project] : [own]
  const hidden = [...layout.hidden.map((path) => realPath(path)), ...kernelFolders]
  const rules = new Rules(roots.map((root) => [root, 'write']))

  const granted = new Set<string>()
  const grant = (written: string, access: Access, fromConfig: boolean) => {
    const path = absolute(written, workspace)
    const real = realPath(path)
    // Where the model can write, it can plant a link, so a link from there grants nothing.
    const parent = realPath(dirname(path))
    const plantable = roots.some((root) => isWithin(path, root) || isWithin(parent, root))
    const inUserHome = parent === userHome
    if (plantable && !inUserHome && !roots.some((root) => isWithin(real, root))) return
    if (real === home || hidden.some((secret) => isWithin(real, secret))) return
    if (isWithin(real, home) && !isWithin(real, workspace) && (fromConfig || plantable)) return
    if (!fromConfig && roots.some((root) => isWithin(real, root))) return rules.protect(real, own)
    rules.set(real, access)
    granted.add(real)
  }
  for (const path of added) if (typeof path === 'string') grant(path, 'read', false)
  for (const path of added) if (typeof path !== 'string') rules.hide(realPath(path.except))
  for (const path of scope.agent.sandbox?.readWritePaths ?? []) grant(path, 'write', true)
  for (const path of scope.agent.sandbox?.readOnlyPaths ?? []) grant(path, 'read', true)

  const writable = [...rules].flatMap(([path, access]) => (access === 'write' ? path : []))
  const repository = project ? openRepository(rules, project, userHome, [home, ...hidden]) : undefined
  const homeIsWritable = coverUserHome(rules, userHome, new Set([...granted, ...roots]))
  coverHutchHome(rules, home, own, granted)
  for (const path of hidden) rules.hide(path)

  const steering = [
    ...layout.protected,
    ...steeringInWorkspace.map((name) => join(workspace, name)),
    ...writable
      .filter((root) => root !== own || scope.audience === selfAudience)
      .flatMap((root) => steeringInProject.map((name) => join(root, name))),
  ]
  for (const path of steering) rules.protect(realPath(path), own)
  if (
    project &&
    /\/\.(GIT|HUTCH)(\/|$)/.test(fold(isWithin(project, own) ? `/${relative(own, project)}` : project))
  ) {
    rules.protect(project, own)
  }
  const onlyWritable = onlyWritableFolder(layout.home, scope)
  if (onlyWritable) rules.confineTo(onlyWritable)
  rules.pinParents()
  return {
    working: project ?? own,
    own,
    mounts: toMounts(rules),
    repository,
    onlyWritable,
    userHome,
    homeIsWritable: homeIsWritable && !onlyWritable,
  }
}
