import type { Change, ModelChoice, Role, Turn } from '@hutch/core'
import { drain, nextBatch } from './classifier.js'
import { formatVersion, keyOf, lineOf, type Memory } from './memory.js'
import { tables } from './records.js'
import { embedWaiting } from './search/embeddings.js'
import type { Setup } from './settings.js'
import { shelfFor } from './shelves.js'

/** An episode that waits for the classifier. Its row's order is when it falls due, and its group is its line. */
export interface Queued {
  version: typeof formatVersion
  shelf: string
  role: Role
  agent: string
  /** The model that answered it. */
  model?: ModelChoice
  attempts: number
}

/** The change that puts a person's message in the classifier's queue, if there is a model to classify it. */
export function queueing({ ctx, config }: Setup, turn: Turn, episode: Memory): Change[] {
  const { enabled, waitMinutes } = config.classifier
  const model = turn.log.messages.findLast((message) => message.role === 'assistant')?.by
  const name = config.classifier.provider ?? model?.provider ?? turn.agent.provider
  const provider = ctx.bot.list('provider').find((each) => name === undefined || each.name === name)
  if (!enabled || provider?.suspends) return []
  const value: Queued = {
    version: formatVersion,
    shelf: episode.shelf,
    role: turn.role,
    agent: turn.agent.name,
    model,
    attempts: 0,
  }
  const order = episode.time + waitMinutes * 60_000
  return [
    {
      op: 'put',
      table: tables.queue,
      key: keyOf(episode),
      value,
      group: lineOf(episode.shelf, turn.role),
      order,
    },
  ]
}

/** Starts whatever work is due, and does not wait for it. With `turn`, also if a batch of its line is full. */
export function catchUp(setup: Setup, turn?: Turn) {
  const { classifier, embeddings } = setup.config
  if (embeddings) setup.inBackground('embedding', () => embedWaiting(setup))
  if (!classifier.enabled) return
  setup.inBackground('classifier', async () => {
    const wanted = { line: turn && lineOf(shelfFor(turn.audience, turn.project), turn.role), most: 5 }
    if ((await nextBatch(setup, wanted)).length > 0) await drain(setup, wanted)
  })
}
