import {
  Document,
  ExternalHyperlink,
  Footer,
  type IParagraphOptions,
  type IRunOptions,
  Packer,
  PageNumber,
  Paragraph,
  type ParagraphChild,
  Table,
  TableCell,
  TableRow,
  TextRun,
} from 'docx'
import { decodeHTMLStrict } from 'entities'
import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from 'marked'
import { indentStep, Lists } from './docx-lists.js'
import { columnWidths, look } from './look.js'

/** Lengths are in twentieths of a point. This is an A4 page within its margins. */
const textWidth = 9026
const linkable = /^(https?|mailto):/i
const monospace = {
  font: { ascii: 'Courier New', hAnsi: 'Courier New', eastAsia: look.chineseFont },
  size: 19,
}

/** Where blocks are being written. */
interface Place {
  lists: Lists
  depth: number
  style?: string
}

/** Markdown drops a line such as `[^1]: Unaudited` as the definition of a link. Unless it is one, it stays text. */
class NoteKeeper extends Tokenizer {
  override def(source: string) {
    const found = super.def(source)
    return found && linkable.test(found.href) && !found.tag.startsWith('^') ? found : undefined
  }
}

function lines(text: string, style: IRunOptions): TextRun[] {
  return text
    .split('\n')
    .map((line, index) => new TextRun({ ...style, text: line, break: index > 0 ? 1 : 0 }))
}

function runs(tokens: Token[] = [], style: IRunOptions = {}): ParagraphChild[] {
  return (tokens as MarkedToken[]).flatMap((token): ParagraphChild[] => {
    switch (token.type) {
      case 'strong':
        return runs(token.tokens, { ...style, bold: true })
      case 'em':
        return runs(token.tokens, { ...style, italics: true })
      case 'del':
        // People write a range as 3~5.
        return token.raw.startsWith('~~')
          ? runs(token.tokens, { ...style, strike: true })
          : lines(token.raw, style)
      case 'codespan':
        return lines(token.text, { ...style, ...monospace })
      case 'br':
        return lines('\n', style)
      case 'link':
        if (!linkable.test(token.href)) return runs(token.tokens, style)
        return [
          new ExternalHyperlink({
            link: token.href,
            children: runs(token.tokens, { ...style, style: 'Hyperlink' }),
          }),
        ]
      case 'text':
      case 'escape':
        // Markdown does not end emphasis between Chinese punctuation and a letter, as in **注意：**请.
        return decodeHTMLStrict(token.text)
          .split(/\*\*(\S[^*]*)\*\*/)
          .flatMap((part, index) => lines(part, index % 2 ? { ...style, bold: true } : style))
      default:
        return lines(/^<br\s*\/?>$/i.test(token.raw) ? '\n' : token.raw, style)
    }
  })
}

function table({ header, rows }: Tokens.Table): Table {
  const all = [header, ...rows]
  const widths = columnWidths(
    all.map((row) => row.map(({ text }) => text)),
    textWidth,
  ).map(Math.floor)
  const rule = { style: 'single', size: 4, color: look.rule } as const
  const toCell = ({ tokens, header: bold, align }: Tokens.TableCell, column: number) =>
    new TableCell({
      width: { size: widths[column] ?? 0, type: 'dxa' },
      shading: bold ? { fill: look.shade } : undefined,
      children: [
        new Paragraph({
          children: runs(tokens, { bold }),
          alignment: align ?? undefined,
          spacing: { after: 0 },
        }),
      ],
    })
  return new Table({
    width: { size: textWidth, type: 'dxa' },
    columnWidths: widths,
    margins: { top: 60, bottom: 60, left: 100, right: 100 },
    borders: {
      top: rule,
      bottom: rule,
      left: rule,
      right: rule,
      insideHorizontal: rule,
      insideVertical: rule,
    },
    rows: all.map(
      (row, index) => new TableRow({ tableHeader: index === 0 || undefined, children: row.map(toCell) }),
    ),
  })
}

function list(token: Tokens.List, place: Place): (Paragraph | Table)[] {
  const item = place.lists.add(token, place.depth)
  return token.items.flatMap(({ tokens, task, checked }) => {
    const [first] = tokens as MarkedToken[]
    const hasText = first?.type === 'text' || first?.type === 'paragraph'
    const box = task ? lines(checked ? '☑ ' : '☐ ', {}) : []
    return [
      item([...box, ...runs(hasText ? first.tokens : [])]),
      ...blocks(tokens.slice(Number(hasText)), { ...place, depth: place.depth + 1 }),
    ]
  })
}

function blocks(tokens: Token[], place: Place): (Paragraph | Table)[] {
  const indent = place.depth > 0 ? { left: indentStep * place.depth } : undefined
  const paragraph = (options: IParagraphOptions) => new Paragraph({ style: place.style, indent, ...options })
  return (tokens as MarkedToken[]).flatMap((token) => {
    switch (token.type) {
      case 'space':
      case 'def':
        return []
      case 'heading':
        return paragraph({ style: `Heading${token.depth}`, children: runs(token.tokens) })
      case 'list':
        return list(token, place)
      case 'table':
        // Word joins tables that touch.
        return [table(token), paragraph({ spacing: { after: 0 } })]
      case 'blockquote':
        return blocks(token.tokens, { ...place, style: 'Quote' })
      case 'code':
        return paragraph({ shading: { fill: look.shade }, children: lines(token.text, monospace) })
      case 'hr':
        return paragraph({ thematicBreak: true })
      case 'paragraph':
      case 'text':
        return paragraph({ children: runs(token.tokens) })
      default:
        return paragraph({ children: lines(token.raw.trimEnd(), {}) })
    }
  })
}

/** A Word document with real headings, lists and tables. HTML stays text, and no picture is fetched. */
export function buildDocx(markdown: string): Promise<Uint8Array> {
  const place: Place = { lists: new Lists(), depth: 0 }
  const children = blocks(
    new Lexer({ gfm: true, breaks: true, tokenizer: new NoteKeeper() }).lex(markdown),
    place,
  )
  const heading = (size: number, outlineLevel: number) => ({
    run: { size, bold: true, color: look.accent },
    paragraph: { keepNext: true, outlineLevel, spacing: { before: 280, after: 120 } },
  })
  const pageNumber = new TextRun({ children: [PageNumber.CURRENT], size: 18 })
  const document = new Document({
    creator: 'Hutch',
    lastModifiedBy: 'Hutch',
    styles: {
      default: {
        document: {
          run: { size: 21, font: { ascii: look.font, hAnsi: look.font, eastAsia: look.chineseFont } },
          paragraph: { spacing: { after: 140, line: 276 } },
        },
        listParagraph: { paragraph: { spacing: { after: 60 } } },
        ...Object.fromEntries(
          [36, 28, 24, 22, 21, 21].map((size, level) => [`heading${level + 1}`, heading(size, level)]),
        ),
      },
      paragraphStyles: [
        { id: 'Normal', name: 'Normal', quickFormat: true },
        {
          id: 'Quote',
          name: 'Quote',
          basedOn: 'Normal',
          run: { color: '595959' },
          paragraph: { indent: { left: indentStep } },
        },
      ],
    },
    sections: [
      {
        children,
        footers: {
          default: new Footer({ children: [new Paragraph({ alignment: 'center', children: [pageNumber] })] }),
        },
      },
    ],
  })
  return Packer.toBuffer(document, false, [place.lists.part()])
}
