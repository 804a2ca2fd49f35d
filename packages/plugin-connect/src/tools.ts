import { self, type Tool, type ToolTurn, type Turn } from '@hutch/core'
import type { Desk } from './desk.js'
import type { RemoteCall } from './github/remote.js'
import type { Draft } from './gmail/send.js'
import type { Service, Setup } from './settings.js'

const text = (description?: string) => ({ type: 'string', description })
const object = (properties: object, ...required: string[]) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
})
const remoteCall = object(
  { tool: text('Its name, from github_tools'), arguments: { type: 'object' } },
  'tool',
)
const addresses = { type: 'array', items: text(), maxItems: 50 }

type AccountTool<Args> = Pick<Tool<Args>, 'name' | 'description' | 'input' | 'effect'> & {
  run(desk: Desk, args: Args, turn: ToolTurn): unknown
}

/** Registers the tools. They are the same for everyone, and the asker decides whose account they use. */
export function addTools({ ctx, config }: Setup, desk: () => Promise<Desk>) {
  const consent = () => import('./consent.js')
  const remote = () => import('./github/remote.js')
  const mail = () => import('./gmail/read.js')
  const names = new Set<string>()
  /** Calls that an owner approved in the place of the person whose account they would use. */
  const overruled = new Set<string>()

  const reading = (service: Service) => async (_: unknown, turn: Turn) =>
    (await consent()).assessRead(await desk(), service, turn)
  function add<Args>({ run, ...tool }: AccountTool<Args>) {
    names.add(tool.name)
    ctx.tool<Args>({
      ...tool,
      deferred: true,
      async run(args, turn) {
        if (overruled.delete(`${turn.session} ${turn.callId}`)) throw (await consent()).notTheirs(turn)
        return run(await desk(), args, turn)
      },
    })
  }
  ctx.observe('toolDecision', ({ id, name, approved, by, permission }, { user, session }) => {
    const person = by === '--yes' ? self : (by ?? user)
    if (names.has(name) && approved && permission?.approver === 'asker' && person !== user)
      overruled.add(`${session} ${id}`)
  })

  ctx.tool<{ path: string }>({
    name: 'github_public',
    description:
      'Read public GitHub repositories, issues, pull requests, commits and files. It needs no account.',
    deferred: true,
    effect: 'read',
    input: object(
      { path: text('A GET path of the REST API, such as /repos/OWNER/REPO/issues?state=open') },
      'path',
    ),
    run: async ({ path }, turn) => (await import('./github/public.js')).readPublic(config, path, turn),
  })
  add<{ names?: string[] }>({
    name: 'github_tools',
    description: "List what the asker's GitHub account can do. With names, give those tools' arguments.",
    effect: 'read',
    input: object({ names: { type: 'array', items: text(), maxItems: 10 } }),
    run: async (desk, args, turn) => (await remote()).describeTools(desk, args.names, turn),
  })
  add<RemoteCall>({
    name: 'github_read',
    description: "Run a GitHub tool that only reads, with the asker's account: private repositories too.",
    effect: reading('github'),
    input: remoteCall,
    run: async (desk, args, turn) => (await remote()).callTool(desk, args, 'read', turn),
  })
  add<RemoteCall>({
    name: 'github_write',
    description:
      'Run a GitHub tool that changes something, such as an issue or a pull request, as the asker.',
    effect: async (args, turn) => (await remote()).assessWrite(await desk(), args, turn),
    input: remoteCall,
    run: async (desk, args, turn) => (await remote()).callTool(desk, args, 'external', turn),
  })
  if (!config.gmail.clientId) return
  add<{ query: string; limit?: number; page?: string }>({
    name: 'gmail_search',
    description: "Search the asker's Gmail (email, inbox, unread mail). It marks nothing as read.",
    effect: reading('gmail'),
    input: object(
      {
        query: text("In Gmail's syntax, such as: is:unread newer_than:1d"),
        limit: { type: 'integer', minimum: 1, maximum: 50 },
        page: text('From the last result'),
      },
      'query',
    ),
    run: async (desk, args, turn) => (await mail()).search(desk, args, turn),
  })
  add<{ id: string }>({
    name: 'gmail_read',
    description: "Read one email in the asker's Gmail.",
    effect: reading('gmail'),
    input: object({ id: text() }, 'id'),
    run: async (desk, { id }, turn) => (await mail()).read(desk, id, turn),
  })
  add<Draft>({
    name: 'gmail_send',
    description: "Send a plain-text email from the asker's Gmail.",
    effect: async (draft, turn) => (await import('./gmail/send.js')).assess(await desk(), draft, turn),
    input: object(
      {
        to: { ...addresses, minItems: 1 },
        cc: addresses,
        subject: { type: 'string', maxLength: 500 },
        // All of it must fit on the card that asks for approval.
        text: { type: 'string', maxLength: 15_000 },
        answers: text(
          'The id of the email that it replies to. Keep its subject, or Gmail starts a new thread',
        ),
      },
      'to',
      'subject',
      'text',
    ),
    run: async (desk, draft, turn) => (await import('./gmail/send.js')).send(desk, draft, turn),
  })
}
