import type { Approval, Permission } from '@hutch/core'
import { revealed } from '../output.js'

/** The answers that a request can be given, by their letters. The last is no. */
export function choicesFor({ once }: Permission): Map<string, Approval> {
  const yes = { approved: true, by: 'self' }
  const choices = new Map<string, Approval>([['y', yes]])
  if (!once) choices.set('s', { ...yes, remember: 'session' }).set('a', { ...yes, remember: 'always' })
  return choices.set('n', { ...yes, approved: false })
}

const spellings: [RegExp, string][] = [
  [/^(y|yes|\/approve|是|好|允许|同意)$/, 'y'],
  [/^(s|session|本会话内允许)$/, 's'],
  [/^(a|always|始终允许)$/, 'a'],
  [/^(n|no|\/deny|否|不|拒绝|)$/, 'n'],
]

/** The letter that a typed line stands for, if any. An input method may have made it a wide one. */
export function letterOf(line: string): string | undefined {
  const typed = line.normalize('NFKC').trim().toLowerCase()
  return spellings.find(([pattern]) => pattern.test(typed))?.[1]
}

/** The answer that a typed line gives. Anything but a yes is a no, and other words are the reason. */
export function readAnswer(request: Permission, line: string): Approval {
  const reason = `It was declined, with the words: ${line.trim()}`
  return choicesFor(request).get(letterOf(line) ?? '') ?? { approved: false, by: 'self', reason }
}

const linesOf = (text: string) => (text ? revealed(text).replace(/\n$/, '').split('\n') : [])

/** What the approver must see, safe to draw: the preview, and the arguments that it does not spell out. */
export function describeRequest({ preview = '', args }: Permission) {
  // A diff stands for all the arguments, unless it is itself one of them.
  const isDiff = /^@@ -\d/m.test(preview) && !Object.values(args).includes(preview)
  const others = Object.entries(isDiff ? {} : args)
    .filter(([, value]) => !preview || typeof value !== 'string' || !preview.includes(value))
    .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
  return { preview: linesOf(preview), isDiff, others: linesOf(others.join('\n')) }
}
