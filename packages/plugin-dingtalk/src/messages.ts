import { HutchError } from '@hutch/core'
import { type ChatMessage, clip, layOut } from '@hutch/text/chat'
import type { Address } from '@hutch/transport/channel'
import * as z from 'zod'
import type { Api } from './api.js'
import { toMarkdown, toPlain } from './markdown.js'
import { recipientOf } from './recipient.js'

const mostBytes = 15_000
const titleLength = 40

const users = z.array(z.string()).nullish()
const receipt = z.object({
  invalidStaffIdList: users,
  filteredStaffIdList: users,
  flowControlledStaffIdList: users,
})

/** One of a robot's message templates, and what fills it. None of them can mention anyone. */
export type Template = [key: string, parameters: object]

/** Markdown if that is safe and fits, or else plain text, or else the text as it was written. */
export function templateOf(message: ChatMessage): Template {
  const blocks = layOut(message)
  const [text, content] = [toMarkdown(blocks), toPlain(blocks)]
  // The title shows only in the list of chats.
  const styled = { title: clip(content.replace(/\s+/g, ' '), titleLength), text }
  const fits = (parameters: object) => Buffer.byteLength(JSON.stringify(parameters)) <= mostBytes
  if (text && fits(styled)) return ['sampleMarkdown', styled]
  return ['sampleText', { content: fits({ content }) ? content : toPlain(layOut(message, { plain: true })) }]
}

/** Sends an ordinary message, which cannot be edited. */
export async function postMessage(
  api: Api,
  to: Address,
  [msgKey, parameters]: Template,
  signal: AbortSignal,
) {
  const { id, group } = recipientOf(to)
  const body = { robotCode: api.robotCode, msgKey, msgParam: JSON.stringify(parameters) }
  if (group)
    return void (await api.call(
      'POST',
      'robot/groupMessages/send',
      { ...body, openConversationId: id },
      signal,
    ))
  // This call succeeds even if it reaches nobody.
  const missed = receipt.parse(
    await api.call('POST', 'robot/oToMessages/batchSend', { ...body, userIds: [id] }, signal),
  )
  if (missed.flowControlledStaffIdList?.length)
    throw new HutchError('dingtalk_busy', `DingTalk is limiting messages to ${id}.`, { retryable: true })
  if (missed.invalidStaffIdList?.length || missed.filteredStaffIdList?.length) {
    throw new HutchError('dingtalk_user', `DingTalk did not deliver to the user ${id}.`, {
      hint: "Check the id, and that the app's audience (可见范围) includes them.",
    })
  }
}
