import { setTimeout as delay } from 'node:timers/promises'
import type { Caller, Lease, Store } from '@hutch/core'
import { type BackupContext, refuseIfServing } from './setup.js'

// A gateway would act on half-restored messages and jobs. So it closes its bot for a restore, and then opens another.

/** The lease that a restore holds, and the topic on which it asks for the store. */
const restoring = 'backup.restoring'
/** Held until a serving bot has closed its store, which is the last thing that it does. */
const serving = 'backup.serving'
const pollMs = 200
/** Longer than a gateway takes to drain by default. */
const patienceMs = 60_000

async function awaitLease(store: Store, name: string): Promise<Lease> {
  for (;;) {
    const lease = await store.lease(name)
    if (lease) return lease
    await delay(pollMs)
  }
}

/** See `Restores.makeWay`. */
export async function makeWay(store: Store, asked: () => void) {
  const lease = await awaitLease(store, restoring)
  await store.lease(serving)
  store.watch(restoring, asked)
  await lease.release()
}

async function isServed({ services: { store, gateway } }: BackupContext): Promise<boolean> {
  const lease = await store.lease(serving)
  await lease?.release()
  return !lease || Boolean(await gateway?.running())
}

/** Runs `work` while no gateway serves on the store. */
export async function atStandstill<Result>(ctx: BackupContext, caller: Caller, work: () => Promise<Result>) {
  const { store } = ctx.services
  const lease = await awaitLease(store, restoring)
  try {
    if (await isServed(ctx)) {
      caller.progress('Waiting for the gateway to finish its turns. It goes on after the restore.')
      await store.commit([{ op: 'notify', topic: restoring }])
      for (let waited = 0; waited < patienceMs && (await isServed(ctx)); waited += pollMs)
        await delay(pollMs, undefined, { signal: caller.signal })
      await refuseIfServing(ctx, 'It did not pause for the restore. Stop it, and try again.')
    }
    return await work()
  } finally {
    await lease.release()
  }
}
