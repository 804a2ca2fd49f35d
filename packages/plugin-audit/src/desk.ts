import type { Bot, Clock, Logger, Scope, Store } from '@hutch/core'
import type { Gateway } from '@hutch/plugin-gateway'
import type { Workspace } from '@hutch/plugin-workspace'
import type { Reading } from './reading.js'
import type { Audit, Finding } from './records.js'

/** An audit that this process is running. */
export interface Run {
  audit: Audit
  /** Whoever started it, with the folder in reach. */
  scope: Scope
  /** Where the file tools' relative paths start. */
  working: string
  reading: Reading
  /** How many findings it has filed. */
  filed: number
  /** The folder's findings. No other audit can add to them meanwhile. */
  pool: Pick<Finding, 'id' | 'file'>[]
  /** What it is doing now. */
  progress: string
  stop(): void
  /** Settles once it has stored all that it will. */
  ended: Promise<void>
}

/** What every part of the plugin works with. */
export interface Desk {
  bot: Bot
  store: Store
  clock: Clock
  log: Logger
  workspace: Workspace
  gateway?: Gateway
  config: { rounds: number; steps: number }
  /** By the audit's id. */
  runs: Map<string, Run>
}
