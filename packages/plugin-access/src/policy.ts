import type { Decision, Permission, Session, Turn } from '@hutch/core'
import { describeArguments } from './audit.js'
import { digest } from './digest.js'
import { modeFor, permissions } from './permissions.js'
import type { Setup } from './settings.js'

const disabled = {
  en: 'An owner has disabled it. See `hutch access tools`.',
  zh: '所有者已停用此工具。请查看 `hutch access tools`。',
}

/** What a remembered yes is bound to: this kind of call, from this asker in this role, in this place. */
function grantId(
  { name, effect, approver, covers, args }: Permission,
  { user, role, audience, agent, project }: Turn,
) {
  return digest([name, effect, approver, covers ?? args, user, role, audience, agent.name, project]).slice(
    0,
    32,
  )
}

/** It names the session, so that a fork or an imported file brings no approvals with it. */
const sessionKey = ({ id, created }: Session) => `access.grants ${id} ${created}`
const grantsIn = (log?: Session) => (log?.state.get(sessionKey(log)) ?? []) as string[]

/** A subagent shares the approvals of the session that the person is in. */
const personsSession = ({ tags, session }: Turn) => tags.root?.session ?? session

async function lookUp(setup: Setup, tool: string, turn: Turn) {
  const { tools, grants } = await permissions(setup).read()
  return { mode: modeFor(setup.config.tools, tools, tool, turn.role), grants }
}

/** The reason to refuse a call, if its tool is disabled for the asker's role. */
export async function refusal(setup: Setup, tool: string, turn: Turn): Promise<string | undefined> {
  return (await lookUp(setup, tool, turn)).mode === 'disabled' ? disabled[turn.locale] : undefined
}

/** Decides whether a call asks, from the rules and from what was approved before. */
export async function decide(setup: Setup, permission: Permission, turn: Turn): Promise<Partial<Permission>> {
  const { mode, grants } = await lookUp(setup, permission.name, turn)
  const expires = setup.ctx.services.clock.now() + setup.config.approvalMinutes * 60_000
  const asks = mode === 'confirm' || permission.ask
  // What a tool marks `once` is a seat belt, which neither a rule nor an earlier yes takes off.
  if (!asks || permission.once) return { ask: asks, expires }
  if (mode === 'auto') return { ask: false }
  // A rule that asks is the owner's, so a member cannot answer for it, even where the tool would let them.
  const approver = mode === 'confirm' ? 'owner' : permission.approver
  const id = grantId({ ...permission, approver }, turn)
  const forSession = grantsIn(await setup.ctx.bot.sessions.read(personsSession(turn)))
  return {
    ask: !forSession.includes(id) && !grants.some((grant) => grant.id === id),
    approver,
    expires,
  }
}

/** Drops what was approved for always at a user's request. */
export async function dropGrants(setup: Setup, user: string) {
  await permissions(setup).update((document) => {
    document.grants = document.grants.filter((grant) => grant.user !== user)
  })
}

/** Keeps a yes that came with "allow the same again". */
export async function remember(setup: Setup, { approved, remember, permission }: Decision, turn: Turn) {
  if (!approved || !permission || permission.once) return
  const id = grantId(permission, turn)
  if (remember === 'session') {
    const add = (log: Session) =>
      log.stage({ kind: 'state', key: sessionKey(log), value: [...grantsIn(log), id] })
    await setup.ctx.bot.sessions.update(personsSession(turn), turn, add, { now: true })
  }
  if (remember !== 'always') return
  const what = permission.covers ?? describeArguments(permission.args)
  await permissions(setup).update(({ grants }) => {
    if (grants.some((grant) => grant.id === id)) return
    grants.push({ id, tool: permission.name, what, user: turn.user, audience: turn.audience })
  })
}
