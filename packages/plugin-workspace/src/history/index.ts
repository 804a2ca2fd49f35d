import type { Action, Context, Turn } from '@hutch/core'
import * as z from 'zod'
import type { History } from './history.js'

/** The history of files, which is loaded at first use. */
export interface LazyHistory {
  load(): Promise<History>
  /** Missing until something has needed it, so that a turn which changes nothing pays nothing. */
  readonly loaded: History | undefined
}

/** Lets the history see each call that may change files, and the end of each turn and session. */
export function followTurns(ctx: Pick<Context, 'wrap' | 'observe' | 'on' | 'onClose'>, history: LazyHistory) {
  const inCall = new Set<string>()
  ctx.wrap('tool', async (call, next, turn) => {
    if (call.effect === 'read') return next()
    await history.loaded?.beforeCall(turn)
    inCall.add(turn.session)
    try {
      return await next()
    } finally {
      inCall.delete(turn.session)
      await history.loaded?.afterCall(turn)
    }
  })
  const patient = { timeoutMs: 120_000 }
  const holdsFolder = ({ tags, session }: Turn) => tags.writeOnlyIn?.session === session
  const onlyWritable = () => import('./only-writable.js')
  ctx.observe(
    'turnStart',
    async (_, turn) => holdsFolder(turn) && (await onlyWritable()).makeFolder(await history.load(), turn),
    patient,
  )
  ctx.observe(
    'turnEnd',
    async ({ status }, turn) => {
      // A turn that is stopped ends before its command does.
      await history.loaded?.endTurn(turn, inCall.has(turn.session))
      if (holdsFolder(turn) && status !== 'waiting')
        await (await onlyWritable()).dropEmptyFolders(await history.load(), turn)
    },
    patient,
  )
  // A transform, so that a failure keeps the session from being reported as erased.
  ctx.on(
    'sessionErase',
    async ({ session }, scope) => (await history.load()).archives.erase(scope.audience, session),
    patient,
  )
  ctx.on('userErase', async (_, { audience }) => (await history.load()).archives.eraseAll(audience), patient)
  ctx.onClose(() => history.loaded?.archives.idle())
}

/** Registers `/diff`, `/undo`, `/versions` and `/revert`. Each sees only the caller's audience. */
export function addHistoryActions(ctx: Pick<Context, 'action' | 'bot'>, history: LazyHistory) {
  // Printing cannot wait for an import, so running an action loads its printer.
  let printers: typeof import('./print.js')
  async function load() {
    printers = await import('./print.js')
    return history.load()
  }
  const forAll: Pick<Action, 'role' | 'offer'> = { role: 'member', offer: ['cli', 'chat', 'rpc'] }
  const force = () =>
    z.boolean().default(false).describe('Also replace later edits, which are kept as versions')

  ctx.action({
    ...forAll,
    name: 'files.diff',
    description: 'Show what the last turn changed in files',
    zh: '显示上一轮对文件的改动',
    slash: ['diff'],
    input: () => z.strictObject({ path: z.string().optional().describe('Only this file or folder') }),
    command: { words: ['path'] },
    run: async ({ path }, caller) => (await import('./diff.js')).diff(await load(), path, caller),
    print: (output, reader) => printers.printDiff(output, reader),
  })
  ctx.action({
    ...forAll,
    name: 'files.undo',
    description: 'Take back what the last turn changed in files',
    zh: '撤销上一轮对文件的改动',
    slash: ['undo'],
    input: () => z.strictObject({ force: force() }),
    run: async (input, caller) =>
      (await import('./undo.js')).undo(ctx.bot, await load(), input.force, caller),
    print: (output, reader) => printers.printUndone(output, reader),
    failed: ({ kept, failed }) => kept.length + failed.length > 0,
  })
  ctx.action({
    ...forAll,
    name: 'files.versions',
    description: 'List the kept versions of a file',
    zh: '列出文件保留的版本',
    slash: ['versions'],
    input: () => z.strictObject({ path: z.string() }),
    command: { words: ['path'] },
    run: async ({ path }, caller) => (await import('./versions.js')).versions(await load(), path, caller),
    print: (output, reader) => printers.printVersions(output, reader),
  })
  ctx.action({
    ...forAll,
    name: 'files.revert',
    description: 'Bring back a version of a file',
    zh: '恢复文件的某个版本',
    slash: ['revert'],
    input: () => z.strictObject({ path: z.string(), version: z.int().positive(), force: force() }),
    command: { words: ['path', 'version'] },
    run: async (input, caller) =>
      (await import('./versions.js')).revert(ctx.bot, await load(), input, caller),
    print: (output, reader) => printers.printReverted(output, reader),
  })
}
