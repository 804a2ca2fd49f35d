import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { entriesOf, entryAt, realPath } from './disk.js'
import type { Rule } from './rules.js'
import { isProjectFolder, pathFolders } from './search-path.js'

const linux = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/nix/store', '/home/linuxbrew']
const macOS = [
  ...['/usr', '/bin', '/sbin', '/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot/Cryptexes'],
  ...[
    '/Library/Apple',
    '/Library/Developer',
    '/Library/Frameworks',
    '/Library/Java',
    '/Applications/Xcode.app',
  ],
  ...['/private/etc', '/private/var/db/timezone', '/private/var/db/dyld', '/private/var/select'],
  ...['/opt/homebrew', '/opt/local', '/nix/store'],
]
/** Where applications and their data are kept among the system's folders. */
const applications = ['/usr/src', '/usr/local/var', '/opt/homebrew/var']
const systemPrograms = ['/usr/bin', '/bin', '/usr/local/bin', '/run/current-system/sw/bin']

/** The folders that hold the system's programs, libraries and settings. /run and /var, with their sockets, are not among them. */
export const systemFolders = process.platform === 'darwin' ? macOS : linux

/** What lies below a folder that Hutch's user can read and others cannot, such as /etc/shadow for root. */
function privateEntries(folder: string, depth = 5): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name)
    const stats = entry.isSymbolicLink() ? undefined : entryAt(path)
    if (!stats) return []
    if (stats.mode & 0o004) return stats.isDirectory() && depth > 0 ? privateEntries(path, depth - 1) : []
    const owned = stats.uid === process.getuid?.()
    const shared = stats.mode & 0o040 && process.getgroups?.().includes(stats.gid)
    return (owned || shared) && stats.size > 0 ? path : []
  })
}

/** What every command may read of the system. */
export function systemRules(): Rule[] {
  // Under systemd and WSL, resolv.conf is a link out of /etc.
  const readable = [...systemFolders, '/etc/resolv.conf'].flatMap((path) => realPath(path) ?? [])
  const hidden = [...applications, ...privateEntries(realPath('/etc') ?? '/etc')]
  return [
    ...readable.map((path): Rule => ({ path, access: 'read' })),
    ...hidden.map((path): Rule => ({ path, access: 'hidden' })),
  ]
}

/** The paths at which programs outside the sandbox listen. A mount that is read-only does not keep a caller out. */
export function hostSockets(): string[] {
  if (!entryAt('/proc/net/unix')) return []
  const paths = readFileSync('/proc/net/unix', 'utf8').match(/(?<=\d )\/.*/g)
  return [...new Set(paths)].flatMap((path) => realPath(path) ?? [])
}

/** Finds a program that Hutch itself runs: the system's copy if there is one, and never a project's. */
export function trustedProgram(name: string): string | undefined {
  const folders = [...systemPrograms, ...pathFolders().filter((folder) => !isProjectFolder(folder))]
  return folders.map((folder) => join(folder, name)).find(realPath)
}
