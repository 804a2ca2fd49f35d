import { type Assessment, type Audience, HutchError, type Scope, type Turn } from '@hutch/core'
import type { Workspace } from '@hutch/plugin-workspace'
import { bounded } from './bounds.js'
import { type Cell, Cells } from './cells.js'
import { readCommandLine } from './command-line.js'
import type { Config } from './config.js'
import { isDestructive } from './destructive.js'
import { environment } from './environment.js'
import { notices } from './notices.js'
import { startTree } from './process-tree.js'
import { type Proof, selfTest } from './self-test.js'
import type { Command, RunningCommand, RunOptions } from './service.js'
import { trustedProgram } from './system-folders.js'

/** Linux takes 128 KiB in one argument. */
const maxCommandBytes = 120_000
/** With nobody at a terminal, a pager, an editor or a password prompt would only hang. */
const unattended = { TERM: 'dumb', NO_COLOR: '1', PAGER: 'cat', GIT_EDITOR: 'true', GIT_TERMINAL_PROMPT: '0' }
/** These load code into any program, so they are set only once it is inside the sandbox. */
const loadsCode = /^(LD_|DYLD_|GCONV_PATH$|BASH_ENV$)/

const isTurn = (scope: Scope): scope is Turn => 'log' in scope

function checkCommand({ command }: Command) {
  if (command.trim() && !command.includes('\0') && Buffer.byteLength(command) <= maxCommandBytes) return
  throw new HutchError('input_invalid', `A command has 1 to ${maxCommandBytes} bytes, and none is NUL.`, {
    hint: 'Put a long script in a file.',
  })
}

function agentVariables({ agent }: Scope): Record<string, string> {
  const wanted = agent.sandbox?.env ?? {}
  if (!Array.isArray(wanted)) return wanted
  return Object.fromEntries(wanted.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])))
}

/** Judges commands and runs them. */
export class Runner {
  readonly #config: Config
  readonly #workspace: Workspace
  readonly #cells: Cells
  readonly #running = new Map<RunningCommand, Scope>()
  readonly #shell: string[]
  #proof?: Promise<Proof>
  #closed = false

  constructor(home: string, config: Config, workspace: Workspace) {
    this.#config = config
    this.#workspace = workspace
    this.#cells = new Cells(home)
    const bash = trustedProgram('bash')
    // Without --norc, bash reads .bashrc whenever its input is a socket.
    this.#shell = bash ? [bash, '--noprofile', '--norc', '-c'] : ['/bin/sh', '-c']
  }

  async #prove({ agent, tags }: Scope): Promise<Proof> {
    const disabled: Proof = { obstacle: (say) => ({ cause: say.disabled, fix: '' }) }
    if (agent.sandbox?.enabled !== false) this.#proof ??= selfTest(this.#config.program)
    const proof = (agent.sandbox?.enabled !== false && (await this.#proof)) || disabled
    if (!proof.obstacle || !tags.writeOnlyIn) return proof
    throw new HutchError('sandbox_unavailable', 'With no sandbox, a command cannot be held to one folder.', {
      hint: 'Use the file tools.',
    })
  }

  async assess(command: Command, turn: Turn): Promise<Assessment> {
    checkCommand(command)
    const say = notices[turn.locale]
    const line = readCommandLine(command.command)
    const destructive = isDestructive(line)
    const [{ obstacle }, checkpoint] = await Promise.all([
      this.#prove(turn),
      this.#workspace.checkpoint(turn),
    ])
    const absence = obstacle?.(say)
    const reasons = [
      destructive && say.destructive,
      absence && `${absence.cause} ${absence.fix}`.trim(),
      command.network && say.network,
      command.unlock && say.unlock,
      !checkpoint.covered && checkpoint.reason,
    ].filter(Boolean)
    if (reasons.length === 0) return { effect: 'write' }
    const asking: Assessment = { effect: 'external', reason: reasons.join(' '), preview: command.command }
    if (destructive || line.compound || command.unlock) return { ...asking, once: true }
    // Outside a sandbox, a yes is for this very command.
    if (absence) return asking
    const granted = [command.network && say.covers.network, !checkpoint.covered && say.covers.lasting]
    return { ...asking, covers: granted.filter(Boolean).join(say.covers.and) }
  }

  async start(options: RunOptions & { input: boolean }, scope: Scope): Promise<RunningCommand> {
    checkCommand(options)
    const { confiner, obstacle } = await this.#prove(scope)
    if (obstacle && !options.assessed) {
      const { cause, fix } = obstacle(notices[scope.locale])
      throw new HutchError('sandbox_unavailable', cause, { hint: fix })
    }
    if (isTurn(scope)) await this.#workspace.checkpoint(scope)
    const folders = await this.#workspace.folders(scope)
    const cell = confiner && (await this.#cells.prepare(confiner, options, scope, folders))
    try {
      scope.signal.throwIfAborted()
      if (this.#closed) throw new HutchError('closed', 'The bot has been closed.')
      const variables = Object.entries(
        environment({ ...unattended, ...cell?.env, ...agentVariables(scope), ...options.env }),
      )
      const late = variables.filter(([name]) => loadsCode.test(name)).map((variable) => variable.join('='))
      const { wrapper = [] } = cell ?? {}
      const isBounded = confiner?.contains && scope.role !== 'owner'
      const tree = startTree({
        ...options,
        argv: [
          ...(isBounded ? bounded(wrapper, this.#shell, this.#config.memberLimits) : wrapper),
          ...(late.length > 0 ? ['/usr/bin/env', ...late] : []),
          ...this.#shell,
          '--',
          options.command,
        ],
        cwd: folders.working,
        env: Object.fromEntries(variables.filter(([name]) => !loadsCode.test(name))),
        contained: confiner?.contains,
        maxOutput: this.#config.maxOutput,
      })
      return this.#track(tree, cell, scope)
    } catch (error) {
      cell?.leave()
      throw error
    }
  }

  #track(tree: RunningCommand, cell: Cell | undefined, scope: Scope): RunningCommand {
    let repairs: string[] = []
    const running: RunningCommand = {
      ...tree,
      ended: tree.ended.finally(() => {
        this.#running.delete(running)
        repairs = cell?.leave() ?? []
      }),
      read: () =>
        tree.read() +
        repairs
          .splice(0)
          .map((note) => `\n[${note}]`)
          .join(''),
    }
    // Whoever waits for the end is told of a failure, and nobody has to wait.
    running.ended.catch(() => {})
    this.#running.set(running, scope)
    return running
  }

  async run(options: RunOptions, scope: Scope) {
    const { timeoutMs = this.#config.timeout * 1000 } = options
    const running = await this.start({ ...options, timeoutMs, input: false }, scope)
    if (scope.signal.aborted) running.stop()
    scope.signal.addEventListener('abort', running.stop)
    const ending = await running.ended.finally(() => scope.signal.removeEventListener('abort', running.stop))
    return { ...ending, output: running.read() }
  }

  /** Clears the folders of what ended commands needed there, before anything else looks at them. */
  tidy() {
    this.#cells.tidy()
  }

  async #stop(isMeant: (scope: Scope) => boolean) {
    const meant = [...this.#running].flatMap(([running, scope]) => (isMeant(scope) ? running : []))
    for (const running of meant) running.stop()
    await Promise.allSettled(meant.map(({ ended }) => ended))
  }

  /** Ends the commands that a child turn has left running, since nobody else could poll or stop them. */
  endChild(session: string): Promise<void> {
    return this.#stop((scope) => scope.session === session && scope.tags.parent !== undefined)
  }

  /** Clears up after a child turn that has ended. */
  async leaveChild(turn: Turn) {
    await this.endChild(turn.session)
    if (turn.tags.writeOnlyIn?.session === turn.session) await this.#cells.erasePlace(turn)
  }

  /** Ends an audience's commands, and deletes its private folders. */
  async eraseAudience(audience: Audience) {
    await this.#stop((scope) => scope.audience === audience)
    await this.#cells.eraseAudience(audience)
  }

  async close() {
    this.#closed = true
    await this.#stop(() => true)
    this.tidy()
  }
}
