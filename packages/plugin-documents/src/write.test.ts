import { existsSync } from 'node:fs'
import { join } from 'node:path'
import AdmZip from 'adm-zip'
import { expect, test } from 'vitest'
import { documentsBot } from '../test/documents-bot.js'

const sheet = (...cells) => ({ path: 'a.xlsx', sheets: [{ name: 'S', header: false, rows: [cells] }] })

test('the writing tools stay out of the request until they are found', async () => {
  const { use, requests } = await documentsBot()
  await use('find_tools', { query: 'excel' })
  const offered = requests.map(({ tools }) =>
    tools.map(({ name }) => name).filter((name) => /^write_...x$/.test(name)),
  )
  expect(offered).toEqual([[], ['write_xlsx']])
})

test('text never becomes a formula or markup', async () => {
  const { use, read, bytesOf } = await documentsBot()
  const texts = ['=1+1', '+1', '-1', '@SUM(A1)', '007', '</t><f>1</f>', 'a_x0041_b', '&amp;']
  await use('write_xlsx', sheet(...texts, 'bell\x07\ud800'))
  expect(new AdmZip(bytesOf('a.xlsx')).readAsText('xl/worksheets/sheet1.xml')).not.toContain('<f')
  expect(await read('a.xlsx')).toContain(`1 | ${texts.join(' | ')} | bell`)
})

test('quotes and brackets in names and formats leave a file whole', async () => {
  const { use, read } = await documentsBot()
  const name = 'R&D <"1">'
  await use('write_xlsx', { path: 'a.xlsx', sheets: [{ name, rows: [['a'], [5]], formats: ['0"<元&"'] }] })
  expect(await read('a.xlsx')).toContain(`Sheet "${name}"\n1 | a\n2 | 5<元&`)
  await use('write_pptx', {
    path: 'a.pptx',
    slides: [{ title: name, bullets: [name], table: [[name]], notes: name }],
  })
  expect((await read('a.pptx')).split(name)).toHaveLength(5)
})

test.for([
  [sheet({ formula: 'WEBSERVICE("x"&A1)' }), 'uses WEBSERVICE'],
  [sheet({ formula: 'SUM(1,hyperlink ("x"))' }), 'uses hyperlink'],
  [sheet({ formula: "program|'topic'!A1" }), 'another file'],
  [sheet({ formula: "'folder/[b.xlsx]S'!A1" }), 'another file'],
  [sheet({ formula: 'b.xlsx!Total' }), 'another file'],
  [sheet({ formula: 'SUM(A1' }), 'malformed'],
  [sheet({ date: '2030-02-30' }), 'not a date'],
  [{ path: 'a.xlsx', sheets: [{ name: 'a/b', rows: [] }] }, 'cannot be called'],
  [{ ...sheet(1), path: 'a.csv' }, 'End it in .xlsx'],
  [{ ...sheet(1), path: '../a.xlsx' }, /outside|reach/],
])('a workbook is refused, and nothing is written: %#', async ([args, cause]) => {
  const { use, folder } = await documentsBot()
  expect(await use('write_xlsx', args)).toMatch(cause)
  expect(existsSync(join(folder, args.path))).toBe(false)
})

test('a slide that would overflow is refused', async () => {
  const { use } = await documentsBot()
  const slides = [{ title: 'Fine' }, { title: 'Full', bullets: Array(40).fill('A point') }]
  expect(await use('write_pptx', { path: 'a.pptx', slides })).toContain('Slide 2 holds more than fits')
})

test('undo brings back the document that was replaced', async () => {
  const { use, bot, bytesOf } = await documentsBot({ 'a.docx': 'The old one' })
  expect(await use('write_docx', { path: 'a.docx', markdown: 'New' })).toContain('Wrote')
  await bot.call('files.undo', {}, { session: 'test' })
  expect(String(bytesOf('a.docx'))).toBe('The old one')
})

test('thousands of numbered lists share one definition, and each counts from its own start', async () => {
  const { use, read, bytesOf } = await documentsBot()
  const markdown = `0. a\n   1. b\n   2. c\n1. d\n\nText\n\n${'1. e\n\nText\n\n'.repeat(2000)}`
  await use('write_docx', { path: 'a.docx', markdown })
  expect(await read('a.docx')).toMatch(/0\. a\s+1\. b\s+2\. c\s+1\. d\s+Text\s+1\. e\s+Text\s+1\. e/)
  expect(
    new AdmZip(bytesOf('a.docx')).readAsText('word/numbering.xml').match(/<w:abstractNum /g),
  ).toHaveLength(2)
})

test('a note that looks like the definition of a link is kept', async () => {
  const { use, read } = await documentsBot()
  const markdown = '增长[^1]，见[图][a]。\n\n[^1]: 来源：年报。\n\n[注]: 未经审计\n\n[a]: https://example.com'
  await use('write_docx', { path: 'a.docx', markdown })
  expect(await read('a.docx')).toContain(
    '增长[^1]，见[图](https://example.com)。\n[^1]: 来源：年报。\n[注]: 未经审计',
  )
})
