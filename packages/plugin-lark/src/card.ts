import type { Locale } from '@hutch/core'
import { clip } from '@hutch/text/chat'
import type { Button, Outbound } from '@hutch/transport/channel'
import { cardMarkdown, plainMarkdown, withoutMentions } from './markup.js'
import { notices } from './notices.js'

/** The element of a card that holds the answer. */
export const answerElement = 'answer'

/** What a card is made from. */
export type CardContent = Pick<Outbound, 'text' | 'title' | 'buttons' | 'live' | 'reasoning' | 'activity'>

const marks = { running: '⏳', done: '✅', failed: '❌' }

/** Control characters show as nothing, and cost seven bytes each once they are escaped twice. */
function plain(text: string, most: number) {
  return { tag: 'plain_text', content: clip(withoutMentions(text.replace(/[^\P{Cc}\n]/gu, ' ')), most) }
}

function panel(title: string, text: string, most: number, expanded: boolean) {
  const icon = { tag: 'standard_icon', token: 'down-small-ccm_outlined', size: '16px 16px' }
  return {
    tag: 'collapsible_panel',
    expanded,
    header: { title: plain(title, 20), icon, icon_position: 'follow_text', icon_expanded_angle: -180 },
    elements: [{ tag: 'div', text: { ...plain(text, most), text_size: 'notation', text_color: 'grey' } }],
  }
}

function buttonRow(buttons: Button[]) {
  const columns = buttons.map(({ label, value, style = 'default' }) => {
    const behaviors = [{ type: 'callback', value: { hutch: value } }]
    const button = { tag: 'button', type: style, text: plain(label, 50), behaviors }
    return { tag: 'column', width: 'auto', elements: [button] }
  })
  return { tag: 'column_set', flex_mode: 'flow', columns }
}

/** The Markdown of the answer's element, which Lark does not allow to be empty. */
export async function answerOf({ text }: CardContent, locale: Locale): Promise<string> {
  return text.trim() ? cardMarkdown(text) : notices[locale].working
}

/** A message as a card in JSON 2.0. Reasoning is folded; tool calls are open until the answer is there. */
export async function toCard(content: CardContent, locale: Locale): Promise<string> {
  const { text, title, buttons, live = false, reasoning, activity } = content
  const words = notices[locale]
  const calls = activity?.map((call) => `${marks[call.state]} ${clip(call.text.replace(/\s+/g, ' '), 100)}`)
  const elements = [
    reasoning?.trim() ? panel(words.reasoning, reasoning, 1100, false) : [],
    calls?.length ? panel(words.tools, calls.join('\n'), 1000, live) : [],
    { tag: 'markdown', element_id: answerElement, content: await answerOf(content, locale) },
    buttons?.length ? buttonRow(buttons) : [],
  ].flat()
  // The summary is what the list of chats and a notification show.
  const summary = live
    ? words.working
    : (title ??
      text
        .slice(0, 200)
        .replace(/[\s*#`<>|]+/g, ' ')
        .trim())
  const typing = { print_strategy: 'fast', print_frequency_ms: { default: 30 }, print_step: { default: 4 } }
  return JSON.stringify({
    schema: '2.0',
    config: {
      update_multi: true,
      streaming_mode: live,
      streaming_config: live ? typing : undefined,
      summary: { content: plain(summary, 60).content },
    },
    header: title ? { title: plain(title, 100), template: buttons?.length ? 'orange' : 'grey' } : undefined,
    body: { elements },
  })
}

/** A message as a rich post of plain text, for when its card is refused. */
export async function toPost({ text, title }: CardContent): Promise<string> {
  const content = [[{ tag: 'text', text: await plainMarkdown(text) }]]
  return JSON.stringify({ zh_cn: { title: title && plain(title, 100).content, content } })
}
