import { AsyncParallelHook, AsyncSeriesBailHook, AsyncSeriesWaterfallHook } from 'tapable'
import { untilAborted } from '../abort.js'
import type { Verdict } from '../contracts/hooks.js'
import type { Scope } from '../contracts/scope.js'
import type { Logger } from '../contracts/services.js'
import { explain, HutchError } from '../errors.js'
import { notices } from '../notices.js'
import type { HookTap } from './hooks.js'

/** Passes a value through the taps of one hook. */
export type Dispatch = (value: object, scope: Scope) => Promise<Verdict<object>>
type Arguments = [value: object, scope: Scope]

async function callTap(tap: HookTap, value: object, scope: Scope): Promise<unknown> {
  const { timeoutMs = 10_000 } = tap
  let timer: NodeJS.Timeout | undefined
  try {
    const result = tap.run(value as never, scope as never)
    if (typeof (result as PromiseLike<unknown> | undefined)?.then !== 'function') return result
    const overdue = new Promise((_, reject) => {
      timer = setTimeout(() => reject(new Error(`It took more than ${timeoutMs} ms.`)), timeoutMs)
    })
    const timed = Promise.race([result, overdue])
    // The hooks that close a stopped turn still get their time.
    return await (scope.signal.aborted ? timed : untilAborted(timed, scope.signal))
  } catch (cause) {
    const problem = `The plugin "${tap.plugin}" failed in ${tap.hook}: ${explain(cause)}`
    throw new HutchError('hook_failed', problem, { cause })
  } finally {
    clearTimeout(timer)
  }
}

function transformed(tap: HookTap, value: object, change: unknown): object {
  if (change === undefined || change === null) return value
  if (typeof change === 'object') return { ...value, ...change }
  // Ignoring it could let through the very text that the plugin meant to replace.
  const problem = `The plugin "${tap.plugin}" returned a ${typeof change} from ${tap.hook}.`
  throw new HutchError('hook_failed', problem, {
    hint: 'Return the fields to change, such as { text }, or nothing.',
  })
}

/** tapable cannot remove a tap, so a hook is built again from the list whenever that changes. */
export function compile(taps: HookTap[], log: () => Logger): Dispatch {
  const transforms = new AsyncSeriesWaterfallHook<Arguments>(['value', 'scope'])
  const guards = new AsyncSeriesBailHook<Arguments, string | undefined>(['value', 'scope'])
  const observers = new AsyncParallelHook<Arguments>(['value', 'scope'])
  const report = (error: unknown, scope: Scope) => {
    if (!scope.signal.aborted) log().warn(explain(error))
  }
  for (const tap of taps) {
    if (tap.stage === 'on') {
      transforms.tapPromise(tap.plugin, async (value, scope) =>
        transformed(tap, value, await callTap(tap, value, scope)),
      )
    } else if (tap.stage === 'guard') {
      guards.tapPromise(tap.plugin, async (value, scope) => {
        const reason = await callTap(tap, value, scope)
        if (!reason) return undefined
        return typeof reason === 'string' ? reason : `The plugin "${tap.plugin}" refused it.`
      })
    } else {
      observers.tapPromise(tap.plugin, async (value, scope) => {
        await callTap(tap, value, scope).catch((error) => report(error, scope))
      })
    }
  }
  return async (given, scope) => {
    const stoppedBefore = scope.signal.aborted
    try {
      const value = transforms.isUsed() ? await transforms.promise(given, scope) : given
      const denied = guards.isUsed() && (await guards.promise(value, scope))
      if (denied) return { denied }
      if (observers.isUsed()) await observers.promise(value, scope)
      return { value }
    } catch (error) {
      // Being stopped is no verdict.
      if (!stoppedBefore) scope.signal.throwIfAborted()
      report(error, scope)
      // The cause may tell of the owner's set-up.
      const alone = scope.role === 'owner' && scope.audience === `person:${scope.user}`
      return { denied: alone ? explain(error) : notices[scope.locale].checkFailed }
    }
  }
}
