import { type Change, explain, HutchError, isHutchError } from '@hutch/core'
import { Calls, waitingFor } from './calls.js'
import { updateFolder } from './folder.js'
import { stageNames } from './inputs.js'
import type { StageName, Status } from './results.js'
import { currentStage, isFinished, isRunning, logOf, readOne, save, type Work } from './run.js'
import { stages } from './stages/index.js'
import { lastCallOfRound } from './stages/simulation.js'

async function stateOf(work: Work, stage: StageName | undefined): Promise<Status['status']> {
  if (work.run.error) return 'failed'
  if (!stage) return 'done'
  if (work.run.stages[stage] === 'awaiting_approval') return 'awaiting_approval'
  return (await isRunning(work)) ? 'running' : 'ready'
}

/** How a forecast stands. */
export async function statusOf(work: Work): Promise<Status> {
  const { run } = work
  const stage = currentStage(run)
  const done = isFinished(run, 'simulation')
    ? run.rounds
    : await new Calls(work, 'simulation').answered(lastCallOfRound)
  const report = isFinished(run, 'report') ? await readOne(work, 'report') : undefined
  return {
    status: await stateOf(work, stage),
    ...run.waiting,
    run_id: run.id,
    run: run.folder,
    requirement: run.requirement,
    stage,
    stages: run.stages,
    rounds: { done, total: run.rounds },
    error: run.error,
    verdict: report?.verdict,
    notice: report?.notice,
  }
}

async function finish(work: Work, stage: StageName) {
  const { run } = work
  work.caller.progress(`Stage ${stageNames.indexOf(stage) + 1} of ${stageNames.length}: ${stage}`)
  const calls = new Calls(work, stage)
  const entries = await stages[stage].make(work, calls)
  const state = run.staged || run.review === stage ? 'awaiting_approval' : 'done'
  const finished = { ...run.stages, [stage]: state }
  const log = logOf(run, stage)
  // Only a rerun leaves anything to replace, and an erasure has the store rebuilt.
  const replacing: Change[] = run.revision > 0 ? [{ op: 'erase', log }] : []
  await save({ ...work, run: { ...run, stages: finished } }, [
    ...replacing,
    { op: 'append', log, entries },
    ...(await calls.dropping()),
  ])
  run.stages = finished
}

async function finishAll(work: Work) {
  for (;;) {
    await updateFolder(work)
    const stage = currentStage(work.run)
    if (!stage || isFinished(work.run, stage)) return
    await finish(work, stage)
  }
}

/** Goes on until the forecast is done, or must wait for the provider or for approval. */
export async function advance(work: Work): Promise<void> {
  const { run, caller } = work
  Object.assign(run, { started: true, waiting: undefined, error: undefined })
  await save(work)
  try {
    await finishAll(work)
  } catch (error) {
    caller.signal.throwIfAborted()
    run.waiting = waitingFor(error, run)
    if (run.waiting) return
    run.error = explain(error)
    if (!isHutchError(error, 'output_invalid')) throw error
    const hint = 'Nothing else is lost: `hutch forecast resume` asks for it anew.'
    throw new HutchError(error.code, error.message, { cause: error, hint })
  } finally {
    run.started = false
    await save(work)
  }
}
