import { HutchError, type Locale } from '@hutch/core'

/** Each gives a cause and a fix. */
const en = {
  badCode: (code: string) => [
    `The code ${code} is wrong, answered or over a day old.`,
    'See `hutch access list`.',
  ],
  groupOwner: () => ['A group cannot own the bot.', 'Leave out --group.'],
  noGroup: () => ['That request came from no group.', 'Leave out --group.'],
  noChannel: (names: string) => [
    'It is not clear which channel is meant.',
    `Give --channel with one of: ${names}.`,
  ],
  noId: (kind: string) => [
    `Give the ${kind}'s id, not a name.`,
    'Or have them write to the bot, and approve their code.',
  ],
  notListed: (id: string) => [
    `${id} was not let in by a command.`,
    'See `hutch access list`. Those of the kind "config" are removed in the config.',
  ],
}

const zh: typeof en = {
  badCode: (code) => [`配对码 ${code} 错误、已处理或已超过一天。`, '请查看 `hutch access list`。'],
  groupOwner: () => ['群不能成为所有者。', '请去掉 --group。'],
  noGroup: () => ['该申请不是来自群。', '请去掉 --group。'],
  noChannel: (names) => ['不清楚是哪个渠道。', `请用 --channel 指定其一：${names}。`],
  noId: (kind) => [`请给出 ${kind} 的 id，而不是名称。`, '也可以让对方给机器人发消息，再批准其配对码。'],
  notListed: (id) => [
    `名单中没有通过命令开通的 ${id}。`,
    '请查看 `hutch access list`。类型为 "config" 的要在配置中移除。',
  ],
}

/** An error for an owner who is letting people in or out, in their language. */
export function refusal(locale: Locale, kind: keyof typeof en, detail = '') {
  const [cause = '', hint] = { en, zh }[locale][kind](detail)
  return new HutchError('input_invalid', cause, { hint })
}
