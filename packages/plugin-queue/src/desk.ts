import { existsSync } from 'node:fs'
import { type Caller, HutchError, isHutchError, type TurnResult } from '@hutch/core'
import { readIfThere, writeWhole } from './folder.js'
import { judge } from './judge.js'
import type { Setup } from './settings.js'
import { type Ticket, ticketsOf } from './tickets.js'

/** What the desktop agent can do with the queue. */
export function deskOf(setup: Setup) {
  const { bot, services } = setup.ctx
  const tickets = ticketsOf(setup)
  const hasResponse = ({ id }: Ticket) => existsSync(tickets.folder.response(id))

  /** A turn that was stopped, or gave way to a new message, no longer waits for its request. */
  async function waiting(): Promise<Ticket[]> {
    const found: Ticket[] = []
    for (const ticket of await tickets.list('waiting')) {
      const abandoned =
        ticket.session === ticket.run &&
        ticket.task.stage === 'turn' &&
        (await bot.sessions.read(ticket.run))?.open?.wait?.id !== ticket.id
      if (!abandoned) found.push(ticket)
    }
    return found
  }

  async function check(ticket: Ticket, text: string | undefined) {
    const { id, task } = ticket
    const given = text ?? (await readIfThere(tickets.folder.response(id)))?.bytes
    const verdict =
      given === undefined
        ? { errors: `There is no ${tickets.folder.response(id)}.` }
        : await judge(id, task.expected_schema, given)
    return {
      request_id: id,
      run_id: ticket.run,
      valid: !('errors' in verdict),
      errors: 'errors' in verdict ? verdict.errors : undefined,
    }
  }

  const report = ({ status, session, text, usage, wait }: TurnResult) =>
    wait?.kind === 'agent_response' ? { ...(wait.data as object), session } : { status, session, text, usage }

  async function resumeSession(id: string, caller: Caller, yes: boolean): Promise<unknown> {
    const session = await bot.sessions.find(id, caller)
    const last = [...session.ended.values()].at(-1)
    if (!session.open) return last && 'result' in last ? report(last.result) : { status: 'idle' }
    if (session.open.start.tags && 'chat' in session.open.start.tags) {
      // Only the gateway can bring the answer to its chat.
      await services.store.commit([{ op: 'notify', topic: 'session:ready', data: { session: id } }])
      return { status: 'handed_to_gateway', session: id }
    }
    const { user, role, signal } = caller
    const turn = bot.resume(id, {
      user,
      role,
      signal,
      approve: yes ? () => ({ approved: true, by: user }) : undefined,
    })
    try {
      for await (const event of turn) {
        if (event.type === 'toolCall') caller.progress(`${event.name} ${event.text}`)
        if (event.type === 'notice') caller.progress(event.text)
      }
      return report(await turn.result)
    } catch (error) {
      // Another resume has finished it meanwhile.
      if (isHutchError(error, 'not_waiting') && !(await bot.sessions.read(id))?.open)
        return resumeSession(id, caller, yes)
      throw error
    }
  }

  return {
    async list(all: boolean) {
      return (await (all ? tickets.list() : waiting())).map((ticket) => {
        const { status, ...need } = tickets.needOf(ticket)
        return {
          ...need,
          type: ticket.task.type,
          stage: ticket.task.stage,
          state: ticket.state,
          has_response: hasResponse(ticket),
        }
      })
    },

    show: async (id: string) => tickets.requestOf(await tickets.get(id)),

    validate: async (id: string, text?: string) => check(await tickets.get(id), text),

    /** Only a valid response is written, so that a slip costs no repair. */
    async submit(id: string, text: string) {
      const ticket = await tickets.get(id)
      if (ticket.state !== 'waiting') {
        throw new HutchError('input_invalid', `${ticket.id} is ${ticket.state} already.`, {
          hint: 'See `hutch requests list`.',
        })
      }
      const result = await check(ticket, text)
      if (result.valid) await writeWhole(tickets.folder.response(ticket.id), text)
      return result
    },

    /** Goes on with a run, named by its id or one of its requests. By default, the oldest that has a response. */
    async resume(id: string | undefined, caller: Caller, yes: boolean): Promise<unknown> {
      const open = id ? [] : await waiting()
      const run = /^req_\d+$/.test(id ?? '')
        ? (await tickets.get(String(id))).run
        : (id ?? (open.find(hasResponse) ?? open[0])?.run)
      if (run === undefined) return { status: 'idle' }
      for (const kind of bot.list('resumable')) {
        const outcome = await kind.resume(run, caller)
        if (outcome !== undefined) return outcome
      }
      return resumeSession(run, caller, yes)
    },
  }
}
