import { type Channel, HutchError, type Json } from '@hutch/core'
import { splitMarkdown } from '@hutch/text/markdown'
import type { Outbound } from '@hutch/transport/channel'
import type { Desk } from '../desk.js'
import { keyOf } from '../keys.js'
import { fileKey, type Mail } from '../outbox.js'
import { tables } from '../tables.js'
import { callChannel } from './deadline.js'
import { isPassing } from './failures.js'

const uploadMs = 300_000

/** Sends one part or file. It is safe to repeat where the channel takes keys. */
type Step = () => Promise<Json | undefined | void>

/** The message that a mail's first part is to be written over. */
async function target({ store }: Desk, channel: Channel, mail: Mail, part: Outbound, signal: AbortSignal) {
  if (mail.replaces) return (await store.records.get<Mail>(tables.outbox, mail.replaces))?.value.sent
  // Sending the preview again, with its key, finds it if it arrived.
  return mail.draft?.sent ?? channel.send({ ...part, live: true }, signal)
}

async function sendOver(desk: Desk, channel: Channel, mail: Mail, part: Outbound, signal: AbortSignal) {
  try {
    const sent = channel.edit && (await target(desk, channel, mail, part, signal))
    if (sent !== undefined) return await channel.edit?.(sent, part, signal).then(() => sent)
  } catch (error) {
    // It may have failed because another process has finished it.
    if (isPassing(error) || !(await desk.store.records.get(tables.routes, mail.key))) throw error
  }
  return channel.send({ ...part, reserved: undefined, key: keyOf(part.key, 'anew') }, signal)
}

/** What it takes to send a mail, the same each time. */
export function stepsOf(desk: Desk, mail: Mail, stopping: AbortSignal): Step[] {
  const channel = desk.bot.list('channel').find(({ name }) => name === mail.channel)
  // It may be back with the next change to the config.
  if (!channel) return [() => Promise.reject(new Error(`The channel ${mail.channel} is not set up.`))]
  const { key, to, replyTo, title, reasoning, activity, draft } = mail

  const texts = splitMarkdown(mail.text, channel.limits).map((text, index, all): Step => {
    const part: Outbound =
      index === 0
        ? { key, to, replyTo, text, title, reasoning, activity, reserved: draft?.reserved }
        : { key: keyOf(key, index), to, replyTo, text }
    if (index === all.length - 1 && channel.limits.buttons) part.buttons = mail.buttons
    const over = index === 0 && (draft || mail.replaces)
    return () =>
      callChannel(stopping, (signal) =>
        over ? sendOver(desk, channel, mail, part, signal) : channel.send(part, signal),
      )
  })

  const files = (mail.files ?? []).map(
    (name, index): Step =>
      async () => {
        const key = fileKey(mail, index)
        const content = await desk.store.records.get<{ base64: string }>(tables.files, key)
        const sendFile = channel.sendFile?.bind(channel)
        if (!content || !sendFile) throw new HutchError('send_failed', `${name} can no longer be sent.`)
        const file = { key, to, replyTo, name, data: Buffer.from(content.value.base64, 'base64') }
        await callChannel(stopping, (signal) => sendFile(file, signal), uploadMs)
      },
  )
  return [...texts, ...files]
}
