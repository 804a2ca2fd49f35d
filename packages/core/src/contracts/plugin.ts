import type { Schema } from '../schema.js'
import type { Action, Caller } from './action.js'
import type { Bot } from './bot.js'
import type { Check, OnboardingStep } from './care.js'
import type { Channel } from './channel.js'
import type { HookName, Hooks, Tap, TapOptions, Wrapped, Wrapper } from './hooks.js'
import type { Provider } from './provider.js'
import type { Scope } from './scope.js'
import type { Logger, Services } from './services.js'
import type { Tool } from './tool.js'

/** A service that a plugin uses. With `?` after it, it may be missing. */
export type Need = keyof Services | `${keyof Services}?`

/** The services that `Needs` declares, and no others. */
export type Needed<Needs extends string> = Readonly<
  Pick<Services, Needs & keyof Services> & Partial<Pick<Services, Optional<Needs>>>
>

type Optional<Needs> = Needs extends `${infer Name extends keyof Services}?` ? Name : never

/** Stable text for the system prompt. A function is called once a turn, and must not depend on who asks. */
export type PromptText = string | ((scope: Scope) => string | undefined | Promise<string | undefined>)

/** A part of the system prompt. Parts are sorted by `order`, 0 by default, then by registration. */
export interface PromptSection {
  name: string
  order: number
  text: PromptText
}

/** A kind of long job, outside any session, that can wait for a provider. */
export interface Resumable {
  name: string
  /** Goes on with the run, and gives how it stands. Gives nothing if the run is not one of its own. */
  resume(run: string, caller: Caller): Promise<unknown>
}

/** What plugins can register by name. A plugin adds a kind of its own by augmenting this interface. */
export interface Registrations {
  tool: Tool
  action: Action
  provider: Provider
  channel: Channel
  prompt: PromptSection
  check: Check
  onboarding: OnboardingStep
  resumable: Resumable
}

/** Takes something back. All that a plugin registers is also taken back when it is unloaded. */
export type Undo = () => void

/** Lets go of a resource. */
export type Close = () => unknown

/** What a plugin is given. Its published types may name services whose own types are not installed. */
export interface Context<Needs extends string = never, Provides extends keyof Services = never> {
  /** The bot. Keep it for later: while `setup` runs, other plugins have not loaded yet. */
  readonly bot: Bot
  /** The home folder. It may not exist yet. */
  readonly home: string
  readonly services: Needed<Needs>
  readonly log: Logger
  /** Aborts when the plugin is unloaded. */
  readonly signal: AbortSignal
  provide<Name extends Provides>(name: Name, service: Services[Name]): void
  tool<Args = Record<string, unknown>>(tool: Tool<Args>): Undo
  action<Input, Output>(action: Action<Input, Output>): Undo
  provider(provider: Provider): Undo
  channel<Account extends Channel>(channel: Account): Undo
  prompt(text: PromptText, options?: { name?: string; order?: number }): Undo
  register<Kind extends keyof Registrations>(kind: Kind, item: Registrations[Kind]): Undo
  /** Transforms: returns the fields to change, or nothing. Throwing, or missing the deadline, denies. */
  on<Name extends HookName>(hook: Name, tap: Tap<Name, Partial<Hooks[Name][0]>>, options?: TapOptions): Undo
  /** Judges the final value: returns a reason to deny, or nothing. Throwing, or missing the deadline, denies. */
  guard<Name extends HookName>(hook: Name, tap: Tap<Name, string | false>, options?: TapOptions): Undo
  /** Sees what was let through. A failure is logged and changes nothing. */
  observe<Name extends HookName>(hook: Name, tap: Tap<Name, unknown>, options?: TapOptions): Undo
  /** The first wrapper to be added is the outermost. An `inner` one goes inside all that are not. */
  wrap<Name extends keyof Wrapped>(name: Name, wrapper: Wrapper<Name>, options?: { inner?: boolean }): Undo
  /** Runs once every plugin is set up. If it throws, the boot fails. */
  onReady(check: () => unknown): void
  /** Long-running work, started only by `bot.serve()`. It returns the function that stops it. */
  serve(start: () => Close | void | Promise<Close | undefined> | Promise<void>): void
  /** Runs when the plugin is unloaded, last added first. */
  onClose(close: Close): void
}

/** A capability. A plain object will do; `definePlugin` adds types. */
export interface Plugin<
  Config = unknown,
  Needs extends Need = Need,
  Provides extends keyof Services = keyof Services,
> {
  name: string
  /** The version of this interface that it was written for. 1 by default. */
  api?: number
  /** The schema of its settings. */
  config?: Schema<Config>
  /** The keys that it adds to an agent in a config file, each with its schema or a function that makes one. */
  agentKeys?: Record<string, Schema | (() => Schema)>
  needs?: readonly Needs[]
  provides?: readonly Provides[]
  setup(ctx: Context<Needs, Provides>, config: Config): unknown
}

/** A plugin with its settings. */
export interface PluginInstance extends Plugin {
  settings?: unknown
  /** Where the settings were written, such as `providers.openai`, for error messages. */
  source?: string
  /** Part of a preset: it gives way to any other plugin that has its name or provides one of its services. */
  preset?: boolean
}

/** What `createBot` takes as a plugin: a plain object, a factory (called or not), or a list of these. */
export type PluginLike = PluginInstance | (() => PluginInstance) | readonly PluginLike[]
