import { explain, isHutchError } from '@hutch/core'
import type { Setup } from './settings.js'

export const engine = () => import('./engine.js')

const firstRestMs = 60_000
const longestRestMs = 3_600_000

/** One kind of background work. */
interface Chore {
  /** It is running, or resting after a failure, until then. */
  busyUntil: number
  failures: number
  lastProblem?: string
}

function createOrder(): Setup['inOrder'] {
  let lastForAll: Promise<unknown> = Promise.resolve()
  /** The last work of each audience since then. */
  const lastOf = new Map<string, Promise<unknown>>()
  return (work, audience) => {
    const before = audience
      ? (lastOf.get(audience) ?? lastForAll)
      : Promise.all([lastForAll, ...lastOf.values()])
    const result = before.then(work)
    const ended = result.catch(() => {})
    if (audience) {
      lastOf.set(audience, ended)
      ended.then(() => lastOf.get(audience) === ended && lastOf.delete(audience))
    } else {
      lastForAll = ended
      lastOf.clear()
    }
    return result
  }
}

export function createSetup(ctx: Setup['ctx'], config: Setup['config']): Setup {
  const { clock } = ctx.services
  const chores = new Map<string, Chore>()
  return {
    ctx,
    config,
    inBackground(name, work) {
      const chore = chores.get(name) ?? { busyUntil: 0, failures: 0 }
      if (clock.now() < chore.busyUntil) return
      chores.set(name, chore)
      chore.busyUntil = Number.POSITIVE_INFINITY
      work().then(
        () => Object.assign(chore, { busyUntil: 0, failures: 0 }),
        (error) => {
          chore.busyUntil = clock.now() + Math.min(firstRestMs * 2 ** chore.failures++, longestRestMs)
          const problem = isHutchError(error) ? error.code : explain(error)
          if (problem !== chore.lastProblem && !isClosing(ctx)) {
            ctx.log.warn(`The ${name} failed, and will try again later. ${explain(error)}`)
          }
          chore.lastProblem = problem
        },
      )
    },
    inOrder: createOrder(),
  }
}

const isClosing = (ctx: Setup['ctx']) => ctx.bot.scope().signal.aborted
