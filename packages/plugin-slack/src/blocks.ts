import { type Block, clip, type Span } from '@hutch/text/chat'
import type { Button } from '@hutch/transport/channel'
import type { KnownBlock, RichTextBlockElement, RichTextLink, RichTextText } from '@slack/web-api'

const labelLength = 75
/** Slack refuses an edit whose `text` is over 4,000 bytes, and an escape takes five. */
const summaryLength = 750

function toElement({ text, link, ...style }: Span): RichTextLink | RichTextText {
  const styled = Object.keys(style).length > 0 ? { text, style } : { text }
  return link ? { type: 'link', url: link, ...styled } : { type: 'text', ...styled }
}

function toPart({ kind, spans }: Block, next?: Block): RichTextBlockElement {
  const elements = spans.map(toElement)
  if (kind === 'code') return { type: 'rich_text_preformatted', elements }
  if (kind === 'quote') return { type: 'rich_text_quote', elements }
  // Slack leaves no space between sections.
  if (next?.kind === 'text') elements.push({ type: 'text', text: '\n\n' })
  return { type: 'rich_text_section', elements }
}

/** It is for notifications, and Slack reads mentions from it. */
function summaryOf(blocks: Block[]): string {
  const text = blocks.map(({ spans }) => spans.map(({ text }) => text).join('')).join('\n')
  return clip(text, summaryLength).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
}

/** A message's content as rich text, whose words Slack never parses, so that none of them can mention anyone. */
export function contentOf(laidOut: Block[], buttons: Button[] = []) {
  const blocks: KnownBlock[] = [
    { type: 'rich_text', elements: laidOut.map((block, index) => toPart(block, laidOut[index + 1])) },
  ]
  const elements = buttons.map(({ label, value, style }, index) => ({
    type: 'button' as const,
    action_id: `hutch_${index}`,
    text: { type: 'plain_text' as const, text: clip(label, labelLength) },
    value,
    style,
  }))
  if (elements.length > 0) blocks.push({ type: 'actions', elements })
  return { blocks, text: summaryOf(laidOut), parse: 'none' as const, link_names: false }
}
