import { isSlashCommand, matchSlash, runSlash } from '@hutch/commands'
import type { Change, Channel } from '@hutch/core'
import type { Click } from '@hutch/transport/channel'
import { sessionOf } from '../conversation.js'
import { identify, localeOf } from '../directory.js'
import { keyOf } from '../keys.js'
import { checkDelivery } from '../letters.js'
import { notices } from '../notices.js'
import { posting } from '../outbox.js'
import { askerOf } from './answer.js'
import { asking } from './approvals.js'
import { answerActions, chatActions } from './chat-actions.js'
import { atMost } from './deadline.js'
import { reportFailure } from './failures.js'
import { checkInbound } from './intake.js'
import type { Station } from './station.js'
import type { Ticket } from './ticket.js'

/** Chat services give a button about three seconds. */
const clickMs = 2000

const ownNames = Object.keys(notices.en.commands)
const ownCommands = ownNames.map((name) => ({ name, description: '', offer: ['chat' as const] }))
const nameIn = (text: string) => String(/[\w-]+/.exec(text)?.[0]).toLowerCase()

/** Whether a message is a command, and so skips the queue. */
export function isCommand({ bot }: Station, text: string): boolean {
  return /^\s*[/／]/.test(text) && isSlashCommand(text, [...ownCommands, ...bot.list('action')])
}

/** Whether a command skips even the commands before it. */
export const isUrgent = (text: string) => nameIn(text) === 'stop'

/** Whether a message names a command that shows a person's data, as its errors may too. */
function isPrivate({ bot }: Station, text: string): boolean {
  try {
    return matchSlash(text, bot.list('action'))?.command?.private ?? false
  } catch {
    return false
  }
}

/** The changes that answer a command. In a group, a private answer goes to the caller alone. */
function answering(station: Station, ticket: Ticket, text: string, inPrivate = false): Change[] {
  const { channel, key, locale, message } = ticket.item
  if (!inPrivate || !message.group) return ticket.reply(text)
  const toCaller = { channel, to: { user: message.sender.id }, key: keyOf(key, 'private'), text }
  return [...posting(station, toCaller), ...ticket.reply(notices[locale].answeredInPrivate)]
}

async function replyOf(station: Station, ticket: Ticket, signal: AbortSignal): Promise<Change[]> {
  const { item, channel } = ticket
  const say = notices[item.locale]
  const speaker = isUrgent(item.message.text) ? undefined : await station.names.of(channel, item.message)
  const asker = { ...askerOf(ticket, speaker), session: await sessionOf(station, item, item.order), signal }
  const scope = station.bot.scope(asker)
  const own = chatActions(station, ticket)
  const reply = await runSlash(station.bot, await checkInbound(station, ticket, scope), { ...asker, own })
  if (reply?.message !== undefined) return ticket.becomeMessage(reply.message).then(() => [])
  if (reply?.action && ownNames.includes(reply.action.name) && !reply.output) return []
  const text = (reply?.text.trim() && (await checkDelivery(station, scope, reply.text))) || say.done
  return answering(station, ticket, text, reply?.private)
}

/** Runs the command in a message, and stores its answer. */
export async function runCommand(station: Station, ticket: Ticket, signal: AbortSignal) {
  const { begun, locale, message } = ticket.item
  // Only the gateway's own commands are known to be safe to repeat.
  if (![...ownNames, 'help'].includes(nameIn(message.text))) {
    if (begun) return ticket.close(ticket.reply(notices[locale].commandCutShort))
    await ticket.update({ begun: 1 })
  }
  const changes = await replyOf(station, ticket, signal).catch(async (error) => {
    signal.throwIfAborted()
    const cause = await reportFailure(station, ticket.item, error)
    return answering(station, ticket, cause, isPrivate(station, message.text))
  })
  // It may have become an ordinary message.
  if (ticket.item.command) await ticket.close(changes)
}

/** Runs a button's command with the rights of whoever pressed it, and gives the line to show them. */
export async function click(station: Station, channel: Channel, { sender, value }: Click): Promise<string> {
  // Somebody who is admitted only in a group may still answer what they asked there.
  const asked = (await asking(station)).find(
    ({ item }) =>
      item.channel === channel.name &&
      item.message.sender.id === sender.id &&
      value.endsWith(` ${item.request?.code}`),
  )?.item
  const locale = asked?.locale ?? localeOf(channel, station.bot.agents[0])
  const group = asked?.message.group ? asked.message.chat : undefined
  const standing = await identify(station, { channel, sender, group })
  if (!standing) return notices[locale].notAdmitted

  const run = async () => {
    const speaker = await atMost(clickMs / 4, station.names.of(channel, { sender, chat: group ?? sender.id }))
    const asker = { ...standing, locale, tags: { speaker } }
    const reply = await runSlash(station.bot, value, { ...asker, own: answerActions(station, locale) })
    return reply?.text ? checkDelivery(station, station.bot.scope(asker), reply.text) : notices[locale].done
  }
  const answered = run().catch((error) =>
    reportFailure(station, { ...standing, locale, channel: channel.name }, error),
  )
  return (await atMost(clickMs, answered)) ?? notices[locale].waiting
}
