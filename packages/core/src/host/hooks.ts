import type { Delivery, HookName, Hooks, TapOptions, Verdict, Wrapped, Wrapper } from '../contracts/hooks.js'
import type { Undo } from '../contracts/plugin.js'
import type { Scope } from '../contracts/scope.js'
import type { Logger } from '../contracts/services.js'
import { HutchError } from '../errors.js'
import { suggest } from '../suggest.js'
import type { Dispatch } from './dispatch.js'

/** Every hook, and whether it can change or deny anything. */
const decides: Record<HookName, boolean> = {
  inbound: true,
  turnStart: true,
  modelRequest: true,
  toolCall: true,
  toolPermission: true,
  toolDecision: false,
  toolResult: true,
  memoryRecall: true,
  memoryWrite: true,
  delivery: true,
  turnEnd: false,
  sessionStop: true,
  runDiscard: true,
  sessionRollback: true,
  sessionErase: true,
  userErase: true,
  userLink: true,
}

/** A function that a plugin has put on a hook. */
export interface HookTap extends TapOptions {
  hook: HookName
  stage: 'on' | 'guard' | 'observe'
  plugin: string
  run(value: never, turn: never): unknown
}

let dispatching: typeof import('./dispatch.js') | undefined

/** tapable is loaded for the first hook that has taps, so that a bot with none starts without it. */
function compile(taps: HookTap[], log: () => Logger): Dispatch {
  let dispatch = dispatching?.compile(taps, log)
  async function first(value: object, scope: Scope) {
    dispatching = await import('./dispatch.js')
    dispatch ??= dispatching.compile(taps, log)
    return dispatch(value, scope)
  }
  return (value, scope) => (dispatch ?? first)(value, scope)
}

function checkName(name: string, known: object, what: string) {
  if (Object.hasOwn(known, name)) return
  throw new HutchError('hook_unknown', `There is no ${what} "${name}".`, {
    hint: suggest(name, Object.keys(known)),
  })
}

/** The taps and wrappers of one bot. */
export class HookSet {
  /** The plugins that keep live output from the audience, because they judge only whole texts. */
  holders: string[] = []
  /** Whether anything wants to see live output piece by piece. */
  watchesPieces = false
  #taps: HookTap[] = []
  readonly #compiled = new Map<string, Dispatch | undefined>()
  readonly #wrappers: Record<keyof Wrapped, { wrapper: unknown; inner: boolean }[]> = {
    turn: [],
    model: [],
    tool: [],
  }
  readonly #log: () => Logger

  constructor(log: () => Logger) {
    this.#log = log
  }

  tap(tap: HookTap): Undo {
    checkName(tap.hook, decides, 'hook')
    if (tap.stage !== 'observe' && !decides[tap.hook]) {
      throw new HutchError('hook_unknown', `${tap.hook} reports what has happened, and cannot change it.`, {
        hint: 'Use ctx.observe.',
      })
    }
    this.#setTaps([...this.#taps, tap])
    return () => this.#setTaps(this.#taps.filter((other) => other !== tap))
  }

  #setTaps(taps: HookTap[]) {
    const onDelivery = taps.filter((tap) => tap.hook === 'delivery')
    this.#taps = taps
    this.holders = onDelivery
      .filter((tap) => tap.stage !== 'observe' && !tap.partial)
      .map((tap) => tap.plugin)
    this.watchesPieces = onDelivery.some((tap) => tap.partial)
    this.#compiled.clear()
  }

  /** Whether anything is on a hook. */
  taps(name: HookName): boolean {
    return this.#taps.some((tap) => tap.hook === name)
  }

  /** Runs the transforms, the guards and the observers. With none, it answers at once. */
  run<Name extends HookName>(
    name: Name,
    value: Hooks[Name][0],
    scope: Scope,
  ): Verdict<Hooks[Name][0]> | Promise<Verdict<Hooks[Name][0]>> {
    const piece = name === 'delivery' && (value as Delivery).partial
    const key = piece ? 'piece' : name
    if (!this.#compiled.has(key)) {
      checkName(name, decides, 'hook')
      const taps = this.#taps.filter((tap) => tap.hook === name && (tap.partial || !piece))
      this.#compiled.set(key, taps.length > 0 ? compile(taps, this.#log) : undefined)
    }
    const dispatch = this.#compiled.get(key)
    return dispatch ? (dispatch(value, scope) as Promise<Verdict<Hooks[Name][0]>>) : { value }
  }

  wrap<Name extends keyof Wrapped>(name: Name, wrapper: Wrapper<Name>, inner = false): Undo {
    checkName(name, this.#wrappers, 'wrapper')
    const added = { wrapper, inner }
    this.#wrappers[name] = [...this.#wrappers[name], added].sort(
      (first, second) => +first.inner - +second.inner,
    )
    return () => {
      this.#wrappers[name] = this.#wrappers[name].filter((other) => other !== added)
    }
  }

  /** Runs `inner` inside the wrappers. */
  around<Name extends keyof Wrapped>(
    name: Name,
    value: Wrapped[Name][0],
    scope: Wrapped[Name][2],
    inner: (value: Wrapped[Name][0]) => Promise<Wrapped[Name][1]>,
  ): Promise<Wrapped[Name][1]> {
    const wrappers = this.#wrappers[name]
    const enter = (depth: number, current: Wrapped[Name][0]): Promise<Wrapped[Name][1]> => {
      const wrapper = wrappers[depth]?.wrapper as Wrapper<Name> | undefined
      return wrapper
        ? wrapper(current, (changed = current) => enter(depth + 1, changed), scope)
        : inner(current)
    }
    return enter(0, value)
  }
}
