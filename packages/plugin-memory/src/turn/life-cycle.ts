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

export async function endTurn(setup: Setup, { status, text }: Hooks['turnEnd'][0], turn: Turn) {
  if (status !== 'denied') await capture(setup, turn, status === 'done' ? text : '')
}
