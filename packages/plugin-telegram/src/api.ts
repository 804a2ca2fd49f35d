import { buffer } from 'node:stream/consumers'
import { explain, HutchError } from '@hutch/core'
import { maskSecrets } from '@hutch/text/secrets'
import { request } from '@hutch/transport'
import { Api, type ApiClientOptions, GrammyError, HttpError } from 'grammy'
import type { Settings } from './settings.js'

/** Longer than a poll, so that only a dead connection reaches it. */
const callMs = 45_000
const uploadMs = 300_000

/** What grammY passes to `fetch`. */
interface Sending {
  method: string
  headers: Record<string, string>
  body: string | NodeJS.ReadableStream
}

/** By the words of Telegram's description: a code, and the fix. */
const known: [RegExp, code: string, hint?: string][] = [
  [/^(Unauthorized|Not Found)$/, 'telegram_settings', 'Check the token. @BotFather shows it under /mybots.'],
  [/webhook is active/, 'telegram_settings', "Remove the bot's webhook, or give Hutch a bot of its own."],
  [/other getUpdates/, 'telegram_conflict', 'Another program is using this token. Stop it.'],
  [/message is not modified/, 'telegram_unchanged'],
  [/entit(y|ies)|url/i, 'telegram_format'],
  [
    /chat not found|initiate conversation|blocked|kicked/,
    'telegram_chat',
    'A person must write to the bot first, and a group must have it as a member.',
  ],
]

/** It has no `cause`, since grammY's errors hold the message, and may hold the address with the token. */
function toFailure(error: unknown, { token, apiUrl }: Settings): HutchError {
  if (!(error instanceof GrammyError)) {
    const cause = maskSecrets(explain(error instanceof HttpError ? error.error : error), [token])
    return new HutchError('telegram_unreachable', `${new URL(apiUrl).host} gave no answer: ${cause}.`, {
      hint: 'Check the network, and HTTPS_PROXY if you need one.',
      retryable: true,
    })
  }
  const {
    description = "the answer is not the Bot API's, so check apiUrl",
    error_code: status,
    parameters,
  } = error
  const [, code = 'telegram_refused', hint] = known.find(([words]) => words.test(description)) ?? []
  const moved = parameters.migrate_to_chat_id
  return new HutchError(code, `Telegram refused ${error.method}: ${maskSecrets(description, [token])}.`, {
    hint: moved ? `The group's id is now ${moved}.` : hint,
    retryable: status === 429 || status >= 500,
    retryAfterMs: parameters.retry_after && parameters.retry_after * 1000,
  })
}

/** Makes one call through grammY, on Hutch's connections and proxy. */
export async function call<Result>(
  settings: Settings,
  signal: AbortSignal | undefined,
  work: (api: Api) => Promise<Result>,
): Promise<Result> {
  async function fetch(url: string, { method, headers, body }: Sending) {
    const isJson = typeof body === 'string'
    const timeoutMs = isJson ? callMs : uploadMs
    const reply = await request(url, {
      method,
      headers,
      body: isJson ? body : await buffer(body),
      signal,
      timeoutMs,
    })
    const text = await reply.text()
    if (!text.startsWith('{')) throw new Error(`status ${reply.status}, without JSON`)
    return { json: () => JSON.parse(text) }
  }
  try {
    return await work(
      new Api(settings.token, {
        apiRoot: settings.apiUrl,
        fetch: fetch as unknown as ApiClientOptions['fetch'],
      }),
    )
  } catch (error) {
    throw toFailure(error, settings)
  }
}

/** Tries the token, and says whose it is. */
export async function signIn(settings: Settings, signal: AbortSignal): Promise<string> {
  const { username, can_read_all_group_messages } = await call(settings, signal, (api) => api.getMe())
  const privacy =
    ' Its privacy mode is on, so it does not see mentions in groups: send /setprivacy to @BotFather.'
  return `Signed in as @${username}.${can_read_all_group_messages ? '' : privacy}`
}
