import type { Context } from '@hutch/core'
import * as z from 'zod'
import type { Desk } from './desk.js'
import { notices } from './notices.js'

const commands = () => import('./task-commands.js')

/** Registers the commands for background tasks, and the stored tree. */
export function addActions(ctx: Pick<Context, 'action'>, desk: Desk) {
  ctx.action({
    name: 'subagent.list',
    description: 'List the background tasks',
    zh: '列出后台任务',
    role: 'member',
    offer: ['cli', 'chat', 'rpc'],
    run: async (_, caller) => (await commands()).list(desk, caller),
    print: (tasks, { locale }) =>
      tasks
        .map(({ id, status, task }) => {
          const start = task.slice(0, 60).replace(/[\s`]+/g, ' ')
          return `${id}  ${notices[locale][status]}  \`${start}\``
        })
        .join('\n') || notices[locale].noTasks,
  })
  ctx.action({
    name: 'subagent.stop',
    description: 'Stop a background task',
    zh: '停止后台任务',
    role: 'member',
    offer: ['cli', 'chat', 'rpc'],
    input: () => z.strictObject({ id: z.string() }),
    command: { words: ['id'] },
    run: async ({ id }, caller) => (await commands()).stop(desk, id, caller),
  })
  ctx.action({
    name: 'subagent.tree',
    description: 'List the subagents and branches that a session has started',
    role: 'member',
    offer: ['rpc'],
    input: () => z.strictObject({ session: z.string() }),
    run: async ({ session }, caller) => (await import('./stored-tree.js')).storedTree(desk, session, caller),
  })
  for (const [verb, description] of [
    ['approve', "Approve a background task's request"],
    ['deny', "Deny a background task's request"],
  ] as const) {
    ctx.action({
      name: `subagent.${verb}`,
      description,
      zh: `${verb === 'approve' ? '批准' : '拒绝'}后台任务的请求`,
      role: 'member',
      offer: ['chat', 'rpc'],
      input: () => z.strictObject({ code: z.string() }),
      command: { words: ['code'] },
      run: async ({ code }, caller) => (await commands()).answer(desk, code, verb === 'approve', caller),
    })
  }
}
