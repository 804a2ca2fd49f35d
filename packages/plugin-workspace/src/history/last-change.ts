import { type Caller, HutchError } from '@hutch/core'
import { notices } from '../notices.js'
import { reachOf, shownPath } from '../paths/check.js'
import { projectFolder } from '../paths/layout.js'
import type { Reach } from '../paths/mounts.js'
import { timeOfDay } from '../time-of-day.js'
import type { Archive, Change } from './archive.js'
import type { History } from './history.js'
import { netSteps, type Step } from './state.js'

/** What both `/diff` and `/undo` say about a change. */
export interface ChangeSummary {
  session: string
  /** In the agent's time zone. */
  time: string
  /** Paths that it changed, but whose content was never saved. */
  missed: string[]
  commands?: Change['commands']
}

/** A change, with the steps that `/undo` would take back. */
export interface LastChange {
  change: Change
  reach: Reach
  steps: Step[]
  summary: ChangeSummary
}

const isSaved = ({ before, after }: Step) =>
  before.kind !== 'unsaved' && (after.kind !== 'unsaved' || before.kind === 'file')

/** A time for people to read. */
export const shortTime = (time: number, { agent }: Caller) =>
  timeOfDay(time, agent.timeZone).split(' ').slice(1, 3).join(' ')

/**
 * The latest change that has not been undone: of the caller's session, or with none, of the caller's working folder.
 * With `leftovers`, what an undo left alone counts as not undone.
 */
export async function lastChange(
  history: History,
  archive: Archive,
  caller: Caller,
  leftovers = false,
): Promise<LastChange> {
  const { layout } = history
  const working = projectFolder(layout, caller)
  const isCallers = ({ session, project }: Change) =>
    caller.session === undefined
      ? projectFolder(layout, { ...caller, project }) === working
      : session === caller.session
  for await (const stored of archive.changes(caller.session)) {
    if (stored.by === 'undo' || stored.agent !== caller.agent.name || !isCallers(stored)) continue
    if (stored.kept && !(leftovers && stored.kept.length > 0)) continue
    const change = await history.recover(archive, stored, caller)
    const kept = change.kept && new Set(change.kept)
    const all = netSteps(change.steps).filter(({ path }) => kept?.has(path) ?? true)
    if (all.length === 0 && change.commands !== 'uncovered') continue
    const reach = await reachOf(layout, { ...caller, project: change.project })
    const missed = all.filter((step) => !isSaved(step)).map(({ path }) => shownPath(reach, path))
    const summary = {
      session: change.session,
      time: shortTime(change.at, caller),
      missed,
      commands: change.commands,
    }
    return { change, reach, steps: all.filter(isSaved), summary }
  }
  throw new HutchError('nothing_to_undo', notices[caller.locale].nothingChanged)
}
