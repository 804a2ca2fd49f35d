import { Refusal, rateWindow } from './refusal.js'
import { cardBytes, plainRendering, type Rendering, renderCard, renderPost, renderText } from './rendering.js'
import type { LarkCall, Route } from './route.js'
import type { CardEntity, Chat, Stored, Upload, World } from './world.js'

const textBytes = 150_000
const uuidMs = 60 * 60_000
const sendScope = 'im:message:send_as_bot'
const readScope = 'im:message:readonly'
const groupScope = 'im:message.group_msg'
const reactScope = 'im:message.reactions:write_only'

interface Content {
  rendering: Rendering
  card?: string
  entity?: CardEntity
  file?: Upload
}

function readCard(world: World, content: { type?: string; data?: { card_id: string } }): Content {
  if (content.type !== 'card') return { rendering: renderCard(content as object) }
  const card = content.data?.card_id ?? ''
  const entity = world.cards.get(card)
  if (!entity) throw new Refusal(11310, 'cardid is invalid')
  if (entity.message) throw new Refusal(200780, 'card binding biz count over limit')
  return { rendering: renderCard(entity.card), card, entity }
}

function readContent(world: World, type: string, { body, bytes }: LarkCall): Content {
  if (bytes > (type === 'text' ? textBytes : cardBytes)) {
    throw new Refusal(230025, 'The length of the message content reaches its limit.')
  }
  const content = JSON.parse(String(body.content))
  if (type === 'text') return { rendering: renderText(content) }
  if (type === 'post') return { rendering: renderPost(content) }
  if (type !== 'interactive') {
    const file = world.uploads.get(content[`${type}_key`])
    if (!file) throw new Refusal(230001, 'invalid message content')
    return { rendering: plainRendering(), file }
  }
  try {
    return readCard(world, content)
  } catch (error) {
    const { code, message } = error as Refusal
    throw new Refusal(230099, `Failed to create card content, ext=ErrCode: ${code}; ErrMsg: ${message}`)
  }
}

/** A message as the REST API gives it, which is not how events do. */
function toItem(world: World, message: Stored, query?: URLSearchParams) {
  const fromApp = message.sender === world.appId
  // Without this parameter, Lark gives a stand-in for a card of schema 2.0.
  const hidden = message.type === 'interactive' && query?.get('card_msg_content_type') !== 'user_card_content'
  const standIn = { title: null, elements: [[{ tag: 'text', text: '请升级至最新版本客户端，以查看内容' }]] }
  const content = hidden ? JSON.stringify(standIn) : message.content
  return {
    message_id: message.id,
    chat_id: message.chat.id,
    thread_id: message.thread,
    parent_id: message.parent,
    msg_type: message.type,
    deleted: Boolean(message.recalled),
    sender: {
      id: message.sender,
      id_type: fromApp ? 'app_id' : 'open_id',
      sender_type: fromApp ? 'app' : 'user',
      sender_name: query?.has('with_sender_name')
        ? (world.people.get(message.sender) ?? world.bot).name
        : undefined,
    },
    body: { content: message.recalled ? 'This message was recalled' : content },
    mentions: message.mentions.map((mention) => ({ ...mention, id_type: 'open_id' })),
  }
}

/** Sending, editing, reading and reacting to messages. */
export function messageRoutes(world: World): Route[] {
  const { now, rateLimits } = world.options
  const mayWrite = rateWindow(5, 1000, now)

  function limit(name: string): void {
    if (rateLimits && !mayWrite(name))
      throw new Refusal(230020, 'This operation triggers the frequency limit.')
  }

  function standing(id = ''): Stored {
    const message = world.messages.get(id)
    if (!message) throw new Refusal(231003, 'The message is not found, maybe not exist or deleted.')
    if (message.recalled) throw new Refusal(230011, 'The message was withdrawn.')
    return message
  }

  function requireReadable({ chat }: Stored): void {
    if (chat.mode !== 'p2p' && world.withheld.has(groupScope))
      throw new Refusal(230027, `Lack of necessary permissions, ext=need scope: ${groupScope}`)
  }

  function send(call: LarkCall, place: () => { chat: Chat; thread?: string; parent?: string }): object {
    const uuid = call.body.uuid as string | undefined
    if (uuid && uuid.length > 50) throw new Refusal(99992402, 'field validation failed: uuid')
    const earlier = world.byUuid.get(uuid ?? '')
    // Lark documents this for sending and for replying, but not from one to the other.
    const sameRoute = Boolean(earlier?.parent) === call.ids.length > 0
    if (earlier && sameRoute && now() - earlier.sentAt < uuidMs) return toItem(world, earlier)
    const where = place()
    const type = String(call.body.msg_type)
    const { rendering, card, entity, file } = readContent(world, type, call)
    limit(where.chat.id)
    const content = entity ? JSON.stringify(entity.card) : String(call.body.content)
    const message = world.post({ ...where, sender: world.appId, type, content, mentions: [], uuid, card })
    const { id, chat, thread, parent } = message
    message.shown = {
      ...rendering,
      id,
      chat: chat.id,
      thread,
      replyTo: parent,
      type,
      file,
      live: false,
      history: [],
    }
    if (entity) entity.message = message
    world.show(message, rendering, entity?.card.config?.streaming_mode)
    return toItem(world, message)
  }

  function edit(call: LarkCall, types: string[]): object {
    const message = standing(call.ids[0])
    if (!message.shown || !types.includes(message.type))
      throw new Refusal(230054, 'Unsupported message type.')
    const { rendering } = readContent(world, message.type, call)
    limit(message.id)
    message.content = String(call.body.content)
    world.show(message, rendering)
    return {}
  }

  return [
    {
      name: 'send',
      path: 'POST /open-apis/im/v1/messages',
      scope: sendScope,
      answer: (call) =>
        send(call, () => {
          const id = String(call.body.receive_id)
          const byUser = call.query.get('receive_id_type') === 'open_id'
          const chat = byUser ? world.people.get(id)?.chat : world.chats.get(id)
          if (chat) return { chat }
          throw byUser
            ? new Refusal(230013, 'Bot has NO availability to this user.')
            : new Refusal(230002, 'The bot can not be outside the group.')
        }),
    },
    {
      name: 'send',
      path: 'POST /open-apis/im/v1/messages/*/reply',
      scope: sendScope,
      answer: (call) =>
        send(call, () => {
          const parent = standing(call.ids[0])
          if (call.body.reply_in_thread) parent.thread ??= world.newId('omt')
          return { chat: parent.chat, thread: parent.thread, parent: parent.id }
        }),
    },
    {
      name: 'editMessage',
      path: 'PATCH /open-apis/im/v1/messages/*',
      scope: sendScope,
      answer: (call) => edit(call, ['interactive']),
    },
    {
      name: 'editMessage',
      path: 'PUT /open-apis/im/v1/messages/*',
      scope: sendScope,
      answer: (call) => edit(call, ['text', 'post']),
    },
    {
      name: 'getMessage',
      path: 'GET /open-apis/im/v1/messages/*',
      scope: readScope,
      answer({ ids: [id = ''], query }) {
        const message = world.messages.get(id) ?? standing(id)
        requireReadable(message)
        const forwarded = (message.forwards ?? []).map((inner) => ({
          ...toItem(world, inner, query),
          upper_message_id: id,
        }))
        return { items: [toItem(world, message, query), ...forwarded] }
      },
    },
    {
      name: 'listMessages',
      path: 'GET /open-apis/im/v1/messages',
      scope: readScope,
      answer({ query }) {
        if (query.get('container_id_type') !== 'thread')
          throw new Refusal(230001, 'Only threads are listed here.')
        const found = [...world.messages.values()].filter(
          ({ thread }) => thread === query.get('container_id'),
        )
        found.forEach(requireReadable)
        if (query.get('sort_type') === 'ByCreateTimeDesc') found.reverse()
        return {
          items: found.slice(0, Number(query.get('page_size') ?? 20)).map((one) => toItem(world, one)),
        }
      },
    },
    {
      name: 'react',
      path: 'POST /open-apis/im/v1/messages/*/reactions',
      scope: reactScope,
      answer({ ids, body }) {
        const { reactions } = standing(ids[0])
        const emoji = (body.reaction_type as { emoji_type: string }).emoji_type
        const id = `reaction_${emoji}`
        reactions.set(id, emoji)
        return { reaction_id: id }
      },
    },
    {
      name: 'unreact',
      path: 'DELETE /open-apis/im/v1/messages/*/reactions/*',
      scope: reactScope,
      answer({ ids: [id, reaction = ''] }) {
        if (!standing(id).reactions.delete(reaction)) throw new Refusal(231011, 'invalid reaction_id')
        return {}
      },
    },
  ]
}
