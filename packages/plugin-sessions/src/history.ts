import { type Entry, HutchError, type Locale, type Message } from '@hutch/core'

/** One turn of a session, by its place in the log. */
export interface TurnSpan {
  /** From 1. */
  number: number
  /** The position of its first entry, and the one after its last. */
  from: number
  to: number
}

/** The entries that no rollback has taken back, each with its position. */
function standing(entries: readonly Entry[]): [number, Entry][] {
  const kept: [number, Entry][] = []
  for (const [position, entry] of entries.entries()) {
    if (entry.kind !== 'rollback') kept.push([position, entry])
    else while (Number(kept.at(-1)?.[0]) >= entry.to) kept.pop()
  }
  return kept
}

/** The turns that stand. In an imported chat, each of the person's messages begins one. */
export function turnsOf(entries: readonly Entry[]): TurnSpan[] {
  const turns: TurnSpan[] = []
  let open = false
  for (const [position, entry] of standing(entries)) {
    const imported = !open && entry.kind === 'message' && entry.message.role === 'user' && !entry.message.note
    if (entry.kind === 'turn' || imported)
      turns.push({ number: turns.length + 1, from: position, to: position })
    if (entry.kind === 'turn' || entry.kind === 'end') open = entry.kind === 'turn'
    const last = turns.at(-1)
    // A turn ends before any gap that a rollback has left.
    if (last?.to === position) last.to++
  }
  return turns
}

/** The turn with this number, or the last. */
export function pickTurn(entries: readonly Entry[], number?: number, locale: Locale = 'en'): TurnSpan {
  const turns = turnsOf(entries)
  const turn = turns[(number ?? turns.length) - 1]
  if (turn) return turn
  const { length } = turns
  const problem = {
    en: number ? `There is no turn ${number}. The session has ${length}.` : 'The session has no turn yet.',
    zh: number ? `没有第 ${number} 轮，会话共有 ${length} 轮。` : '会话还没有任何一轮对话。',
  }
  throw new HutchError('input_invalid', problem[locale])
}

/** A message in its place. A tool's has how long it ran, without any wait for approval. */
type Placed = Message & { turn: number; position: number; at: number; ms?: number }

/** All that was said, with the number of its turn: also what compaction has since taken from the model's view. */
export function transcriptOf(entries: readonly Entry[]): Placed[] {
  const starts = new Set(turnsOf(entries).map(({ from }) => from))
  let turn = 0
  let began = 0
  return standing(entries).flatMap(([position, entry]): Placed[] => {
    const { kind, at } = entry
    if (starts.has(position)) turn++
    if (kind === 'message' && entry.message.role === 'tool') {
      const ms = at - began
      // Calls that only read run side by side. One with an intent runs alone, before the next.
      if (entries[position - 1]?.kind === 'intent') began = at
      return [{ ...entry.message, turn, position, at, ms }]
    }
    if (kind === 'message' || kind === 'intent' || kind === 'answer') began = at
    return kind === 'message' ? [{ ...entry.message, turn, position, at }] : []
  })
}
