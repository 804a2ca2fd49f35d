import {
  type Approve,
  explain,
  HutchError,
  type Scope,
  type TurnEvent,
  type TurnHandle,
  type TurnResult,
  type Wait,
} from '@hutch/core'
import type { Desk } from './desk.js'
import type { SubagentEvent } from './events.js'
import type { Child, Plan } from './plan.js'
import type { Tree } from './tree.js'

/** An answer to what a child waited for. Whoever took it has checked the right of `by` to give it. */
export interface Answer {
  wait: Wait
  value: unknown
  by: string
}

/** What ties children to whoever runs them: the parent's turn, or a background task. */
export interface Link {
  /** Gives the stop signal and the context, and is the scope of side calls. */
  scope: Scope
  approve?: Approve
  answers: readonly Answer[]
  /** Missing in the background, where nobody watches. */
  watcher?: { call: string; emit(event: TurnEvent): void }
}

/** What came of a child. `text` is its answer, or why there is none. */
export type Outcome = { child: Child; text: string } & (
  | { status: 'done' | 'failed' | 'skipped' }
  | { status: 'waiting'; wait: Wait }
)

type Report = (change: Partial<SubagentEvent>) => SubagentEvent

const turnId = 'task'

/** Gives the function that tells the watcher how a child stands. */
export function reporter(plan: Plan, child: Child, { watcher }: Link): Report {
  let event: SubagentEvent = {
    type: 'subagent',
    id: child.session,
    parent: plan.parent,
    call: watcher?.call ?? '',
    kind: plan.kind,
    text: child.title,
    status: 'queued',
    steps: 0,
    maxSteps: plan.overrides.maxIteration,
  }
  return (change) => {
    event = { ...event, ...change }
    watcher?.emit(event)
    return event
  }
}

/** Starts a child's turn, or goes on from wherever its log stands. One that has ended gives its result again. */
async function follow(
  { bot }: Desk,
  plan: Plan,
  child: Child,
  link: Link,
  report: Report,
): Promise<TurnResult> {
  const { session, folder } = child
  const { asker, model, overrides } = plan
  const { watcher, approve, scope } = link
  const open = (await bot.sessions.read(session))?.open
  const answer = link.answers.find(({ wait }) => wait.id === open?.wait?.id)
  const common = { signal: scope.signal, context: scope.context, approve, nested: true }
  const tags = folder ? { ...asker.tags, writeOnlyIn: { folder, session } } : asker.tags
  let steps = open?.steps ?? 0
  report({ status: 'running', steps })
  const turn: TurnHandle = answer
    ? bot.resume(session, {
        ...common,
        user: answer.by,
        role: 'owner',
        answer: { id: answer.wait.id, value: answer.value },
      })
    : bot.send(child.message, { ...asker, ...common, tags, session, id: turnId, model, overrides })
  for await (const event of turn) {
    if (event.type === 'step') report({ steps: ++steps })
    else if (event.type === 'toolCall') report({ tool: event.name })
    else if (event.type === 'toolResult') report({ tool: undefined })
    else if (event.type === 'subagent') watcher?.emit({ ...event, call: watcher.call })
    else if (event.type === 'notice') watcher?.emit(event)
  }
  return turn.result
}

function outcomeOf(child: Child, plan: Plan, { status, reason, text, wait }: TurnResult): Outcome {
  if (wait) return { child, status: 'waiting', wait, text: '' }
  if (status === 'done') return { child, status, text }
  const why = {
    step_limit: `It used all of its ${plan.overrides.maxIteration} steps without an answer.`,
    repeating: 'It kept repeating itself.',
    other: status === 'denied' ? text : 'It was stopped.',
  }
  return {
    child,
    status: 'failed',
    text: why[reason === 'step_limit' || reason === 'repeating' ? reason : 'other'],
  }
}

/** Runs one child within the tree's limits. It throws only if the parent is stopped, or the store fails. */
export function runChild(desk: Desk, tree: Tree, plan: Plan, child: Child, link: Link): Promise<Outcome> {
  const { session } = child
  const { signal } = link.scope
  const report = reporter(plan, child, link)
  const event = report({})
  return tree.inSlot(session, child.priority, signal, async () => {
    signal.throwIfAborted()
    const label = plan.kind === 'branch' ? child.title : undefined
    const limit = tree.admit({
      session,
      label,
      parent: plan.parent,
      user: plan.asker.user,
      detached: !link.watcher,
      event,
    })
    if (limit) {
      report({ status: 'skipped' })
      return { child, status: 'skipped', text: limit }
    }
    // Stored first, so that erasing the parent finds the child whenever the process dies.
    await tree.mark(session, 'running')
    const result = await follow(desk, plan, child, link, report).catch((error) => ({ error }))
    signal.throwIfAborted()
    if ('reason' in result && result.reason === 'closed')
      throw new HutchError('closed', 'The bot is closing.')
    const outcome: Outcome =
      'error' in result
        ? { child, status: 'failed', text: explain(result.error) }
        : outcomeOf(child, plan, result)
    const status = outcome.status === 'skipped' ? 'failed' : outcome.status
    await tree.mark(session, status, report({ status, tool: undefined }))
    return outcome
  })
}
