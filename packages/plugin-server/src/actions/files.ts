import type { Caller } from '@hutch/core'
import type { Workspace } from '@hutch/plugin-workspace'
import * as z from 'zod'
import type { LazyRuntime } from '../runtime.js'
import type { ServerContext } from '../service.js'
import { forAnyone } from './offers.js'

const mebibyte = 1024 * 1024
const path = () => z.string().describe('From the working folder')
const encoding = () => z.enum(['utf8', 'base64']).default('utf8')
const offset = () => z.int().min(0).default(0)

/** Registers the actions on the caller's working folder. */
export function addFileActions(ctx: ServerContext, runtime: LazyRuntime, workspace: Workspace) {
  const folder = async (caller: Caller) =>
    (await import('../files/folder.js')).openFolder(workspace, (await runtime()).quota, caller)

  ctx.action({
    ...forAnyone,
    name: 'files.list',
    description: 'List one folder: its folders, then its files, by name',
    input: () =>
      z.strictObject({
        path: path().default('.'),
        offset: offset(),
        limit: z.int().min(1).max(50_000).default(1000),
      }),
    async run({ path, offset, limit }, caller) {
      const entries = await (await import('../files/list.js')).sorted(await folder(caller), path)
      return { entries: entries.slice(offset, offset + limit), total: entries.length }
    },
  })
  ctx.action({
    ...forAnyone,
    name: 'files.read',
    description: 'Read a file, or some of its bytes. What is not UTF-8 comes as base64',
    input: () =>
      z.strictObject({
        path: path(),
        offset: offset(),
        limit: z
          .int()
          .min(4)
          .max(16 * mebibyte)
          .default(mebibyte),
        encoding: encoding(),
      }),
    run: async (input, caller) => (await import('../files/read.js')).read(await folder(caller), input),
  })
  ctx.action({
    ...forAnyone,
    name: 'files.write',
    description: 'Write a file whole, and make its folders',
    input: () =>
      z
        .strictObject({
          path: path(),
          content: z.string(),
          encoding: encoding(),
          unique: z.boolean().default(false).describe('Give it a number if its name is taken'),
        })
        .refine(
          ({ content, encoding }) => encoding === 'utf8' || !/[^\w+/=\s-]/.test(content),
          'The content is not base64',
        ),
    run: async ({ path, content, encoding, unique }, caller) =>
      (await folder(caller)).write(path, Buffer.from(content, encoding), unique),
  })
  ctx.action({
    ...forAnyone,
    name: 'files.search',
    description: 'Find files by some letters of their path, best first',
    input: () =>
      z.strictObject({ query: z.string().min(1).max(200), limit: z.int().min(1).max(1000).default(50) }),
    run: async ({ query, limit }, caller) =>
      (await import('../files/search.js')).search(await folder(caller), query, limit),
  })
  ctx.action({
    ...forAnyone,
    name: 'files.watch',
    description: 'Stream which of some folders have had an entry added, changed or removed',
    input: () => z.strictObject({ paths: z.array(path()).min(1).max(256).default(['.']) }),
    run: async ({ paths }, caller) =>
      (await import('../files/watch.js')).watchFolders(await folder(caller), paths),
  })
}
