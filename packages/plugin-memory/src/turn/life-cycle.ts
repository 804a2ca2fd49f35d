import { explain, type Hooks, type Turn } from '@hutch/core'
import { catchUp } from '../queue.js'
import type { Setup } from '../settings.js'
import { attachMemories } from './attach.js'
import { capture } from './capture.js'
import { markStart } from './sources.js'

export async function startTurn(setup: Setup, { text, steering }: Hooks['turnStart'][0], turn: Turn) {
  if (!steering) markStart(turn)
  // A failure here would deny the turn, and an answer without memories is better than none.
  await attachMemories(setup, turn, text).catch((error) => {
    if (!turn.signal.aborted) setup.ctx.log.warn(`No memories were attached. ${explain(error)}`)
  })
  catchUp(setup, turn)
}

/** A failure here would fail a turn that has its answer. */
export function keepAnswered(setup: Setup, turn: Turn, reply: string) {
  return capture(setup, turn, reply).catch((error) =>
    setup.ctx.log.warn(`The turn was not remembered. ${explain(error)}`),
  )
}

/** Keeps what was said in a turn that has no answer. */
export async function endTurn(setup: Setup, { status }: Hooks['turnEnd'][0], turn: Turn) {
  if (status !== 'denied' && status !== 'done') await capture(setup, turn, '')
}
