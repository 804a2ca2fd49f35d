import { existsSync, lstatSync, realpathSync } from 'node:fs'
import { basename, join } from 'node:path'
import { readText } from '@hutch/config/files'
import { copyText, copyTree } from './copy.js'
import { attempt, type Item, type Move } from './report.js'
import { isFolder, namesIn, pointsBack } from './source.js'

const promptFiles = ['IDENTITY.md', 'SOUL.md', 'AGENTS.md', 'TOOLS.md', 'USER.md', 'HEARTBEAT.md']
const noSessions = 'Conversations are not imported.'

/** What other parts of the import deal with. */
const elsewhere = ['config.json', 'mcp.json', 'crons']
const reasons = new Map([
  ['sessions', noSessions],
  ['subagents', noSessions],
  ['refs', noSessions],
  ['medias', noSessions],
  ['logs', 'Logs are not imported.'],
])

const advice = new Map([
  [
    'TOOLS.md',
    "If it describes Tokkibot's own tools, take that out: Hutch's differ, and describe themselves.",
  ],
  ['USER.md', 'Only your own private chats see it.'],
  [
    'LONG-TERM.md',
    'Only your own private chats see it. Each other person and group has a memory of their own.',
  ],
])

/** Tokkibot fills in templates for each request. Hutch tells the model these things by itself. */
function fillTemplates(text: string, workspace: string, notes: string[]): string {
  const values = new Map([
    ['Workspace', workspace],
    ['Cwd', '(the working folder, named below)'],
    ['Now', '(given with each message)'],
    ['Runtime', process.platform],
    ['AvailableSkills', '(listed below)'],
  ])
  const filled = text.replace(
    /\{\{-?\s{0,8}\.(\w+)\s{0,8}-?\}\}/g,
    (whole, name: string) => values.get(name) ?? whole,
  )
  const left = new Set(filled.match(/\{\{[^{}\n]{1,60}\}\}/g))
  if (left.size > 0) notes.push(`Hutch does not fill in ${[...left].join(', ')}.`)
  return filled
}

const skipped = (name: string, reason: string): Item => ({
  kind: 'file',
  name,
  status: 'skipped',
  notes: [reason],
})

function importSkills(move: Move, folder: string): Promise<Item>[] {
  return namesIn(join(move.source, folder))
    .filter((name) => !name.startsWith('.'))
    .map((name) => {
      const path = join(folder, name)
      // A skill is often a link to where an installer keeps it.
      return attempt(move, 'skill', folder === 'skills' ? name : path, (notes) =>
        copyTree(realpathSync(join(move.source, path)), join(move.home, path), move, notes),
      )
    })
}

function importFile(move: Move, workspace: string, path: string): Promise<Item> {
  const from = join(move.source, workspace, path)
  // Some versions keep the prompt files in a folder. Where both exist, that one stays where it is.
  const inner = path.replace(/^prompts\//, '')
  const isOutdone = inner !== path && existsSync(join(move.source, workspace, inner))
  const prompt = promptFiles.find((name) => !isOutdone && name.toLowerCase() === inner.toLowerCase())
  const isMemory = path.toLowerCase() === 'memory/long-term.md'
  const to = join(move.home, workspace, prompt ?? (isMemory ? 'memory/LONG-TERM.md' : path))
  return attempt(move, 'file', join(workspace, path), (notes) => {
    if (!(prompt || isMemory) || !lstatSync(from).isFile()) return copyTree(from, to, move, notes)
    const text = (readText(from, 16) ?? '').replace(/\r(?!\n)/g, '\n')
    notes.push(...pointsBack(text, move.source), ...[advice.get(basename(to)) ?? []].flat())
    return copyText(prompt ? fillTemplates(text, join(move.home, workspace), notes) : text, to, move)
  })
}

function importWorkspace(move: Move, workspace: string): (Item | Promise<Item>)[] {
  const folder = join(move.source, workspace)
  return namesIn(folder).flatMap<Item | Promise<Item>>((name) => {
    if (name === 'sessions' || name === 'subagents') return skipped(join(workspace, name), noSessions)
    if (name === 'skills') return importSkills(move, join(workspace, name))
    const isOpened = (name === 'prompts' || name === 'memory') && isFolder(join(folder, name))
    const paths = isOpened ? namesIn(join(folder, name)).map((inner) => join(name, inner)) : [name]
    return paths.map((path) => importFile(move, workspace, path))
  })
}

/** Copies the skills and the workspaces, and accounts for all else in the source. */
export function importFiles(move: Move): Promise<Item[]> {
  const items = namesIn(move.source).flatMap<Item | Promise<Item>>((name) => {
    if (elsewhere.includes(name)) return []
    if (name === 'skills') return importSkills(move, name)
    if (/^workspace(-.+)?$/.test(name) && isFolder(join(move.source, name)))
      return importWorkspace(move, name)
    return skipped(name, reasons.get(name) ?? 'Hutch has no place for it.')
  })
  return Promise.all(items)
}
