import type { Message, ToolMessage } from '@hutch/core'
import { fileIn, pathIn } from './confine.js'
import type { Desk, Run } from './desk.js'
import type { Sighting } from './reading.js'
import { tablesOf } from './tables.js'

function sightingOf(file: string, { text, images }: ToolMessage): Sighting {
  // The line at which a result was shortened counts only once the rest of it has been loaded.
  const unbroken = text.replace(/^.*…(?=\n\[\d+ characters in all\. load_ref)/m, '')
  return {
    version: 1,
    file,
    lines: Array.from(unbroken.matchAll(/^(\d+)\t/gm), ([, line]) => Number(line)),
    cut: /^\[Line \d+ is cut/m.test(text),
    whole: Boolean(images?.length) || text === '[The file is empty.]',
  }
}

/** Counts the newest tool results of a request that the model has answered as read, and stores them. */
export async function noteShown(desk: Desk, run: Run, messages: readonly Message[]) {
  const calls = messages.flatMap((message) => (message.role === 'assistant' && message.toolCalls) || [])
  const argsOf = ({ callId }: ToolMessage) => calls.findLast(({ id }) => id === callId)?.args ?? {}
  const results = messages.filter((message) => message.role === 'tool')
  const entries: Sighting[] = []
  for (const result of messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)) {
    if (result.role !== 'tool' || result.isError) continue
    const ref = result.name === 'load_ref' && argsOf(result).ref
    const origin = ref ? results.find(({ text }) => text.includes(`load_ref "${ref}"`)) : result
    if (origin?.name !== 'read_file') continue
    const file = await fileIn(desk, run, pathIn(run, String(argsOf(origin).path))).catch(() => undefined)
    const sighting = file !== undefined && sightingOf(file, result)
    if (sighting && run.reading.add(sighting)) entries.push(sighting)
  }
  if (entries.length === 0) return
  await desk.store.commit([tablesOf(desk.store, run.scope.audience).addSightings(run.audit.id, entries)])
}
