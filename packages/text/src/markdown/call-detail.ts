const unseen = /(?![\n\t\u200d])[\p{Cc}\p{Cf}]/gu
const spelt = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`

/** All of a tool call that its approver should read. Characters that hide or reorder text are spelt out. */
export function callDetail(call: {
  args: Record<string, unknown>
  reason?: string
  preview?: string
}): string {
  const { args, reason, preview } = call
  const written = Object.entries(args).map(
    ([name, value]) =>
      `${name}: ${typeof value === 'string' ? value.replaceAll('\n', '\n  ') : JSON.stringify(value)}`,
  )
  return [reason, written.join('\n'), !Object.values(args).includes(preview) && preview]
    .filter(Boolean)
    .join('\n\n')
    .replace(unseen, spelt)
}
