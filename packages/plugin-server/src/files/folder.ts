import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path'
import { HutchError, type Scope } from '@hutch/core'
import type { Content, Workspace } from '@hutch/plugin-workspace'
import type { Quota } from './quota.js'

const maxFiles = 200_000

/** A scope's working folder. Each use passes the workspace's check, and must also stay inside this one folder. */
export type Folder = Awaited<ReturnType<typeof openFolder>>

/** Opens the working folder of a scope. */
export async function openFolder(workspace: Workspace, quota: Quota, scope: Scope) {
  const { working } = await workspace.folders(scope)
  const shown = (path: string) => relative(working, path) || '.'

  function confine(written: string, path: string): string {
    if (!/^\.\.(\/|$)/.test(shown(path)) && !isAbsolute(written)) return path
    throw new HutchError('path_denied', `${written} is outside the working folder.`, {
      hint: 'Give a path that starts from it, and stays in it.',
    })
  }

  async function check(written: string, purpose: 'read' | 'write' = 'read'): Promise<string> {
    const path = confine(written, resolve(working, written))
    return confine(written, (await workspace.check(scope, path, purpose)).path)
  }

  const parents = new Map<string, Promise<string>>()
  /** A new file follows no link, so only its folder need be resolved, and that once for all that go into it. */
  async function checkNew(written: string): Promise<string> {
    const path = confine(written, resolve(working, written))
    if (path === working) return path
    const parent = shown(dirname(path))
    if (!parents.has(parent)) parents.set(parent, check(parent, 'write'))
    return join(await (parents.get(parent) as Promise<string>), basename(path))
  }

  return {
    scope,
    shown,
    /** The real path. */
    check,
    open: async (path: string) => workspace.open(scope, await check(path)),
    async list(written: string) {
      const path = await check(written)
      return { path: shown(path), entries: await workspace.list(scope, path) }
    },
    /** The paths of its files, shallow ones first, without those that git would ignore. */
    async files() {
      const paths: string[] = []
      for await (const batch of workspace.find(scope, working))
        if (paths.push(...batch.map((path) => path.slice(working.length + 1))) >= maxFiles) break
      return paths
    },
    async write(written: string, content: Content, unique: boolean) {
      const path = await (unique ? checkNew(written) : check(written, 'write'))
      if (path === working) throw new HutchError('input_invalid', 'The path names no file.')
      const write = (allowed: Content) => workspace.write(scope, path, allowed, { unique })
      const writing = scope.role === 'owner' ? write(content) : quota.spend(scope.user, content, write)
      return { path: shown(await writing) }
    },
  }
}
