import { decodeText } from '@hutch/config/files'
import { explain, type JsonSchema, validate } from '@hutch/core'
import * as z from 'zod'

/** The largest response that is read. */
export const maxResponseBytes = 20 * 1024 * 1024

const envelope = z.object({
  request_id: z.string(),
  status: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(['ok', 'error', 'skipped'])),
  output: z.unknown().optional(),
  error: z.unknown().optional(),
})

/** What a response comes to. `partial` text is the start of some JSON, so it may still be being written. */
export type Verdict = { output: unknown } | { declined: string } | { errors: string; partial?: boolean }

/** Checks an output against its schema. */
export async function judgeOutput(schema: JsonSchema, output: unknown): Promise<Verdict> {
  const { problems } = await validate(schema, output, 'output')
  return problems === undefined ? { output } : { errors: problems }
}

/** Checks a response to the request `id`. */
export async function judge(id: string, schema: JsonSchema, given: string | Buffer): Promise<Verdict> {
  let text: string
  try {
    text = typeof given === 'string' ? given : decodeText(given, 'It')
  } catch (error) {
    // Half a file may end within a character.
    return { errors: explain(error), partial: true }
  }
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch (error) {
    const reason = explain(error)
    const partial =
      /end of JSON/.test(reason) || Number(/position (\d+)/.exec(reason)?.[1]) >= text.trimEnd().length
    return { errors: `It is not JSON: ${reason}.`, partial }
  }
  const checked = await validate(envelope, value)
  if (checked.problems !== undefined)
    return { errors: `${checked.problems} A response is { "request_id", "status", "output" }.` }
  const { request_id, status, output, error } = checked.value
  if (request_id !== id) return { errors: `request_id: It must be "${id}".` }
  if (status === 'ok') return judgeOutput(schema, output)
  const reason =
    error === undefined || error === null ? 'It gave no reason.' : `It said: ${JSON.stringify(error)}.`
  return { declined: `The desktop agent ${status === 'skipped' ? 'skipped' : 'failed at'} ${id}. ${reason}` }
}
