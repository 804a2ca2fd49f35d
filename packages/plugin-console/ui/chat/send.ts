import type { Methods } from '@hutch/client'
import type { Approval, ModelChoice } from '@hutch/core'
import { call, change } from '../actions.js'
import { toast } from '../kit/toasts.js'
import { t } from '../preferences.js'
import { go } from '../route.js'
import type { Conversation } from './conversation.js'

/** Stops the turn that is running or waiting. */
export async function stop({ meta, state }: Conversation) {
  const { stopped } = await change<Methods['turn/interrupt'][1]>('turn.interrupt', { session: meta.session })
  if (!stopped && state.get().running)
    toast(t('This turn runs in a terminal. Stop it there.', '这一轮正在终端中运行，请在那里停止。'), true)
}

/** Answers the approval that the turn waits for. */
export async function answer({ meta, state }: Conversation, approval: Approval) {
  const { wait } = state.get()
  if (!wait) throw new Error(t('Nothing is waiting for approval.', '没有等待审批的操作。'))
  await change('turn.answer', { session: meta.session, wait: wait.id, ...approval })
}

async function showStatus(conversation: Conversation) {
  const { meta, state } = conversation
  const { provider, model } = await call<ModelChoice>('model.show', {}, meta)
  const { running, wait } = state.get()
  const doing = wait ? t('Waiting', '等待中') : running ? t('Running', '运行中') : t('Idle', '空闲')
  conversation.aside('notice', `${doing} · ${provider} ${model} · ${t('Session', '会话')} ${meta.session}`)
}

/** The commands that every chat has, and that each kind of chat answers itself. */
export const chatCommands = () => [
  { line: '/new', description: t('Start a new chat', '开始新对话'), run: () => go('chat') },
  { line: '/status', description: t('Show how this chat stands', '显示此对话的状态'), run: showStatus },
  { line: '/stop', description: t('Stop the turn', '停止当前回合'), run: stop },
  {
    line: '/approve',
    description: t('Approve the waiting call', '批准等待中的操作'),
    run: (chat: Conversation) => answer(chat, { approved: true }),
  },
  {
    line: '/deny',
    description: t('Deny the waiting call', '拒绝等待中的操作'),
    run: (chat: Conversation) => answer(chat, { approved: false }),
  },
]

/** A message. Its `id` keeps it from being answered twice, if it is sent again after a lost reply. */
type Said = Pick<Methods['turn/start'][0], 'text' | 'images' | 'id'>

async function say({ meta, state }: Conversation, { id, ...said }: Said) {
  const input = { ...said, session: meta.session }
  if (state.get().running && (await call<{ steered: boolean }>('turn.steer', input)).steered) return
  await change('turn.start', { ...input, id }, meta)
}

/** Runs what was typed: as a command, as steering for the running turn, or as a new turn. */
export async function send(conversation: Conversation, said: Said) {
  const { text } = said
  const own = chatCommands().find(({ line }) => line === text)
  if (own) return own.run(conversation)
  const reply =
    text.startsWith('/') &&
    (await change<Methods['command/run'][1]>('command.run', { text }, conversation.meta))
  if (!reply) return say(conversation, said)
  if (reply.message) return say(conversation, { ...said, text: reply.message })
  await conversation.reload()
  conversation.aside('output', reply.text)
}
