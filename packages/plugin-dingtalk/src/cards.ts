import { HutchError, type Locale, newId } from '@hutch/core'
import { layOut } from '@hutch/text/chat'
import type { Address, Button, Outbound } from '@hutch/transport/channel'
import * as z from 'zod'
import type { Api } from './api.js'
import { toMarkdown, toPlain } from './markdown.js'
import { recipientOf } from './recipient.js'

/** The public template for Markdown and buttons, which DingTalk's Python SDK uses. */
const cardTemplateId = '1366a1eb-bc54-4859-ac88-517c56a9acb1.schema'
/** The documented limit of each of a card's values. */
const mostBytes = 1024
const tailLength = 250
const colors = { primary: 'blue', danger: 'red', none: 'gray' }

const delivery = z.object({
  result: z.object({
    deliverResults: z.array(z.object({ success: z.boolean(), errorMsg: z.string().nullish() })),
  }),
})

/** A message as a card's Markdown, or nothing if a card cannot hold it. A preview that it cannot hold shows its end. */
export function cardText(message: Outbound, locale: Locale): string | undefined {
  const blocks = layOut(message, { locale })
  const markdown = toMarkdown(blocks)
  if (markdown && Buffer.byteLength(markdown) <= mostBytes) return markdown
  if (!message.live) return undefined
  const tail = [...toPlain(blocks)].slice(-tailLength).join('')
  return `…${tail.replaceAll('<', '＜').replaceAll('[', '［').replaceAll(']', '］')}`
}

function cardData(markdown: string, buttons: Button[] = []) {
  const msgButtons = buttons.map(({ label, value, style }) => ({
    text: label,
    id: value,
    request: true,
    color: colors[style ?? 'none'],
  }))
  return { cardParamMap: { markdown, tips: '', sys_full_json_obj: JSON.stringify({ msgButtons }) } }
}

/** Sends a card, and gives its id. */
export async function postCard(
  api: Api,
  to: Address,
  text: string,
  buttons: Button[] | undefined,
  signal: AbortSignal,
) {
  const { id, group } = recipientOf(to)
  const { robotCode } = api
  const space = group
    ? {
        openSpaceId: `dtv1.card//IM_GROUP.${id}`,
        imGroupOpenSpaceModel: { supportForward: false },
        imGroupOpenDeliverModel: { robotCode },
      }
    : {
        openSpaceId: `dtv1.card//IM_ROBOT.${id}`,
        imRobotOpenSpaceModel: { supportForward: false },
        imRobotOpenDeliverModel: { spaceType: 'IM_ROBOT', robotCode },
      }
  const outTrackId = newId()
  const body = {
    cardTemplateId,
    outTrackId,
    callbackType: 'STREAM',
    userIdType: 1,
    cardData: cardData(text, buttons),
    ...space,
  }
  const { result } = delivery.parse(await api.call('POST', 'card/instances/createAndDeliver', body, signal))
  const failed = result.deliverResults.find(({ success }) => !success)
  if (failed) throw new HutchError('dingtalk_refused', `DingTalk did not deliver a card: ${failed.errorMsg}.`)
  return outTrackId
}

/** Replaces all of a card. */
export async function editCard(
  api: Api,
  outTrackId: string,
  text: string,
  buttons: Button[] | undefined,
  signal: AbortSignal,
) {
  await api.call('PUT', 'card/instances', { outTrackId, cardData: cardData(text, buttons) }, signal)
}
