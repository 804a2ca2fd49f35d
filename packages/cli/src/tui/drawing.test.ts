import { stripVTControlCharacters as plain } from 'node:util'
import chalk from 'chalk'
import fc from 'fast-check'
import stringWidth from 'string-width'
import { expect, test } from 'vitest'
import { wordsFor } from '../terminal/words.js'
import { Editor } from './editor.js'
import { MarkdownStream, markdown } from './markdown.js'
import { wrap } from './wrap.js'

chalk.level = 1
const runs = { seed: 7, numRuns: 300 }
const bits = ['word', 'x'.repeat(50), ' ', '  ', '\t', '中文', '。', '👨‍👩‍👧', '❤️', '1️⃣', 'e\u0301']
const marks = ['\n', '\n\n', '\n- ', '\n1. ', '\n# ', '\n> ', '\n```\n', '**', '`', '|', '\n|a|b|\n|-|-|\n']
const textOf = (parts) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 60, size: 'max' }).map((all) => all.join(''))
const widths = fc.integer({ min: 24, max: 100 })

test('Markdown fits the width, and is drawn the same however it is cut into pieces', () => {
  const property = fc.property(
    textOf([...bits, ...marks]),
    widths,
    fc.integer({ min: 1, max: 9 }),
    (text, columns, size) => {
      const stream = new MarkdownStream()
      const rows = []
      for (let at = 0; at < text.length; at += size) {
        rows.push(...stream.write(text.slice(at, at + size), columns))
        stream.preview(columns)
      }
      rows.push(...stream.end(columns))
      expect(rows).toEqual(markdown(text, columns))
      for (const row of rows) expect(stringWidth(row)).toBeLessThanOrEqual(columns)
    },
  )
  fc.assert(property, runs)
})

test('wrapping loses no character, and exact wrapping no space', () => {
  const property = fc.property(textOf(bits), widths, (text, columns) => {
    expect(plain(wrap(chalk.red(text), columns, { exact: true }).join(''))).toBe(
      text.replaceAll('\t', '    '),
    )
    expect(wrap(text, columns).join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''))
  })
  fc.assert(property, runs)
})

test('what only looks like Markdown is left as it was written', () => {
  const text = '__init__.py, Array<string>, 2 * 3 * 4, a_b_c, ~5 or ~6, a | b, &#27;[2J'
  expect(markdown(text, 100)).toEqual([text])
})

test('a link shows its address, and bold may end in Chinese punctuation', () => {
  expect(markdown('[docs](https://example.com)', 80).map(plain)).toEqual(['docs (https://example.com)'])
  expect(markdown('**注意：**这里', 80)).toEqual([`${chalk.bold('注意：')}这里`])
})

test('a table too wide for the screen becomes a list', () => {
  const text = '|first column|second column|third column|\n|-|-|-|\n|1|2|3|'
  expect(markdown(text, 24).map(plain)).toEqual(['first column: 1', 'second column: 2', 'third column: 3'])
})

test.each([
  ['one two three', ['ctrl-w', 'alt-b', 'ctrl-y'], 'one threetwo '],
  ['one two', ['home', 'alt-f', 'ctrl-k'], 'one'],
  ['one\ntwo', ['ctrl-u', 'backspace', 'ctrl-a', 'delete'], 'ne'],
  ['你好世界', ['ctrl-w'], '你好'],
  ['a🇨🇳e\u0301', ['backspace', 'backspace'], 'a'],
])('typing %j and pressing %j leaves %j', (typed, keys, left) => {
  const editor = new Editor(wordsFor.en)
  for (const text of typed) editor.press({ name: 'text', text })
  for (const name of keys) editor.press({ name })
  expect(editor.text).toBe(left)
})
