import { definePlugin, explain, sleep } from '@hutch/core'
import { addChangingActions } from './changing-actions.js'
import { addReadingActions } from './reading-actions.js'

export type { Replay, Step } from './replay.js'

/** How often a serving process indexes sessions, and how long each must have been quiet. */
const quietMs = 6 * 3_600_000
const firstRoundMs = 300_000

/** What people do with sessions: list, search, export, replay, fork, roll back and erase them. */
export default definePlugin({
  name: 'sessions',
  needs: ['store', 'clock'],
  setup(ctx) {
    addReadingActions(ctx)
    addChangingActions(ctx)
    ctx.on('sessionErase', async ({ session }) => (await import('./search.js')).unindex(ctx, [session]))
    ctx.on('userErase', async () => (await import('./search.js')).unindexShared(ctx), { timeoutMs: 120_000 })

    ctx.serve(() => {
      const { clock } = ctx.services
      const stopping = new AbortController()
      const { signal } = stopping
      async function rounds() {
        for (let wait = firstRoundMs; ; wait = quietMs) {
          await sleep(clock, wait, signal)
          await (await import('./search.js'))
            .indexQuiet(ctx, clock.now() - quietMs, signal)
            .catch((error) => {
              if (!signal.aborted) ctx.log.warn(`Sessions were not indexed. ${explain(error)}`)
            })
        }
      }
      const ended = rounds().catch(() => {})
      return () => {
        stopping.abort()
        return ended
      }
    })
  },
})
