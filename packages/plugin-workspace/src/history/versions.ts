import { basename, dirname, join } from 'node:path'
import { type Bot, type Caller, HutchError, newId } from '@hutch/core'
import { notices } from '../notices.js'
import { pacer } from '../pace.js'
import { accessTo, checkPath, reachOf, shownPath } from '../paths/check.js'
import { absolute } from '../paths/real-path.js'
import type { Archive, Change } from './archive.js'
import { betweenTurns } from './between-turns.js'
import type { History } from './history.js'
import { shortTime } from './last-change.js'
import { restore } from './restore.js'
import { isSame, type State } from './state.js'

/** An item of what `files.versions` gives. */
export interface Version {
  /** From 1, oldest first. */
  version: number
  time: string
  /** `found` is what was there before a change. */
  by: 'found' | Change['by']
  kind: Exclude<State['kind'], 'unsaved'>
  size?: number
  current: boolean
}

/** The arguments of `files.revert`. */
export interface RevertArgs {
  path: string
  version: number
  force: boolean
}

interface Kept {
  state: Exclude<State, { kind: 'unsaved' }>
  by: Version['by']
  change: Change
}

async function versionsOf(history: History, archive: Archive, written: string, caller: Caller) {
  const reach = await reachOf(history.layout, caller)
  // A link has versions of its own, so the last part is not resolved.
  const full = absolute(written, reach.working)
  const path = join(checkPath(reach, dirname(full), 'read').path, basename(full))
  const kept: Kept[] = []
  const changes: Change[] = []
  if (accessTo(reach, path) !== 'hidden')
    for await (const change of archive.changes(path)) changes.push(change)
  for (const change of changes.reverse()) {
    const add = (state: State, by: Version['by']) => {
      const last = kept.at(-1)
      if (state.kind !== 'unsaved' && !(last && isSame(last.state, state))) kept.push({ state, by, change })
    }
    for (const step of change.steps) {
      if (step.path !== path) continue
      add(step.before, 'found')
      add(step.after, step.unsure ? 'found' : change.by)
    }
  }
  const name = shownPath(reach, path)
  if (kept.length === 0) throw new HutchError('version_unknown', notices[caller.locale].noVersions(name))
  return { reach, path, name, kept, current: await archive.contents.capture(path, pacer(caller.signal)) }
}

/** Lists what a path has held, oldest first. */
export function versions(history: History, path: string, caller: Caller): Promise<Version[]> {
  return history.archives.use(caller.audience, async (archive) => {
    const { kept, current } = await versionsOf(history, archive, path, caller)
    return kept.map(({ state, by, change }, index) => ({
      version: index + 1,
      time: shortTime(change.at, caller),
      by,
      kind: state.kind,
      size: state.kind === 'file' ? state.size : undefined,
      current: isSame(state, current),
    }))
  })
}

async function revertIn(history: History, archive: Archive, args: RevertArgs, caller: Caller) {
  const say = notices[caller.locale]
  const { reach, path, name, kept, current } = await versionsOf(history, archive, args.path, caller)
  const wanted = kept[args.version - 1]
  if (!wanted) throw new HutchError('version_unknown', say.noSuchVersion(name, args.version))
  if (caller.role !== 'owner' && accessTo(reach, path) === 'protected')
    throw new HutchError('not_allowed', say.ownersOnly(name))
  const last = kept.at(-1)
  const isKnown =
    current.kind === 'none' ||
    isSame(current, wanted.state) ||
    (last?.by !== 'found' && isSame(current, last?.state ?? current))
  if (!isKnown && !args.force) throw new HutchError('file_changed', say.editedSince(name))
  const done = await restore(archive.contents, reach, [{ path, before: wanted.state, after: current }], false)
  const problem = done.failed.get(path) ?? (done.kept.length > 0 ? `${say.failed}: ${name}` : undefined)
  if (problem) throw new HutchError('file_invalid', problem)
  const { user, project, agent, session = wanted.change.session } = caller
  const origin = {
    session,
    source: wanted.change.session,
    user,
    project,
    agent: agent.name,
    at: history.clock.now(),
  }
  if (done.steps.length > 0) archive.add(newId(), { by: 'revert', ...origin }, { steps: done.steps })
  return { path: name, version: args.version }
}

/** Brings back one version of a path, and tells the model of the caller's session. */
export function revert(bot: Bot, history: History, args: RevertArgs, caller: Caller) {
  const work = async (tellModel?: (text: string) => void) => {
    const reverted = await history.archives.use(caller.audience, (archive) =>
      revertIn(history, archive, args, caller),
    )
    tellModel?.(
      `[The user reverted ${reverted.path} to an earlier version. Read it again before you rely on it.]`,
    )
    return reverted
  }
  return caller.session === undefined ? work() : betweenTurns(bot, caller.session, caller, work)
}
