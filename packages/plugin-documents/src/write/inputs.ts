import type { JsonSchema } from '@hutch/core'

/** A sheet, as the model gives it. */
export interface Sheet {
  name: string
  rows: (string | number | boolean | null | { date: string } | { formula: string })[][]
  header?: boolean
  formats?: string[]
}

/** A slide, as the model gives it. */
export interface Slide {
  title: string
  subtitle?: string
  bullets?: string[]
  table?: (string | number)[][]
  notes?: string
}

type Fields = Record<string, JsonSchema>

// Plain JSON Schema costs nothing at start-up.
const text = (maxLength: number, description?: string) => ({
  type: 'string',
  maxLength,
  ...(description && { description }),
})
const list = (items: JsonSchema, maxItems: number, minItems = 0) => ({
  type: 'array',
  items,
  minItems,
  maxItems,
})
const object = (required: Fields, optional: Fields = {}) => ({
  type: 'object',
  properties: { ...required, ...optional },
  required: Object.keys(required),
  additionalProperties: false,
})

const cell = {
  anyOf: [
    text(32_767),
    { type: 'number' },
    { type: 'boolean' },
    { type: 'null' },
    object({ date: text(40, '2030-01-31 or 2030-01-31 14:30') }),
    object({ formula: text(8000, 'Such as SUM(B2:B9)') }),
  ],
}
const sheet = object(
  { name: text(31), rows: list(list(cell, 1000), 100_000) },
  {
    header: { type: 'boolean', description: 'false if the first row is not a header' },
    formats: list(text(255, 'For each column: 0.0%, #,##0.00 or the like, or empty'), 1000),
  },
)
const slide = object(
  { title: text(200) },
  {
    subtitle: text(300, 'Makes it a title slide'),
    bullets: list(text(2000, 'Plain text, not Markdown. Two leading spaces indent it'), 50),
    table: list(list({ anyOf: [text(2000), { type: 'number' }] }, 12, 1), 50),
    notes: text(20_000),
  },
)
const path = { type: 'string' }

/** What each writing tool takes, by the extension of its files. */
export const inputs = {
  docx: object({ path, markdown: text(1_000_000) }),
  xlsx: object({ path, sheets: list(sheet, 100, 1) }),
  pptx: object({ path, slides: list(slide, 300, 1) }),
}
