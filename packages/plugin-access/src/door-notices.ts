import type { Locale } from '@hutch/core'

const en = {
  unknown: "I don't know you yet. Ask the bot's owner to let you in.",
  pairing: (code: string) =>
    `I don't know you yet, so I haven't read that. Your pairing code is \`${code}\`. The bot's owner can let you in with \`hutch access approve ${code}\`.`,
  requestTitle: 'Somebody asks to use this bot',
  request: (who: string, group: string | undefined, code: string) =>
    `${who}${group ? `, in the group ${group}` : ''}.\n\nAnswer with \`/access approve ${code}\` or \`/access deny ${code}\`.`,
  buttons: { person: 'Let them in', group: 'Let the whole group in', deny: 'Ignore' },
  approved: (who: string) => `Let in: ${who}.`,
  denied: (who: string) => `Ignored: ${who}.`,
  removed: (who: string) => `Removed ${who}.`,
  stillConfigured: 'The config still lets them in: see its `owners` and `allowFrom`.',
  unreadable: (why: string) =>
    `The list of people could not be read, so changes to it have no effect. ${why}`,
  nobody: 'Nobody yet.',
  welcome: 'You have been let in. Please send your message again.',
  claimed: "You now own this bot, and your private chat with it shares the terminal's memory and files.",
  badClaim: 'That code is wrong, used or out of date. Run `hutch access claim` for a new one.',
  tooFast: (seconds: number) =>
    `That is too many messages at once. I haven't read that one, and will skip others for ${seconds} seconds. Please send them again then.`,
}

const zh: typeof en = {
  unknown: '我还不认识你，请联系机器人的所有者为你开通。',
  pairing: (code) =>
    `我还不认识你，所以没有读这条消息。你的配对码是 \`${code}\`，机器人的所有者可以用 \`hutch access approve ${code}\` 为你开通。`,
  requestTitle: '有人申请使用这个机器人',
  request: (who, group, code) =>
    `${who}${group ? `，来自群 ${group}` : ''}。\n\n请回复 \`/access approve ${code}\` 或 \`/access deny ${code}\`。`,
  buttons: { person: '允许此人', group: '允许整个群', deny: '忽略' },
  approved: (who) => `已允许：${who}。`,
  denied: (who) => `已忽略：${who}。`,
  removed: (who) => `已移除 ${who}。`,
  stillConfigured: '但配置仍然允许其使用，请检查其中的 `owners` 和 `allowFrom`。',
  unreadable: (why) => `无法读取人员名单，对它的修改不会生效。${why}`,
  nobody: '还没有人。',
  welcome: '已为你开通，请重新发送你的消息。',
  claimed: '你现在是这个机器人的所有者，你与它的私聊与终端共用记忆和文件。',
  badClaim: '认领码错误、已使用或已过期。请运行 `hutch access claim` 获取新的认领码。',
  tooFast: (seconds) => `消息太频繁了。这条消息没有处理，接下来 ${seconds} 秒内的消息也会跳过，请稍后重发。`,
}

/** What people are told about being let in, in each language. */
export const notices: Record<Locale, typeof en> = { en, zh }
