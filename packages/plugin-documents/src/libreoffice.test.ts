import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { needsProgram } from '@hutch/testing/vitest'
import { afterAll, expect, test } from 'vitest'
import { documentsBot } from '../test/documents-bot.js'
import { ledger, letter, talk } from '../test/open-documents.js'

const profile = mkdtempSync(join(tmpdir(), 'hutch-office-'))
afterAll(() => rmSync(profile, { recursive: true, force: true }))

async function withOffice(context, files = {}) {
  const program = needsProgram(context, 'soffice')
  const bot = await documentsBot(files)
  const start = [`-env:UserInstallation=${pathToFileURL(profile)}`, '--headless', '--convert-to']
  const convert = (format, ...names) =>
    promisify(execFile)(program, [...start, format, ...names], { cwd: bot.folder })
  return { ...bot, convert }
}

const body = (text) => text.split('\n').slice(1).filter(Boolean)
const prices = ['| 项目 | Price |', '| --- | --- |', '| 茶 | 12 |']

test('what LibreOffice writes as Word and PDF is read', async (context) => {
  const { convert, read } = await withOffice(context, { 'a.fodt': letter })
  await convert('docx', 'a.fodt')
  expect(body(await read('a.docx'))).toEqual([
    '# 季度报告',
    'Sales rose[^footnote 2] in 上海[^comment 0].',
    'A) First',
    'B) Second',
    ...prices,
    '[^footnote 2]: 未经审计',
    expect.stringMatching(/^\[\^comment 0\]: .*Check this$/),
  ])
  await convert('pdf', 'a.fodt')
  expect(await read('a.pdf')).toMatch(
    /季度报告\nSales rose.*上海.*B\)\s?Second\n项目\tPrice\n茶\t12\n.*未经审计/s,
  )
})

test('what LibreOffice writes as Excel is read', async (context) => {
  const { convert, read } = await withOffice(context, { 'a.fods': ledger })
  await convert('xlsx', 'a.fods')
  expect(body(await read('a.xlsx'))).toEqual([
    '## Sheet "销售"',
    '1 | 日期 | 金额',
    '2 | 2030-02-01 | 1234.5',
    '3 | | 2469 {=B2*2}',
    'Note on B1: 含税',
    '## Sheet "Other"',
    '1 | 007 | #DIV/0! {=1/0}',
  ])
})

test('what LibreOffice writes as PowerPoint is read', async (context) => {
  const { convert, read } = await withOffice(context, { 'a.fodp': talk })
  await convert('pptx', 'a.fodp')
  const lines = body(await read('a.pptx')).map((line) => line.replace('### ', ''))
  expect(lines).toEqual(['## Slide 1', '路线图', 'Notes: 慢慢讲', '## Slide 2', 'Prices', ...prices])
})

test('a PDF with a password is refused as such', async (context) => {
  const { convert, read } = await withOffice(context, { 'a.fodt': letter })
  const options = {
    EncryptFile: { type: 'boolean', value: 'true' },
    DocumentOpenPassword: { type: 'string', value: 'dummy' },
  }
  await convert(`pdf:writer_pdf_Export:${JSON.stringify(options)}`, 'a.fodt')
  expect(await read('a.pdf')).toBe('a.pdf is protected by a password. Ask for a copy without one.')
})

test('LibreOffice opens what is written, calculates its formulas, and leaves its text alone', async (context) => {
  const { convert, read, use } = await withOffice(context)
  const markdown =
    '# 周报\n\n**注意：**A & B <b>\n\n3. three\n4. four\n\n| 项目 | Price |\n|-|-|\n| 茶 | 12 |'
  await use('write_docx', { path: 'a.docx', markdown })
  const rows = [
    ['日期', 'Sum', 'Text'],
    [{ date: '2030-02-01' }, 1200, '=1+1'],
    [null, { formula: "=SUM('销售'!B2,34.5)" }, '007'],
    [null, null, 'First\nSecond'],
  ]
  await use('write_xlsx', { path: 'b.xlsx', sheets: [{ name: '销售', rows, formats: ['', '#,##0.00'] }] })
  const slides = [
    { title: '路线图', subtitle: 'Next year' },
    { title: 'Plan', bullets: ['One', '  二'], table: [['茶', 12]] },
  ]
  await use('write_pptx', { path: 'c.pptx', slides })
  await convert('pdf', 'a.docx', 'b.xlsx', 'c.pptx')
  expect(await read('a.pdf')).toMatch(/周报\n注意： ?A & B <b>\n3\.\sthree\n4\.\sfour\n项目\tPrice\n茶\t12/)
  expect(await read('b.pdf')).toMatch(
    /日期\sSum\sText\n2030-02-01\s1,200.00\s=1\+1\n1,234.50\s007\nFirst\nSecond/,
  )
  expect(await read('c.pdf')).toMatch(/路线图\nNext year\n## Page 2\nPlan\n•\s?One\n•\s?二\n.*茶\t12/s)
})
