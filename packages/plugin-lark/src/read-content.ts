import { parseJson } from '@hutch/transport'
import * as z from 'zod'

/** Somebody whom a message mentions, and the key (`@_user_1`) that stands for them in its content. */
export interface Mention {
  key: string
  id?: string
  name: string
}

/** A picture or a file in a message. */
export const resource = z.object({ type: z.enum(['image', 'file']), key: z.string(), name: z.string() })

/** What a message holds. */
export interface Reading {
  /** Markdown, with a placeholder for whatever is not text. */
  text: string
  resources: z.output<typeof resource>[]
  /** The kinds of thing in it that cannot be read. */
  unread: string[]
  mentionsAll: boolean
}

const deepest = 32
const maybeText = z.string().optional().catch(undefined)
const maybeList = z.array(z.unknown()).optional().catch(undefined)

/** Every field that is read, of a message's content, an element of a post, or an element of a card. */
const nodeSchema = z
  .object({
    tag: maybeText,
    text: z.unknown().optional(),
    title: z.unknown().optional(),
    content: z.unknown().optional(),
    style: maybeList,
    href: maybeText,
    user_id: maybeText,
    user_name: maybeText,
    image_key: maybeText,
    file_key: maybeText,
    file_name: maybeText,
    emoji_type: maybeText,
    language: maybeText,
    name: maybeText,
    user_dsl: maybeText,
  })
  .catch({})

type Node = z.output<typeof nodeSchema>

const textOf = (value: unknown) => (typeof value === 'string' ? value : '')

const unreadNames = new Map([
  ['audio', 'voice message'],
  ['media', 'video'],
  ['share_chat', 'shared group'],
  ['share_user', 'shared contact'],
])

const styleMarks = new Map<unknown, string>([
  ['codeInline', '`'],
  ['bold', '**'],
  ['italic', '*'],
  ['lineThrough', '~~'],
])

function fence(code: string, language = ''): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const marks = '`'.repeat(longest + 1)
  return `\n${marks}${language.toLowerCase()}\n${code.replace(/\n$/, '')}\n${marks}\n`
}

class Reader {
  readonly reading: Reading = { text: '', resources: [], unread: [], mentionsAll: false }
  readonly #mentions: Mention[]
  readonly #bot: string | undefined

  constructor(mentions: Mention[], bot: string | undefined) {
    this.#mentions = mentions
    this.#bot = bot
  }

  message(type: string, content: unknown): string {
    if (type === 'merge_forward') return '[forwarded messages]'
    if (typeof content !== 'object' || content === null) return this.#unread(type)
    const node = nodeSchema.parse(content)
    switch (type) {
      case 'text':
        return this.#withNames(textOf(node.text))
      case 'post':
        // A post may sit under the name of its language.
        return this.#post('content' in content ? node : nodeSchema.parse(Object.values(content)[0]))
      case 'image':
        return this.#element({ ...node, tag: 'img' })
      case 'file':
        return this.#element({ ...node, tag: 'file' })
      case 'interactive':
        return (
          this.#card(node.user_dsl ? parseJson(node.user_dsl) : content, 0).join('\n') || this.#unread('card')
        )
      case 'location':
        return `[location: ${node.name ?? 'unnamed'}]`
      default:
        return this.#unread(type)
    }
  }

  #post({ title, content }: Node): string {
    if (!Array.isArray(content)) return this.#unread('post')
    const lines = content.map((paragraph) => this.#paragraph([paragraph].flat()))
    return [textOf(title), ...lines].join('\n')
  }

  #paragraph(elements: unknown[]): string {
    return elements.map((element) => this.#element(nodeSchema.parse(element))).join('')
  }

  #element(node: Node): string {
    const text = textOf(node.text)
    switch (node.tag) {
      case 'text':
      case 'md': {
        const marks = text.trim() ? (node.style ?? []).map((style) => styleMarks.get(style) ?? '') : []
        return marks.join('') + text + marks.toReversed().join('')
      }
      case 'a':
        return node.href && text && text !== node.href ? `[${text}](${node.href})` : node.href || text
      case 'at':
        return this.#mention(node.user_id ?? '') ?? `@${node.user_name || 'somebody'}`
      case 'img':
        return this.#resource('image', node.image_key, 'image')
      case 'file':
        return this.#resource('file', node.file_key, node.file_name || 'file')
      case 'emotion':
        return `[${node.emoji_type ?? 'emoji'}]`
      case 'code_block':
        return fence(text, node.language)
      case 'hr':
        return '\n---\n'
      default:
        return text + this.#unread(node.tag ?? 'element')
    }
  }

  /** The lines of text in a card, which comes either as it was sent or cut down to paragraphs like a post's. */
  #card(value: unknown, depth: number): string[] {
    if (typeof value !== 'object' || value === null) return []
    if (depth > deepest) return [this.#unread('deeply nested card')]
    const node = nodeSchema.parse(value)
    if (['text', 'a', 'at'].includes(node.tag ?? '')) return [this.#element(node)]
    // Lark serves no pictures from cards.
    if (node.tag === 'img') return [this.#unread('picture in a card')]
    const own = [node.title, node.text, node.content].map(textOf).filter(Boolean)
    // A card's `config` repeats its text as a summary, and a button's `value` is not for people.
    const parts = Object.entries(value).filter(([key]) => !['config', 'value', 'behaviors'].includes(key))
    return [...own, ...parts.flatMap(([, part]) => this.#card(part, depth + 1))]
  }

  #withNames(text: string): string {
    return text.replace(/(@_all\b|@_user_\d+)( ?)/g, (written, key: string, space: string) => {
      const name = this.#mention(key)
      return name === undefined ? written : name && name + space
    })
  }

  /** How a mention reads: the bot's own as nothing, so that a command after it is still a command. */
  #mention(keyOrId: string): string | undefined {
    if (keyOrId === '@_all' || keyOrId === 'all') {
      this.reading.mentionsAll = true
      return '@all'
    }
    const found = this.#mentions.find(({ key, id }) => key === keyOrId || id === keyOrId)
    return found && (this.#bot && found.id === this.#bot ? '' : `@${found.name}`)
  }

  #resource(type: 'image' | 'file', key: string | undefined, name: string): string {
    if (!key) return this.#unread(type)
    this.reading.resources.push({ type, key, name })
    return type === 'image' ? '[image]' : `[file: ${name}]`
  }

  #unread(type: string): string {
    const name = unreadNames.get(type) ?? type.replaceAll('_', ' ')
    this.reading.unread.push(name)
    return `[${name}]`
  }
}

/** Reads a message of any type. It never throws: what it cannot read, it names. */
export function readContent(type: string, content: string, mentions: Mention[], bot?: string): Reading {
  const reader = new Reader(mentions, bot)
  const text = reader.message(type, parseJson(content)).trim()
  return { ...reader.reading, text, unread: [...new Set(reader.reading.unread)] }
}
