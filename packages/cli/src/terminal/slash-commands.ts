import type { Action, Locale } from '@hutch/core'
import { readImage } from '../agent/message.js'
import { fields, text } from '../subcommand.js'
import type { Conversation, ConversationStatus } from './conversation.js'

const en = {
  fresh: 'This is a new session.',
  idle: 'Nothing is running.',
  noRequest: 'Nothing is waiting for approval.',
  attached: 'The picture goes with your next message.',
  labels: ['Agent', 'Model', 'Session', 'Turns', 'Context', 'Folder'],
}

const zh: typeof en = {
  fresh: '已开始新会话。',
  idle: '当前没有正在进行的任务。',
  noRequest: '没有等待批准的请求。',
  attached: '图片将随下一条消息发送。',
  labels: ['助手', '模型', '会话', '轮数', '上下文', '目录'],
}

const notices: Record<Locale, typeof en> = { en, zh }

function printStatus(
  { agent, provider, model, session, turns, context, project }: ConversationStatus,
  locale: Locale,
) {
  const tokens = context.used && `${context.used}${context.limit ? ` / ${context.limit}` : ''} tokens`
  return [agent, `${provider} ${model}`, session, turns, tokens, project]
    .flatMap((value, index) => (value === undefined ? [] : `- ${notices[locale].labels[index]}: ${value}`))
    .join('\n')
}

/** The commands that act on the terminal itself. Each gives its reply, which may be empty. */
export function slashCommands(conversation: Conversation): Action[] {
  const command = (name: string, description: string, zh: string, run: Action['run']): Action => ({
    name,
    description,
    zh,
    offer: ['chat'],
    run,
  })
  const answering =
    (approved: boolean): Action['run'] =>
    (_, { locale }) =>
      conversation.answer({ approved, by: 'self' }) ? '' : notices[locale].noRequest

  return [
    command('new', 'Start a new session', '开始新会话', async (_, { locale }) => {
      await conversation.startAnew()
      return notices[locale].fresh
    }),
    command('stop', 'Stop the running turn', '停止正在进行的任务', async (_, { locale }) =>
      conversation.stop() || (await conversation.bot.stop(conversation.session)) ? '' : notices[locale].idle,
    ),
    command('continue', 'Go on with a turn that was cut short', '继续被中断的任务', async (_, { locale }) => {
      if (!(await conversation.unfinished())) return notices[locale].idle
      await conversation.resume()
      return ''
    }),
    command('approve', 'Allow the call that is waiting', '批准等待中的操作', answering(true)),
    command('deny', 'Refuse the call that is waiting', '拒绝等待中的操作', answering(false)),
    command('status', 'Show the session and its model', '查看会话和模型', async (_, { locale }) =>
      printStatus(await conversation.status(), locale),
    ),
    {
      ...command(
        'image',
        'Send a picture with the next message',
        '随下一条消息发送图片',
        async (input, { locale }) => {
          // A terminal puts a backslash before each space in the path of a file that is dropped on it.
          conversation.attach(await readImage((input as { file: string }).file.replaceAll('\\ ', ' ')))
          return notices[locale].attached
        },
      ),
      input: fields({ file: text('A PNG, JPEG, GIF or WebP file') }, ['file']),
      command: { words: ['file...'] },
    },
    // `runSlash` answers this one. It is here to be listed and completed.
    command('help', 'List the commands, or explain one', '列出命令，或说明某个命令', () => ''),
    command('exit', 'Leave', '退出', async () => {
      await conversation.close()
      return ''
    }),
  ]
}
