import { type Bot, HutchError, type ModelChoice, type SessionSummary, selfAudience } from '@hutch/core'
import type { Invocation } from '../invocation.js'
import { report } from '../output.js'
import type { AgentFlags } from './message.js'

const pageSize = 200

async function latestSession(bot: Bot, { agent, project }: Invocation): Promise<string> {
  let latest: SessionSummary | undefined
  for (let offset = 0; latest?.project !== project; offset += pageSize) {
    const page = await bot.sessions.list({ audience: selfAudience, offset, limit: pageSize })
    // Chats and jobs have no folder, and are not the terminal's to go on with.
    const mine = page.filter(
      (session) => session.project && !session.archived && (agent === undefined || session.agent === agent),
    )
    latest = mine.find((session) => session.project === project) ?? latest ?? mine[0]
    if (page.length < pageSize) break
  }
  if (!latest)
    throw new HutchError('session_unknown', 'There is no session to continue.', {
      hint: 'Leave out --continue.',
    })
  if (latest.project !== project)
    report(`Continuing ${latest.id}, which was last used in ${latest.project}.`, 'dim')
  return latest.id
}

/** The session that `--resume` or `--continue` names, if any, and the agent to talk to. */
export async function chooseSession(bot: Bot, flags: AgentFlags, invocation: Invocation) {
  if (flags.continue && flags.resume !== undefined)
    throw new HutchError('input_invalid', '--resume and --continue both choose the session.', {
      hint: 'Give one.',
    })
  const session = flags.continue ? await latestSession(bot, invocation) : flags.resume
  const log = session === undefined ? undefined : await bot.sessions.read(session)
  if (session !== undefined && !log)
    throw new HutchError('session_unknown', `There is no session "${session}".`, {
      hint: 'See `hutch session list`.',
    })
  return { session, agent: bot.scope({ agent: invocation.agent ?? log?.agent }).agent.name }
}

/** Reads `--model`. A model's own name may hold a slash, so only a provider that is set up counts as a prefix. */
export function chooseModel(bot: Bot, typed: string | undefined): Partial<ModelChoice> | undefined {
  if (!typed) return undefined
  const [provider, ...rest] = typed.split('/')
  if (!bot.list('provider').some(({ name }) => name === provider)) return { model: typed }
  return { provider, model: rest.join('/') || undefined }
}
