import type { Schema } from '../schema.js'
import type { Scope } from './scope.js'
import type { ImageInput, Turn } from './turn.js'

/** What a call can change: nothing, this audience's folder and memory, or anything else. */
export type Effect = 'read' | 'write' | 'external'

/** A tool's account of one call, before it runs. */
export interface Assessment {
  effect: Effect
  /** Who is asked about an external call. An owner by default. */
  approver?: 'owner' | 'asker'
  /** Why it needs approval, in a few words, in the turn's locale. */
  reason?: string
  /** What the approver should look at, such as a diff. */
  preview?: string
  /** What "allow the same again" covers, such as a host. By default, only these exact arguments. */
  covers?: string
  /** No earlier yes covers it, and a yes to it is not remembered. */
  once?: boolean
}

/** A call that is about to be decided. Transforms of `toolPermission` set `ask`. */
export interface Permission extends Assessment {
  id: string
  name: string
  args: Record<string, unknown>
  approver: 'owner' | 'asker'
  /** Whether somebody must approve. It starts as `effect === 'external'`. */
  ask: boolean
  /** The time after which an answer counts as no. */
  expires: number
}

/** An answer to an approval. */
export interface Approval {
  approved: boolean
  /** Who answered. */
  by?: string
  /** Told to the model and the person when the answer is no. */
  reason?: string
  /** Allow the same again. An access policy honours this; core alone does not. */
  remember?: 'session' | 'always'
  /** With a yes: run the call with these arguments instead. They pass every check again, and nothing is remembered. */
  args?: Record<string, unknown>
}

/** Answers approvals. `later` suspends the turn until `bot.resume` brings the answer. */
export type Approve = (
  request: Permission,
  turn: Turn,
) => boolean | Approval | 'later' | Promise<boolean | Approval | 'later'>

/** Whether a call was let through, and why. */
export interface Decision extends Approval {
  id: string
  name: string
  args: Record<string, unknown>
  /** Missing if the call was refused before it was assessed. */
  permission?: Permission
}

/** A result with pictures, or one that reports a failure. Build it with `toolOutput`. */
export interface ToolOutput {
  text?: string
  images?: ImageInput[]
  isError?: boolean
}

/** The turn, as one tool call sees it. */
export interface ToolTurn extends Turn {
  readonly callId: string
  /** Shows the audience how the call is going. The model does not see it. */
  progress(text: string): void
}

/** Something that the model can do. */
export interface Tool<Args = Record<string, unknown>> {
  /** Letters, digits, `_` and `-`; at most 64. */
  name: string
  description: string
  /** An object schema. Without one, the tool takes no arguments. */
  input?: Schema<Args>
  /** `external` by default. If the function throws, the call fails with that error. */
  effect?: Effect | ((args: Args, turn: Turn) => Effect | Assessment | Promise<Effect | Assessment>)
  /** `owner` keeps members from calling it. */
  role?: Scope['role']
  /** Keeps it out of the request until `find_tools` finds it. */
  deferred?: boolean
  /** Whether it exists for this agent, audience and project. */
  available?(scope: Pick<Scope, 'agent' | 'audience' | 'project'>): boolean
  /** Returns text, `toolOutput(…)`, or any value to be sent as JSON. A thrown error goes to the model. */
  run(args: Args, turn: ToolTurn): unknown
}
