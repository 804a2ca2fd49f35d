import { explain, HutchError, type ModelRequest } from '@hutch/core'
import { unanswered } from '../request.js'
import type { Endpoint } from '../settings/index.js'

/** How services say that a request is too long for the model. `overflowPhrases` adds to these. */
const overflowWording = [
  /(prompt|input|request|conversation)( is| was)? too long/,
  /context[ _](length|window|size|limit).{0,40}(exceed|too (long|small))/,
  /exceed.{0,60}context[ _]?(length|window|size|limit)/,
  /maximum (context|prompt) length/,
  /(input token count|prompt).{0,40}exceeds (the )?max/,
  /exceeded model token limit|exceeds? max message tokens|range of input length|longer than the maximum model length/,
  /(longer|greater) than the (model's )?context length|less than (or equal to )?max_seq_len/,
  /exceeds the maximum allowed input length|prompt token count.{0,20}exceeds the limit/,
  /reduce the length of the messages/,
  /(上下文|输入|提示词?|prompt).{0,12}(过长|太长|超长|超出|超过|超限)/,
]
const spentWording =
  /insufficient[ _](quota|balance|credit|funds)|credit balance|balance is insufficient|billing_error|arrearage|overdue|(monthly|spend\w*|billing hard) (quota|limit|cap)|specified (workspace )?api usage limits|exceeded[ _](your[ _])?current[ _]quota|余额不足|欠费|额度(不足|已?用[完尽])/
/** Gemini and DashScope word a per-minute limit like a spent quota, but name a wait or link to the limit. */
const passingWording = /retry in|per[ _]?min|#token-limit/
const limitWording = /rate[ _]?limit|too many requests|per[ _]?min|#token-limit|throttl|限流|频率|并发/
const keyWording =
  /api[ _-]?key.{0,20}(invalid|not valid|expired)|(invalid|incorrect|valid)[ _](x-)?api[ _-]?key|authentication_error/
/** Services whose model cannot see often blame the form of the message, and never name the picture. */
const imageWording =
  /image|(?<![a-z])vision|multi-?modal|content.{0,30}(must be|expected) a string|content\.type|item type in content|图片|图像/
const invalidWording =
  /invalid[ _](request|prompt|param)|bad[ _]?request|data_?inspection|data_residency|bio_policy/
/** The wait after a 429 that names none. Core's three retries then span a quarter of a per-minute limit. */
const usualWaitMs = 5_000

/** What a service said when it failed. The SDKs' `APIError` has this shape. */
interface Complaint {
  status?: number
  headers?: { get(name: string): string | null }
  error?: unknown
}

/** A failure that a service reported inside a stream. */
export class ServiceError extends Error implements Complaint {
  readonly error: unknown
  readonly status?: number

  constructor(error: unknown) {
    super('The service reported an error.')
    this.error = error
    const code = Number((error as { code?: unknown } | null)?.code)
    if (code >= 400 && code < 600) this.status = code
  }
}

/** Whether the service refused a request as malformed, in words that match `wording`. */
export function isRefusal(error: unknown, wording: RegExp): boolean {
  return error instanceof HutchError && error.code === 'provider_refused' && wording.test(error.message)
}

/** The sentence for people in an error body, wherever the service put it. */
function sentenceIn(body: unknown): string {
  if (typeof body !== 'object' || body === null) return String(body ?? '')
  if (Array.isArray(body) && body[0]?.error) return sentenceIn(body[0])
  const { error, message, detail, msg, metadata } = body as Record<string, unknown>
  // OpenRouter keeps the words of the service behind it apart from its own.
  const raw = (metadata as { raw?: unknown } | undefined)?.raw
  const inner = [error, message, detail, msg].find(Boolean)
  return inner ? `${sentenceIn(inner)} ${sentenceIn(raw)}` : JSON.stringify(body)
}

/** Text from elsewhere, on one short line and without the endpoint's secrets. */
export function quote(text: string, { apiKey, extraHeaders = {} }: Endpoint): string {
  const secrets = [apiKey ?? '', ...Object.values(extraHeaders).flatMap((value) => value.split(' '))]
  const safe = secrets
    .filter((secret) => secret.length >= 8)
    .reduce((all, secret) => all.replaceAll(secret, '[hidden]'), text)
  const title = /<title>([^<]{1,200})</i.exec(safe)?.[1]
  const line = (title ?? safe).replace(/[\s\p{Cc}]+/gu, ' ').trim() || 'no reason given'
  if (line.length > 600) return `${line.slice(0, 600)}…`
  return /[.!?。]$/.test(line) ? line : `${line}.`
}

function waitAsked({ headers }: Complaint, words: string): number | undefined {
  const header = headers?.get('retry-after') || undefined
  const [, amount, unit] = /(?:try again|retry) (?:in|after) ([\d.]+) ?(ms|s)/.exec(words) ?? []
  const waits = [
    Number(headers?.get('retry-after-ms') || undefined),
    Number(header) * 1000,
    Date.parse(header ?? '') - Date.now(),
    Number(amount) * (unit === 'ms' ? 1 : 1000),
  ]
  const wait = waits.find(Number.isFinite)
  return wait === undefined ? undefined : Math.max(0, wait)
}

function blamedTool(words: string, { tools }: ModelRequest): string | undefined {
  const index = /.*(?:tools|function_declarations)[.[](\d+)/.exec(words)?.[1]
  if (index) return tools[Number(index)]?.name
  const property = /schema.*properties\.([\w-]+)/.exec(words)?.[1]
  const holds = (names: unknown) => Object.keys(names ?? {}).some((name) => name.toLowerCase() === property)
  const named = tools.filter(
    ({ name, parameters }) => words.includes(`'${name.toLowerCase()}'`) || holds(parameters.properties),
  )
  return named.map(({ name }) => name).join('" or "') || undefined
}

function fromComplaint(complaint: Complaint, endpoint: Endpoint, request?: ModelRequest): HutchError {
  const { status } = complaint
  const words = JSON.stringify(complaint.error ?? '')
    .slice(0, 8000)
    .toLowerCase()
  const said = `${status ? ` (${status})` : ''}: ${quote(sentenceIn(complaint.error), endpoint)}`
  const fail = (code: string, what: string, hint: string, more = {}) =>
    new HutchError(code, `The provider "${endpoint.name}" ${what}${said}`, { hint, ...more })

  const retryAfterMs = waitAsked(complaint, words)
  if (status === 402 || (spentWording.test(words) && !passingWording.test(words))) {
    return fail(
      'provider_quota',
      'has no credit or quota left',
      'Top up the account, or use another provider.',
    )
  }
  if (status === 401 || keyWording.test(words)) {
    const where = endpoint.keyVariable ? `${endpoint.keyVariable}, or set its \`apiKey\`` : 'its `apiKey`'
    return fail(
      'provider_auth',
      endpoint.apiKey ? 'refused the API key' : 'wants an API key',
      `Check ${where}.`,
    )
  }
  if (status === 403)
    return fail(
      'provider_auth',
      'denied access',
      'Check that its `apiKey` may use this model, from this region.',
    )
  if (status === 407)
    return fail(
      'provider_unreachable',
      'is behind a proxy that wants a login',
      'Put it in HTTPS_PROXY, as http://user:password@host:port.',
    )
  if (status === 429 || (status !== 413 && limitWording.test(words))) {
    const wait = retryAfterMs ?? usualWaitMs
    const hint = `Try again in ${Math.ceil(wait / 1000)} s, or give the agent \`fallbacks\`.`
    return fail('provider_rate_limit', 'is limiting requests', hint, { retryable: true, retryAfterMs: wait })
  }
  const overflowed =
    overflowWording.some((wording) => wording.test(words)) ||
    endpoint.overflowPhrases?.some((phrase) => words.includes(phrase.toLowerCase()))
  const transient = status ? status >= 500 || status === 408 || status === 409 : !invalidWording.test(words)
  const hasImages = request?.messages.some(
    (message) => message.role !== 'assistant' && message.images?.length,
  )
  if (!overflowed && hasImages && (status === 413 || (imageWording.test(words) && (status ?? 0) <= 500))) {
    return fail('image_rejected', 'refused a picture', 'Send a smaller one, or use a model that can see.')
  }
  if (overflowed || status === 413) {
    return fail(
      'context_overflow',
      'found the conversation too long',
      'Start a new session, or use a model with a larger window.',
    )
  }
  if (transient)
    return fail('provider_failed', 'failed', 'Try again later.', { retryable: true, retryAfterMs })
  if (status === 404) {
    const what = request
      ? `has no model "${request.model}" at this address`
      : 'lists no models at this address'
    return fail('provider_refused', what, "Check the model's name and the provider's `baseURL`.")
  }
  const tool = request && blamedTool(words, request)
  if (tool)
    return fail('provider_refused', `refused the tool "${tool}"`, 'Simplify its schema, or switch it off.')
  return fail(
    'provider_refused',
    'refused the request',
    "Check the model's name and the provider's settings; in `extraBody`, null removes a field.",
  )
}

/** Turns what an SDK threw into the error that core expects. It keeps no cause, which could hold the key. */
export function classify(thrown: unknown, endpoint: Endpoint, request?: ModelRequest): HutchError {
  if (thrown instanceof HutchError) return thrown
  const complaint = thrown as Complaint & { cause?: unknown }
  if (complaint.status || complaint.error) return fromComplaint(complaint, endpoint, request)
  const cause = complaint.cause ?? thrown
  const code = String((cause as { code?: unknown }).code ?? '')
  const reason =
    code === 'ECONNREFUSED' ? 'the connection was refused.' : quote(explain(cause) || code, endpoint)
  const untrusted = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)
  const where = URL.canParse(endpoint.baseURL) ? new URL(endpoint.baseURL).origin : 'its address'
  return new HutchError(
    'provider_unreachable',
    `The provider "${endpoint.name}" cannot be reached at ${where}: ${reason}`,
    {
      hint: untrusted
        ? 'If you trust its certificate authority, name that file in NODE_EXTRA_CA_CERTS.'
        : 'Check its `baseURL`, that the server is running, and HTTPS_PROXY if you need a proxy.',
      // Within the time allowed for connecting, the system has already tried several times.
      retryable: !untrusted && code !== unanswered,
    },
  )
}
