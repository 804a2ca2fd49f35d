import { HutchError, type Locale } from '@hutch/core'
import type { Audit } from './records.js'

const en = {
  begun: (folder: string, files: number) =>
    `Auditing ${folder} (files: ${files}). This can take some minutes; /stop ends it.`,
  resumed: (folder: string, files: number) =>
    `Going on with the unfinished audit of ${folder} (files: ${files}). /stop ends it.`,
  waits: 'The audit waits for the desktop agent. Its result will be posted here.',
  inLog: "An owner can find the cause in Hutch's log.",
  round: (round: number, most: number) => `Round ${round} of at most ${most}`,
  report: (id: string) => `Audit report ${id}`,
  title: (folder: string) => `Audit of ${folder}`,
  about: (focus: string, rounds: number, time: string) => `Focus: ${focus} · Rounds: ${rounds} · ${time}`,
  files: ({ read, partly, unread }: Audit['files']) =>
    `Files: ${read} read, ${partly} partly read, ${unread} not read.`,
  counts: (counts: string[]) => (counts.length > 0 ? `Findings: ${counts.join(', ')}.` : 'No findings.'),
  ending: {
    running: 'This audit has not finished. If it was cut short, ask for it again to go on.',
    stopped: 'This audit was stopped before its end.',
    failed: 'This audit failed before its end.',
    done: '',
  },
  caution:
    'A model wrote these findings. Each quote was checked against its file; the reasoning was not. Files that were not read may have other problems.',
  method:
    'A file counts as read when the latest audit showed the model all of its lines. A search does not count. Ignored files, .git and node_modules are listed only if they were read.',
  findings: 'Findings',
  dismissed: 'False positives',
  goneSection: 'No longer in the code',
  gone: 'no longer in the code',
  coverage: { read: 'Files read', partly: 'Files partly read', unread: 'Files not read' },
  impact: 'Impact',
  fix: 'Fix',
  note: 'Note',
  severity: { critical: 'critical', high: 'high', medium: 'medium', low: 'low', info: 'info' },
  status: {
    open: 'open',
    confirmed: 'confirmed',
    false_positive: 'false positive',
    needs_review: 'needs review',
  },
  focus: {
    all: 'all',
    security: 'security',
    testing: 'testing',
    deployment: 'deployment',
    architecture: 'architecture',
  },
  more: (count: number) => `…and ${count} more.`,
  noFindings: 'There are no findings.',
  noReports: 'There are no reports.',
  saved: (path: string) => `Saved ${path}`,
  next: { issues: 'Details', page: 'The next ones', mark: 'To mark one', export: 'The whole report' },
  refusals: {
    noFolder: (name: string) => [`There is no folder ${name}.`, 'Upload it, or check its path.'],
    notFolder: (name: string) => [`${name} is not a folder.`, 'Name a folder. Unpack an archive first.'],
    empty: (name: string) => [`${name} has no files to audit.`, 'Upload the project, or name its folder.'],
    tooLarge: (most: string) => [`The folder has over ${most} files.`, 'Audit its parts one at a time.'],
    running: (name: string) => [`${name} is being audited now.`, 'Wait for that audit, or stop it.'],
    rounds: (most: string) => [`A member may ask for up to ${most} rounds.`, 'Ask for fewer.'],
    cannotRead: (agent: string) => [`The agent ${agent} cannot read files.`, 'Add read_file to its tools.'],
    waiting: (_: string) => [
      'An audit cannot wait for an approval.',
      'Allow the reading tools and report_finding.',
    ],
    noAudit: (_: string) => ['There is no audit to report on.', 'Run /audit or `hutch audit DIR` first.'],
    noFinding: (id: string) => [`There is no finding ${id}.`, 'See /issues or `hutch audit issues`.'],
    noReport: (id: string) => [`There is no report ${id}.`, 'See /reports or `hutch audit reports`.'],
  },
}

const zh: typeof en = {
  begun: (folder, files) => `正在审计 ${folder}（${files} 个文件）。可能需要几分钟，发送 /stop 可停止。`,
  resumed: (folder, files) => `正在继续 ${folder} 未完成的审计（${files} 个文件）。发送 /stop 可停止。`,
  waits: '审计正在等待桌面智能体应答，结果会发到这里。',
  inLog: '所有者可以在 Hutch 的日志中查看原因。',
  round: (round, most) => `第 ${round} 轮（最多 ${most} 轮）`,
  report: (id) => `审计报告 ${id}`,
  title: (folder) => `${folder} 的审计`,
  about: (focus, rounds, time) => `范围：${focus} · 轮数：${rounds} · ${time}`,
  files: ({ read, partly, unread }) => `文件：已读 ${read} 个，部分已读 ${partly} 个，未读 ${unread} 个。`,
  counts: (counts) => (counts.length > 0 ? `问题：${counts.join('，')}。` : '未发现问题。'),
  ending: {
    running: '本次审计尚未完成。如已中断，再次发起即可继续。',
    stopped: '本次审计被提前停止。',
    failed: '本次审计中途失败。',
    done: '',
  },
  caution: '以下问题由模型给出。每段引文都已与文件核对，但推理未经验证。未读的文件可能还有其他问题。',
  method:
    '最近一次审计向模型展示了全部行的文件才算已读，搜索不算。被忽略的文件、.git 和 node_modules 仅在读过时列出。',
  findings: '问题',
  dismissed: '误报',
  goneSection: '代码中已不存在',
  gone: '代码中已不存在',
  coverage: { read: '已读文件', partly: '部分已读文件', unread: '未读文件' },
  impact: '影响',
  fix: '修复',
  note: '备注',
  severity: { critical: '严重', high: '高危', medium: '中危', low: '低危', info: '提示' },
  status: { open: '待处理', confirmed: '已确认', false_positive: '误报', needs_review: '待复核' },
  focus: { all: '全部', security: '安全', testing: '测试', deployment: '部署', architecture: '架构' },
  more: (count) => `……还有 ${count} 个。`,
  noFindings: '没有问题记录。',
  noReports: '还没有报告。',
  saved: (path) => `已保存到 ${path}`,
  next: { issues: '查看详情', page: '查看更多', mark: '标记问题', export: '完整报告' },
  refusals: {
    noFolder: (name) => [`没有文件夹 ${name}。`, '请先上传，或检查路径。'],
    notFolder: (name) => [`${name} 不是文件夹。`, '请指定文件夹；压缩包需先解压。'],
    empty: (name) => [`${name} 中没有可审计的文件。`, '请上传项目，或指定它的文件夹。'],
    tooLarge: (most) => [`文件夹中的文件超过 ${most} 个。`, '请分部分审计。'],
    running: (name) => [`${name} 正在审计中。`, '请等待它完成，或将其停止。'],
    rounds: (most) => [`成员最多可以要求 ${most} 轮。`, '请减少轮数。'],
    cannotRead: (agent) => [`智能体 ${agent} 不能读取文件。`, '请把 read_file 加入它的工具。'],
    waiting: () => ['审计无法等待审批。', '请允许读取类工具和 report_finding。'],
    noAudit: () => ['还没有可生成报告的审计。', '请先运行 /audit 或 `hutch audit DIR`。'],
    noFinding: (id) => [`没有问题 ${id}。`, '请查看 /issues 或 `hutch audit issues`。'],
    noReport: (id) => [`没有报告 ${id}。`, '请查看 /reports 或 `hutch audit reports`。'],
  },
}

/** What people read, by locale. */
export const notices: Record<Locale, typeof en> = { en, zh }

type Reason = keyof typeof en.refusals
const forbidden: Reason[] = ['rounds', 'cannotRead', 'waiting']

/** The error for a request that cannot be met. */
export function refusal({ locale }: { locale: Locale }, reason: Reason, subject: string): HutchError {
  const [cause = '', hint] = notices[locale].refusals[reason](subject)
  return new HutchError(forbidden.includes(reason) ? 'not_allowed' : 'input_invalid', cause, { hint })
}
