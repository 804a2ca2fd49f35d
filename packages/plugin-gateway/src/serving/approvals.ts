import {
  type Approval,
  type Approve,
  type Change,
  HutchError,
  isHutchError,
  type Permission,
  type Scope,
  type Wait,
} from '@hutch/core'
import { callDetail, codeBlock } from '@hutch/text/markdown'
import { conversationOf } from '../conversation.js'
import { ownersOf } from '../directory.js'
import { keyOf } from '../keys.js'
import { checkDelivery } from '../letters.js'
import { notices } from '../notices.js'
import { posting } from '../outbox.js'
import { summon } from '../tables.js'
import { askerOf } from './answer.js'
import { describe } from './failures.js'
import type { Progress } from './progress.js'
import type { Station } from './station.js'
import { type Item, type Request, type Ticket, waitingTickets } from './ticket.js'

const mostWaiting = 5
const longestDetail = 20_000
const summaryLength = 300

const askerMayAnswer = ({ role }: Item, { approver }: Pick<Request, 'approver'>) =>
  approver === 'asker' || role === 'owner'

/** The messages whose turns wait for an approval that has no answer yet. */
export const asking = async (station: Station) =>
  (await waitingTickets(station)).filter(({ item }) => item.request)

/** Suspends a turn for its approval, unless nobody could give it. */
export function approver(station: Station, ticket: Ticket): Approve {
  return async (permission) => {
    const { item } = ticket
    const say = notices[item.locale]
    const waiting = (await asking(station)).filter((other) => other.item.user === item.user)
    if (waiting.length >= mostWaiting) return { approved: false, reason: say.tooManyApprovals }
    if (askerMayAnswer(item, permission) || (await ownersOf(station, item.channel)).length > 0) return 'later'
    return { approved: false, reason: say.noOwner }
  }
}

/** All that is approved is shown, as code, so that nothing in it can pass for the card's own words. */
async function detailOf(station: Station, ticket: Ticket, permission: Permission) {
  const say = notices[ticket.item.locale]
  const { covers, once, reason } = permission
  const lasting = covers && !once && say.covers(covers)
  const whole = callDetail({ ...permission, reason: [reason, lasting].filter(Boolean).join('\n') })
  const checked = await checkDelivery(station, station.bot.scope(askerOf(ticket)), whole).catch((error) =>
    describe(station, error),
  )
  const hidden = checked.length - longestDetail
  const blocks = [checked && codeBlock(checked.slice(0, longestDetail)), hidden > 0 && say.notShown(hidden)]
  return { blocks, summary: checked.length > summaryLength ? `${checked.slice(0, summaryLength)}…` : checked }
}

/** The cards go to the chat if anyone there may answer, and to the owners if the asker may not. */
async function requesting(station: Station, ticket: Ticket, wait: Wait) {
  const { item, channel } = ticket
  const say = notices[item.locale]
  const permission = wait.data as Permission
  const { name: tool, approver, expires, once } = permission
  const code = keyOf(item.key, wait.id).slice(0, 6)
  const ownersNeeded = !askerMayAnswer(item, permission)
  const here =
    ownersNeeded && !item.message.group ? [] : [{ ...ticket.place, conversation: item.conversation }]
  const owners = (ownersNeeded ? await ownersOf(station, item.channel) : []).map(({ channel, id }) => ({
    channel: channel.name,
    to: { user: id },
    conversation: conversationOf(channel.name, id),
  }))
  const cards = [...here, ...owners].map((card, index) => ({ ...card, key: keyOf(item.key, wait.id, index) }))

  const { blocks, summary } = await detailOf(station, ticket, permission)
  const minutes = Math.max(1, Math.round((expires - station.clock.now()) / 60_000))
  const name = await station.names.of(channel, item.message)
  const { id } = item.message.sender
  const text = [
    say.askedBy(name === id ? `\`${id}\`` : `${name} (\`${id}\`)`, item.message.group),
    ...blocks,
    say.howToAnswer(code, minutes, approver === 'owner'),
  ]
  const card = {
    title: say.approvalTitle(tool),
    text: text.filter(Boolean).join('\n\n'),
    buttons: [
      { label: say.approve, value: `/approve ${code}`, style: 'primary' as const },
      { label: say.deny, value: `/deny ${code}`, style: 'danger' as const },
    ],
  }
  const request: Request = { code, tool, summary, approver, expires, once, cards }
  return {
    request,
    elsewhere: here.length === 0,
    mail: () => cards.flatMap((place) => posting(station, { ...place, ...card })),
  }
}

/** The changes that put an outcome in the place of a request's buttons. */
export function settling(station: Station, { item: { request, locale } }: Ticket, outcome: string): Change[] {
  if (!request) return []
  const title = notices[locale].approvalTitle(request.tool)
  const text = request.summary ? `${codeBlock(request.summary)}\n\n${outcome}` : outcome
  return request.cards.flatMap(({ key, ...place }) =>
    posting(station, { ...place, key: keyOf(key, 'settled'), replaces: key, title, text }),
  )
}

/** Stores that a turn waits, together with the cards that ask for its approval. */
export async function pause(
  station: Station,
  ticket: Ticket,
  wait: Wait,
  progress: Progress,
  alongside: Change[],
) {
  const unhurt = { begun: 0, begunAlone: 0 }
  if (wait.id === ticket.item.wait) return ticket.update(unhurt)
  const asked = wait.kind === 'approval' ? await requesting(station, ticket, wait) : undefined
  const { locale, draft, pauses = 0 } = ticket.item
  const say = notices[locale]
  const note = asked?.elsewhere ? say.waitingForOwner : draft && say.waiting
  const reply = note ? ticket.reply(draft ? `${progress.text}\n\n${note}`.trim() : note) : []
  await ticket.update(
    {
      ...unhurt,
      wait: wait.id,
      request: asked?.request,
      answer: undefined,
      draft: undefined,
      pauses: pauses + 1,
    },
    [...settling(station, ticket, say.withdrawn), ...reply, ...(asked?.mail() ?? []), ...alongside],
  )
}

/** Stores an answer, from any process. False if the request has been dealt with meanwhile. */
async function conclude(
  station: Station,
  ticket: Ticket,
  answer: Omit<NonNullable<Item['answer']>, 'id'>,
  outcome: string,
) {
  const { request, wait: id, conversation } = ticket.item
  if (!request || !id) return false
  const changes = [
    ...settling(station, ticket, outcome),
    summon({ kind: 'lane', key: conversation, urgent: true }),
  ]
  try {
    await ticket.update({ answer: { ...answer, id }, request: { ...request, cards: [] } }, changes)
    return true
  } catch (error) {
    if (!isHutchError(error, 'store_conflict')) throw error
    return false
  }
}

/** Takes no answer for a no. */
export async function expire(station: Station, key: string) {
  const ticket = (await asking(station)).find(({ item }) => item.key === key)
  if (ticket)
    await conclude(station, ticket, { value: { approved: false } }, notices[ticket.item.locale].expired)
}

/** Answers the request with this code, or without one, the only request that is shown in `conversation`. */
export async function decide(
  station: Station,
  { code, conversation }: { code?: string; conversation?: string },
  value: Approval,
  { user, role, locale, tags }: Scope,
): Promise<string> {
  const say = notices[locale]
  const meant = (await asking(station)).filter(({ item }) => {
    if (code) return item.request?.code === code.toLowerCase()
    return (
      item.conversation === conversation ||
      item.request?.cards.some((card) => card.conversation === conversation)
    )
  })
  const [ticket, ...others] = meant.filter(
    ({ item }) => role === 'owner' || (item.request?.approver === 'asker' && item.user === user),
  )
  if (!ticket) {
    const refusal = meant[0]?.item.request?.approver === 'asker' ? say.notYours : say.ownersOnly
    throw new HutchError('not_allowed', meant.length > 0 ? refusal : say.noApproval)
  }
  if (others.length > 0)
    return say.whichApproval([ticket, ...others].map(({ item }) => item.request?.code).join(', '))
  if (station.clock.now() > Number(ticket.item.request?.expires)) return say.expired
  const answer = { user, role, value: ticket.item.request?.once ? { ...value, remember: undefined } : value }
  const taken = await conclude(
    station,
    ticket,
    answer,
    notices[ticket.item.locale].answeredBy(value.approved, tags.speaker ?? user),
  )
  if (!taken) throw new HutchError('not_allowed', say.noApproval)
  return value.approved ? say.approved : say.denied
}
