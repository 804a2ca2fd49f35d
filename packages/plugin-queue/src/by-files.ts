import { createHash } from 'node:crypto'
import { HutchError, isHutchError, type ModelRequest, suspension } from '@hutch/core'
import { readIfThere } from './folder.js'
import { judge } from './judge.js'
import type { Setup } from './settings.js'
import { maxRepairs, type TaskData, toRepair, toTask } from './task.js'
import { ticketsOf } from './tickets.js'

/** Half a file that has not grown for this long is no longer being written. */
const patienceMs = 60_000

/** A caller that gives no key is known again by what it asks. */
function callOf({ key, purpose, system, messages }: ModelRequest): string {
  const named = key !== '' && key !== ':repair'
  return createHash('sha256')
    .update(JSON.stringify(named ? key : [purpose, system, messages]))
    .digest('base64url')
}

/** Gives the output for a request if its response is there, and otherwise suspends. Asking again changes nothing. */
export async function askByFiles(setup: Setup, request: ModelRequest): Promise<unknown> {
  const tickets = ticketsOf(setup)
  const { run_id, session } = (request.data ?? {}) as TaskData
  const call = callOf(request)
  const task = toTask(request)
  const fields = { call, run: run_id ?? session ?? request.purpose, session }

  for (;;) {
    const row = await tickets.latest(call)
    if (row?.value.state === 'answered') return row.value.output
    if (row?.value.state !== 'waiting') {
      await tickets.add({ ...fields, repairs: 0, task }, row)
      continue
    }
    const { id, repairs } = row.value
    const file = await readIfThere(tickets.folder.response(id))
    const verdict = file && (await judge(id, row.value.task.expected_schema, file.bytes))
    if (!verdict || ('errors' in verdict && verdict.partial && Date.now() - file.changed < patienceMs)) {
      throw suspension({ id, kind: 'agent_response', data: await tickets.publish(row.value) })
    }
    if ('errors' in verdict && repairs < maxRepairs) {
      await tickets.add(
        { ...fields, repairs: repairs + 1, task: toRepair(task, id, String(file.bytes), verdict.errors) },
        row,
      )
      continue
    }
    try {
      await tickets.close(
        row,
        'output' in verdict ? { state: 'answered', output: verdict.output } : { state: 'failed' },
      )
    } catch (error) {
      if (isHutchError(error, 'store_conflict')) continue
      throw error
    }
    if ('output' in verdict) return verdict.output
    const problem =
      'declined' in verdict
        ? verdict.declined
        : `${id} was the last of ${maxRepairs} repairs. ${verdict.errors}`
    const hint = run_id
      ? `For a new request: hutch resume ${run_id}`
      : 'Send the message again, for a new request.'
    throw new HutchError('provider_refused', problem, { hint })
  }
}
