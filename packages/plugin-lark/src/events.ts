import type { Inbound } from '@hutch/core'
import type { Click } from '@hutch/transport/channel'
import * as z from 'zod'
import { readContent, resource } from './read-content.js'

/** Lark gives a missing value as an empty string, as null, or not at all. */
const optionalText = z
  .string()
  .nullish()
  .transform((text) => text || undefined)

const messageEvent = z.object({
  tenant_key: optionalText,
  sender: z.object({
    sender_id: z.object({ open_id: optionalText }).nullish(),
    sender_type: z.string(),
    tenant_key: optionalText,
  }),
  message: z.object({
    message_id: z.string(),
    chat_id: z.string(),
    chat_type: z.string(),
    thread_id: optionalText,
    root_id: optionalText,
    parent_id: optionalText,
    message_type: z.string(),
    content: z.string(),
    mentions: z
      .array(
        z.object({ key: z.string(), name: optionalText, id: z.object({ open_id: optionalText }).nullish() }),
      )
      .nullish(),
  }),
})

const clickEvent = z.object({
  operator: z.object({ open_id: z.string(), tenant_key: optionalText }),
  action: z.object({ value: z.object({ hutch: z.string() }) }),
})

/** What is stored with a message, for the calls that are made only if it is answered. */
export const nativeSchema = z.object({
  version: z.literal(1),
  resources: z.array(resource),
  unread: z.array(z.string()),
  /** The message that it quotes, or the first of its topic. */
  parent: z.string().optional(),
  root: z.string().optional(),
  forwards: z.boolean(),
  /** The sender is in the app's own company. */
  colleague: z.boolean(),
})

/** A person's message, or nothing for one from a bot. It throws if the event is not of the form that Lark documents. */
export function toInbound(event: unknown, bot: string, answerMentionAll: boolean): Inbound | undefined {
  const { tenant_key, sender, message } = messageEvent.parse(event)
  const senderId = sender.sender_id?.open_id
  if (sender.sender_type !== 'user' || !senderId || message.message_type === 'system') return undefined
  const mentions = (message.mentions ?? []).map(({ key, id, name = 'somebody' }) => ({
    key,
    name,
    id: id?.open_id,
  }))
  const { text, resources, unread, mentionsAll } = readContent(
    message.message_type,
    message.content,
    mentions,
    bot,
  )
  const native: z.output<typeof nativeSchema> = {
    version: 1,
    resources,
    unread,
    parent: message.parent_id,
    root: message.root_id,
    forwards: message.message_type === 'merge_forward',
    colleague: tenant_key !== undefined && sender.tenant_key === tenant_key,
  }
  return {
    // A redelivery has a new event_id, and the same message_id.
    id: message.message_id,
    chat: message.chat_id,
    // Any reply has a root_id. Only a topic has a thread_id.
    thread: message.thread_id,
    group: message.chat_type !== 'p2p',
    sender: { id: senderId, tenant: sender.tenant_key },
    mentioned: mentions.some(({ id }) => id === bot) || (answerMentionAll && mentionsAll),
    text,
    native,
  }
}

/** The press of one of Hutch's buttons, or nothing for any other action on a card. */
export function toClick(event: unknown): Click | undefined {
  const { data } = clickEvent.safeParse(event)
  if (!data) return undefined
  return {
    sender: { id: data.operator.open_id, tenant: data.operator.tenant_key },
    value: data.action.value.hutch,
  }
}
