import type { Context, Locale, Surface } from '@hutch/core'
import * as z from 'zod'
import type { Desk } from './desk.js'
import { type Focus, focuses, formats, statuses } from './records.js'

const forMembers = { role: 'member' as const, offer: ['cli', 'chat', 'rpc'] as Surface[] }
const folder = (description: string) => z.string().min(1).optional().describe(description)
const isFocus = (word: unknown) => focuses.includes(String(word).toLowerCase() as Focus)

/** Registers the commands. Each loads its code at first use. */
export function addActions(ctx: Pick<Context, 'action'>, desk: Desk) {
  // Printing cannot wait for an import, so running an action loads its printer.
  let printers: typeof import('./print.js')
  async function load<Module>(module: Promise<Module>): Promise<Module> {
    printers = await import('./print.js')
    return module
  }

  ctx.action({
    ...forMembers,
    name: 'audit',
    description: 'Audit a folder, read-only, and file findings with evidence',
    zh: '只读审计一个文件夹，并记录带证据的问题',
    input: auditInput,
    command: {
      words: ['folder', 'focus'],
      // The focus may come before the folder, or alone.
      read(typed) {
        const swapped = isFocus(typed.folder) && !isFocus(typed.focus)
        const [folder, focus] = swapped ? [typed.focus, typed.folder] : [typed.folder, typed.focus]
        return { ...typed, folder, focus: focus && String(focus).toLowerCase() }
      },
    },
    run: async (input, caller) => (await load(import('./run.js'))).runAudit(desk, input, caller),
    print: (result, caller) => printers.printAudit(result, caller),
    failed: ({ status }) => status !== 'done' && status !== 'need_agent_response',
  })
  ctx.action({
    ...forMembers,
    name: 'audit.issues',
    slash: ['issues'],
    description: 'List the findings of audits, worst first',
    zh: '列出审计发现的问题，最严重的在前',
    input: () =>
      z.strictObject({
        status: z.enum(statuses).optional(),
        folder: folder('All folders by default'),
        id: z.string().optional().describe('Shows one finding in full'),
        offset: z.int().min(0).default(0).describe('How many to pass over'),
      }),
    command: { words: ['status'] },
    run: async (input, caller) => (await load(import('./pool.js'))).listFindings(desk, input, caller),
    print: (findings, caller) => printers.printFindings(findings, caller),
  })
  ctx.action({
    ...forMembers,
    name: 'audit.mark',
    slash: ['mark'],
    description: 'Mark a finding confirmed, false_positive or needs_review',
    zh: '把问题标记为 confirmed、false_positive 或 needs_review',
    input: () =>
      z.strictObject({ id: z.string(), status: z.enum(statuses), note: z.string().max(2000).optional() }),
    command: { words: ['id', 'status', 'note...'] },
    run: async (input, caller) => (await load(import('./pool.js'))).markFinding(desk, input, caller),
    print: (finding, caller) => printers.printMarked(finding, caller),
  })
  ctx.action({
    ...forMembers,
    name: 'audit.report',
    slash: ['report'],
    description: 'Build and keep an audit report, or show a kept one',
    zh: '生成并保存审计报告，或查看已保存的报告',
    input: () =>
      z.strictObject({
        report: z.string().optional().describe('The id of a kept report'),
        ...reportFields(),
      }),
    command: { words: ['report'] },
    run: async (input, caller) => (await load(import('./reports.js'))).reportFor(desk, input, caller),
    print: (report, caller) => printers.printReport(report, caller),
  })
  ctx.action({
    ...forMembers,
    name: 'audit.reports',
    slash: ['reports'],
    description: 'List the kept audit reports',
    zh: '列出已保存的审计报告',
    run: async (_, caller) => (await load(import('./reports.js'))).listReports(desk, caller),
    print: (reports, caller) => printers.printReports(reports, caller),
  })
  ctx.action({
    ...forMembers,
    name: 'audit.export',
    slash: ['export'],
    description: 'Export an audit report as JSON, Markdown, HTML, PDF or SARIF',
    zh: '把审计报告导出为 JSON、Markdown、HTML、PDF 或 SARIF',
    input: () =>
      z.strictObject({
        format: z.enum(formats),
        report: z.string().optional().describe('The id of a kept report. A fresh one by default'),
        ...reportFields(),
        output: z.string().min(1).optional().describe('The file to write'),
        inline: z.boolean().optional().describe('Gives the bytes as base64, and writes no file'),
      }),
    command: { words: ['format', 'report'], short: { output: 'o' } },
    run: async (input, caller) => (await load(import('./export.js'))).exportReport(desk, input, caller),
    print: (exported, caller) => printers.printExported(exported, caller),
  })
  ctx.action({
    role: 'member',
    offer: ['rpc'],
    name: 'audit.folders',
    description: 'List the folders that were audited or uploaded, each with its latest audit',
    run: async (_, caller) => (await import('./folders.js')).listFolders(desk, caller),
  })
  ctx.action({
    role: 'member',
    offer: ['rpc'],
    name: 'audit.stop',
    description: 'Stop a running audit',
    input: () => z.strictObject({ id: z.string() }),
    run: async ({ id }, caller) => (await import('./run.js')).stopRuns(desk, caller, (one) => one.id === id),
  })
}

function auditInput() {
  return z.strictObject({
    folder: folder('By default the current folder, or in a chat the last one uploaded'),
    focus: z.enum(focuses).default('all'),
    rounds: z.int().min(1).max(100).optional().describe('The most rounds of investigation'),
  })
}

function reportFields() {
  return {
    folder: folder('The one audited last by default'),
    locale: z
      .enum(['en', 'zh'] satisfies Locale[])
      .optional()
      .describe('The language of a fresh report'),
  }
}
