import type { Locale } from '@hutch/core'

const en = {
  provider: 'Who provides your model?',
  desktop: 'A desktop agent, such as Claude Code',
  other: "Another, with OpenAI's API",
  later: 'Decide later',
  providerName: 'A name for it',
  address: 'Its OpenAI-compatible address',
  key: (provider: string) => `Your ${provider} API key`,
  optionalKey: 'Its API key, if it has one',
  model: 'The model',
  trying: (model: string) => `Trying ${model}…`,
  works: 'It works.',
  keep: 'Keep these settings all the same?',
  again: 'Back to the first question.',
  automatic: 'Let Claude Code answer each request by itself, with its own tools off?',
  byHand:
    'Your desktop agent answers the requests that `hutch requests list` shows. See docs/desktop-agents.md.',
  timeZone: 'Your time zone',
  noZone: (typed: string) => `"${typed}" is no time zone.`,
  zoneHint: 'Use a name such as Asia/Shanghai.',
  more: 'Set up a chat app, or anything else?',
  nothing: 'No, finish',
  notSetUp: (step: string, cause: string) =>
    `${step} was not set up: ${cause}\nTry again with: hutch onboard --only ${step}`,
  replace: (fields: string) => `Replace what is set for ${fields}?`,
  notReplaced: (fields: string) => `Nothing was saved. ${fields} would have been replaced.`,
  empty: 'It cannot be empty.',
  keeping: (question: string) => `${question} (Enter keeps the one that you have)`,
  yes: 'Yes',
  no: 'No',
  cancelled: 'Cancelled. Nothing was saved.',
  saved: (file: string, secrets: string[]) =>
    `Saved ${file}${secrets.length > 0 ? `, with ${secrets.join(' and ')} in the home folder's .env` : ''}.`,
  unchanged: (file: string) => `${file} needed no change.`,
  talk: (command: string) => `Talk to it with: ${command}\nOr in a browser: hutch ui`,
  serve: (channels: string[]) =>
    `Have it answer in ${channels.join(' and ')} with: hutch gateway\nA gateway that is running takes the change up by itself.`,
  noModel: 'No model is set up yet. Run `hutch onboard --only model`, or set a key such as OPENAI_API_KEY.',
}

/** What `hutch onboard` says, in one language. */
export type Words = typeof en

const zh: Words = {
  provider: '使用哪家的模型？',
  desktop: '桌面智能体，例如 Claude Code',
  other: '其他（兼容 OpenAI 接口）',
  later: '以后再说',
  providerName: '给它起个名字',
  address: '接口地址（兼容 OpenAI）',
  key: (provider) => `${provider} 的 API 密钥`,
  optionalKey: 'API 密钥（没有则留空）',
  model: '模型',
  trying: (model) => `正在测试 ${model}…`,
  works: '连接正常。',
  keep: '仍然保留这些设置吗？',
  again: '请重新填写。',
  automatic: '让 Claude Code 自动回答每个请求（关闭它自带的工具）吗？',
  byHand: '请让桌面智能体回答 `hutch requests list` 列出的请求，详见 docs/desktop-agents.md。',
  timeZone: '你的时区',
  noZone: (typed) => `“${typed}”不是时区。`,
  zoneHint: '请使用 Asia/Shanghai 这样的名称。',
  more: '还要接入聊天应用或设置其他功能吗？',
  nothing: '不用了，完成',
  notSetUp: (step, cause) => `${step} 未能设置：${cause}\n重试：hutch onboard --only ${step}`,
  replace: (fields) => `要替换 ${fields} 的现有设置吗？`,
  notReplaced: (fields) => `未保存任何内容，${fields} 保持不变。`,
  empty: '不能为空。',
  keeping: (question) => `${question}（直接回车则沿用现有的）`,
  yes: '是',
  no: '否',
  cancelled: '已取消，未保存任何内容。',
  saved: (file, secrets) =>
    `已保存 ${file}${secrets.length > 0 ? `，${secrets.join('、')} 存放在 Hutch 主目录的 .env 中` : ''}。`,
  unchanged: (file) => `${file} 无需修改。`,
  talk: (command) => `开始对话：${command}\n或在浏览器中：hutch ui`,
  serve: (channels) =>
    `让它在 ${channels.join('、')} 中回复：hutch gateway\n正在运行的网关会自动应用这次修改。`,
  noModel: '还没有设置模型。请运行 `hutch onboard --only model`，或设置 OPENAI_API_KEY 等密钥。',
}

/** The words of each language. */
export const wordsFor: Record<Locale, Words> = { en, zh }
