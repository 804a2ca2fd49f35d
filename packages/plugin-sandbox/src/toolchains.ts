import { basename, dirname, join } from 'node:path'
import { entriesOf, entryAt, realPath } from './disk.js'
import { isWithin } from './rules.js'
import { isProjectFolder, pathFolders } from './search-path.js'
import { systemFolders } from './system-folders.js'

/** Version managers: the variable that names each one's folder, and its usual place in the user's home. */
const managers = {
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  RUSTUP_HOME: '.rustup',
  VOLTA_HOME: '.volta',
  ASDF_DATA_DIR: '.asdf',
  MISE_DATA_DIR: '.local/share/mise',
}
/** Where installers keep the interpreters and tools that they link to. */
const stores = [
  '.local/share/uv/python',
  '.local/share/uv/tools',
  '.local/share/pipx/venvs',
  '.local/pipx/venvs',
]
/** Programs that are often links into an installation elsewhere. */
const linkedPrograms = ['node', 'npm', 'python', 'python3', 'git', 'go', 'java', 'ruby']
const parts = ['lib', 'lib64', 'libexec', 'include', 'pyvenv.cfg', 'ssl', 'share']

/** The user's programs outside the system's folders. */
export interface Toolchains {
  /** Real paths, to be read. */
  folders: string[]
  /** Finds them, although HOME is another folder. */
  env: Record<string, string>
}

function isInstallation(prefix: string): boolean {
  const libraries = entriesOf(join(prefix, 'lib')).map(({ name }) => name)
  if (libraries.some((name) => /^(node_modules|python\d.*|ruby|jvm\.cfg)$/.test(name))) return true
  return ['libexec/git-core', 'conda-meta'].some((sign) => entryAt(join(prefix, sign)))
}

/** A folder of programs with what they need. Its neighbours may be somebody's project or data, so they are not taken on trust. */
function withLibraries(programs: string, home: string): string[] {
  const prefix = dirname(programs)
  if (basename(programs) !== 'bin') return [programs]
  if (entryAt(join(prefix, 'pkg/tool')) && entryAt(join(programs, 'go'))) return [prefix]
  if (!isInstallation(prefix)) return [programs]
  const personal = prefix === home || prefix === join(home, '.local')
  return [programs, ...(personal ? ['lib', 'libexec'] : parts).map((part) => join(prefix, part))]
}

/**
 * Finds the programs on PATH, and the Node that runs Hutch, wherever they are installed. A link is not followed from
 * a folder where a command could have planted it.
 */
export function findToolchains(home: string, isWritable: (path: string) => boolean): Toolchains {
  const isSafe = (folder: string) => !isWritable(folder) && !isProjectFolder(folder)
  const onPath = pathFolders().map((folder) => (isSafe(folder) && realPath(folder)) || folder)
  const programs = [...new Set([...onPath, dirname(process.execPath)])]
  const installed = programs.filter((folder) => isSafe(folder) || folder === dirname(process.execPath))
  const linked = installed
    .flatMap((folder) => linkedPrograms.flatMap((name) => realPath(join(folder, name)) ?? []))
    .map((program) => dirname(program))
    .filter((folder) => basename(folder) === 'bin')
  const env: Record<string, string> = { PATH: programs.join(':') }
  const folders = stores.map((store) => join(home, store))
  for (const [variable, usual] of Object.entries(managers)) {
    const root = realPath(process.env[variable] ?? join(home, usual))
    if (!root) continue
    env[variable] = root
    folders.push(root)
  }
  for (const folder of new Set([...installed, ...linked])) {
    const system = systemFolders.some((root) => isWithin(folder, root))
    if (!system) folders.push(...withLibraries(folder, home))
  }
  return { env, folders: folders.filter((folder) => realPath(folder) === folder && !isWithin(home, folder)) }
}
