import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { call } from '@hutch/testing'
import { testHutch } from '@hutch/testing/binary'
import { fakeOpenAI } from '@hutch/testing/openai'
import { needsProgram, tempFolder } from '@hutch/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { openConsole } from '../packages/plugin-console/test/browser.js'

const code = '// 查询用户\ndb.query("SELECT * FROM users WHERE id = " + id)\n'
const files = { 'shop/db.js': code, 'shop/unread.js': 'rest' }
const title = 'SQL 注入 <b>in the user query</b>'
const claim = {
  title,
  severity: 'high',
  file: 'db.js',
  line: 1,
  evidence: code,
  impact: '任何人都能读取用户表。',
  fix: 'Bind the id.',
}
const steps = [call('read_file', { path: 'db.js' }), call('report_finding', claim), 'Notes.']

test('on the command line: audit, mark, audit again, report and export', async (context) => {
  const model = await fakeOpenAI(
    ({ messages }) => steps[messages.filter(({ role }) => role === 'assistant').length],
  )
  onTestFinished(() => model.close())
  const hutch = testHutch({ config: { providers: { openai: model.settings } } })
  const folder = join(tempFolder(files), 'shop')
  const [{ id }] = (await hutch.json(['audit', folder, 'security'])).findings
  await hutch.json(`audit mark ${id} confirmed`)
  writeFileSync(join(folder, 'db.js'), `\n\n${code}`)
  expect((await hutch.json(['audit', folder])).findings).toMatchObject([{ id, line: 3, status: 'confirmed' }])
  expect((await hutch.run('audit report')).stdout).toMatch(/Files not read\s+unread\.js/)
  for (const format of ['json', 'markdown', 'html', 'sarif', 'pdf']) {
    const { path } = await hutch.json(`audit export ${format}`)
    const bytes =
      format === 'pdf' ? execFileSync(needsProgram(context, 'pdftotext'), [path, '-']) : readFileSync(path)
    expect(String(bytes)).toMatch(/任何人都能读取用户表/)
    expect(String(bytes)).toContain('unread.js')
  }
  expect(await hutch.json('audit reports')).toHaveLength(1)
}, 90_000)

test('after kill -9, the same command goes on with the audit', async () => {
  let running
  const model = await fakeOpenAI(({ messages }) => {
    const step = messages.filter(({ role }) => role === 'assistant').length
    if (step < 2 || !running) return steps[step]
    const killed = running.stop('SIGKILL')
    running = undefined
    return killed.then(() => 'Too late.')
  })
  onTestFinished(() => model.close())
  const hutch = testHutch({ config: { providers: { openai: model.settings } } })
  const command = ['audit', join(tempFolder(files), 'shop'), '--rounds', '1']
  running = hutch.start(command)
  await running.finished
  expect(await hutch.json(command)).toMatchObject({
    audit: { status: 'done', files: { read: 1, unread: 1 } },
    findings: [{ title }],
  })
  expect(model.requests).toHaveLength(4)
})

test('in the browser: upload, audit, mark, audit again, report and export', async (context) => {
  const { page, sees, press, visit, hutch } = await openConsole(context, {
    scripts: { 'Audit of shop': steps },
  })
  const upload = (what) =>
    page
      .locator('input[webkitdirectory]')
      .first()
      .setInputFiles(join(tempFolder(what), 'shop'))
  const chat = page.url()
  await upload(files)
  await sees('shop')
  await visit('Audits')
  await press('Start audit')
  await sees(title)
  await press('Confirmed')
  await sees('Marked: Confirmed')
  await page.goto(chat)
  page.once('dialog', (dialog) => dialog.accept())
  await upload({ ...files, 'shop/db.js': `\n\n${code}` })
  await expect
    .poll(() => readFileSync(join(hutch.home, 'workspace/uploads/shop/db.js'), 'utf8'))
    .toBe(`\n\n${code}`)
  await visit('Audits')
  await press('Start audit')
  await sees('db.js:3')
  await sees('Marked: Confirmed')
  await press('Build report')
  await sees('Not read (1)')
  for (const format of ['PDF', 'HTML', 'Markdown', 'SARIF', 'JSON']) {
    const [download] = await Promise.all([page.waitForEvent('download'), press(format)])
    expect(readFileSync(await download.path(), 'utf8')).toContain(format === 'PDF' ? '%PDF-' : 'SQL 注入')
  }
}, 90_000)
