import { HutchError, problemsOf, type Store } from '@hutch/core'
import type * as z from 'zod'

/** A document that a person may have edited, so that it is checked whenever it is read. */
export interface CheckedDocument<Value> {
  read(): Promise<Value>
  /** Lets `change` edit it in place, under the lock. A broken document is reported, and never overwritten. */
  update(change: (value: Value) => void): Promise<Value>
}

/** Opens a document of format `version`. `schema` must be synchronous, and make `{}` into an empty document. */
export function checkedDocument<Value extends object>(
  store: Store,
  { name, version, schema }: { name: string; version: number; schema: z.ZodType<Value> },
): CheckedDocument<Value> {
  function parse(stored: unknown = {}): Value {
    const isObject = typeof stored === 'object' && stored !== null && !Array.isArray(stored)
    const { version: found = version, ...content } = isObject ? (stored as { version?: number }) : {}
    if (found > version) {
      throw new HutchError('format_newer', `The document "${name}" is from a newer Hutch.`, {
        hint: 'Upgrade Hutch.',
      })
    }
    const result = schema.safeParse(isObject ? content : stored)
    if (result.success) return result.data
    const problem = `The document "${name}" is not valid. ${problemsOf(result.error.issues, schema, stored)}`
    throw new HutchError('document_invalid', problem, {
      hint: `Mend documents/${name}.json in the home folder. It has not been changed.`,
    })
  }
  return {
    read: async () => parse(await store.documents.read(name)),
    async update(change) {
      const write = (stored: unknown) => {
        const value = parse(stored)
        change(value)
        return { version, ...value }
      }
      return parse(await store.documents.update<unknown>(name, write))
    },
  }
}
