import type { Change } from '@hutch/core'
import { append, erase } from './logs.js'
import { type IndexChange, updateIndexes } from './postings.js'
import { deleteRow, putRow } from './records.js'
import type { Dialect, Steps } from './steps.js'

/**
 * Applies all changes but `notify`, which each backend delivers in its own way. Run it in a transaction that
 * keeps others from what it changes, and roll that back if it throws.
 */
export function* applyChanges(dialect: Dialect, changes: readonly Change[]): Steps {
  const indexing: IndexChange[] = []
  for (const change of changes) {
    if (change.op === 'append') yield* append(change)
    else if (change.op === 'erase') yield* erase(change.log)
    else if (change.op === 'put') yield* putRow(dialect, change)
    else if (change.op === 'delete') yield* deleteRow(change)
    else if (change.op !== 'notify') indexing.push(change)
  }
  if (indexing.length > 0) yield* updateIndexes(dialect, indexing)
}
