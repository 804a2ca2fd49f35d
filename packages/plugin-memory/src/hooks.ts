import type { Scope } from '@hutch/core'
import type { Layer } from './service.js'
import type { Setup } from './settings.js'

/** Passes what was read through `memoryRecall`, which may drop, reorder or reword items, or deny them all. */
export async function passRecall<Item extends { id: string; text: string }>(
  { ctx }: Setup,
  scope: Scope,
  query: string,
  found: readonly Item[],
): Promise<Item[]> {
  if (found.length === 0) return []
  const items = found.map(({ id, text }) => ({ id, text }))
  const verdict = await ctx.bot.hook('memoryRecall', { query, items }, scope)
  if (verdict.denied !== undefined) return []
  const passed = verdict.value.items
  const isAsFound = ({ id, text }: Item, index: number) =>
    passed[index]?.id === id && passed[index].text === text
  if (passed.length === found.length && found.every(isAsFound)) return [...found]
  // Two shelves can hold the same id.
  const byId = new Map<string, Item[]>()
  for (const item of found) byId.set(item.id, [...(byId.get(item.id) ?? []), item])
  return passed.flatMap(({ id, text }) => {
    const item = byId.get(id)?.shift()
    return item ? [{ ...item, text }] : []
  })
}

/** Passes a text through `memoryWrite`, and gives the text to store or else the reason not to. */
export async function passWrite({ ctx }: Setup, scope: Scope, text: string, layer: Layer) {
  const verdict = await ctx.bot.hook('memoryWrite', { text, layer }, scope)
  if (verdict.denied !== undefined) return { denied: verdict.denied }
  return verdict.value.text.trim()
    ? { text: verdict.value.text }
    : { denied: 'Nothing was left to remember.' }
}
