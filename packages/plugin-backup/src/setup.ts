import type {} from '@hutch/config'
import { type Context, HutchError } from '@hutch/core'
import type {} from '@hutch/plugin-gateway'

/** What each part of the plugin works with. */
export type BackupContext = Context<'store' | 'config?' | 'gateway?', 'restores'>

/** A running gateway would go on writing, and would act on half of what is written. */
export async function refuseIfServing(
  { services }: { services: Pick<BackupContext['services'], 'gateway'> },
  hint: string,
) {
  if (await services.gateway?.running())
    throw new HutchError('gateway_running', 'A gateway is running on this store.', { hint })
}
