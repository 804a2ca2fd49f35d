import { EventEmitter, once } from 'node:events'
import { Answer, serveLoopback } from '@hutch/testing/loopback'

const [clientId, clientSecret] = ['dingfake0123456789', 'fake-client-secret']
const [ann, group] = ['manager501', 'cidAbCdEfGh+jKlMnOp/rStUv==']
const templates = {
  sampleText: ['content'],
  sampleMarkdown: ['title', 'text'],
  sampleFile: ['mediaId', 'fileName', 'fileType'],
}

export const refusal = (status, code, message = code) => new Answer(status, { code, message })

function demand(condition, code, status = 400) {
  if (!condition) throw refusal(status, code)
}

function readCard({ cardParamMap: values }) {
  for (const value of Object.values(values))
    demand(typeof value === 'string' && Buffer.byteLength(value) <= 1024, 'param.invalid')
  const keys = JSON.parse(values.sys_full_json_obj).msgButtons
  return { kind: 'card', text: values.markdown, keys, buttons: keys.map(({ text }) => text) }
}

/** Both of DingTalk's APIs and its stream on loopback, with one app, Ann, and one group. */
export async function fakeDingTalk() {
  const events = new EventEmitter()
  const [messages, failures, files, tickets] = [[], [], new Map(), new Map()]
  let count = 0
  let token = 'access-token-0'
  let stream = null

  function post(chat, { robotCode, msgKey, msgParam }) {
    demand(robotCode === clientId, 'invalidParameter.robotCode.notExsit')
    demand(templates[msgKey], 'invalidParameter.msgKey.invalid')
    demand(Buffer.byteLength(msgParam) <= 15_000, 'invalidParameter.msgParam.tooLong')
    const values = JSON.parse(msgParam)
    demand(
      templates[msgKey].every((name) => values[name]),
      'invalidParameter.param.invalid',
    )
    const file = values.mediaId && { name: values.fileName, data: files.get(values.mediaId) }
    messages.push({ chat, kind: msgKey, text: values.text ?? values.content ?? '', file })
    return { processQueryKey: `key${++count}` }
  }

  const open = {
    'oauth2/accessToken'({ appKey, appSecret }) {
      demand(appKey === clientId && appSecret === clientSecret, 'invalidClientIdOrSecret')
      return { accessToken: token, expireIn: 7200 }
    },
    'gateway/connections/open'(body) {
      demand(body.clientId === clientId && body.clientSecret === clientSecret, 'authFailed', 401)
      tickets.set(
        `ticket${++count}`,
        body.subscriptions.map(({ topic }) => topic),
      )
      return { endpoint: `${apiUrl.replace('http', 'ws')}/connect`, ticket: `ticket${count}` }
    },
  }
  const guarded = {
    'robot/groupMessages/send': (body) =>
      demand(body.openConversationId === group, 'invalid.openConversationId') ?? post(group, body),
    'robot/oToMessages/batchSend': (body) =>
      body.userIds[0] === ann ? post(ann, body) : { invalidStaffIdList: body.userIds },
    'robot/messageFiles/download': ({ downloadCode, robotCode }) =>
      demand(
        files.has(downloadCode) && robotCode === clientId,
        'invalidParameter.robotCode.downloadCode',
      ) ?? { downloadUrl: `${apiUrl}/files/${downloadCode}` },
    'card/instances/createAndDeliver'(body) {
      const [, space, chat] = body.openSpaceId.match(/^dtv1\.card\/\/IM_(GROUP|ROBOT)\.(.+)$/)
      const [expected, model] = space === 'GROUP' ? [group, 'imGroup'] : [ann, 'imRobot']
      demand(
        body[`${model}OpenSpaceModel`] && body[`${model}OpenDeliverModel`],
        'param.openDeliverModelEmpty',
      )
      demand(body.outTrackId && body.cardTemplateId && body.callbackType === 'STREAM', 'param.empty')
      const card = readCard(body.cardData)
      if (chat === expected) messages.push({ chat, id: body.outTrackId, history: [card.text], ...card })
      return { success: true, result: { deliverResults: [{ success: chat === expected, errorMsg: '' }] } }
    },
    'card/instances'({ outTrackId, cardData }) {
      const card = messages.find(({ id }) => id === outTrackId)
      demand(card, 'param.cardNotExist')
      Object.assign(card, readCard(cardData)).history.push(card.text)
      return { success: true, result: true }
    },
  }

  async function answer({ url, headers, body }) {
    const path = url.pathname.replace(/^\/(v1\.0\/)?/, '')
    const failure = failures.findIndex(([name]) => name === path)
    if (failure >= 0) throw failures.splice(failure, 1)[0][1]
    if (path.startsWith('files/')) return files.get(path.slice('files/'.length))
    if (path === 'media/upload') {
      if (url.searchParams.get('access_token') !== token)
        return { errcode: 40014, errmsg: '不合法的access_token' }
      const media = (await new Response(body, { headers }).formData()).get('media')
      files.set(`@media${++count}`, Buffer.from(await media.arrayBuffer()))
      return { errcode: 0, errmsg: 'ok', media_id: `@media${count}` }
    }
    if (open[path]) return open[path](JSON.parse(body))
    demand(guarded[path], 'InvalidAction.NotFound', 404)
    demand(headers['x-acs-dingtalk-access-token'] === token, 'InvalidAuthentication')
    return guarded[path](JSON.parse(body))
  }

  const apiUrl = await serveLoopback(answer, (socket, { searchParams }) => {
    const topics = tickets.get(searchParams.get('ticket'))
    if (!tickets.delete(searchParams.get('ticket'))) return socket.terminate()
    stream = { socket, topics }
    socket.on('message', (data) => events.emit(JSON.parse(data).headers.messageId))
  })

  /** Resolves once it is acknowledged. */
  function deliver(type, topic, data) {
    const headers = { topic, messageId: `frame${++count}`, contentType: 'application/json' }
    if (type === 'SYSTEM' || stream.topics.includes(topic))
      stream.socket.send(JSON.stringify({ specVersion: '1.0', type, headers, data: JSON.stringify(data) }))
    return once(events, headers.messageId)
  }
  const shown = (where) => messages.filter(({ chat }) => chat === (where === 'group' ? group : ann))

  return {
    account: { clientId, clientSecret, apiUrl },
    user: ann,
    group,
    files,
    shown,
    deliver,
    drop: () => stream.socket.terminate(),
    stall: () => stream.socket.pause(),
    garble: () => stream.socket.send('<html>'),
    revokeToken() {
      token = `access-token-${++count}`
    },
    failNext: (
      path = 'robot/groupMessages/send',
      answer = refusal(503, 'ServiceUnavailable', clientSecret),
    ) => failures.push([path, answer]),
    say({ number = ++count, text, group: inGroup = false, mentioned = false, file = undefined, ...more }) {
      if (file) files.set(`code${number}`, file.data)
      return deliver('CALLBACK', '/v1.0/im/bot/messages/get', {
        msgId: `msg${number}==`,
        ...{
          senderId: '$:LWCP_v1:$ann',
          senderStaffId: ann,
          senderNick: 'Ann',
          senderCorpId: 'dingacme',
          chatbotCorpId: 'dingacme',
        },
        ...(inGroup
          ? { conversationType: '2', conversationId: group, isInAtList: mentioned }
          : { conversationType: '1', conversationId: 'cidPrivateChatOfAnn0123=' }),
        ...(file
          ? { msgtype: 'file', content: { downloadCode: `code${number}`, fileName: file.name } }
          : { msgtype: 'text', text: typeof text === 'string' ? { content: ` ${text}` } : text }),
        ...more,
      })
    },
    press(label, where = 'group') {
      const { id, keys } = shown(where).findLast(({ buttons }) => buttons?.includes(label))
      const content = JSON.stringify({
        cardPrivateData: { actionIds: [keys.find(({ text }) => text === label).id] },
      })
      return deliver('CALLBACK', '/v1.0/card/instances/callback', {
        outTrackId: id,
        userId: ann,
        corpId: 'dingacme',
        content,
      })
    },
  }
}
