import { type Caller, type Context, type Entries, HutchError, type Surface } from '@hutch/core'
import * as z from 'zod'
import { printSummary } from './print.js'
import { fork, rollBack, within } from './time-travel.js'

const everywhere: Surface[] = ['cli', 'chat', 'rpc']
const session = () => z.string().optional().describe('The id of the session. In a chat, this one')
const turn = (meaning: string) => z.int().positive().optional().describe(`${meaning}. The last by default`)

/** Registers the actions that rename, archive, fork, roll back and erase sessions. */
export function addChangingActions(ctx: Context<'store'>) {
  const { bot } = ctx

  function find(id: string | undefined, caller: Caller) {
    const named = id ?? caller.session
    if (named) return bot.sessions.find(named, caller)
    throw new HutchError('input_invalid', 'Say which session.', { hint: 'See `hutch session list`.' })
  }

  /** What a group shares is not one member's to take away. */
  async function findOwn(id: string | undefined, caller: Caller) {
    const found = await find(id, caller)
    if (caller.role === 'owner' || found.audience?.startsWith('person:')) return found
    const problem = {
      en: "Only an owner may do that to a group's session.",
      zh: '只有所有者可以对群会话这样做。',
    }
    throw new HutchError('not_allowed', problem[caller.locale])
  }

  async function label(id: string | undefined, caller: Caller, fields: Entries['label']) {
    const found = await find(id, caller)
    const change = (log: typeof found) => {
      log.stage({ kind: 'label', ...fields })
      return log.summary
    }
    return bot.sessions.update(found.id, within(bot, caller, found), change, { now: true })
  }

  ctx.action({
    name: 'session.rename',
    description: 'Give a session a title',
    role: 'member',
    input: () => z.strictObject({ session: session(), title: z.string().trim().min(1).max(200) }),
    command: { words: ['session', 'title...'] },
    run: ({ session, title }, caller) => label(session, caller, { title: title.replace(/\s+/g, ' ') }),
    print: printSummary,
  })

  ctx.action({
    name: 'session.archive',
    description: 'Keep a session out of the list until its next turn',
    role: 'member',
    input: () =>
      z.strictObject({ session: session(), undo: z.boolean().default(false).describe('Bring it back') }),
    command: { words: ['session'] },
    run: ({ session, undo }, caller) => label(session, caller, { archived: !undo }),
    print: printSummary,
  })

  ctx.action({
    name: 'session.fork',
    description: 'Copy a session, up to any turn',
    role: 'member',
    input: () =>
      z.strictObject({
        session: session(),
        turn: turn('The last turn to copy'),
        as: z.string().optional().describe('The id of the copy'),
      }),
    command: { words: ['session'] },
    run: async (input, caller) => fork(bot, caller, await find(input.session, caller), input.turn, input.as),
    print: ({ session, turn }) => `Copied up to turn ${turn}. Go on with: hutch agent --resume ${session}`,
  })

  ctx.action({
    name: 'session.rollback',
    description: 'Take a turn, and those after it, out of the conversation',
    zh: '把某一轮及其之后的对话回退',
    role: 'member',
    offer: everywhere,
    slash: ['rollback'],
    input: () => z.strictObject({ session: session(), turn: turn('The first turn to take out') }),
    command: { words: ['session'] },
    run: async (input, caller) => rollBack(bot, caller, await findOwn(input.session, caller), input.turn),
    print: ({ turns }, { locale }) =>
      locale === 'zh'
        ? `对话已回退，还剩 ${turns} 轮。文件没有改动，可用 /undo 撤销文件改动。`
        : `The conversation is back to ${turns} ${turns === 1 ? 'turn' : 'turns'}. Files are as they were left: /undo is for those.`,
  })

  ctx.action({
    name: 'session.delete',
    description: 'Erase a session for good, with all that was derived from it',
    role: 'member',
    input: () => z.strictObject({ session: z.string().describe('The id of the session') }),
    command: { words: ['session'] },
    async run({ session }, caller) {
      await findOwn(session, caller)
      await bot.stop(session)
      await bot.sessions.erase(session, caller)
      return { erased: session }
    },
    print: ({ erased }) => `Erased ${erased}.`,
  })

  ctx.action({
    name: 'user.erase',
    description: 'Erase for good all that is kept of one user',
    input: () =>
      z.strictObject({
        user: z.string().min(1).describe('Such as lark:default:ou_…'),
        confirm: z.boolean().default(false).describe('This cannot be undone'),
      }),
    command: { words: ['user'] },
    async run({ user, confirm }, caller) {
      if (confirm) return (await import('./erase-user.js')).eraseUser(bot, caller, user)
      const { length } = await bot.sessions.list({ audience: `person:${user}` })
      const problem = `This would erase the ${length} sessions of ${user}, their turns in groups, and their memory and files.`
      throw new HutchError('input_invalid', problem, { hint: 'Add --confirm to go ahead.' })
    },
    print: ({ user, sessions, groups }) =>
      `Erased ${user}: ${sessions} sessions, and their turns in ${groups} others.`,
  })
}
