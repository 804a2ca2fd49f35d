import type {
  Approval,
  JsonSchema,
  Locale,
  Message,
  ModelChoice,
  Role,
  SessionSummary,
  TurnEvent,
  TurnResult,
  Wait,
} from '@hutch/core'

/** Where, and for whom, a method runs. It travels as `_meta` in the parameters. */
export interface Meta {
  /** The session that the caller is in. Its agent and folder become the defaults. */
  session?: string
  agent?: string
  /** One of the caller's own users. It makes the caller a member, apart from every other user. */
  user?: string
  /** For an owner: whose files and memory are in view. */
  audience?: string
  locale?: Locale
}

/** What went wrong, and what to do about it. */
export interface Problem {
  code: string
  message: string
  hint?: string
}

/** A turn, by its session and its id. */
export interface TurnAddress {
  session: string
  turn: string
}

/** What happens in a session. Give the last `cursor` as `after` to go on from there. */
export type SessionEvent = { cursor?: string } & (
  | /** Forget what was live, and read the messages anew. If a client started the running turn, its events follow. */
  { type: 'sync'; running: boolean; turn?: string; wait?: Wait }
  /** A turn starts, or goes on after a wait. The events that follow stand for the messages from `position` on. */
  | { type: 'start'; turn: string; position: number; text?: string }
  | { type: 'steer'; turn: string; text: string }
  | (TurnEvent & { turn: string })
  /** It has a `result`, which may be `waiting`, or an `error`. */
  | { type: 'end'; turn: string; result?: TurnResult; error?: Problem }
)

/** A message, with its place in the log, its time, and the number of its turn. A tool's has how long it ran. */
export type PagedMessage = Message & { position: number; at: number; turn: number; ms?: number }

/** Something in a folder. Its path starts from the working folder. */
export interface FileEntry {
  name: string
  path: string
  kind: 'file' | 'folder' | 'link'
}

/** Where an uploaded file went, or why it did not. */
export type Uploaded = { path: string; error?: undefined } | { path?: undefined; error: Problem }

/** A line of the log, with its secrets masked. */
export interface LogLine {
  level: 'debug' | 'info' | 'warn' | 'error'
  time: string
  msg: string
  plugin?: string
  [field: string]: unknown
}

/** How a process ended. */
export interface ProcessEnding {
  code?: number
  reason: 'exit' | 'timeout' | 'stopped'
}

/** A token that has been issued. Its secret is shown only once. */
export interface TokenInfo {
  name: string
  role: Role
  created: number
  expires?: number
}

type Nothing = Record<string, never>
type Said = { text: string; images?: { data: string }[] }
type Shell = { command: string; network?: boolean; timeoutMs?: number }

/** The parameters and the result of each method. Augment it to type a plugin's actions. */
export interface Methods {
  'protocol/hello': [Nothing, { protocol: 1; instance: string; user: string; role: Role; ready: boolean }]
  'protocol/catalog': [Nothing, { method: string; description: string; role: Role; params: JsonSchema }[]]
  'turn/start': [Said & { session?: string; id?: string; model?: Partial<ModelChoice> }, TurnAddress]
  'turn/result': [TurnAddress, TurnResult]
  'turn/steer': [Said & { session: string }, { steered: boolean }]
  'turn/interrupt': [{ session: string }, { stopped: boolean }]
  'turn/answer': [{ session: string; wait: string } & Omit<Approval, 'by'>, TurnAddress]
  'turn/waiting': [Nothing, (TurnAddress & { user: string; wait: Wait })[]]
  'session/list': [{ all?: boolean; archived?: boolean; limit?: number; offset?: number }, SessionSummary[]]
  'session/messages': [
    { session: string; before?: number; limit?: number },
    /** `earlier` is how many come before this page, and `error` is why the last turn failed. */
    { messages: PagedMessage[]; total: number; earlier: number; summary: SessionSummary; error?: Problem },
  ]
  'command/complete': [{ line: string }, { line: string; description: string }[]]
  'command/run': [
    { text: string },
    { text: string; action?: string; output?: unknown; message?: string } | null,
  ]
  'agent/list': [Nothing, ({ name: string; locale?: Locale } & Partial<ModelChoice>)[]]
  'files/list': [{ path?: string; offset?: number; limit?: number }, { entries: FileEntry[]; total: number }]
  'files/read': [
    { path: string; offset?: number; limit?: number; encoding?: 'utf8' | 'base64' },
    { content: string; encoding: 'utf8' | 'base64'; size: number; next?: number },
  ]
  'files/write': [
    { path: string; content: string; encoding?: 'utf8' | 'base64'; unique?: boolean },
    { path: string },
  ]
  'files/search': [{ query: string; limit?: number }, { path: string; score: number }[]]
  'process/run': [Shell, ProcessEnding & { output: string }]
  'process/start': [Shell, { process: string }]
  'process/write': [{ process: string; text?: string; close?: boolean }, { written: boolean }]
  'process/stop': [{ process: string }, ProcessEnding]
  'process/list': [Nothing, { process: string; command: string; running: boolean }[]]
  'token/issue': [{ name: string; days?: number; renew?: boolean }, TokenInfo & { token: string }]
  'token/list': [Nothing, TokenInfo[]]
  'token/revoke': [{ name: string }, { revoked: string }]
}

/** The parameters and the events of each method that streams. */
export interface Streams {
  'turn/events': [{ session: string; turn?: string; after?: string }, SessionEvent]
  'files/watch': [{ paths?: string[] }, { type: 'ready' | 'change'; folders: string[] }]
  'process/output': [
    { process: string; after?: string },
    { cursor: string } & ({ type: 'output'; text: string } | ({ type: 'end' } & ProcessEnding)),
  ]
  'logs/follow': [{ after?: string }, { cursor: string; line: LogLine }]
}
