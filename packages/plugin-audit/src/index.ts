import { definePlugin, type Scope } from '@hutch/core'
import type {} from '@hutch/plugin-console'
import type {} from '@hutch/plugin-skills'
import * as z from 'zod'
import { addActions } from './actions.js'
import type { Desk } from './desk.js'
import { page } from './page.js'
import { type Claim, severities } from './records.js'

export type * from './records.js'

const text = (description: string, maxLength: number) => ({
  type: 'string',
  description,
  minLength: 1,
  maxLength,
})
const claim = {
  title: text('The problem, in a line', 200),
  severity: { type: 'string', enum: [...severities] },
  file: text('Its path in the audited folder', 4000),
  line: { type: 'integer', description: 'Where the evidence starts' },
  evidence: text('An exact quote from the file, without line numbers', 2000),
  impact: text('What can go wrong, and for whom', 2000),
  fix: text('What to change', 2000),
}
const skills = [
  ['security-audit', 'security', 'Find security flaws in a project'],
  ['test-readiness', 'testing', "Find gaps in a project's tests"],
  ['deployment-readiness', 'deployment', 'Check a project before it ships'],
] as const

const confining = () => import('./confine.js')
const erasing = () => import('./erase.js')

/** Read-only audits of a folder: findings with checked evidence, marks that last, reports and exports. */
export default definePlugin({
  name: 'audit',
  config: z.strictObject({
    rounds: z.int().min(1).max(100).default(4),
    steps: z.int().min(2).max(500).default(25),
  }),
  needs: ['store', 'clock', 'workspace?', 'gateway?'],
  setup(ctx, config) {
    const { store, clock, workspace, gateway } = ctx.services
    // Switching off the workspace must not fail the boot of the other starter plugins.
    if (!workspace) return ctx.log.debug('Audits are off, since they need the workspace plugin.')
    const desk: Desk = {
      bot: ctx.bot,
      log: ctx.log,
      store,
      clock,
      workspace,
      gateway,
      config,
      runs: new Map(),
    }
    const runOf = ({ tags }: Scope) => desk.runs.get(tags.audit ?? '')

    addActions(ctx, desk)
    ctx.register('page', page)
    ctx.register('resumable', {
      name: 'audit',
      resume: async (id, caller) =>
        id.startsWith('audit:') ? (await import('./run.js')).resumeAudit(desk, id, caller) : undefined,
    })
    for (const [name, focus, description] of skills) {
      const body = async () => (await import('./checklists.js')).skillText(focus)
      ctx.register('skill', { name, description, body })
    }

    ctx.tool<Claim>({
      name: 'report_finding',
      description: 'File one finding of this audit. It is refused unless the evidence is in the file.',
      effect: 'write',
      input: { type: 'object', properties: claim, required: Object.keys(claim), additionalProperties: false },
      available: ({ agent }) => agent.tools?.includes('report_finding') ?? false,
      run: async (args, turn) => (await import('./file-finding.js')).fileFinding(desk, runOf(turn), args),
    })

    // A round's session is archived, which keeps it out of lists.
    ctx.observe('turnStart', (_, turn) => {
      if (turn.tags.audit) turn.log.stage({ kind: 'label', archived: true })
    })
    ctx.on('toolCall', (call, turn) => {
      const run = runOf(turn)
      return run && confining().then(({ fromFolder }) => fromFolder(run, call))
    })
    ctx.guard('toolCall', (call, turn) =>
      turn.tags.audit ? confining().then(({ objection }) => objection(desk, runOf(turn), call)) : undefined,
    )
    // Innermost, so that it sees a request as the provider does, after any shortening.
    ctx.wrap(
      'model',
      async (request, next, scope) => {
        const reply = await next()
        const run = request.purpose === 'turn' && runOf(scope)
        if (run) await (await import('./sightings.js')).noteShown(desk, run, request.messages)
        return reply
      },
      { inner: true },
    )

    ctx.on('sessionStop', async ({ session, stopped }, scope) => {
      if (desk.runs.size === 0) return undefined
      const { stopRuns } = await import('./run.js')
      return { stopped: (await stopRuns(desk, scope, (audit) => audit.session === session)) || stopped }
    })
    const patient = { timeoutMs: 120_000 }
    ctx.on('sessionErase', async (_, scope) => (await erasing()).eraseSession(desk, scope), patient)
    ctx.on('userErase', async ({ user }, scope) => (await erasing()).eraseUser(desk, user, scope), patient)
    ctx.onClose(() => Promise.all([...desk.runs.values()].map(({ ended }) => ended)))
  },
})
