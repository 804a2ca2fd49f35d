import type { Message, Turn } from '@hutch/core'
import { fingerprint, joinKey, positionOf } from '../memory.js'

// Who wrote what a turn holds: a person, or something outside such as a page, a file or a command.

const startKey = 'memory.start'
/** Tools whose results bring in nothing from outside. */
const inwardTools = new Set(['remember', 'recall', 'forget', 'todo_write', 'find_tools'])
/** What Hutch itself attaches. Anything else may quote a document or another person. */
const inwardAttachments = new Set(['memory', 'time', 'speaker', 'skills'])

/** Notes where a turn begins, so that its messages can be told apart in any process. */
export function markStart({ log }: Turn) {
  log.stage({ kind: 'state', key: startKey, value: log.length })
}

export function messagesOf({ log }: Turn): Message[] {
  const start = Number(log.state.get(startKey) ?? log.length)
  return log.messages.slice(log.positions.findLastIndex((position) => position < start) + 1)
}

/** What a person has said in this turn. */
export function saidIn(turn: Turn): string {
  if (turn.tags.unattended) return ''
  return messagesOf(turn)
    .flatMap((message) => (message.role === 'user' && !message.note ? message.text : []))
    .join('\n')
}

export function isFromOutside(message: Message): boolean {
  if (message.role === 'assistant') return false
  if (message.role === 'tool') return !inwardTools.has(message.name)
  const names = Object.keys(message.attached ?? {})
  return Boolean(message.note ?? message.images) || names.some((name) => !inwardAttachments.has(name))
}

/** Where the message of this turn, or the reply to it, stands among the episodes. */
export function episodeOf({ session, log }: Turn, part: 'message' | 'reply') {
  const position = positionOf(log.turns) + Number(part === 'reply')
  const id = fingerprint(joinKey(session, String(log.created), String(position)))
  return { id, place: { conversation: session, position } }
}
