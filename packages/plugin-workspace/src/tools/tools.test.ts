import { execFileSync } from 'node:child_process'
import { chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { workBot } from '../../test/work-bot.js'

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le')
const forms = {
  plain: (text) => Buffer.from(text),
  'a BOM and CRLF': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'lone CRs': (text) => Buffer.from(text.replaceAll('\n', '\r')),
  'UTF-16LE': (text) => utf16(text.replaceAll('\n', '\r\n')),
  'UTF-16BE': (text) => utf16(text).swap16(),
}

test.for(Object.keys(forms))(
  'a file saved as %s reads, searches and changes like any other',
  async (form) => {
    const save = forms[form]
    const { use, at } = await workBot({ files: { 'a.txt': save('one\n二\nthree\n') } })
    expect(await use('read_file', { path: 'a.txt' })).toBe('1\tone\n2\t二\n3\tthree')
    expect(await use('grep', { pattern: '^(one|二)$' })).toBe('a.txt:1:one\na.txt:2:二')
    await use('edit_file', { path: 'a.txt', old_string: 'one\n二', new_string: '一\n$& and\ntwo' })
    expect(readFileSync(at('a.txt'))).toEqual(save('一\n$& and\ntwo\nthree\n'))
    await use('write_file', { path: 'a.txt', content: 'new\ntext\n' })
    expect(readFileSync(at('a.txt'))).toEqual(save('new\ntext\n'))
  },
)

test("write_file does not make a file of a folder's name", async () => {
  const { use } = await workBot()
  expect(await use('write_file', { path: 'notes/', content: '' })).toContain('names a folder')
  expect(await use('write_file', { path: 'notes/a.txt', content: '' })).toContain('Created')
})

describe('read_file', () => {
  test('gives a part of a file, and says where to go on', async () => {
    const long = Array.from({ length: 100_000 }, (_, index) => `行 ${index + 1}`).join('\n')
    const { use } = await workBot({ files: { long, empty: '' } })
    expect(await use('read_file', { path: 'long', offset: 70_000, limit: 2 })).toMatch(
      /^70000\t行 70000\n70001\t行 70001\n.*offset 70002/,
    )
    expect(await use('read_file', { path: 'long' })).toMatch(/\n2000\t行 2000\n.*offset 2001/)
    expect(await use('read_file', { path: 'long', offset: 100_005 })).toBe('[The file ends at line 100000.]')
    expect(await use('read_file', { path: 'empty' })).toBe('[The file is empty.]')
  })

  test('counts the lines of a long file of lone CRs, but not the CRs of a progress bar', async () => {
    const long = Array.from({ length: 100_000 }, (_, index) => `行 ${index + 1}`).join('\r')
    const { use } = await workBot({ files: { long, log: 'start\n1%\r100%\nend\n' } })
    expect(await use('read_file', { path: 'long', offset: 100_000 })).toBe('100000\t行 100000')
    expect(await use('grep', { pattern: '^(行 70000|end)$' })).toBe('log:3:end\nlong:70000:行 70000')
  })

  test('cuts a very long line, which grep can still search to its end', async () => {
    const { use } = await workBot({ files: { wide: `x${'😀'.repeat(400_000)}needle\nnext` } })
    const text = await use('read_file', { path: 'wide' })
    expect(text.length).toBeLessThan(51_000)
    expect(text.isWellFormed()).toBe(true)
    expect(await use('grep', { pattern: '.*needle|next' })).toMatch(/^wide:1:….*needle\nwide:2:next$/)
  })

  test('shows a picture to the model, whatever its name', async () => {
    const png = Buffer.from('89504e470d0a1a0a0000', 'hex')
    const { use, requests } = await workBot({ files: { shot: png } })
    await use('read_file', { path: 'shot' })
    expect(requests.at(-1).messages.at(-1).images).toEqual([
      { mediaType: 'image/png', data: png.toString('base64') },
    ])
  })

  test('names the cause when there is no text to read', async () => {
    const { use, at } = await workBot({ files: { 'src/a.bin': Buffer.from([1, 0, 2]) } })
    execFileSync('mkfifo', [at('pipe')])
    expect(await use('read_file', { path: 'src/a.bin' })).toContain('neither text nor a picture')
    expect(await use('read_file', { path: 'src' })).toContain('is a folder')
    expect(await use('read_file', { path: 'gone' })).toContain('gone does not exist')
    expect(await use('read_file', { path: 'pipe' })).toContain('not a regular file')
    expect(await use('write_file', { path: 'pipe', content: 'x' })).toContain('not a regular file')
    expect(await use('write_file', { path: 'src/a.bin/x', content: 'x' })).toContain('needs a folder')
    expect(await use('grep', { pattern: 'x' })).toContain('No matches')
  })
})

describe('edit_file', () => {
  test('keeps the mode, mixed line endings and bytes that are not UTF-8', async () => {
    const bytes = (text) => Buffer.from(text, 'latin1')
    const { use, at } = await workBot({ files: { run: bytes('caf\xe9\r\na\nb\r\nc\n\xff') } })
    chmodSync(at('run'), 0o751)
    await use('edit_file', { path: 'run', old_string: 'a\nb\nc', new_string: 'a\nB\nB\nc' })
    expect(readFileSync(at('run'))).toEqual(bytes('caf\xe9\r\na\nB\r\nB\r\nc\n\xff'))
    expect(statSync(at('run')).mode & 0o777).toBe(0o751)
    expect(await use('edit_file', { path: 'run', old_string: 'caf', new_string: '咖啡' })).toContain(
      'two encodings',
    )
  })

  test('changes nothing when the text is missing or ambiguous', async () => {
    const { use, read } = await workBot({ files: { a: 'x x' } })
    expect(await use('edit_file', { path: 'a', old_string: 'y', new_string: 'z' })).toContain('is not in a')
    expect(await use('edit_file', { path: 'a', old_string: 'x', new_string: 'z' })).toContain(
      'more than once',
    )
    expect(await use('edit_file', { path: 'a', old_string: '', new_string: 'z' })).toContain('is empty')
    expect(read('a')).toBe('x x')
  })

  test('replaces all as a plain replacement would, with either line ending', async () => {
    const { use, at, read } = await workBot()
    const text = (minLength) =>
      fc.string({ unit: fc.constantFrom('a', 'é', 'è', '\n'), minLength, maxLength: 6 })
    const property = fc.asyncProperty(
      text(0),
      text(1),
      text(0),
      fc.constantFrom('\n', '\r\n', '\r'),
      async (around, old, fresh, ending) => {
        const content = `${around}${old}\n${around}${old}`
        writeFileSync(at('a'), content.replaceAll('\n', ending))
        await use('edit_file', { path: 'a', old_string: old, new_string: fresh, replace_all: true })
        expect(read('a')).toBe(content.replaceAll(old, fresh).replaceAll('\n', ending))
      },
    )
    await fc.assert(property, { seed: 1, numRuns: 60 })
  })

  test('loses no edit when two sessions change one file at once', async () => {
    const { use, read } = await workBot({ files: { a: 'one two' } })
    await Promise.all(
      ['one', 'two'].map((word) =>
        use('edit_file', { path: 'a', old_string: word, new_string: word.toUpperCase() }, { session: word }),
      ),
    )
    expect(read('a')).toBe('ONE TWO')
  })
})

describe('searching', () => {
  const files = {
    '.gitignore': '\ufeffdist/\r\n*.log\r\n',
    'a.ts': 'const Needle = 1',
    'src/b.ts': '\nneedle()',
    'src/.gitignore': '!keep.log',
    'src/keep.log': 'needle',
    'src/drop.log': 'needle',
    'src/[id]/page.tsx': '',
    'dist/c.ts': 'needle',
    'node_modules/d/d.ts': 'needle',
    '.git/e': 'needle',
  }

  test('leaves out what git ignores, unless it is named', async () => {
    const { use, at } = await workBot({ files })
    expect(await use('grep', { pattern: 'needle' })).toBe('src/b.ts:2:needle()\nsrc/keep.log:1:needle')
    expect(await use('grep', { pattern: 'needle', path: 'src' })).not.toContain('drop.log')
    expect(await use('grep', { pattern: 'needle', path: 'dist' })).toBe('dist/c.ts:1:needle')
    expect(await use('grep', { pattern: 'needle', path: 'src/drop.log' })).toBe('src/drop.log:1:needle')
    expect(await use('grep', { pattern: '(?i)needle', glob: '*.ts' })).toBe(
      'a.ts:1:const Needle = 1\nsrc/b.ts:2:needle()',
    )
    expect(await use('glob', { pattern: '**/*.ts' })).toBe('a.ts\nsrc/b.ts')
    expect(await use('glob', { pattern: './*.ts' })).toBe('a.ts')
    expect(await use('glob', { pattern: at('src/*.{ts,log}') })).toBe('src/b.ts\nsrc/keep.log')
    expect(await use('glob', { pattern: 'node_modules/**/*.ts' })).toBe('node_modules/d/d.ts')
    expect(await use('glob', { pattern: 'src/[id]/*' })).toBe('src/[id]/page.tsx')
    expect(await use('glob', { pattern: '*', path: 'nowhere' })).toContain('nowhere does not exist')
    expect(await use('list_dir', { path: 'src' })).toBe(
      '.gitignore (9 B)\n[id]/\nb.ts (9 B)\ndrop.log (6 B)\nkeep.log (6 B)',
    )
  })

  test('counts lines across a large file, and stops at a cap', async () => {
    const { use } = await workBot({ files: { a: `${'文字 filler\n'.repeat(100_000)}needle` } })
    expect(await use('grep', { pattern: 'needle' })).toBe('a:100001:needle')
    expect(await use('grep', { pattern: '\\p{Script=Han}' })).toMatch(
      /a:200:文字 filler\n.*stopped at 200 matches/,
    )
  })

  test('stops a pattern that would never finish, and explains one that is not valid', async () => {
    const { use } = await workBot({ files: { ['a'.repeat(200)]: `${'a'.repeat(100)}!` } })
    expect(await use('grep', { pattern: '(a+)+$' })).toContain('took too long in aaa')
    expect(await use('glob', { pattern: `${'*a'.repeat(20)}*b` })).toContain('took too long')
    expect(await use('grep', { pattern: 'call(' })).toContain('Unterminated group')
    expect(await use('grep', { pattern: 'a!' })).toContain(':1:aaa')
  })
})

test('todo_write shows the plan back, and the session keeps it', async () => {
  const { use, bot } = await workBot()
  const todos = [
    { content: 'Read', status: 'completed' },
    { content: 'Fix', status: 'in_progress' },
  ]
  expect(await use('todo_write', { todos })).toBe('[x] Read\n[>] Fix')
  expect((await bot.sessions.read('test')).state.get('todos')).toEqual(todos)
})

test('the model is told when a file is not UTF-8, but not for a character that the first bytes cut', async () => {
  const files = { 'gbk.txt': Buffer.from('b6a9b5a50a', 'hex'), 'cut.txt': `${'a'.repeat(7999)}文` }
  const { use } = await workBot({ files })
  expect(await use('read_file', { path: 'gbk.txt' })).toMatch(/^\[This file is not UTF-8/)
  expect(await use('read_file', { path: 'cut.txt' })).toBe(`1\t${files['cut.txt']}`)
})
