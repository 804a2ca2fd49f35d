import type { Assessment, Scope, Turn } from '@hutch/core'

/** A command line, and what it may reach. */
export interface Command {
  /** Run by bash, or by sh where there is none, in the scope's working folder. */
  command: string
  /** Gives it the network, with this machine's own services. */
  network?: boolean
  /** Lets it change the protected files of its folders: prompt files, skills, `.hutch/`, git's config and hooks. */
  unlock?: boolean
}

/** How to run a command. */
export interface RunOptions extends Command {
  /** Ends the command and all that it started. The plugin's `timeout` by default, and none for `start`. */
  timeoutMs?: number
  /** Variables besides the allow-listed ones and the agent's. */
  env?: Record<string, string>
  /** Gets the output as it comes, before it is capped. */
  onOutput?(text: string): void
  /** The call was let through on the account that `assess` gave. Only then may it run where there is no sandbox. */
  assessed?: boolean
}

/** How a command ended. */
export interface Ending {
  /** Missing if it did not exit by itself. */
  code?: number
  reason: 'exit' | 'timeout' | 'stopped'
}

/** A command that has been started. */
export interface RunningCommand {
  /** Settles once the command and all that it started are gone. */
  readonly ended: Promise<Ending>
  /** Standard output and error since the last call, in the order written. Past the cap, the middle is left out. */
  read(): string
  /** Sends text to its standard input. False if that is closed or full. */
  write(text: string): boolean
  closeInput(): void
  stop(): void
}

/** Runs commands for other plugins, confined to a scope's folders. */
export interface Sandbox {
  /** What a tool that runs this command returns from its `effect`. */
  assess(command: Command, turn: Turn): Promise<Assessment>
  /** Runs a command with no input to its end, or until the scope's signal aborts. Given a turn, `/undo` covers it. */
  run(options: RunOptions, scope: Scope): Promise<Ending & { output: string }>
  /** Starts a command that may outlast the scope, but not the bot. */
  start(options: RunOptions, scope: Scope): Promise<RunningCommand>
  /** For a child that runs outside the sandbox: the variables that any may have, with a project last on PATH, and `extra`. */
  environment(extra?: Record<string, string>): Record<string, string>
}

declare module '@hutch/core' {
  interface Services {
    sandbox: Sandbox
  }
}
