import type { Readable } from 'node:stream'
import { HutchError, type ModelReply, type ModelRequest } from '@hutch/core'
import { eventSink } from '../events.js'
import type { Reply } from '../request.js'
import type { Endpoint } from '../settings/index.js'
import { classify, quote } from './failures.js'
import type { Client } from './sdk.js'

const defaultIdleMs = 300_000
const defaultTotalMs = 3_600_000
/** How long a finished answer waits for its usage, and for the end that frees its connection. */
const lingerMs = 2_000
/** A stream is refused once it has sent this much without completing an event. */
const maxEventLength = 32 * 1024 * 1024
const jsonHeaders = { 'content-type': 'application/json' }

/** Builds a reply from the events of one protocol. */
export interface Assembler<Event> {
  /** Throws a `ServiceError` for an event that reports a failure. */
  take(event: Event): void
  /** The protocol's sign of a whole answer has come. */
  finished: boolean
  reply(): ModelReply
}

function broken({ name }: Endpoint, what: string, hint = 'Try again.'): HutchError {
  return new HutchError('provider_failed', `The provider "${name}" ${what}`, { hint, retryable: true })
}

function notAnApi(endpoint: Endpoint, text: string): HutchError {
  return new HutchError(
    'provider_refused',
    `The provider "${endpoint.name}" did not answer as a model's API does: ${quote(text, endpoint)}`,
    {
      hint: 'Check its `baseURL`, which often ends in /v1, and its `style`.',
    },
  )
}

/** Feeds a stream to the assembler until it ends, however it ends. `onData` is told of each piece. */
function assemble<Event>(
  stream: Readable,
  assembler: Assembler<Event>,
  endpoint: Endpoint,
  onData: () => void,
) {
  return new Promise<void>((resolve, reject) => {
    /** All that came before the first event, in case this is no event stream. */
    let head: string | undefined = ''
    let sinceEvent = 0
    const take = (json: string, complain: () => Error) => {
      let event: Event
      try {
        event = JSON.parse(json)
      } catch {
        throw complain()
      }
      if (event) assembler.take(event)
    }
    const garbled = () => broken(endpoint, 'broke off in the middle of its answer.')
    const sink = eventSink(({ data }) => {
      head = undefined
      sinceEvent = 0
      if (data.startsWith('[DONE]')) assembler.finished = true
      else if (data) take(data, garbled)
    })
    stream.setEncoding('utf8')
    stream.on('data', (text: string) => {
      try {
        if (head !== undefined) head += text
        sinceEvent += text.length
        sink.write(head === text ? text.replace(/^\ufeff/, '') : text)
        if (sinceEvent > maxEventLength) throw broken(endpoint, 'sent an event of more than 32 MiB.')
        onData()
      } catch (error) {
        reject(error)
        stream.destroy()
      }
    })
    // What matters about a broken connection is whether the answer was whole, which the caller checks.
    stream.on('error', () => {})
    stream.on('close', () => {
      try {
        sink.end()
        const whole = stream.readableEnded && /^\s*([{<]|\w+ )/.test(head ?? '') && head
        if (whole) take(whole, () => notAnApi(endpoint, whole))
        if (whole && !assembler.finished) throw notAnApi(endpoint, whole)
        resolve()
      } catch (error) {
        reject(error)
      }
    })
  })
}

/** Makes one streamed call through an SDK's client, within the endpoint's time limits. */
export async function exchange<Event>(call: {
  client: Client
  endpoint: Endpoint
  request: ModelRequest
  signal: AbortSignal
  path: string
  body: string
  assembler: Assembler<Event>
}): Promise<ModelReply> {
  const { client, endpoint, signal, body, assembler } = call
  const { idleTimeoutMs = defaultIdleMs, timeoutMs = defaultTotalMs } = endpoint
  signal.throwIfAborted()
  const controller = new AbortController()
  const stop = () => controller.abort(signal.reason)
  signal.addEventListener('abort', stop)
  const giveUp = (what: string, setting: string) =>
    controller.abort(broken(endpoint, what, `If it needs longer, raise its \`${setting}\`.`))
  const idle = setTimeout(
    () => giveUp(`sent nothing for ${idleTimeoutMs / 1000} s.`, 'idleTimeoutMs'),
    idleTimeoutMs,
  )
  const total = setTimeout(
    () => giveUp(`had not finished after ${timeoutMs / 1000} s.`, 'timeoutMs'),
    timeoutMs,
  )
  let linger: NodeJS.Timeout | undefined
  try {
    const options = { body, headers: jsonHeaders, signal: controller.signal }
    const { stream } = (await client.post(call.path, options).asResponse()) as Reply
    controller.signal.throwIfAborted()
    await assemble(stream, assembler, endpoint, () => {
      if (!assembler.finished) return void idle.refresh()
      clearTimeout(idle)
      linger ??= setTimeout(() => stream.destroy(), lingerMs)
    })
    if (!assembler.finished) throw broken(endpoint, 'broke off before the end of its answer.')
    return assembler.reply()
  } catch (error) {
    controller.signal.throwIfAborted()
    throw classify(error, endpoint, call.request)
  } finally {
    clearTimeout(idle)
    clearTimeout(total)
    clearTimeout(linger)
    signal.removeEventListener('abort', stop)
  }
}

/** The ids in a service's list of models, which both protocols shape alike. */
export async function listModels(
  client: Client,
  path: string,
  endpoint: Endpoint,
  stop: AbortSignal,
): Promise<string[]> {
  let text: string
  const limit = new AbortController()
  const waitMs = endpoint.idleTimeoutMs ?? 30_000
  const timer = setTimeout(() => limit.abort(broken(endpoint, `sent no list in ${waitMs / 1000} s.`)), waitMs)
  try {
    const signal = AbortSignal.any([stop, limit.signal])
    text = await ((await client.get(path, { signal }).asResponse()) as Reply).text()
  } catch (error) {
    stop.throwIfAborted()
    throw limit.signal.reason ?? classify(error, endpoint)
  } finally {
    clearTimeout(timer)
  }
  try {
    return JSON.parse(text)
      .data.map((model: { id: string }) => model.id)
      .sort()
  } catch {
    throw notAnApi(endpoint, text)
  }
}
