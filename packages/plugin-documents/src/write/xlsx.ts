import { HutchError } from '@hutch/core'
import writeXlsx, { type CellObject } from 'write-excel-file/node'
import { checkedFormula } from './formula.js'
import type { Sheet } from './inputs.js'
import { look, widthOf } from './look.js'

const maxWidth = 60
/** In points. Excel takes no higher row. */
const [lineHeight, maxHeight] = [16, 409]

type Given = Sheet['rows'][number][number]

function dateCell(written: string, format?: string): CellObject {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?))?$/.exec(written) ?? []
  // A spreadsheet's times have no zone, and the library writes the one in UTC.
  const value = new Date(`${day}T${time ?? '00:00'}Z`)
  if (!day || day < '1900-03-01' || !value.toJSON()?.startsWith(day)) {
    throw new HutchError('input_invalid', `"${written}" is not a date that a spreadsheet can hold.`, {
      hint: 'Write 2030-01-31 or 2030-01-31 14:30, with no zone, from March 1900 on.',
    })
  }
  return { type: Date, value, format: format ?? (time ? 'yyyy-mm-dd hh:mm' : 'yyyy-mm-dd') }
}

/** LibreOffice does not fit a row to its text on opening, and would show only the last line. */
function wrapping(text: string) {
  const lines = text
    .split('\n')
    .reduce((sum, line) => sum + (Math.ceil(widthOf(line) / (maxWidth - 3)) || 1), 0)
  return lines > 1
    ? ({ wrap: true, alignVertical: 'top', height: Math.min(lines * lineHeight, maxHeight) } as const)
    : {}
}

function toCell(given: Given, sheets: string[], format?: string): CellObject {
  if (given === null) return {}
  if (typeof given === 'boolean') return { type: Boolean, value: given }
  // Excel would show a long whole number, such as a phone number, with an exponent.
  if (typeof given === 'number')
    return {
      type: Number,
      value: given,
      format: format ?? (Number.isSafeInteger(given) && given >= 1e11 ? '0' : undefined),
    }
  if (typeof given === 'string') {
    // The text format keeps it text even after someone edits the cell. Excel reads _x0041_ as an escape.
    const value = given.replace(/_(?=x[\da-f]{4}_)/gi, '_x005F_')
    return { type: String, value, ...wrapping(given), format: /^\s*[=+@\d-]/.test(given) ? '@' : undefined }
  }
  return 'date' in given
    ? dateCell(given.date, format)
    : { type: 'Formula', value: checkedFormula(given.formula, sheets), format }
}

function columnsOf(rows: Given[][]) {
  const widths: number[] = []
  for (const row of rows) {
    for (const [column, given] of row.entries()) {
      const shown =
        typeof given === 'object' ? (given && 'date' in given ? given.date : '000,000,000') : String(given)
      const room = typeof given === 'number' ? Math.min(shown.length, 15) + 8 : widthOf(shown) + 3
      widths[column] = Math.max(widths[column] ?? 10, Math.min(room, maxWidth))
    }
  }
  return widths.map((width) => ({ width }))
}

/** A heading sits over its values, and numbers and dates are set to the right. */
const alignOver = (below: Given = null) =>
  below === null || typeof below === 'string' ? undefined : ('right' as const)

function checkNames(names: string[]) {
  const taken = new Set<string>()
  for (const name of names) {
    if (!/^(?!')[^[\]\\/:*?]{1,31}(?<!')$/.test(name) || taken.has(name.toLowerCase())) {
      throw new HutchError('input_invalid', `A sheet cannot be called "${name}".`, {
        hint: 'Give each its own name, of 1 to 31 characters, with none of [ ] \\ / : * ?',
      })
    }
    taken.add(name.toLowerCase())
  }
}

/** A workbook. Only a cell that is given as a formula becomes one. */
export function buildXlsx(sheets: Sheet[]): Promise<Uint8Array> {
  const names = sheets.map(({ name }) => name)
  checkNames(names)
  const heading = { fontWeight: 'bold', backgroundColor: `#${look.shade}` } as const
  const built = sheets.map(({ name, rows, header = true, formats }) => ({
    sheet: name,
    columns: columnsOf(rows),
    stickyRowsCount: header && rows.length > 1 ? 1 : undefined,
    data: rows.map((row, index) =>
      row.map((given, column) =>
        header && index === 0
          ? { ...toCell(given, names), ...heading, align: alignOver(rows[1]?.[column]) }
          : toCell(given, names, formats?.[column] || undefined),
      ),
    ),
  }))
  return writeXlsx(built, { fontFamily: look.font, fontSize: 11 }).toBuffer()
}
