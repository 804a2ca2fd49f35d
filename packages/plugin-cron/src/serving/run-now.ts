import { newId, type Scope, sleep } from '@hutch/core'
import type { Desk } from '../desk.js'
import { toRun, viewRun } from '../history.js'
import type { Named } from '../inputs.js'
import { keyOf } from '../job.js'
import { findRunnable, isServed } from '../manage.js'
import { refusal } from '../refusals.js'
import { requirePerson } from '../rights.js'
import { type Claim, despiteConflicts, planned, putState, readState } from '../state.js'
import { abandon, carry, holdRun } from './carry.js'

/** Runs a job in this process, once and without retries. Its schedule stays as it is. */
export async function runNow(desk: Desk, named: Named, caller: Scope) {
  requirePerson(caller)
  const { store, clock } = desk
  const job = await findRunnable(desk, named, caller)
  const lease = await holdRun(desk, job)
  if (!lease) throw refusal(caller.locale, 'busy', job.name)
  try {
    const left = (await readState(desk, job))?.value.claim
    if (left?.manual) await abandon(desk, job, left)
    const claim: Claim = {
      id: newId(),
      due: clock.now(),
      started: clock.now(),
      manual: true,
      attempt: 1,
      begun: 0,
    }
    await despiteConflicts(async () => {
      const row = await readState(desk, job)
      if (row?.value.claim) throw refusal(caller.locale, 'busy', job.name)
      await store.commit([putState(keyOf(job), { ...(await planned(desk, job, row?.value)), claim }, row)])
    })
    let run = await carry(desk, job, claim, caller.signal)
    while (!run) {
      const open = (await readState(desk, job))?.value.claim
      if (open?.notBefore === undefined || open.notBefore <= clock.now()) {
        const idle = job.heartbeat && !open
        run = toRun(desk, job, claim, { status: idle ? 'done' : 'stopped' })
      } else {
        await sleep(clock, open.notBefore - clock.now(), caller.signal)
        run = await carry(desk, job, open, caller.signal)
      }
    }
    return { ...viewRun(job, run, caller), gatewayRunning: await isServed(desk) }
  } finally {
    await lease.release()
  }
}
