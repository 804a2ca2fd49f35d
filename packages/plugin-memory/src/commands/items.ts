import { HutchError } from '@hutch/core'
import * as z from 'zod'
import { layers, longestText } from '../memory.js'

const name = () => z.union([z.string().min(1).max(512), z.number()]).transform(String)

const time = () =>
  z
    .string('Give a time as ISO 8601')
    // `Date` would take the 30th of February for a day in March.
    .refine((given) => z.regexes.date.test(given.slice(0, 10)), 'Give a time as ISO 8601')
    .transform((given) => new Date(given).getTime())
    .refine((given) => given > -3e13 && given < 2e14, 'Give a time as ISO 8601')

/** One line of an import. An export has the fields after `conversation` too. */
export const itemSchema = () =>
  z.object({
    id: name().nullish(),
    text: z.string().max(longestText).regex(/\S/, 'The text is empty'),
    speaker: z.string().trim().max(200).nullish(),
    time: time().nullish(),
    conversation: name().nullish(),
    layer: z.enum(layers).optional(),
    project: z.string().optional(),
    evidence: z.array(z.string()).optional(),
    links: z.array(z.string()).optional(),
    supersededBy: z.string().optional(),
    confidence: z.number().min(0).max(1).optional(),
    disabled: z.boolean().optional(),
  })

export type Item = z.output<ReturnType<typeof itemSchema>>

/** The items of a JSON Lines file, or of the one array that `export --json` prints. */
export function readItems(content: string): unknown[] {
  const schema = itemSchema()
  const refuse = (where: string, problem: string) =>
    new HutchError('input_invalid', `${where} ${problem}. Nothing was imported.`, {
      hint: 'Each line is an object such as {"text": "…", "speaker": "Ana", "time": "2030-01-31T09:00:00Z"}.',
    })
  const parse = (text: string, where: string) => {
    try {
      return JSON.parse(text)
    } catch {
      throw refuse(where, 'is not JSON')
    }
  }
  if (content.trimStart().startsWith('[')) return parse(content.trim(), 'The file')
  return content.split(/\r\n?|\n/).flatMap((line, index) => {
    if (!line.trim()) return []
    const item = parse(line.trim(), `Line ${index + 1}`)
    const [issue] = schema.safeParse(item).error?.issues ?? []
    if (issue)
      throw refuse(`Line ${index + 1}`, `has a bad ${issue.path.join('.') || 'value'}: ${issue.message}`)
    return [item]
  })
}
