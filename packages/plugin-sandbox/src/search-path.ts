import { homedir } from 'node:os'
import { delimiter, isAbsolute } from 'node:path'
import { isWithin } from './rules.js'

/** The absolute entries of PATH. */
export function pathFolders(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder))
}

/** Whether an entry of PATH belongs to a project, as those do that npx or a virtual environment adds. */
export function isProjectFolder(folder: string): boolean {
  const current = process.cwd()
  return folder.endsWith('/node_modules/.bin') || (isWithin(folder, current) && !isWithin(homedir(), current))
}

/** PATH with a project's entries last, so that nothing a command puts there stands in for an installed program. */
export function projectLastPath(): string {
  const rank = (folder: string) => Number(isProjectFolder(folder))
  return pathFolders()
    .sort((one, other) => rank(one) - rank(other))
    .join(delimiter)
}
