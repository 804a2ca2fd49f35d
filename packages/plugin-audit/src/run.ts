import { basename, relative } from 'node:path'
import { type Audience, type Caller, explain, isHutchError, newId, type Scope } from '@hutch/core'
import type { Desk, Run } from './desk.js'
import { openFolder } from './folders.js'
import { escapeMarkdown, oneLine } from './formats/plain-text.js'
import { notices, refusal } from './notices.js'
import { findingsOf } from './pool.js'
import { printAudit } from './print.js'
import { Reading } from './reading.js'
import type { Audit, AuditResult, Bookmark, Focus } from './records.js'
import { relocate } from './relocate.js'
import { type Job, measure, roundSession, runRounds, save, toolsOf } from './rounds.js'
import { tablesOf } from './tables.js'

const maxFiles = 200_000
/** After this long, too much of what an unfinished audit has read may have changed. */
const freshMs = 24 * 60 * 60 * 1000

/** What an audit is asked to do. */
interface Request {
  folder?: string
  focus: Focus
  rounds?: number
}

async function filesIn({ workspace }: Desk, scope: Scope, folder: string): Promise<string[]> {
  const files: string[] = []
  for await (const batch of workspace.find(scope, folder)) {
    files.push(...batch.map((path) => relative(folder, path)))
    if (files.length > maxFiles) throw refusal(scope, 'tooLarge', maxFiles.toLocaleString('en'))
  }
  if (files.length === 0) throw refusal(scope, 'empty', folder)
  return files
}

async function resultOf(desk: Desk, audience: Audience, audit: Audit): Promise<AuditResult> {
  const findings = await findingsOf(desk, audience, audit.folder)
  return { status: audit.status, audit, findings: findings.filter(({ gone }) => !gone) }
}

/** Why an audit failed. Unless it was refused, that may tell of the owner's set-up, and is for an owner alone. */
function causeFor({ log }: Desk, { user, role, audience, locale }: Scope, error: unknown): string {
  const isRefusal = isHutchError(error, 'denied') || isHutchError(error, 'not_allowed')
  if (isRefusal || (role === 'owner' && audience === `person:${user}`)) return explain(error)
  log.error(`An audit failed: ${explain(error)}`, { user })
  return notices[locale].inLog
}

/** Takes an audit to its end or its next wait. One whose bot closes stays unfinished. */
async function conduct(desk: Desk, job: Job): Promise<AuditResult> {
  const { run, signal } = job
  const { audit, scope } = run
  let need: object | undefined
  try {
    await relocate(desk, scope, audit)
    await runRounds(desk, job)
    signal.throwIfAborted()
    // Files may have changed while it ran.
    await relocate(desk, scope, audit)
    audit.status = 'done'
  } catch (error) {
    const isClosing = [error, signal.reason].some((cause) => isHutchError(cause, 'closed'))
    if (isClosing) audit.status = 'running'
    else if (signal.aborted) audit.status = 'stopped'
    else if (!isHutchError(error, 'suspended'))
      Object.assign(audit, { status: 'failed', error: causeFor(desk, scope, error) })
    else need = { status: 'need_agent_response', ...Object(error.wait?.data) }
  }
  await save(desk, job, await measure(desk, job))
  return { ...(await resultOf(desk, scope.audience, audit)), ...need }
}

/** Runs an audit in this process, from what is stored of it. */
async function takeUp(
  desk: Desk,
  { audit, scope, ...job }: Pick<Run, 'audit' | 'scope'> & Pick<Job, 'files' | 'bookmark'>,
  caller: Caller,
): Promise<AuditResult> {
  const findings = await findingsOf(desk, scope.audience, audit.folder)
  const stopper = new AbortController()
  let end = () => {}
  const run: Run = {
    audit,
    // What was read is still counted after a stop.
    scope: { ...scope, signal: new AbortController().signal },
    working: (await desk.workspace.folders(scope)).working,
    reading: new Reading(await tablesOf(desk.store, scope.audience).sightings(audit.id)),
    filed: findings.filter(({ audits }) => audits.includes(audit.id)).length,
    pool: findings.map(({ id, file }) => ({ id, file })),
    progress: '…',
    stop: () => stopper.abort(),
    ended: new Promise((resolve) => {
      end = resolve
    }),
  }
  const tell = (progress: string) => {
    run.progress = oneLine(progress)
    caller.progress(run.progress)
  }
  desk.runs.set(audit.id, run)
  try {
    return await conduct(desk, {
      ...job,
      run,
      tell,
      signal: AbortSignal.any([caller.signal, stopper.signal]),
    })
  } finally {
    desk.runs.delete(audit.id)
    end()
  }
}

/** Runs `work` while nobody else audits the folder, in any process. */
async function holding<Result>({ store }: Desk, scope: Scope, folder: string, work: () => Promise<Result>) {
  const lease = await store.lease(`audit ${scope.audience} ${folder}`)
  if (!lease) throw refusal(scope, 'running', basename(folder))
  return work().finally(() => lease.release())
}

/** The held folder's unfinished audit, if it is the one that is asked for again. Any other is ended. */
async function unfinished({ bot, store, clock }: Desk, scope: Scope, folder: string, focus: Focus) {
  const tables = tablesOf(store, scope.audience)
  const audit = (await tables.all('audits')).find((one) => one.folder === folder && one.status === 'running')
  if (!audit) return undefined
  const bookmark = (await tables.get('bookmarks', audit.id))?.value
  const isSame = audit.user === scope.user && audit.focus === focus && bookmark?.asker.role === scope.role
  if (isSame && clock.now() - audit.started < freshMs) return { audit: { ...audit }, bookmark }
  await bot.stop(roundSession(audit, audit.rounds))
  await store.commit([
    tables.put('audits', audit.id, { ...audit, status: 'stopped' }, { order: audit.started }),
    ...(await tables.closing(audit.id)),
  ])
  return undefined
}

/** The action `audit`. What a stopped or failed one has filed and read is kept. */
export async function runAudit(desk: Desk, request: Request, caller: Caller): Promise<AuditResult> {
  const { config, clock } = desk
  if (!toolsOf(caller).includes('read_file')) throw refusal(caller, 'cannotRead', caller.agent.name)
  const { rounds = config.rounds, focus } = request
  if (rounds > config.rounds && caller.role !== 'owner') throw refusal(caller, 'rounds', `${config.rounds}`)
  const { scope, folder } = await openFolder(desk, caller, request.folder)
  const files = await filesIn(desk, scope, folder)
  return holding(desk, scope, folder, async () => {
    const { user, role, audience, agent, project, locale, session, tags } = scope
    const earlier = await unfinished(desk, scope, folder, focus)
    const audit: Audit = earlier?.audit ?? {
      ...{ version: 1, id: newId(), folder, focus, user, session, started: clock.now() },
      ...{ rounds: 0, status: 'running', files: { read: 0, partly: 0, unread: 0 } },
    }
    const bookmark: Bookmark = {
      ...{ version: 1, notes: '', learnt: 0, ...earlier?.bookmark },
      lastRound: request.rounds ?? earlier?.bookmark?.lastRound ?? rounds,
      asker: { user, role, audience, agent: agent.name, project, locale, tags: { chat: tags.chat } },
    }
    const text = notices[locale][earlier ? 'resumed' : 'begun'](
      escapeMarkdown(basename(folder)),
      files.length,
    )
    if (tags.chat) await desk.gateway?.send(tags.chat, { text }, { scope })
    return takeUp(desk, { audit, scope, files, bookmark }, caller)
  })
}

/** `hutch resume`, given the session of a round. The audit keeps its own asker, whose chat is told how it ended. */
export async function resumeAudit(desk: Desk, session: string, caller: Caller) {
  const { bot, store, gateway } = desk
  const { audience } = await bot.sessions.find(session, caller)
  const id = session.split(':')[1] ?? ''
  const tables = audience && tablesOf(store, audience)
  const folder = (await tables?.get('audits', id))?.value.folder
  if (!tables || !folder) return undefined
  return holding(desk, { ...caller, audience }, folder, async () => {
    const [audit, bookmark] = await Promise.all([tables.get('audits', id), tables.get('bookmarks', id)])
    if (!audit || !bookmark) return audit && resultOf(desk, audience, audit.value)
    const scope = bot.scope({ ...bookmark.value.asker, context: caller.context })
    const files = await filesIn(desk, scope, folder)
    const job = { audit: { ...audit.value }, scope, files, bookmark: { ...bookmark.value } }
    const result = await takeUp(desk, job, caller)
    const { chat } = scope.tags
    if (chat && result.audit.status !== 'running')
      await gateway?.send(chat, { text: printAudit(result, { ...scope, surface: 'chat' }) }, { scope })
    return result
  })
}

/** Stops the chosen audits that `asker` may stop: their own, or for an owner, any. False if there were none. */
export async function stopRuns(
  { runs }: Desk,
  asker: Pick<Scope, 'user' | 'role'>,
  chosen: (audit: Audit) => boolean,
): Promise<boolean> {
  const mayStop = (audit: Audit) => asker.role === 'owner' || audit.user === asker.user
  const stopping = [...runs.values()].filter(({ audit }) => chosen(audit) && mayStop(audit))
  for (const run of stopping) run.stop()
  await Promise.all(stopping.map(({ ended }) => ended))
  return stopping.length > 0
}
