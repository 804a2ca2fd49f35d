import { basename, join } from 'node:path'
import { explain, type Logger, type Scope, selfAudience } from '@hutch/core'
import { checkPath } from './paths/check.js'
import type { Layout } from './paths/layout.js'
import { findReach } from './paths/mounts.js'
import { openFile } from './paths/open.js'
import { isWithin, realPath } from './paths/real-path.js'
import { encodingOf } from './text.js'

const maxBytes = 64 * 1024
/** The files are read for every turn, but a problem is worth telling once. */
const reported = new Set<string>()

function report(log: Logger, problem: string) {
  if (!reported.has(problem)) log.warn(problem)
  reported.add(problem)
}

async function readStart(path: string): Promise<string> {
  const { handle, size } = await openFile(path)
  const buffer = Buffer.alloc(Math.min(size, maxBytes))
  await handle.read(buffer, 0, buffer.length, 0).finally(() => handle.close())
  const text = new TextDecoder(encodingOf(buffer)).decode(buffer, { stream: true })
  const rest = size > maxBytes ? `\n[Only the first ${maxBytes / 1024} KiB of this file are shown.]` : ''
  return text.replace(/\r\n?/g, '\n').trim() + rest
}

/** The text of prompt files, each under its name. One that links out of the owner's reach is left out. */
export async function readPromptFiles(
  layout: Layout,
  scope: Scope,
  { agentFiles, projectFile }: { agentFiles: string[]; projectFile?: string },
  log: Logger,
): Promise<string> {
  const project = scope.audience === selfAudience ? scope.project : undefined
  const { promptOf } = scope.tags
  const agent = promptOf ? { name: promptOf } : scope.agent
  const reach = findReach(layout, { ...scope, agent, audience: selfAudience, project, tags: {} })
  const withheld =
    scope.audience === selfAudience && !promptOf
      ? []
      : ['USER.md', 'memory'].map((name) => realPath(join(reach.own, name)))
  const seen = new Set<string>()
  const section = async (file: string) => {
    try {
      const { path } = checkPath(reach, file, 'read')
      if (seen.has(path) || withheld.some((folder) => isWithin(path, folder))) return ''
      seen.add(path)
      const text = await readStart(path)
      if (text.includes('\ufffd')) report(log, `The prompt file ${file} is garbled. Save it as UTF-8.`)
      return text && `# ${file === projectFile ? "The project's " : ''}${basename(file)}\n${text}`
    } catch (error) {
      report(log, `The prompt file ${file} was left out. ${explain(error)}`)
      return ''
    }
  }
  const sections = await Promise.all(agentFiles.concat(projectFile ?? []).map(section))
  return sections.filter(Boolean).join('\n\n')
}
