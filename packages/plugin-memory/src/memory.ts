import type { Role, Scope } from '@hutch/core'
import type { Layer, Recalled } from './service.js'

export const layers = ['knowledge', 'episode', 'preference', 'procedure', 'lesson'] as const
export const noteLayers = ['knowledge', 'preference', 'procedure', 'lesson'] as const
export const formatVersion = 1
export const longestText = 20_000

/** A memory, as it is stored. */
export interface Memory {
  version: typeof formatVersion
  /** Unique on its shelf. */
  id: string
  shelf: string
  layer: Layer
  text: string
  /** The terms of the text, between spaces, so that a search need not work them out for each candidate. */
  terms?: string
  time: number
  /** The user who said it, or on whose turn it was written. */
  by: string
  origin: 'person' | 'assistant' | 'classifier' | 'import' | 'tool'
  speaker?: string
  /** Where an episode stands among those around it. */
  place?: { conversation: string; position: number }
  /** The one session that it derives from. */
  session?: string
  /** The ids of the memories that it was drawn from. */
  evidence?: string[]
  /** The ids of related memories. */
  links?: string[]
  /** The id of the version that took its place. */
  supersededBy?: string
  /** Of a lesson, as it stood at `time`. */
  confidence?: number
  disabled?: boolean
  /** Of a lesson: a member gave it. */
  fromMember?: boolean
}

/** Joins names so that no other names give the same key, and fewer names give a prefix of it. */
export const joinKey = (...names: string[]) => names.map((name) => `${JSON.stringify(name)},`).join('')

/** Where the message of a session's turn stands among its episodes. The reply is next. */
export const positionOf = (turn: number) => (turn - 1) * 2

/** A line of the classifier's queue has one shelf, to keep audiences apart, and one role, so that a member cannot speak for an owner. */
export const lineOf = (shelf: string, role: Role) => joinKey(shelf, role)

/** So that keys sort in the order said. */
const padded = (position: number) => String(position).padStart(7, '0')

/** An episode's key ends in its position, so the keys of its neighbours are known without reading anything. */
export function keyOf({ shelf, id, place }: Pick<Memory, 'shelf' | 'id' | 'place'>): string {
  return place ? `${joinKey(shelf, place.conversation)}${padded(place.position)}` : joinKey(shelf, id)
}

/** The key of what was said `offset` messages later. Nothing for a memory that is no episode. */
export function keyBeside(key: string, offset: number): string | undefined {
  const cut = key.lastIndexOf(',') + 1
  return cut < key.length ? key.slice(0, cut) + padded(Number(key.slice(cut)) + offset) : undefined
}

export const inOrderSaid = (first: Memory, second: Memory) =>
  first.time - second.time || (first.place?.position ?? 0) - (second.place?.position ?? 0)

/** In a group, what is kept must say whose it is, even if they have no display name. */
export const speakerOf = ({ tags, audience, user }: Scope) =>
  tags.speaker ?? (audience.startsWith('group:') ? user : undefined)

/** A short, stable stand-in for a text. It is not cryptographic. */
export function fingerprint(text: string): string {
  let [first, second] = [0x811c9dc5, 0x9e3779b9]
  for (let index = 0; index < text.length; index++) {
    first = Math.imul(first ^ text.charCodeAt(index), 0x01000193)
    second = Math.imul(second ^ first ^ (second >>> 15), 0x85ebca6b)
  }
  return ((first >>> 0) * 2 ** 19 + (second >>> 13)).toString(36).padStart(10, '0')
}

export function toRecalled({ id, text, layer, time, speaker }: Memory): Recalled {
  return { id, text, layer, time: new Date(time).toISOString(), ...(speaker && { speaker }) }
}
