import type { ModelChoice } from './message.js'

/** What an asker may do. */
export type Role = 'owner' | 'member'

/** The language of notices. */
export type Locale = 'en' | 'zh'

/** Who sees a session, and so which memory and files are in view: one person, or a group. */
export type Audience = `person:${string}` | `group:${string}`

/** One assistant. A plugin adds settings by augmenting this interface, and names them in its `agentKeys`. */
export interface Agent {
  name: string
  /** The first provider by default. */
  provider?: string
  /** The provider's default model by default. */
  model?: string
  /** Tried in order when the model fails. */
  fallbacks?: Partial<ModelChoice>[]
  instructions?: string
  /** The most model calls in one turn. 30 by default. */
  maxIteration?: number
  /** The names of the tools that it has, where `*` matches any text. All by default. */
  tools?: string[]
  locale?: Locale
}

/** What one turn has in place of its agent's own. Its folders, sandbox and memory stay the agent's. */
export type AgentOverrides = Pick<Agent, 'instructions' | 'tools' | 'maxIteration' | 'fallbacks'>

/**
 * Facts that travel with a turn and are stored with it, such as the chat or the job that it came from. Plugins add
 * theirs by augmenting this interface. Values are JSON.
 */
export interface Tags {
  /** The asker's display name. It is text from a user. */
  speaker?: string
  /** No person is speaking: a job, a heartbeat or another turn wrote the message. */
  unattended?: boolean
  /** The topmost turn, if another turn started this one. Budgets count them all as that turn. */
  root?: { session: string; turn: string }
  /** The session of the turn that started this one. */
  parent?: string
}

/** Who is asking, as a caller states it. */
export interface Asker {
  /** `channel:account:id`, or any id of the caller's own. Without one, the asker is `self`, an owner. */
  user?: string
  /** A named user is a member by default. */
  role?: Role
  /** The name of a group that the user is in. Without one, the audience is the user alone. */
  audience?: string
  agent?: string
  /** The folder that a terminal works in. */
  project?: string
  locale?: Locale
  tags?: Tags
  signal?: AbortSignal
  /** The caller's own. It reaches hooks and tools, and is not stored. */
  context?: unknown
}

/** On whose behalf, and before whom, something runs. */
export interface Scope {
  readonly user: string
  readonly role: Role
  readonly audience: Audience
  readonly agent: Agent
  readonly session?: string
  readonly project?: string
  readonly locale: Locale
  readonly tags: Tags
  readonly signal: AbortSignal
  readonly context: unknown
}
