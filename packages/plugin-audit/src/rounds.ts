import { join } from 'node:path'
import { HutchError, matchesWildcard, type Scope, suspension } from '@hutch/core'
import { briefing, instructionsFor } from './briefing.js'
import { fileTools, otherTools } from './confine.js'
import type { Desk, Run } from './desk.js'
import { textOf } from './evidence.js'
import { unlessUnreadable } from './folders.js'
import { notices, refusal } from './notices.js'
import { findingsOf } from './pool.js'
import type { Audit, Bookmark, Coverage } from './records.js'
import { tablesOf } from './tables.js'

/** What the rounds of an audit work with. */
export interface Job {
  run: Run
  files: string[]
  bookmark: Bookmark
  signal: AbortSignal
  tell(progress: string): void
}

/** The session of one round. Each has its own, so that none carries the files of the last in its context. */
export const roundSession = ({ id }: Audit, round: number) => `audit:${id}:${round}`

/** The reading tools that the agent has anyway. An audit grants none. */
export function toolsOf({ agent }: Scope): string[] {
  const has = (name: string) => agent.tools?.some((pattern) => matchesWildcard(pattern, name)) ?? true
  return [...fileTools.filter(has), ...otherTools]
}

/** Works out the coverage as it stands, and counts it in the audit. */
export async function measure({ workspace }: Desk, { run, files }: Job): Promise<Coverage> {
  const { audit, scope } = run
  const coverage = await run.reading.coverage(files, async (file) => {
    const text = await textOf(workspace, scope, join(audit.folder, file)).catch(unlessUnreadable)
    return text?.replace(/\n$/, '').split('\n').length
  })
  audit.files = { read: coverage.read.length, partly: coverage.partly.length, unread: coverage.unread.length }
  return coverage
}

/** Stores how the audit stands, and until it has ended, where it would go on. */
export async function save({ store }: Desk, { run: { audit, scope }, bookmark }: Job, coverage: Coverage) {
  const tables = tablesOf(store, scope.audience)
  await store.commit([
    tables.put('audits', audit.id, { ...audit }, { order: audit.started }),
    tables.put('coverage', audit.id, { version: 1, ...coverage }),
    ...(audit.status === 'running'
      ? [tables.put('bookmarks', audit.id, { ...bookmark })]
      : await tables.closing(audit.id)),
  ])
}

/** Runs the current round from wherever its log stands, and gives the model's notes. */
async function investigate({ bot, config }: Desk, { run, signal, bookmark, tell }: Job, message: string) {
  const { audit, scope } = run
  const turn = bot.send(message, {
    ...bookmark.asker,
    context: scope.context,
    signal,
    session: roundSession(audit, audit.rounds),
    id: 'round',
    model: audit.session === undefined ? undefined : (await bot.sessions.read(audit.session))?.model,
    tags: { audit: audit.id, unattended: true, underReview: true },
    overrides: {
      instructions: instructionsFor(audit.focus, scope.locale),
      tools: toolsOf(scope),
      maxIteration: config.steps,
    },
  })
  const round = notices[scope.locale].round(audit.rounds, bookmark.lastRound)
  tell(round)
  for await (const event of turn) if (event.type === 'toolCall') tell(`${round}: ${event.name} ${event.text}`)
  const { status, reason, text, wait } = await turn.result
  if (status === 'denied') throw new HutchError('denied', text)
  if (reason === 'closed') throw new HutchError('closed', 'The bot is closing.')
  if (!wait) return text
  if (wait.kind !== 'approval') throw suspension(wait)
  await bot.stop(turn.session)
  throw refusal(scope, 'waiting', '')
}

/** Runs rounds until all is read, a round brings nothing new, or none is left. It starts with any that was cut short. */
export async function runRounds(desk: Desk, job: Job) {
  const { run, bookmark, signal } = job
  const { audit, scope, reading } = run
  for (let isBegun = audit.rounds > 0; !signal.aborted; isBegun = false) {
    const coverage = await measure(desk, job)
    if (!isBegun) {
      if (audit.rounds >= bookmark.lastRound || coverage.unread.length + coverage.partly.length === 0) return
      audit.rounds++
      bookmark.learnt = reading.amount + run.filed
      // Stored first, so that erasing finds the round's session whenever the process dies.
      await save(desk, job, coverage)
    }
    const findings = (await findingsOf(desk, scope.audience, audit.folder)).filter(({ gone }) => !gone)
    bookmark.notes = await investigate(desk, job, briefing({ audit, ...bookmark, coverage, findings }))
    if (reading.amount + run.filed === bookmark.learnt) return
  }
}
