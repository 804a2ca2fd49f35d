import type { Locale } from '@hutch/core'
import { accountSettings } from '@hutch/transport/channel'
import * as z from 'zod'

const hosts: Record<string, string> = { feishu: 'https://open.feishu.cn', lark: 'https://open.larksuite.com' }

/** What it takes to reach an app. */
export const credentialsSchema = z.strictObject({
  // The SDK's long connection does nothing, and says nothing, with an id of another form.
  appId: z
    .string()
    .trim()
    .regex(/^cli_[0-9a-fA-F]{16}$/, 'An App ID is cli_ and 16 hex digits.'),
  appSecret: z.string().trim().min(1, 'The App Secret is empty.'),
  domain: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^(feishu|lark|https?:\/\/[^\s/]+\S*)$/, 'Write "feishu", "lark" or a URL.')
    .default('feishu'),
})

/** The settings of one account. */
export const settingsSchema = credentialsSchema.extend({
  ...accountSettings,
  answerMentionAll: z.boolean().default(false),
  streaming: z.boolean().default(true),
})

/** An app's id, secret and domain. */
export type Credentials = z.output<typeof credentialsSchema>

/** An account's settings, with their defaults. */
export type Settings = z.output<typeof settingsSchema>

/** The one address for the token, REST, uploads and finding the long connection. */
export function baseUrl({ domain }: Pick<Credentials, 'domain'>): string {
  return hosts[domain] ?? domain.replace(/\/+$/, '')
}

/** The language of notices: Chinese on Feishu, unless it is set. */
export function localeOf(settings: Pick<Settings, 'domain' | 'locale'>): Locale {
  return settings.locale ?? (baseUrl(settings) === hosts.feishu ? 'zh' : 'en')
}
