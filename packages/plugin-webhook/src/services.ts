import type { ChannelLimits } from '@hutch/transport/channel'
import { inert } from './inert.js'

/** A message, ready for a robot. */
interface Content {
  text: string
  title?: string
}

/** What signs a request. */
interface Signing {
  secret: string
  now: number
  /** HMAC-SHA256, in base64. */
  hmac(key: string, data: string): string
}

/** How one vendor's group robots work. */
export interface Service {
  label: string
  /** The part of a robot's URL that is its secret, if the URL is this vendor's. */
  tokenOf(url: URL): string | null | undefined
  /** These leave room for a title and a keyword. */
  limits: ChannelLimits
  /** At most `count` calls in any `ms`. */
  rates: { count: number; ms: number }[]
  body(content: Content): object
  /** What a signature adds to the body or the query. */
  sign?(signing: Signing): { body?: object; query?: Record<string, string> }
  /** The codes that pass, and how long to wait after each. */
  passing: Record<number, number>
  /** The fix for each of the other common codes. */
  fixes: Record<number, string>
}

const inJson = (text: string) => Buffer.byteLength(JSON.stringify(inert(text)))
const headed = ({ title, text }: Content) =>
  title ? `**${title.replace(/[\\`*_[\]]/g, ' ')}**\n\n${text}` : text
const copyAgain =
  "Copy the URL again from the robot's settings, and check that the robot is still in the group."

const feishu: Service = {
  label: 'Feishu',
  tokenOf: ({ pathname }) => /\/open-apis\/bot\/v2\/hook\/([\w-]+)\/?$/.exec(pathname)?.[1],
  // The whole request may have 20 KB.
  limits: { size: 18_000, measure: inJson, tables: 3 },
  rates: [
    { count: 5, ms: 1000 },
    { count: 100, ms: 60_000 },
  ],
  body: ({ text, title }) => ({
    msg_type: 'interactive',
    card: {
      schema: '2.0',
      header: title ? { title: { tag: 'plain_text', content: title } } : undefined,
      body: { elements: [{ tag: 'markdown', content: text }] },
    },
  }),
  sign({ secret, now, hmac }) {
    const timestamp = String(Math.floor(now / 1000))
    // The time and the secret are the key, and the message is empty.
    return { body: { timestamp, sign: hmac(`${timestamp}\n${secret}`, '') } }
  },
  passing: { 11232: 5000, 11233: 5000, 99991400: 5000 },
  fixes: {
    19001: copyAgain,
    19021: "Set `secret` to the robot's signing secret, and check this machine's clock.",
    19022: "Add this machine's address to the robot's allow list.",
    19024: "Set `keyword` to one of the robot's keywords.",
  },
}

const wecom: Service = {
  label: 'WeCom',
  tokenOf: (url) =>
    url.pathname.endsWith('/cgi-bin/webhook/send') ? url.searchParams.get('key') : undefined,
  // The content may have 4,096 bytes.
  limits: { size: 3600, measure: (text) => Buffer.byteLength(inert(text)) },
  rates: [{ count: 20, ms: 60_000 }],
  // Unlike `markdown`, this type shows lists, tables and code, and cannot mention anyone.
  body: (content) => ({ msgtype: 'markdown_v2', markdown_v2: { content: headed(content) } }),
  passing: { [-1]: 1000, 45009: 60_000, 45033: 5000 },
  fixes: { 93000: copyAgain },
}

const dingtalk: Service = {
  label: 'DingTalk',
  tokenOf: (url) => (url.pathname.endsWith('/robot/send') ? url.searchParams.get('access_token') : undefined),
  // The whole request may have 20,000 bytes.
  limits: { size: 18_000, measure: inJson },
  rates: [{ count: 20, ms: 60_000 }],
  body(content) {
    // The title is required, and shows only in the list of chats.
    const title =
      content.title ?? [...content.text.trim().slice(0, 80)].slice(0, 30).join('').replace(/\s+/g, ' ')
    return { msgtype: 'markdown', markdown: { title, text: headed(content) } }
  },
  sign: ({ secret, now, hmac }) => ({
    query: { timestamp: String(now), sign: hmac(secret, `${now}\n${secret}`) },
  }),
  // A robot that has gone over its rate is shut out for ten minutes.
  passing: { [-1]: 1000, 130101: 600_000, 410100: 600_000 },
  fixes: {
    300001: copyAgain,
    300005: copyAgain,
    310000:
      "Make `secret` and `keyword` match the robot's security settings, and check its allow list and this machine's clock.",
    400101: copyAgain,
    400102: "Ask the group's administrator to enable the robot.",
    400106: copyAgain,
  },
}

/** The vendor of a robot's URL, and the token in it. It goes by the path, so that a proxy's host will do. */
export function identify(url: string): { service: Service; token: string } | undefined {
  if (!URL.canParse(url)) return undefined
  for (const service of [feishu, wecom, dingtalk]) {
    const token = service.tokenOf(new URL(url))
    if (token) return { service, token }
  }
  return undefined
}
