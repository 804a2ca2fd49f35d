import { parseJson } from '@hutch/transport'
import * as z from 'zod'
import { ask, below, textOf, unexpected } from './http.js'
import type { Service, Setup } from './settings.js'

const refusal = z.object({ error: z.string().max(100), interval: z.number().optional() })
const grant = z.object({
  access_token: z.string(),
  refresh_token: z.string().optional(),
  expires_in: z.number().optional(),
  scope: z.string().optional(),
})

/** What a token endpoint gives. */
export type Grant = z.output<typeof grant>

/** Posts a form to an OAuth endpoint. The body decides what came of it, since GitHub refuses with a 200. */
export async function postForm<Data>(url: string, fields: Record<string, string>, schema: z.ZodType<Data>) {
  const response = await ask(url, { method: 'POST', body: new URLSearchParams(fields) })
  const body = parseJson(await textOf(response, 1))
  const answer = z.union([refusal, schema]).safeParse(body)
  if (!answer.success || response.status >= 500) throw unexpected(response, body)
  return answer.data
}

/** Asks a service for tokens. It takes no signal: an answer that is dropped would lose a single-use grant. */
export function requestGrant(
  { github, gmail }: Setup['config'],
  service: Service,
  fields: Record<string, string>,
) {
  const { url, ...client } =
    service === 'github'
      ? { url: below(github.webURL, '/login/oauth/access_token'), client_id: github.clientId ?? '' }
      : {
          url: below(gmail.oauthURL, '/token'),
          client_id: gmail.clientId ?? '',
          ...(gmail.clientSecret && { client_secret: gmail.clientSecret }),
        }
  return postForm(url, { ...client, ...fields }, grant)
}
