import type { Bot, Caller, Context, SessionSummary } from '@hutch/core'
import * as z from 'zod'
import { toChatFormat } from './chat-format.js'
import { transcriptOf } from './history.js'
import { printMessage, printSummary, toMarkdown } from './print.js'
import { printReplay, replay } from './replay.js'
import { screen } from './screen.js'

const session = () => z.string().describe('The id of the session')
const all = () => z.boolean().default(false).describe("Include other people's and groups' (owners only)")
const limit = (usual: number) => z.int().positive().default(usual).describe('How many to list')
const personal = { role: 'member', private: true } as const

const audienceFor = (everyone: boolean, { role, audience }: Caller) =>
  everyone && role === 'owner' ? undefined : audience

async function list(
  bot: Bot,
  caller: Caller,
  input: { all: boolean; archived: boolean; limit: number; offset: number },
) {
  const audience = audienceFor(input.all, caller)
  const wanted = input.offset + input.limit
  const found: SessionSummary[] = []
  for (let offset = 0, limit = wanted; found.length < wanted; offset += limit, limit *= 2) {
    const page = await bot.sessions.list({ audience, limit, offset })
    for (const summary of page) if (Boolean(summary.archived) === input.archived) found.push(summary)
    if (page.length < limit) break
  }
  return found.slice(input.offset, wanted)
}

/** Registers the actions that list, search, show, export and replay sessions. */
export function addReadingActions(ctx: Context<'store'>) {
  const { bot } = ctx
  async function open(id: string, caller: Caller) {
    const found = await bot.sessions.find(id, caller)
    return { summary: found.summary, messages: found.messages.slice(), log: await bot.sessions.entries(id) }
  }

  ctx.action({
    name: 'session.list',
    description: 'List sessions, latest first',
    ...personal,
    input: () =>
      z.strictObject({
        all: all(),
        archived: z.boolean().default(false).describe('List the archived ones instead'),
        limit: limit(50),
        offset: z.int().min(0).default(0).describe('How many to skip'),
      }),
    run: (input, caller) => list(bot, caller, input),
    print: (sessions) => sessions.map(printSummary).join('\n') || 'There are no sessions.',
  })

  ctx.action({
    name: 'session.search',
    description: 'Find sessions by what was said in them',
    ...personal,
    input: () => z.strictObject({ query: z.string().min(1).max(2_000), all: all(), limit: limit(10) }),
    command: { words: ['query...'] },
    run: async ({ query, all, limit }, caller) =>
      (await import('./search.js')).search(ctx, caller, audienceFor(all, caller), query, limit),
    print: (hits) =>
      hits.map((hit) => `${printSummary(hit)}\n    ${hit.excerpt}`).join('\n') || 'Nothing was found.',
  })

  ctx.action({
    name: 'session.show',
    description: 'Show what was said and done in a session',
    ...personal,
    input: () => z.strictObject({ session: session() }),
    command: { words: ['session'] },
    async run({ session }, caller) {
      const { summary, log } = await open(session, caller)
      return { ...summary, messages: await screen(bot, caller, transcriptOf(log)) }
    },
    print: (shown) => [printSummary(shown), ...shown.messages.map(printMessage)].join('\n'),
  })

  ctx.action({
    name: 'session.export',
    description: 'Print a session as JSON, which can be imported, or as Markdown',
    ...personal,
    input: () => z.strictObject({ session: session(), format: z.enum(['json', 'markdown']).default('json') }),
    command: { words: ['session'] },
    async run({ session, format }, caller) {
      const { summary, messages, log } = await open(session, caller)
      if (format === 'markdown') return toMarkdown(summary, await screen(bot, caller, transcriptOf(log)))
      const chat = (await screen(bot, caller, messages)).map(toChatFormat)
      // The log has the system prompt and the details of failures, which are the owner's.
      return { session, messages: chat, ...(caller.role === 'owner' && { log }) }
    },
  })

  ctx.action({
    name: 'session.replay',
    description: "Show a turn's timeline, and what the model was sent at each step",
    private: true,
    input: () =>
      z.strictObject({
        session: session(),
        turn: z.int().positive().optional().describe('The last by default'),
        step: z.int().positive().optional().describe("Show this step's whole request"),
      }),
    command: { words: ['session'] },
    run: async ({ session, turn, step }, caller) => replay((await open(session, caller)).log, turn, step),
    print: printReplay,
  })
}
