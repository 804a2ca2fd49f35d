import { type Approval, isHutchError, type Permission, type Row, type Wait } from '@hutch/core'
import type { Letter } from '@hutch/plugin-gateway'
import { callDetail, codeBlock } from '@hutch/text/markdown'
import { notices } from './notices.js'
import { keyOf } from './records.js'
import { type ChatDesk, idOf, type Task, update } from './task.js'

/** What a person types to name a request. */
export const codeOf = (wait: Wait) => keyOf(wait.id).slice(0, 8)

/** Sends to the chat if the asker may answer, and otherwise to the owners. False if that reached nobody. */
async function post(
  { gateway }: ChatDesk,
  { plan, chat }: Task,
  wait: Wait,
  letter: Letter,
): Promise<boolean> {
  const permission = wait.data as Permission
  const title = notices[plan.asker.locale].approvalTitle(permission.name)
  const card = { ...letter, title, text: `${codeBlock(callDetail(permission))}\n\n${letter.text}` }
  try {
    if (wait.from !== 'asker' && plan.asker.role !== 'owner')
      return (await gateway.tellOwners(card, chat.channel)).length > 0
    await gateway.send(chat, card)
    return true
  } catch (error) {
    if (isHutchError(error, 'denied')) return false
    throw error
  }
}

/** Asks for the approval that a task waits for. Asking again sends nothing more. */
export function ask(desk: ChatDesk, task: Task, wait: Wait): Promise<boolean> {
  const say = notices[task.plan.asker.locale]
  const code = codeOf(wait)
  return post(desk, task, wait, {
    key: `subagent ${wait.id}`,
    text: `${say.askedBy(idOf(task), task.plan.asker.user)} ${say.howToAnswer(code)}`,
    buttons: [
      { label: say.approve, value: `/subagent approve ${code}`, style: 'primary' },
      { label: say.deny, value: `/subagent deny ${code}`, style: 'danger' },
    ],
  })
}

/** Stores the answer to a task's request, and puts `outcome` in the place of its buttons. */
export async function settle(
  desk: ChatDesk,
  row: Row<Task>,
  answer: { wait: Wait; value: Approval; by: string },
  outcome: string,
): Promise<Row<Task>> {
  const { wait } = answer
  const settled = await update(desk, row, { wait: undefined, answers: [answer] })
  const replaces = `subagent ${wait.id}`
  await post(desk, row.value, wait, { key: `${replaces} settled`, replaces, text: outcome })
  return settled
}
