import { NumberProperties, Paragraph, type ParagraphChild } from 'docx'
import type { Tokens } from 'marked'

/** How far each level is indented, in twentieths of a point. */
export const indentStep = 420
const levels = 9

class ListItem extends Paragraph {
  constructor(children: ParagraphChild[], list: number, level: number) {
    super({ children, style: 'ListParagraph' })
    // The first child holds the paragraph's properties.
    this.root[0].push(new NumberProperties(list, level))
  }
}

function definition(format: 'bullet' | 'decimal', id: number): string {
  const level = (_: unknown, depth: number) =>
    `<w:lvl w:ilvl="${depth}"><w:start w:val="1"/><w:numFmt w:val="${format}"/>` +
    `<w:lvlText w:val="${format === 'bullet' ? '•' : `%${depth + 1}.`}"/><w:lvlJc w:val="left"/>` +
    `<w:pPr><w:ind w:left="${indentStep * (depth + 1)}" w:hanging="${indentStep}"/></w:pPr></w:lvl>`
  return `<w:abstractNum w:abstractNumId="${id}">${Array.from({ length: levels }, level).join('')}</w:abstractNum>`
}

/** A Word document's lists. The library's own numbering makes a pass over the whole document for each list. */
export class Lists {
  readonly #lists: string[] = []

  /** Begins a list, and gives the maker of its items. */
  add({ ordered, start }: Tokens.List, depth: number): (children: ParagraphChild[]) => Paragraph {
    const [id, level] = [this.#lists.length + 1, Math.min(depth, levels - 1)]
    const restart = `<w:lvlOverride w:ilvl="${level}"><w:startOverride w:val="${Number(start)}"/></w:lvlOverride>`
    const settings = `<w:abstractNumId w:val="${Number(ordered)}"/>${ordered ? restart : ''}`
    this.#lists.push(`<w:num w:numId="${id}">${settings}</w:num>`)
    return (children) => new ListItem(children, id, level)
  }

  /** The part of the file that takes the place of the library's. */
  part() {
    const content = [definition('bullet', 0), definition('decimal', 1), ...this.#lists].join('')
    const namespace = 'http://schemas.openxmlformats.org/wordprocessingml/2006/main'
    const data = `<?xml version="1.0" encoding="UTF-8"?><w:numbering xmlns:w="${namespace}">${content}</w:numbering>`
    return { path: 'word/numbering.xml', data }
  }
}
