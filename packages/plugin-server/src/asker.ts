import type { Meta } from '@hutch/client'
import { type Asker, HutchError, type Session, validate } from '@hutch/core'
import * as z from 'zod'
import type { Runtime } from './runtime.js'
import { type Bearer, owner } from './tokens.js'

const metaSchema = z.strictObject({
  session: z.string().min(1).optional(),
  agent: z.string().optional(),
  user: z
    .string()
    .regex(/^[^\p{Cc}\p{Cs}]{0,256}$/u, 'Use up to 256 printable characters')
    .optional(),
  audience: z.string().min(1).optional(),
  locale: z.enum(['en', 'zh']).optional(),
}) satisfies z.ZodType<Meta>

/** Checks input from a client. */
export async function parse<Value>(schema: z.ZodType<Value>, input: unknown, root?: string): Promise<Value> {
  const checked = await validate(schema, input, root)
  if (checked.problems === undefined) return checked.value
  throw new HutchError('input_invalid', checked.problems)
}

/**
 * Who is asking. An id that a client gives always goes below its token's name, which has no colon, so that it can be
 * neither `self`, nor a chat's user, nor a user of another token. An empty one is an app's unknown visitor, and no owner.
 */
function identify({ name, role }: Bearer, { user, audience }: Meta): Asker {
  if (role === 'owner' && user === undefined) return { audience }
  if (audience !== undefined) throw new HutchError('not_allowed', 'Only an owner may name an audience.')
  const holder = `api:${role === 'owner' ? owner.name : name}`
  return { user: user ? `${holder}:${user}` : holder, role: 'member' }
}

/** The asker for a bearer and the `_meta` that it sent. `about` is a session that the parameters name. */
export async function askerFor(
  { ctx, turns }: Runtime,
  bearer: Bearer,
  sent: unknown,
  about?: unknown,
): Promise<Asker & { session?: string }> {
  const meta = await parse(metaSchema, sent ?? {}, '_meta')
  const { session, agent, locale } = meta
  const asker = { ...identify(bearer, meta), locale }
  const scope = ctx.bot.scope(asker)
  let log: Session | undefined
  for (const named of [session, about]) if (typeof named === 'string') log = await turns.reach(named, scope)
  // An old session may name an agent that the config no longer has.
  const usual = ctx.bot.agents.find(({ name }) => name === log?.agent)?.name
  return { ...asker, session, agent: agent ?? usual, project: asker.user ? undefined : log?.project }
}
