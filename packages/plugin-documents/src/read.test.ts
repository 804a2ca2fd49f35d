import { join } from 'node:path'
import { deflateSync } from 'node:zlib'
import { tempFolder } from '@hutch/testing/vitest'
import iconv from 'iconv-lite'
import Presentation from 'pptxgenjs'
import { expect, test } from 'vitest'
import { documentsBot } from '../test/documents-bot.js'
import { officeFile, pdfOf, saying, workbookOf, zipOf } from '../test/made-files.js'

const body = (text) => text.split('\n').slice(1)
const inline = (text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`

test('a PDF gives Chinese in a font that it does not hold, and what was filled into its form', async () => {
  const chinese = `BT /C 12 Tf 50 700 Td <${iconv.encode('增值税发票', 'gbk').toString('hex')}> Tj ET`
  const { read } = await documentsBot({ 'A.PDF': pdfOf([chinese], { filledIn: 'Filled in' }) })
  expect(body(await read('A.PDF'))).toEqual(['## Page 1', '增值税发票', 'Filled in'])
})

test('scanned pages come as pictures, four at a time', async () => {
  const scan = 'q 500 0 0 700 50 50 cm BI /W 2 /H 1 /BPC 8 /CS /G /F /AHx ID 00ff> EI Q'
  const { read, requests } = await documentsBot({ 'a.pdf': pdfOf([saying('Cover'), ...Array(5).fill(scan)]) })
  const pictures = () =>
    requests
      .at(-1)
      .messages.at(-1)
      .images.map(({ data }) => atob(data).slice(1, 4))
  expect(await read('a.pdf')).toMatch(/Cover\n## Page 2 \(a scan.*Read on with offset 7/s)
  expect(pictures()).toEqual(Array(4).fill('PNG'))
  expect(await read('a.pdf', { offset: 7 })).toContain('Page 6')
  expect(pictures()).toEqual(['PNG'])
})

test('a long sheet is read in pages that miss no row, and each repeats the header', async () => {
  const rows = Array.from({ length: 3000 }, (_, index) => `<row>${inline(`item number ${index}`)}</row>`)
  const { read, put } = await documentsBot({
    'a.xlsx': workbookOf(`<row>${inline('Name')}</row>${rows.join('')}`),
  })
  const seen = []
  for (let offset = 1; offset; ) {
    const page = await read('a.xlsx', { offset })
    expect(page).toContain('\n1 | Name\n')
    expect(page.length).toBeLessThan(31_000)
    seen.push(...page.match(/(?<=item number )\d+/g).map(Number))
    offset = Number(/Read on with offset (\d+)/.exec(page)?.[1])
  }
  expect(seen).toEqual([...rows.keys()])
  put('a.xlsx', workbookOf(`<row>${inline('Changed')}</row>`))
  expect(await read('a.xlsx')).toContain('Changed')
})

test.for([
  ['31', '45000', '2023-03-15'],
  ['32', '0.5', '12:00:00'],
  ['d/m/yy h:mm', '45000.75', '2023-03-15 18:00:00'],
  ['[h]:mm', '1.5', '36:00:00'],
  ['0', '0.30000000000000004', '0.3'],
  ['9', '0.126', '13% {0.126}'],
  ['00000', '123', '00123'],
  ['0.0;[Red]0.0', '-2', '2.0 {-2}'],
  ['&quot;¥&quot;#,##0.00', '1234.5', '¥1,234.50'],
  ['14', '0', '1904-01-01', '<workbookPr date1904="1"/>'],
])('with the format %s, %s reads as %s', async ([format, value, shown, settings]) => {
  const id = /^(0|[1-9]\d*)$/.test(format) ? format : 200
  const styles = `<styleSheet><numFmts><numFmt numFmtId="200" formatCode="${format}"/></numFmts><cellXfs><xf numFmtId="${id}"/></cellXfs></styleSheet>`
  const { read } = await documentsBot({
    'a.xlsx': workbookOf(`<row><c><v>${value}</v></c></row>`, { styles, settings }),
  })
  expect(body(await read('a.xlsx'))[1]).toBe(`1 | ${shown}`)
})

test('cells keep their columns, and a formula that was never calculated gets no value', async () => {
  const row =
    '<row r="7" hidden="1"><c r="B7" t="s"><v>0</v></c><c r="D7"><f>B1*2</f></c><c r="XFD7" t="e"><v>#N/A</v></c></row>'
  const sharedStrings = '<sst><si><r><t>a|</t></r><r><t>b_x000A_c</t></r><rPh><t>hint</t></rPh></si></sst>'
  const { read } = await documentsBot({ attachment: workbookOf(row, { sharedStrings }) })
  expect(body(await read('attachment'))[1]).toBe(
    '7 (hidden) | | a\\|b<br>c | | {not calculated} {=B1*2} | {at XFD7} #N/A',
  )
})

test('a chart gives its numbers', async () => {
  const deck = new Presentation()
  const series = [{ name: '收入', labels: ['Q1', 'Q2'], values: [10, 12.5] }]
  deck.addSlide().addChart('bar', series, { title: 'Growth', showTitle: true })
  const { read } = await documentsBot({ 'a.pptx': await deck.stream() })
  expect(await read('a.pptx')).toContain(
    '[Chart: Growth]\n|  | Q1 | Q2 |\n| --- | --- | --- |\n| 收入 | 10 | 12.5 |',
  )
})

test('Word clauses get their numbers, and tracked changes are marked', async () => {
  const level = (depth, format, text) =>
    `<w:lvl w:ilvl="${depth}"><w:start w:val="${depth ? 4 : 10}"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`
  const numbering = `<w:numbering><w:abstractNum w:abstractNumId="0">${level(0, 'chineseCountingThousand', '第%1条')}${level(1, 'lowerRoman', '(%2)')}</w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>`
  const item = (depth, runs = '<w:r><w:t>款</w:t></w:r>') =>
    `<w:p><w:pPr><w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="1"/></w:numPr></w:pPr>${runs}</w:p>`
  const changed = '<w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins><w:r><w:t>60</w:t></w:r></w:ins>'
  const main = `<w:document><w:body>${item(0)}${item(1)}${item(1)}${item(0)}${item(1, changed)}</w:body></w:document>`
  const { read } = await documentsBot({ 'a.docx': officeFile(main, { numbering }) })
  expect(body(await read('a.docx'))).toEqual([
    '第十条 款',
    '  (iv) 款',
    '  (v) 款',
    '第十一条 款',
    '  (iv) <del>30</del><ins>60</ins>',
  ])
})

test.for([
  ['gbk', '姓名,金额\r\n张三,1\r\n'],
  ['gbk', 'id,city\r\n1,北京\r\n'],
  ['big5', `名稱,說明\r\n${'我們的公司,這是一個在台灣的大學生\r\n'.repeat(10)}`],
  ['gb18030', Array.from({ length: 200 }, (_, row) => `订单,${row}\r\n`).join('')],
  ['gb18030', '张伟,已完成,北京\r\n王芳,待付款,上海\r\n'.repeat(100)],
  ['windows-1252', 'Name;Größe\r\nMüller;12,50 €\r\n'],
  ['windows-1252', 'item,note\r\ncafé,“fine” – ok\r\n'],
  ['utf-8', '\ufeffsep=;\r\n姓名;金额\r\n'],
  ['utf-8', '姓名,金额\r张三,1\r'],
  ['utf-16', '姓名\t金额\r\n张三\t1\r\n'],
])('CSV in %s is shown as it was written: %#', async ([encoding, text]) => {
  const { read } = await documentsBot({ 'a.csv': iconv.encode(text, encoding) })
  const shown = (await read('a.csv')).replace(/^\[.*\n|^\d+\t/gm, '')
  expect(shown.split('\n')).toEqual(text.trim().split(/\r\n?/))
})

const compound = (name) =>
  Buffer.concat([Buffer.from('d0cf11e0a1b11ae1', 'hex'), Buffer.from(name, 'utf16le')])
const whole = workbookOf(`<row>${inline('x')}</row>`)
const entities = '<!DOCTYPE d [<!ENTITY a "aaaa">]><document><p><t>&a;</t></p></document>'

test.for([
  ['cut.xlsx', 'is damaged', whole.subarray(0, -40)],
  ['cut.pdf', 'is damaged', pdfOf([saying('x')]).subarray(0, 60)],
  ['zeros.docx', 'is damaged', Buffer.alloc(500)],
  ['entities.docx', 'is damaged', officeFile(entities)],
  ['deep.docx', 'is damaged', officeFile(`<document>${'<a>'.repeat(1e5)}${'</a>'.repeat(1e5)}</document>`)],
  ['old.xls', 'old or binary Office format. Ask for it to be saved as', compound('Workbook')],
  ['locked.xlsx', 'protected by a password', compound('EncryptedPackage')],
  ['other.zip', 'is an archive', zipOf({ 'a.txt': 'a' })],
  ['large.pdf', 'larger than 1 MiB', pdfOf([' '.repeat(2 ** 20)])],
])('%s is refused: %s', async ([name, cause, content]) => {
  const { read } = await documentsBot({ [name]: content }, { maxFileMiB: 1 })
  expect(await read(name)).toContain(cause)
})

test('a small file that swells is stopped at the cap on memory, and the next file is read', async () => {
  const swelling = deflateSync(deflateSync(Buffer.alloc(300 * 2 ** 20, ' '), { level: 1 })).toString('latin1')
  const files = {
    'a.pdf': pdfOf([swelling], { filter: '/Filter[/FlateDecode/FlateDecode]' }),
    'a.docx': officeFile(`<document>${'<p/>'.repeat(5e6)}</document>`),
    'fine.pdf': pdfOf([saying('Fine')]),
  }
  const { read } = await documentsBot(files, { maxMemoryMiB: 250 })
  expect(await read('a.pdf')).toContain('more than 250 MiB of memory')
  expect(await read('a.docx')).toContain('more than 250 MiB of memory')
  expect(await read('fine.pdf')).toContain('Fine')
})

test('a parse is stopped at the limit on time', async () => {
  const { read } = await documentsBot({ 'a.pdf': pdfOf([saying('x')]) }, { timeout: 0.001 })
  expect(await read('a.pdf')).toContain('takes more than 0.001 s')
})

test('a document out of reach is refused, even just after its owner read it', async () => {
  const secret = pdfOf([saying('Marker')])
  const { read, use, folder } = await documentsBot({ 'a.pdf': secret })
  expect(await read('a.pdf')).toContain('Marker')
  const refusals = [
    await use('read_file', { path: join(folder, 'a.pdf') }, { session: 'other', user: 'member' }),
    await read(join(tempFolder({ 'a.pdf': secret }), 'a.pdf')),
  ]
  for (const text of refusals) expect(text).toMatch(/outside|reach/)
})
