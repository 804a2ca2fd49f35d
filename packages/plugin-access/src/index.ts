import { definePlugin } from '@hutch/core'
import { createAudit, keepAudit } from './audit.js'
import type { Door } from './door.js'
import { addPeopleActions } from './people-actions.js'
import { settings } from './settings.js'
import { addToolActions } from './tool-actions.js'
import { addTrustActions } from './trust-actions.js'

export type { AuditEntry } from './audit.js'
export type * from './service.js'

const policy = () => import('./policy.js')
const trust = () => import('./trust.js')

/** Who may do what: tool permissions, remembered approvals, the audit log, trust, and who is let in. */
export default definePlugin({
  name: 'access',
  config: settings,
  needs: ['store', 'clock', 'gateway?'],
  provides: ['access'],
  setup(ctx, config) {
    const setup = { ctx, config }
    const audit = createAudit(setup)

    ctx.guard('toolCall', async ({ name }, turn) => (await policy()).refusal(setup, name, turn))
    ctx.on('toolPermission', async (permission, turn) => (await policy()).decide(setup, permission, turn))
    ctx.observe('toolDecision', async (decision, turn) => {
      if (decision.remember) await (await policy()).remember(setup, decision, turn)
    })
    ctx.on('userErase', async ({ user }) => (await policy()).dropGrants(setup, user))
    ctx.register('check', {
      name: 'permissions',
      run: async () => (await import('./permissions.js')).findSlips(setup),
    })
    keepAudit(setup, audit)
    addToolActions(setup, audit)

    ctx.provide('access', {
      isTrusted: async (item) => (await trust()).isTrusted(setup, item),
      trust: async (item) => (await trust()).setTrust(setup, [item], true),
    })
    ctx.observe('turnStart', async ({ steering }, turn) => {
      const opening = turn.log.turns === 1 && !steering
      if (opening && turn.project && ctx.bot.list('trustable').length > 0)
        await (await trust()).mentionUntrusted(setup, turn)
    })
    addTrustActions(setup)

    let opened: Promise<Door> | undefined
    const door = () => (opened ??= import('./door.js').then(({ createDoor }) => createDoor(setup)))
    ctx.register('admission', {
      name: 'access',
      identify: async (visitor, standing) => (await door()).people.identify(visitor, standing),
      owners: async (channel, ids) => (await door()).people.owners(channel, ids),
      admit: async (arrival, entrance) => (await door()).admit(arrival, entrance),
    })
    ctx.register('check', { name: 'owners', run: async () => (await door()).findOwnerless() })
    ctx.serve(async () => {
      for (const { text, fix } of await (await door()).findOwnerless()) ctx.log.warn(`${text} ${fix}`)
    })
    ctx.on('userErase', async ({ user }) => (await door()).erase(user))
    addPeopleActions(setup, door)
  },
})
