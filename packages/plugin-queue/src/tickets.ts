import { type Change, HutchError, isHutchError, type Row } from '@hutch/core'
import { folderOf, readIfThere, writeWhole } from './folder.js'
import type { Setup } from './settings.js'
import type { Task } from './task.js'

const tables = { tickets: 'queue.tickets', calls: 'queue.calls', count: 'queue.count' }

/** One request. The store holds the truth about it, and its file is made again if it goes missing. */
export interface Ticket {
  version: 1
  id: string
  /** Names the model call. Its repairs have the same. */
  call: string
  run: string
  session?: string
  state: 'waiting' | 'answered' | 'repaired' | 'failed'
  repairs: number
  task: Task
  output?: unknown
}

/** What a command prints when it has to wait. */
export interface Need {
  status: 'need_agent_response'
  request_id: string
  run_id: string
  request_file: string
  expected_response_file: string
}

/** The requests that have been made. */
export function ticketsOf(setup: Setup) {
  const { store } = setup.ctx.services
  const folder = folderOf(setup)
  const put = (ticket: Ticket, expect: number): Change => {
    const place = {
      table: tables.tickets,
      key: ticket.id,
      group: ticket.state,
      order: Number(ticket.id.slice(4)),
    }
    return { op: 'put', ...place, value: ticket, expect }
  }
  const requestOf = ({ id, run, task }: Ticket) => ({ request_id: id, run_id: run, ...task })
  const list = async (state?: Ticket['state']) =>
    (await store.records.list<Ticket>(tables.tickets, { group: state })).map(({ value }) => value)
  const needOf = ({ id, run }: Ticket): Need => ({
    status: 'need_agent_response',
    request_id: id,
    run_id: run,
    request_file: folder.request(id),
    expected_response_file: folder.response(id),
  })

  return {
    folder,
    list,
    requestOf,
    needOf,

    async get(id: string): Promise<Ticket> {
      const row = await store.records.get<Ticket>(tables.tickets, id.toLowerCase())
      if (row) return row.value
      throw new HutchError('input_invalid', `There is no request "${id}".`, {
        hint: 'See `hutch requests list`.',
      })
    },

    /** The latest request for a model call. */
    async latest(call: string): Promise<Row<Ticket> | undefined> {
      const pointer = await store.records.get<string>(tables.calls, call)
      return pointer && store.records.get<Ticket>(tables.tickets, pointer.value)
    },

    /** Makes the next request for a call, after `before`. If another process has got in first, it does nothing. */
    async add(fields: Omit<Ticket, 'version' | 'id' | 'state'>, before?: Row<Ticket>) {
      const count = await store.records.get<number>(tables.count, 'last')
      const number = (count?.value ?? (await folder.prepare())) + 1
      const id = `req_${String(number).padStart(6, '0')}`
      const closed = before && {
        ...before.value,
        state: before.value.state === 'waiting' ? ('repaired' as const) : before.value.state,
      }
      try {
        await store.commit([
          { op: 'put', table: tables.count, key: 'last', value: number, expect: count?.version ?? 0 },
          { op: 'put', table: tables.calls, key: fields.call, value: id, expect: before ? undefined : 0 },
          put({ ...fields, version: 1, id, state: 'waiting' }, 0),
          ...(before && closed ? [put(closed, before.version)] : []),
        ])
      } catch (error) {
        if (!isHutchError(error, 'store_conflict')) throw error
      }
    },

    close: ({ value, version }: Row<Ticket>, ending: Pick<Ticket, 'state' | 'output'>) =>
      store.commit([put({ ...value, ...ending }, version)]),

    /** Sees that a request has its file, and says what is needed. */
    async publish(ticket: Ticket): Promise<Need> {
      if (!(await readIfThere(folder.request(ticket.id)).catch(() => true))) {
        await writeWhole(folder.request(ticket.id), `${JSON.stringify(requestOf(ticket), null, 2)}\n`)
      }
      return needOf(ticket)
    },

    /** Removes the chosen requests, with their files. */
    async erase(isChosen: (ticket: Ticket) => boolean) {
      const doomed = (await list()).filter(isChosen)
      for (const { id } of doomed) await folder.remove(id)
      const drop = ({ id, call }: Ticket): Change[] => [
        { op: 'delete', table: tables.tickets, key: id },
        { op: 'delete', table: tables.calls, key: call },
      ]
      if (doomed.length > 0) await store.commit(doomed.flatMap(drop))
    },
  }
}
