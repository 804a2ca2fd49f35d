import type { Inbound } from './channel.js'
import type { Image } from './message.js'
import type { ModelReply, ModelRequest } from './provider.js'
import type { Scope } from './scope.js'
import type { Decision, Effect, Permission } from './tool.js'
import type { Turn, TurnResult } from './turn.js'

/** A tool call, by its id in the session. */
export interface Call {
  id: string
  name: string
  args: Record<string, unknown>
}

/** What came of a tool call. */
export interface Outcome {
  text: string
  images?: Image[]
  isError: boolean
}

/** Something that an audience is about to see. */
export interface Delivery {
  text: string
  /** `reply` for a turn's answer, `message` for one sent apart from it, or the type of a live event. */
  kind: string
  /** A piece of live output. Only taps made with `{ partial: true }` get these. */
  partial: boolean
  /** Paths of files that go with it. */
  files?: string[]
}

/** The hooks: for each, its value and its second argument. */
export interface Hooks {
  inbound: [Inbound, Scope]
  /** Also fires for a message that steers a running turn. */
  turnStart: [{ text: string; images: Image[]; steering: boolean }, Turn]
  modelRequest: [ModelRequest, Scope]
  toolCall: [Call, Turn]
  toolPermission: [Permission, Turn]
  toolDecision: [Decision, Turn]
  toolResult: [Call & Outcome, Turn]
  memoryRecall: [{ query: string; items: { id: string; text: string }[] }, Scope]
  memoryWrite: [{ text: string; layer?: string }, Scope]
  delivery: [Delivery, Scope]
  /** Closes each stretch of a turn: also one that now waits, or has failed. */
  turnEnd: [Omit<TurnResult, 'status'> & { status: TurnResult['status'] | 'failed' }, Turn]
  /** `bot.stop` was called. A plugin ends what it runs for the session, if the asker may, and then sets `stopped`. */
  sessionStop: [{ session: string; stopped: boolean }, Scope]
  /** A long job outside any session no longer wants what it has asked of a provider. */
  runDiscard: [{ run: string }, Scope]
  /** A session is about to keep only its first `turns`. Each plugin drops what it derived from the later ones. */
  sessionRollback: [{ session: string; turns: number }, Scope]
  sessionErase: [{ session: string }, Scope]
  /** Each plugin drops all that it keeps of a user. The scope's audience is that user's own. */
  userErase: [{ user: string }, Scope]
  /** A user has turned out to be the one whom the scope names. Each plugin hands over what it keeps of them. */
  userLink: [{ user: string }, Scope]
}

/** The name of a hook. */
export type HookName = keyof Hooks

/** A function on a hook. */
export type Tap<Name extends HookName, Result> = (
  value: Hooks[Name][0],
  turn: Hooks[Name][1],
) => Result | void | Promise<Result | void>

/** How a function sits on its hook. */
export interface TapOptions {
  /** The deadline. 10 seconds by default. */
  timeoutMs?: number
  /** On `delivery`: it can judge live output piece by piece, so that streaming need not be held. */
  partial?: boolean
}

/** What a hook made of a value. */
export type Verdict<Value> = { value: Value; denied?: undefined } | { denied: string }

/** What can be wrapped: for each, its value, its result and its third argument. */
export interface Wrapped {
  /** Each stretch of a turn, from its start or resumption to its end or suspension. */
  turn: [Turn, TurnResult, Turn]
  /** Each attempt at a model call, side calls too. When `purpose` is `turn`, the scope is the `Turn`. */
  model: [ModelRequest, ModelReply, Scope]
  /** Each call that has been let through. It runs as it was approved, whatever is passed to `next`. */
  tool: [Call & { effect: Effect }, Outcome, Turn]
}

/** Code around a turn, a model call or a tool. It has no deadline. */
export type Wrapper<Name extends keyof Wrapped> = (
  value: Wrapped[Name][0],
  next: (value?: Wrapped[Name][0]) => Promise<Wrapped[Name][1]>,
  turn: Wrapped[Name][2],
) => Promise<Wrapped[Name][1]>
