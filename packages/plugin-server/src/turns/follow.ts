import type { SessionEvent, Streams, TurnAddress } from '@hutch/client'
import { type Caller, HutchError, type TurnResult, type Wait } from '@hutch/core'
import { problemOf } from '../problem.js'
import type { Runtime } from '../runtime.js'
import { changeElsewhere, isBusy, type Seen } from './elsewhere.js'
import type { Feed, KeptEvent } from './feed.js'

type Asked = Streams['turn/events'][0]

/** A client rejoins after this, and so finds the next server, or that the session is gone. */
const cutShort = () => new HutchError('closed', 'The stream was cut short.', { hint: 'Join it again.' })

/** A member learns that their turn waits. What the approver is shown, such as a diff, is not for them. */
function shownWait(wait: Wait | undefined, { role }: Pick<Caller, 'role'>): Wait | undefined {
  return wait && role !== 'owner' ? { id: wait.id, kind: wait.kind } : wait
}

/** A result as its reader may see it. */
export function shownResult(result: TurnResult, caller: Pick<Caller, 'role'>): TurnResult {
  return { ...result, wait: shownWait(result.wait, caller) }
}

function shown({ ctx }: Runtime, event: KeptEvent, caller: Caller): SessionEvent | undefined {
  if (event.type === 'notice' && event.internal && caller.role !== 'owner') return undefined
  if (event.type !== 'end') return event
  const { thrown, result, ...rest } = event
  if (result) return { ...rest, result: shownResult(result, caller) }
  return { ...rest, error: problemOf(thrown, caller.role, ctx.log) }
}

/** A session's events. After a gap, or a change that was made elsewhere, the reader is told to read it anew. */
async function* readSession(runtime: Runtime, feed: Feed, { session, after }: Asked, caller: Caller) {
  const { sessions } = runtime.ctx.bot
  const { journal } = feed
  let seen: Seen = { length: feed.toldLength, busy: false }
  for (let place = journal.placeOf(after); !journal.closed && !caller.signal.aborted; place = undefined) {
    if (place === undefined) {
      const log = await sessions.read(session)
      seen = { length: log?.length ?? 0, busy: feed.pending.size === 0 && (await isBusy(sessions, log)) }
      const running = seen.busy || feed.pending.size > 0
      const wait = running ? undefined : shownWait(log?.open?.wait, caller)
      const turn = feed.running?.turn ?? log?.open?.start.id
      place = feed.running?.place ?? journal.next
      yield { type: 'sync', running, turn, wait, cursor: journal.cursorAt(place) } as const
    }
    const outdated = new AbortController()
    const stop = () => outdated.abort()
    const signal = AbortSignal.any([caller.signal, outdated.signal])
    // If the store fails, reading it anew gives the reader the cause.
    changeElsewhere(sessions, { session, feed, seen }, signal).then(stop, stop)
    try {
      for await (const event of journal.read(place, signal)) yield shown(runtime, event, caller)
    } finally {
      stop()
    }
  }
  throw cutShort()
}

/** One turn's events, up to its end or its next wait. */
async function* readTurn(
  runtime: Runtime,
  feed: Feed,
  asked: Asked & TurnAddress,
  caller: Caller,
): AsyncGenerator<SessionEvent | undefined, void, void> {
  const { session, turn, after } = asked
  const { journal } = feed
  for (let place = journal.placeOf(after); !journal.closed && !caller.signal.aborted; place = undefined) {
    const isLost = place === undefined
    place ??= feed.startOf(turn)
    if (place === undefined || (place === journal.next && !feed.pending.has(turn))) {
      const outcome = await runtime.turns.outcome({ session, turn }).then(
        (result) => ({ result }),
        (thrown) => ({ thrown }),
      )
      return yield shown(runtime, { type: 'end', turn, ...outcome }, caller)
    }
    if (isLost && after !== undefined) yield { type: 'sync', running: true, turn } as const
    for await (const event of journal.read(place, caller.signal)) {
      if (event.turn !== turn) continue
      yield shown(runtime, event, caller)
      if (event.type === 'end') return
    }
  }
  throw cutShort()
}

/** The events of a session from now on, or those of one turn up to its end or its next wait. */
export async function follow(runtime: Runtime, asked: Asked, caller: Caller) {
  await runtime.turns.reach(asked.session, caller)
  return (async function* (): AsyncGenerator<SessionEvent> {
    const feed = runtime.turns.feed(asked.session)
    feed.readers++
    try {
      const { turn } = asked
      const events =
        turn === undefined
          ? readSession(runtime, feed, asked, caller)
          : readTurn(runtime, feed, { ...asked, turn }, caller)
      for await (const event of events) if (event) yield event
    } finally {
      feed.readers--
      runtime.turns.release(asked.session, feed)
    }
  })()
}
