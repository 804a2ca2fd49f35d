import type { Scope } from '@hutch/core'
import * as z from 'zod'
import type { Desk } from '../desk.js'
import { ask, below, dataOf } from '../http.js'

/** Gmail takes 50 MB of attachments, which come encoded twice. */
const mostMegabytes = 100
const timeoutMs = 120_000

const summary = z.object({
  threadId: z.string(),
  labelIds: z.array(z.string()).default([]),
  snippet: z.string().default(''),
  payload: z.object({ headers: z.array(z.object({ name: z.string(), value: z.string() })).default([]) }),
})

/** Calls Gmail as the asker, at `path` below their `messages`. With a body, it is a POST. */
export async function callGmail<Data>(
  { config, logins }: Desk,
  scope: Scope,
  path: string,
  schema: z.ZodType<Data>,
  body?: object,
): Promise<Data> {
  const { apiURL } = config.gmail
  const post = body && {
    method: 'POST',
    body: JSON.stringify(body),
    headers: { 'content-type': 'application/json' },
  }
  const url = below(apiURL, `/gmail/v1/users/me/messages${path}`)
  const response = await ask(
    url,
    { ...post, signal: scope.signal, timeoutMs },
    logins.sender('gmail', scope, apiURL),
  )
  return dataOf(response, schema, mostMegabytes)
}

/** The path of one message. */
export const pathOf = (id: string) => `/${encodeURIComponent(id).replaceAll('.', '_')}`

/** A message without its body. `header` gives one of its headers, in whatever case the sender wrote it. */
export async function summaryOf(desk: Desk, scope: Scope, id: string) {
  const { payload, ...rest } = await callGmail(desk, scope, `${pathOf(id)}?format=metadata`, summary)
  const header = (wanted: string) => payload.headers.find(({ name }) => name.toLowerCase() === wanted)?.value
  return { ...rest, header }
}
