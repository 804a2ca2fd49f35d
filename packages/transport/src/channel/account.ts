import {
  type Channel,
  type Context,
  explain,
  type Finding,
  HutchError,
  isHutchError,
  type Services,
} from '@hutch/core'
import * as z from 'zod'
import type { AccountSettings, ChannelLimits } from './contract.js'

/** Where a service's ids are digits, people write them without quotes. */
const ids = z.array(z.union([z.string().trim(), z.int().transform(String)])).optional()

/** The fields that the settings of every account have. */
export const accountSettings = {
  account: z
    .string()
    .regex(/^[^:]+$/, "An account's name has no colon.")
    .default('default'),
  owners: ids,
  allowFrom: ids,
  requireMention: z.boolean().optional(),
  locale: z.enum(['en', 'zh']).optional(),
}

/** A service's address, which is given back without a slash at its end. */
export const addressSetting = z
  .url({ protocol: /^https?$/, error: 'Write an http or https URL.' })
  .transform((url) => url.replace(/\/+$/, ''))

type Method = Exclude<keyof Channel, 'name' | 'settings' | 'limits' | 'secrets'>

/** What an account does, once its SDK is loaded. */
export type Account<Offered extends Method = Method> = Required<Pick<Channel, Offered | 'send'>> & {
  /** Tries the credentials, without taking messages from a running gateway, and says whose they are. */
  signIn(signal: AbortSignal): Promise<string>
  /** What else `hutch doctor` should know, once it has signed in. */
  check?(signal: AbortSignal): Promise<Finding[]>
}

/** What is known of an account before its SDK is loaded. */
export interface AccountOptions<Offered extends Method> {
  kind: string
  settings: AccountSettings & { account: string }
  limits: ChannelLimits
  secrets: string[]
  /** Its methods besides `send`. */
  offers: readonly Offered[]
  open(): Promise<Account<Offered>>
}

async function check(account: Account<never>, signal: AbortSignal): Promise<Finding[]> {
  try {
    const text = await account.signIn(signal)
    return [{ level: 'ok', text }, ...((await account.check?.(signal)) ?? [])]
  } catch (error) {
    const said = isHutchError(error) ? { text: error.message, fix: error.hint } : { text: explain(error) }
    return [{ level: 'failure', ...said }]
  }
}

/** Registers the channel `<kind>:<account>` and its part of `hutch doctor`. The account is opened at first use. */
export function registerAccount<Offered extends Method>(
  ctx: Pick<Context, 'bot' | 'channel' | 'register' | 'serve'>,
  { kind, settings, limits, secrets, offers, open }: AccountOptions<Offered>,
): void {
  const { account, owners, allowFrom, requireMention, locale } = settings
  const name = `${kind}:${account}`
  let opening: Promise<Account<Offered>> | undefined
  const opened = () => {
    opening ??= open()
    return opening
  }
  const methods = offers.map((method) => [
    method,
    async (...args: unknown[]) => ((await opened())[method] as (...args: unknown[]) => unknown)(...args),
  ])
  ctx.channel({
    ...Object.fromEntries(methods),
    name,
    settings: { owners, allowFrom, requireMention, locale },
    limits,
    secrets,
    send: async (message, signal) => (await opened()).send(message, signal),
  })
  // An account is of use without a gateway, to send or to check, so it is missed only once messages are expected.
  ctx.serve(() => {
    if (ctx.bot.service('gateway' as keyof Services)) return
    throw new HutchError('service_missing', `Nothing would answer the messages of ${name}.`, {
      hint: 'Add @hutch/plugin-gateway to the plugins.',
    })
  })
  ctx.register('check', { name, run: async (signal) => check(await opened(), signal) })
}
