import { htmlToMarkdown } from '@mdream/js'
import { createPlugin } from '@mdream/js/plugins'
import { decodeBuffer } from 'encoding-sniffer'
import type { Download } from './download.js'

const clutter = ['nav', 'footer', 'svg', 'select', 'dialog', '[hidden]', '[aria-hidden="true"]']
const maxGrowth = 10_000_000
/** How much HTML is converted at first. Most pages are smaller. */
const firstLength = 250_000
/** The end of a conversion may change once more of the page is converted. */
const unsettled = 5000

/**
 * Converts HTML, with links made absolute as a browser would. It gives up on a page that would swell: in Markdown,
 * each line repeats the indent of its nesting, and each link the page's address.
 */
function toMarkdown(html: string, page: URL): string | undefined {
  let base = page.href
  let growth = 0
  function grow(characters: number) {
    growth += characters
    if (growth > maxGrowth) throw new RangeError('The page swells too much.')
  }
  const hook = createPlugin({
    beforeNodeProcess({ node }) {
      const lines = 'value' in node && typeof node.value === 'string' ? node.value.split('\n').length : 1
      grow(lines * node.depth)
    },
    processAttributes({ name, attributes }) {
      const key = name === 'img' ? 'src' : 'href'
      const written = attributes?.[key]
      if (!written || written.startsWith('#')) return
      grow(base.length)
      if (!URL.canParse(written, base)) return
      const { href, protocol } = new URL(written, base)
      if (name === 'base') base = href
      attributes[key] = /^(data|javascript):$/.test(protocol) ? '' : href
    },
  })
  try {
    return htmlToMarkdown(html, { plugins: { filter: { exclude: clutter } }, hooks: [hook] })
  } catch (error) {
    if (growth > maxGrowth) return undefined
    throw error
  }
}

function decode({ mediaType, charset, bytes }: Download, isHtml: boolean): string {
  // Source code or JSON may quote a <meta> tag, which declares nothing.
  const maxBytes = isHtml || mediaType.endsWith('xml') ? 16_384 : 4
  return decodeBuffer(bytes, { transportLayerEncodingLabel: charset, defaultEncoding: 'utf-8', maxBytes })
}

/** A download as text. HTML becomes Markdown only as far as it is read, since converting holds up the whole process. */
export class Page {
  /** Where the redirects ended. */
  readonly url: URL
  text = ''
  /** The end of the page will never be in `text`. */
  cut: boolean
  #html?: string
  #length = firstLength

  constructor(download: Download) {
    const isHtml = /^(text\/html|application\/xhtml\+xml)?$/.test(download.mediaType)
    this.url = download.url
    this.cut = download.cut
    if (isHtml) this.#html = decode(download, isHtml)
    else this.text = decode(download, isHtml)
  }

  /** Whether `text` is all that there will be. */
  get whole(): boolean {
    return this.#html === undefined
  }

  /** Makes `text` longer than `characters`, or else whole. */
  reach(characters: number) {
    while (this.#html !== undefined && this.text.length < characters + unsettled) {
      const html = this.#html.slice(0, this.#length)
      const markdown = toMarkdown(html, this.url)
      if (markdown === undefined) {
        this.cut = true
        this.#html = this.text ? undefined : html.slice(0, html.length >> 3)
        continue
      }
      this.text = markdown.trim()
      if (html.length === this.#html.length) this.#html = undefined
      this.#length *= 4
    }
  }
}
