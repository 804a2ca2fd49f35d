import type { IncomingMessage, ServerResponse } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { Refusal, rateWindow } from './refusal.js'
import type { CallName, LarkCall, Route } from './route.js'
import type { World } from './world.js'

/** Something that goes wrong with a call. */
export interface Fault {
  /** An HTTP status, such as 429 or 500. With only a `code`, 400. */
  status?: number
  /** One of Lark's error codes. */
  code?: number
  /** The words that go with it. */
  message?: string
  /** The connection is cut with no answer. */
  hangUp?: boolean
  /** The call takes effect first. */
  after?: boolean
}

async function readBody(request: IncomingMessage, bytes: Buffer): Promise<LarkCall['body']> {
  const type = request.headers['content-type'] ?? ''
  if (type.startsWith('application/json') && bytes.length > 0) return JSON.parse(bytes.toString())
  if (!type.startsWith('multipart/')) return {}
  const fields: LarkCall['body'] = {}
  const form = await new Response(new Uint8Array(bytes), { headers: { 'content-type': type } }).formData()
  for (const [name, value] of form) {
    fields[name] =
      typeof value === 'string'
        ? value
        : { name: value.name, data: new Uint8Array(await value.arrayBuffer()) }
  }
  return fields
}

function refusalOf({ status = 400, code = status === 429 ? 99991400 : 2200, message }: Fault): Refusal {
  const usual = status === 429 ? 'request trigger frequency limit' : 'an injected fault'
  return new Refusal(code, message ?? usual, status)
}

function writeJson(response: ServerResponse, status: number, body: object): void {
  if (status === 429) response.setHeader('x-ogw-ratelimit-reset', '1')
  response.writeHead(status, { 'content-type': 'application/json; charset=utf-8' }).end(JSON.stringify(body))
}

/** Lark's REST front: it checks tokens, permissions and rates, counts calls, and injects faults. */
export class Rest {
  readonly calls: Partial<Record<CallName, number>> = {}
  readonly refused: { name: CallName; code: number }[] = []
  readonly plannedFaults: { name: CallName; fault: Fault }[] = []
  decideFault?: (call: LarkCall) => Fault | undefined
  readonly #world: World
  readonly #routes: (Route & { pattern: RegExp })[]
  readonly #windows: ((name: string) => boolean)[]

  constructor(world: World, routes: Route[]) {
    this.#world = world
    this.#routes = routes.map((route) => ({
      ...route,
      pattern: new RegExp(`^${route.path.replaceAll('*', '([^/]+)')}$`),
    }))
    const { rateLimits, now } = world.options
    this.#windows = rateLimits ? [rateWindow(50, 1000, now), rateWindow(1000, 60_000, now)] : []
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      await this.#answer(request, response)
    } catch (error) {
      const { status, code, message } =
        error instanceof Refusal ? error : new Refusal(9499, `Bad Request: ${error}`)
      writeJson(response, status, { code, msg: message })
    }
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const bytes = await buffer(request)
    const { pathname, searchParams: query } = new URL(request.url ?? '', 'http://lark.invalid')
    const line = `${request.method} ${pathname}`
    const route = this.#routes.find(({ pattern }) => pattern.test(line))
    if (!route) throw new Refusal(99991201, `resource not find: ${line}`, 404)
    const { name } = route
    const ids = route.pattern.exec(line)?.slice(1).map(decodeURIComponent) ?? []
    const call = {
      name,
      ids,
      query,
      body: await readBody(request, bytes),
      bytes: bytes.length,
      host: request.headers.host ?? '',
    }
    this.calls[name] = (this.calls[name] ?? 0) + 1
    const fault = this.#faultFor(call)
    const data = fault && !fault.after ? {} : this.#carryOut(route, call, request)
    if (fault?.hangUp) request.socket.destroy()
    else if (fault) throw refusalOf(fault)
    else if (data instanceof Uint8Array)
      response.setHeader('content-type', 'application/octet-stream').end(data)
    else writeJson(response, 200, { code: 0, msg: 'success', ...(route.flat ? data : { data }) })
  }

  #faultFor(call: LarkCall): Fault | undefined {
    const planned = this.plannedFaults.findIndex(({ name }) => name === call.name)
    return planned < 0 ? this.decideFault?.(call) : this.plannedFaults.splice(planned, 1)[0]?.fault
  }

  #carryOut(route: Route, call: LarkCall, request: IncomingMessage): object {
    const { tokens, withheld, options } = this.#world
    try {
      const expires = tokens.get(request.headers.authorization?.replace('Bearer ', '') ?? '') ?? 0
      if (!route.open && expires <= options.now()) throw new Refusal(99991663, 'Invalid access token.')
      if (route.scope && withheld.has(route.scope)) {
        throw new Refusal(
          99991672,
          `Access denied. One of the following scopes is required: [${route.scope}].`,
        )
      }
      if (!this.#windows.every((mayCall) => mayCall(route.path))) throw refusalOf({ status: 429 })
      return route.answer(call)
    } catch (error) {
      if (error instanceof Refusal) this.refused.push({ name: call.name, code: error.code })
      throw error
    }
  }
}
