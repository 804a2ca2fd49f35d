import type { Inbound } from '@hutch/core'
import type { Attachment, Click, Enclosures } from '@hutch/transport/channel'
import * as z from 'zod'

const part = z.object({ text: z.string().optional(), downloadCode: z.string().optional() })
const content = part
  .extend({
    fileName: z.string().optional(),
    /** What was said in a voice message. */
    recognition: z.string().optional(),
    richText: z.array(part).optional(),
  })
  .catch({})

const message = z.object({
  msgId: z.string(),
  msgtype: z.string(),
  conversationId: z.string(),
  conversationType: z.coerce.string(),
  senderId: z.string(),
  senderStaffId: z.string().nullish(),
  senderNick: z.string().optional(),
  senderCorpId: z.string().nullish(),
  chatbotCorpId: z.string().nullish(),
  isInAtList: z.boolean().optional(),
  text: z
    .object({
      content: z.string(),
      repliedMsg: z.object({ msgType: z.string(), content }).optional().catch(undefined),
    })
    .optional(),
  content,
})

const press = z.object({ userId: z.string(), corpId: z.string().optional(), content: z.string() })
const action = z.object({
  cardPrivateData: z.object({
    actionIds: z.array(z.string()).optional(),
    params: z.object({ id: z.string().optional() }).optional(),
  }),
})

const fileNames: Record<string, string> = {
  picture: 'image.png',
  richText: 'image.png',
  video: 'video.mp4',
  audio: 'voice.amr',
}

function readContent(kind: string, body: z.output<typeof content>): { text: string; files: Attachment[] } {
  if (body.recognition) return { text: body.recognition, files: [] }
  const name = body.fileName ?? fileNames[kind] ?? 'file'
  const parts = body.richText ?? [body]
  const placeholder = name === fileNames.picture ? '[image]' : `[file ${name}]`
  return {
    text:
      parts.map(({ text, downloadCode }) => (downloadCode ? placeholder : text)).join('') ||
      `[${kind}, which cannot be read]`,
    files: parts.flatMap(({ downloadCode }) => (downloadCode ? { name, reference: downloadCode } : [])),
  }
}

/** A robot's message callback. DingTalk has taken the robot's own mention out of its text. */
export function toInbound(data: string): Inbound {
  const event = message.parse(JSON.parse(data))
  const { senderStaffId, senderCorpId, chatbotCorpId } = event
  // A staff id is unique only within its company, so somebody from another could have an owner's.
  const isOutsider = senderCorpId && chatbotCorpId && senderCorpId !== chatbotCorpId
  const id = (!isOutsider && senderStaffId) || event.senderId
  const group = event.conversationType !== '1'
  const said = event.text
    ? { text: event.text.content, files: [] }
    : readContent(event.msgtype, event.content)
  const replied = event.text?.repliedMsg
  const quoted = replied && readContent(replied.msgType, replied.content)
  const native: Enclosures = { files: [...said.files, ...(quoted?.files ?? [])], quote: quoted?.text }
  return {
    id: event.msgId,
    chat: group ? event.conversationId : id,
    group,
    sender: { id, name: event.senderNick, tenant: senderCorpId ?? undefined },
    mentioned: group && event.isInAtList !== false,
    text: said.text.trim(),
    native,
  }
}

/** A card's callback. */
export function toClick(data: string): Click {
  const { userId, corpId, content } = press.parse(JSON.parse(data))
  const { actionIds, params } = action.parse(JSON.parse(content)).cardPrivateData
  return { sender: { id: userId, tenant: corpId }, value: params?.id ?? actionIds?.[0] ?? '' }
}
