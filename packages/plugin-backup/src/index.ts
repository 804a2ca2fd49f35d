import { resolve } from 'node:path'
import { definePlugin } from '@hutch/core'
import * as z from 'zod'

export type * from './service.js'

const archive = () => import('./archive.js')
const replace = () => z.boolean().default(false).describe('Replace what is there')
const sum = ({ entries, records, documents }: { entries: number; records: number; documents: number }) =>
  `${entries} log entries, ${records} records and ${documents} documents`

/** `hutch backup`, `hutch restore` and `hutch store copy`. They reach any file, so they are for the command line alone. */
export default definePlugin({
  name: 'backup',
  needs: ['store', 'config?', 'gateway?'],
  provides: ['restores'],
  setup(ctx) {
    ctx.provide('restores', {
      makeWay: async (asked) => (await import('./standstill.js')).makeWay(ctx.services.store, asked),
    })

    ctx.action({
      name: 'backup',
      description: 'Save the store and the home folder to one file, also while a gateway runs',
      offer: ['cli'],
      input: () => z.strictObject({ file: z.string().optional().describe('hutch-TIME.tgz by default') }),
      command: { words: ['file'] },
      async run(
        { file = `hutch-${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}.tgz` },
        { project = '' },
      ) {
        return (await archive()).backUp(ctx, resolve(project, file))
      },
      print: (saved) =>
        `Saved ${sum(saved)}, and the home folder's files, to ${saved.file}. It holds your keys.`,
    })

    ctx.action({
      name: 'restore',
      description: 'Bring back what `hutch backup` saved. A running gateway pauses for it',
      offer: ['cli'],
      input: () => z.strictObject({ file: z.string(), replace: replace() }),
      command: { words: ['file'] },
      run: async ({ file, replace }, caller) =>
        (await archive()).restore(ctx, caller, resolve(caller.project ?? '', file), replace),
      print: (done) =>
        `Restored and checked ${sum(done)}.${done.saved ? ` What was here before is in ${done.saved}.` : ''}`,
    })

    ctx.action({
      name: 'store.copy',
      description: 'Copy the store in use to another database, and check the copy',
      offer: ['cli'],
      input: () =>
        z.strictObject({
          to: z.string().describe('postgres://…, mysql://…, or home for the embedded store'),
          replace: replace(),
        }),
      command: { words: ['to'] },
      run: async ({ to, replace }) => (await import('./copy.js')).copyStore(ctx, to, replace),
      print: (copied) =>
        `Copied and checked ${sum(copied)}. To use the copy: hutch config ${copied.embedded ? 'unset plugins.sql' : 'set plugins.sql.url URL'}`,
    })
  },
})
