import { HutchError, isHutchError } from '@hutch/core'
import { type Context, Hono } from 'hono'
import { cors } from 'hono/cors'
import * as z from 'zod'
import { parse } from '../asker.js'
import { problemOf } from '../problem.js'
import { type Answer, answer, isStream } from '../rpc/answer.js'
import type { Runtime } from '../runtime.js'
import { bodyOf, discard, jsonOf } from './body.js'
import { Door, type Visit } from './door.js'
import { eventStream, streaming } from './event-stream.js'
import { findRoute, runRoute } from './routes.js'
import { download, upload, uploadMany } from './transfer.js'

/** The HTTP handler. */
export type App = ReturnType<typeof createApp>

type Env = { Variables: { visit?: Visit } }

const maxLoginBytes = 1024
const publicAllowance = 10
/** The reply of an action whose model answers later. */
const awaitsModel = z.object({ result: z.object({ status: z.literal('need_agent_response') }) })
const statuses: [RegExp, number][] = [
  [/^unauthorized$/, 401],
  [/^(not_allowed|path_denied|denied)$/, 403],
  [/^(route|session|agent)_unknown$|^file_missing$|^model_not_found$/, 404],
  [/^too_large$/, 413],
  [/^rate_limited$|^provider_rate_limit$/, 429],
  [/^(input|file|image)_invalid$|^context_overflow$|^cancelled$/, 400],
  [/^provider_/, 502],
  [/^closed$/, 503],
]

/** The body has the shape of OpenAI's errors, so that its clients show the cause too. */
function refusal({ ctx }: Runtime, error: unknown, visit: Visit | undefined): Response {
  const problem = problemOf(error, visit?.bearer.role ?? 'member', ctx.log)
  const status = statuses.find(([pattern]) => pattern.test(problem.code))?.[1] ?? 500
  const response = Response.json({ error: { ...problem, type: problem.code } }, { status })
  if (status === 401) response.headers.set('www-authenticate', 'Bearer')
  // A turn that failed may have run tools, which a client's own retry would run again.
  if (status === 500 || status === 502) response.headers.set('x-should-retry', 'false')
  if (isHutchError(error) && error.retryAfterMs)
    response.headers.set('retry-after', String(Math.ceil(error.retryAfterMs / 1000)))
  return response
}

async function* asEvents(messages: Extract<Answer, AsyncIterable<unknown>>) {
  for await (const message of messages)
    yield {
      data: JSON.stringify(message),
      id: 'params' in message ? message.params.event?.cursor : undefined,
    }
}

/** Makes the handler of every route. */
export function createApp(runtime: Runtime) {
  const { ctx, config, tokens } = runtime
  const door = new Door(runtime)
  const app = new Hono<Env>()
  const openai = () => import('../openai/completions.js')

  const withToken =
    (handle: (request: Request, visit: Visit, context: Context) => Promise<Response>) =>
    async (context: Context<Env>) => {
      const visit = await door.admit(context.req.raw)
      context.set('visit', visit)
      try {
        return await handle(context.req.raw, visit, context)
      } finally {
        if (!streaming.has(visit)) visit.leave()
      }
    }

  async function rpc(request: Request, visit: Visit, context: Context) {
    const { bearer, signal } = visit
    const text = String(await bodyOf(request, config.maxBodyBytes))
    const charge = (requests: number) => door.chargeBearer(bearer, requests)
    const after = request.headers.get('last-event-id') ?? undefined
    const reply = await answer(runtime, { bearer, after, signalFor: () => signal }, text, charge)
    if (isStream(reply)) return eventStream(context, visit, asEvents(reply))
    if (!reply) return new Response(null, { status: 204 })
    return Response.json(reply, { status: awaitsModel.safeParse(reply).success ? 202 : 200 })
  }

  app.onError((error, context) => {
    discard(context.req.raw)
    return refusal(runtime, error, context.get('visit'))
  })
  // A probe knows the machine by its address, so these two check no Host. They tell nothing but their status.
  app.get('/health', () => Response.json({ status: 'ok' }))
  app.get('/ready', async () => {
    const isReady = !door.closed && runtime.ready && (await tokens.list().then(Boolean, () => false))
    return Response.json({ status: isReady ? 'ready' : 'unready' }, { status: isReady ? 200 : 503 })
  })

  app.use(async (context, next) => {
    door.checkSource(context.req.raw)
    await next()
    const { headers } = context.res
    headers.set('x-content-type-options', 'nosniff')
    if (!headers.has('cache-control')) headers.set('cache-control', 'no-store')
  })
  if (config.origins.length > 0) app.use(cors({ origin: config.origins, exposeHeaders: ['retry-after'] }))

  app.post('/login', async ({ req }) => {
    door.charge('logins')
    const { code } = await parse(z.object({ code: z.string() }), await jsonOf(req.raw, maxLoginBytes))
    return Response.json(await tokens.exchange(code))
  })
  app.post('/rpc', withToken(rpc))
  for (const [method, transfer] of Object.entries({ GET: download, PUT: upload, POST: uploadMany }))
    app.on(
      method,
      '/files',
      withToken((request, visit) => transfer(runtime, request, visit)),
    )
  app.get(
    '/v1/models',
    withToken(async () => Response.json((await openai()).listModels(ctx.bot))),
  )
  app.post(
    '/v1/chat/completions',
    withToken(async (...given) => (await openai()).complete(runtime, ...given)),
  )

  app.all('*', (context) => {
    const route = findRoute(ctx.bot.list('route'), context.req.raw)
    if (route?.access === 'public') {
      door.charge(`route ${route.name}`, publicAllowance)
      return runRoute(runtime, route, context.req.raw)
    }
    return withToken(async (request, visit) => {
      if (route) return runRoute(runtime, route, request, visit)
      throw new HutchError('route_unknown', `There is no ${request.method} ${context.req.path}.`, {
        hint: 'JSON-RPC is at POST /rpc, and the OpenAI-compatible API under /v1.',
      })
    })(context)
  })

  return { fetch: async (request: Request) => app.fetch(request), close: () => door.close() }
}
