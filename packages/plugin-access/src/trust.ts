import { checkedDocument } from '@hutch/config/documents'
import type { Turn } from '@hutch/core'
import * as z from 'zod'
import { digest } from './digest.js'
import type { TrustItem } from './service.js'
import type { Setup } from './settings.js'

const schema = z.strictObject({ trusted: z.record(z.string(), z.string()).default({}) })
const open = ({ ctx }: Setup) => checkedDocument(ctx.services.store, { name: 'trust', version: 1, schema })

/** Whether exactly this content was trusted at this path. */
export async function isTrusted(setup: Setup, item: TrustItem): Promise<boolean> {
  return (await open(setup).read()).trusted[item.path] === digest(item.content)
}

/** Gives or takes back trust. */
export async function setTrust(setup: Setup, items: TrustItem[], given: boolean) {
  await open(setup).update(({ trusted }) => {
    for (const { path, content } of items) {
      if (given) trusted[path] = digest(content)
      else delete trusted[path]
    }
  })
}

/** All that needs trust in a project, with how it stands. */
export async function survey(setup: Setup, project: string | undefined) {
  if (!project) return []
  const items = (
    await Promise.all(setup.ctx.bot.list('trustable').map((source) => source.items(project)))
  ).flat()
  if (items.length === 0) return []
  const { trusted } = await open(setup).read()
  return items.map((item) => ({ ...item, trusted: trusted[item.path] === digest(item.content) }))
}

/** Tells the person what in their project is left off for lack of trust. */
export async function mentionUntrusted(setup: Setup, turn: Turn) {
  const { length } = (await survey(setup, turn.project)).filter((item) => !item.trusted)
  const text = {
    en: `This project has ${length} ${length === 1 ? 'item' : 'items'} that will stay off until you trust them. See: hutch trust list`,
    zh: `此项目有 ${length} 项内容尚未获得信任，因此不会启用。请查看：hutch trust list`,
  }
  if (length > 0) turn.emit({ type: 'notice', text: text[turn.locale] })
}
