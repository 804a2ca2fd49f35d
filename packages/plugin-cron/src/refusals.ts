import { HutchError, type Locale } from '@hutch/core'

const forms = '"0 9 * * 1-5", "@daily", "@every 1h", "2030-01-31 09:00", "in 20m"'

/** Each gives a cause and a fix. */
const en = {
  badZone: (zone: string) => [
    `"${zone}" is not an IANA time zone.`,
    'Use a name such as Asia/Shanghai or UTC.',
  ],
  twoZones: (one: string, other: string) => [
    `The expression is in ${one}, but the zone is ${other}.`,
    'Give one zone.',
  ],
  badDuration: (text: string) => [
    `"${text}" is not a length of time.`,
    'Write it like 90s, 30m, 1h30m or 2d, from 1s on.',
  ],
  badDate: (text: string) => [`There is no such time as ${text}.`, 'Write it like 2030-01-31 09:00.'],
  badForm: (text: string) => [
    `"${text}" is not a schedule: a cron expression has five fields (minute, hour, day, month, weekday).`,
    `Write, in quotes, one such as ${forms}.`,
  ],
  badField: (text: string, why: string) => [
    `"${text}" is not a valid cron expression: ${why}.`,
    'Its fields are minute, hour, day, month and weekday.',
  ],
  badName: (name: string) => [
    `"${name}" cannot name a job.`,
    'Use up to 64 letters, digits, spaces, "-", "_" and ".", starting with a letter or digit.',
  ],
  past: (time: string) => [`${time} has passed.`, 'Give a later time.'],
  incomplete: () => ['A job needs a name, an expr and a prompt.', 'Give all three.'],
  taken: (name: string) => [`There is already a job "${name}".`, 'Edit it, or choose another name.'],
  unknown: (name: string) => [`There is no job "${name}".`, 'List the jobs to see their names.'],
  whose: (name: string, creators: string) => [
    `Several people have a job "${name}".`,
    `Add --creator with one of: ${creators}.`,
  ],
  tooMany: (most: number) => [`The limit of ${most} jobs is reached.`, 'Delete one first.'],
  tooOften: () => ['Only an owner may run a job more than once a minute.', 'Choose a longer interval.'],
  noChannel: (names: string) => [
    'It is not clear which channel to deliver to.',
    names ? `Give --channel with one of: ${names}.` : 'Add one under "channels" in the config.',
  ],
  noChat: (channel: string) => [
    `It is not clear which chat on ${channel} to deliver to.`,
    'Give --to with the id of a chat or a user.',
  ],
  noGateway: () => ['Nothing can be delivered without the gateway plugin.', 'Switch it on in the config.'],
  notOwnChat: () => [
    'Only an owner may deliver to another chat.',
    'Make the job in the chat that it is for.',
  ],
  notOwnAudience: () => [
    "A member's job cannot be delivered to another person.",
    'Make the job yourself, or choose a group.',
  ],
  notOwnJob: () => [
    "A job uses its creator's memory and accounts, so only they may change its task or its destination.",
    'Ask them, or make a job of your own.',
  ],
  ownersChoice: (what: string) => [
    `Only an owner may choose ${what} for a job.`,
    'Leave it out, or ask an owner to edit the job.',
  ],
  unknownTool: (name: string, suggestion: string) => [`There is no tool "${name}".`, suggestion],
  unattended: () => ['A scheduled or unattended turn cannot change or run jobs.', 'Do the task itself now.'],
  busy: (name: string) => [`The job "${name}" is running.`, 'Wait for it to end.'],
  leftGroup: (user: string) => [
    `Its creator, ${user}, has left the group that it reports to.`,
    'Delete the job, or send it elsewhere.',
  ],
  notAdmitted: (user: string) => [
    `Its creator, ${user}, is no longer admitted.`,
    'Delete the job, or let them in again.',
  ],
  timedOut: (limit: string) => [`It took longer than ${limit}.`, 'Edit the job with a longer --timeout.'],
  crashed: () => ['The process died three times while running it.', "See the gateway's log."],
}

const zh: typeof en = {
  badZone: (zone) => [`“${zone}”不是 IANA 时区。`, '请使用 Asia/Shanghai 或 UTC 这样的名称。'],
  twoZones: (one, other) => [`表达式的时区是 ${one}，而指定的时区是 ${other}。`, '请只给出一个时区。'],
  badDuration: (text) => [`“${text}”不是时长。`, '请写成 90s、30m、1h30m 或 2d，至少 1s。'],
  badDate: (text) => [`不存在 ${text} 这个时间。`, '请写成 2030-01-31 09:00。'],
  badForm: (text) => [
    `“${text}”不是时间表：cron 表达式有五个字段（分、时、日、月、星期）。`,
    `请加引号，例如 ${forms}。`,
  ],
  badField: (text, why) => [`“${text}”不是有效的 cron 表达式：${why}。`, '字段依次为分、时、日、月、星期。'],
  badName: (name) => [
    `“${name}”不能用作任务名。`,
    '最多 64 个文字、数字、空格、“-”、“_”或“.”，并以文字或数字开头。',
  ],
  past: (time) => [`${time} 已经过去。`, '请给出更晚的时间。'],
  incomplete: () => ['任务需要 name、expr 和 prompt。', '请给出这三项。'],
  taken: (name) => [`任务“${name}”已存在。`, '请修改它，或换一个名称。'],
  unknown: (name) => [`没有任务“${name}”。`, '请列出任务以查看名称。'],
  whose: (name, creators) => [`有多人拥有任务“${name}”。`, `请用 --creator 指定其一：${creators}。`],
  tooMany: (most) => [`已达到 ${most} 个任务的上限。`, '请先删除一个。'],
  tooOften: () => ['只有所有者可以让任务每分钟运行多次。', '请选择更长的间隔。'],
  noChannel: (names) => [
    '不清楚要发送到哪个渠道。',
    names ? `请用 --channel 指定其一：${names}。` : '请在配置的 "channels" 中添加渠道。',
  ],
  noChat: (channel) => [`不清楚要发送到 ${channel} 的哪个会话。`, '请用 --to 给出会话或用户的 id。'],
  noGateway: () => ['没有 gateway 插件就无法发送。', '请在配置中启用它。'],
  notOwnChat: () => ['只有所有者可以发送到其他会话。', '请在目标会话中创建任务。'],
  notOwnAudience: () => ['成员的任务不能发送给其他人。', '请自己创建任务，或选择一个群。'],
  notOwnJob: () => [
    '任务会使用创建者的记忆和账号，因此只有创建者可以修改其内容或去向。',
    '请联系创建者，或自己创建任务。',
  ],
  ownersChoice: (what) => [`只有所有者可以为任务指定 ${what}。`, '请去掉它，或请所有者修改任务。'],
  unknownTool: (name, suggestion) => [`没有工具“${name}”。`, suggestion],
  unattended: () => ['定时或无人值守的回合不能修改或运行任务。', '请现在直接完成任务本身。'],
  busy: (name) => [`任务“${name}”正在运行。`, '请等待它结束。'],
  leftGroup: (user) => [`创建者 ${user} 已不在接收结果的群中。`, '请删除任务，或改为发送到别处。'],
  notAdmitted: (user) => [`创建者 ${user} 已无权使用。`, '请删除任务，或重新允许其使用。'],
  timedOut: (limit) => [`运行超过了 ${limit}。`, '请用 --timeout 为任务设置更长的时限。'],
  crashed: () => ['运行它时进程三次退出。', '请查看网关日志。'],
}

type Refusals = typeof en

const codes: Partial<Record<keyof Refusals, string>> = {
  taken: 'name_taken',
  unknown: 'job_unknown',
  tooMany: 'not_allowed',
  tooOften: 'not_allowed',
  notOwnChat: 'not_allowed',
  notOwnAudience: 'not_allowed',
  notOwnJob: 'not_allowed',
  ownersChoice: 'not_allowed',
  unattended: 'not_allowed',
  busy: 'not_allowed',
  leftGroup: 'not_allowed',
  notAdmitted: 'not_allowed',
  timedOut: 'job_timeout',
  crashed: 'job_crashed',
}

/** An error for a person, in their language. */
export function refusal<Kind extends keyof Refusals>(
  locale: Locale,
  kind: Kind,
  ...details: Parameters<Refusals[Kind]>
) {
  const write = { en, zh }[locale][kind] as (...given: unknown[]) => [string, string]
  const [message, hint] = write(...details)
  return new HutchError(codes[kind] ?? 'input_invalid', message, { hint })
}
