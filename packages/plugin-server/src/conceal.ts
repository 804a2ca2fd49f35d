import type {} from '@hutch/plugin-gateway'
import type { ServerContext } from './service.js'

/** A client's text without what plugins keep out of the store, such as an account's token. */
export function conceal({ bot }: ServerContext, text: string): string {
  return bot.list('admission').reduce((said, policy) => policy.conceal?.(said) ?? said, text)
}
