import type { Locale } from '@hutch/core'

const en = {
  welcome: '/help lists commands · Ctrl-J adds a line · Ctrl-D leaves',
  plainWelcome: '/help lists commands, Ctrl-D leaves',
  placeholder: 'Ask anything, or type / for commands',
  steerPlaceholder: 'Type to steer it',
  working: 'Working',
  thinking: 'Thinking',
  stopping: 'Stopping',
  queued: 'Waiting for another turn of this session',
  stopHint: 'Ctrl-C stops',
  thought: (time: string) => `Thought for ${time}`,
  unfoldHint: 'Ctrl-O unfolds',
  unfolded: 'Reasoning and output are unfolded',
  folded: 'Reasoning and output are folded',
  moreLines: (count: number) => `… ${count} more ${count === 1 ? 'line' : 'lines'}`,
  steered: 'It will read that before its next step.',
  stopped: 'Stopped.',
  denied: (reason: string) => `Denied: ${reason}`,
  waiting: (what: string) => `The turn is waiting for ${what}.`,
  unfinished: 'The last turn was cut short. /continue goes on with it.',
  earlier: (count: number) => `… ${count} earlier ${count === 1 ? 'message' : 'messages'}`,
  notRun: 'Not run.',
  again: 'Press Ctrl-C again to leave',
  pastedLines: (count: number) => `[${count} pasted lines]`,
  pastedCharacters: (count: number) => `[${count} pasted characters]`,
  context: 'context',
  allow: (name: string) => `Allow ${name}?`,
  covers: (what: string) => `A remembered yes covers: ${what}`,
  choices: { y: 'yes', s: 'for this session', a: 'always', n: 'no' } as Record<string, string>,
  answerPlaceholder: 'A letter and Enter, or what to change',
  scroll: (first: number, last: number, all: number) => `Rows ${first}–${last} of ${all} · ↑↓ PgUp PgDn`,
  allowed: (name: string) => `Allowed ${name}`,
  resume: 'Go on with:',
  steps: (used: number, most: number) => `step ${used}/${most}`,
  childStatus: {
    queued: 'queued',
    running: '',
    waiting: 'waiting',
    done: '',
    failed: 'failed',
    skipped: 'not run',
  },
}

/** What the terminal says, in one language. */
export type Words = typeof en

const zh: Words = {
  welcome: '/help 查看命令 · Ctrl-J 换行 · Ctrl-D 退出',
  plainWelcome: '/help 查看命令，Ctrl-D 退出',
  placeholder: '输入问题，或输入 / 查看命令',
  steerPlaceholder: '可随时输入以调整方向',
  working: '处理中',
  thinking: '思考中',
  stopping: '正在停止',
  queued: '正在等待本会话的另一轮结束',
  stopHint: 'Ctrl-C 停止',
  thought: (time) => `思考了 ${time}`,
  unfoldHint: 'Ctrl-O 展开',
  unfolded: '已展开思考过程和输出',
  folded: '已折叠思考过程和输出',
  moreLines: (count) => `… 还有 ${count} 行`,
  steered: '它会在下一步之前读到这条消息。',
  stopped: '已停止。',
  denied: (reason) => `已拒绝：${reason}`,
  waiting: (what) => `本轮正在等待 ${what}。`,
  unfinished: '上一轮被中断了。输入 /continue 继续。',
  earlier: (count) => `… 之前还有 ${count} 条消息`,
  notRun: '未运行。',
  again: '再按一次 Ctrl-C 退出',
  pastedLines: (count) => `[已粘贴 ${count} 行]`,
  pastedCharacters: (count) => `[已粘贴 ${count} 个字符]`,
  context: '上下文',
  allow: (name) => `允许 ${name} 吗？`,
  covers: (what) => `记住的批准适用于：${what}`,
  choices: { y: '允许', s: '本会话内允许', a: '始终允许', n: '拒绝' },
  answerPlaceholder: '输入字母后回车，或说明该怎么做',
  scroll: (first, last, all) => `第 ${first}–${last} 行，共 ${all} 行 · ↑↓ PgUp PgDn`,
  allowed: (name) => `已允许 ${name}`,
  resume: '继续此会话：',
  steps: (used, most) => `第 ${used}/${most} 步`,
  childStatus: {
    queued: '排队中',
    running: '',
    waiting: '等待中',
    done: '',
    failed: '失败',
    skipped: '未运行',
  },
}

/** The words of each language. */
export const wordsFor: Record<Locale, Words> = { en, zh }

/** A span of time, in whole seconds. */
export function duration(ms: number): string {
  const seconds = Math.max(1, Math.round(ms / 1000))
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`
}
