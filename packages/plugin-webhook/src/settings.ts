import { accountSettings } from '@hutch/transport/channel'
import * as z from 'zod'
import { identify } from './services.js'

const encrypted = /^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/])/i

/** The settings of one robot. No message repeats the URL, which is a secret. */
export const settingsSchema = z
  .strictObject({
    account: accountSettings.account,
    url: z
      .string()
      .trim()
      .refine(identify, {
        abort: true,
        error:
          'It is not the webhook URL of a Feishu, Lark, WeCom or DingTalk group robot. Copy all of it from the settings of the robot.',
      })
      .regex(encrypted, 'It must start with https://, since it holds a secret.'),
    secret: z.string().trim().optional(),
    keyword: z.string().trim().max(40).optional(),
    locale: accountSettings.locale,
  })
  .refine(({ url, secret }) => !secret || identify(url)?.service.sign || !identify(url), {
    path: ['secret'],
    error: 'WeCom robots do not sign. Take it out.',
  })

/** A robot's settings, with their defaults. */
export type Settings = z.output<typeof settingsSchema>
