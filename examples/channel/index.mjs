import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { definePlugin, explain } from '@hutch/core'
import * as z from 'zod'

const config = z.strictObject({
  account: z.string().default('default'),
  path: z.string(),
  owners: z.array(z.string()).default([]),
  allowFrom: z.array(z.string()).default([]),
  requireMention: z.boolean().default(true),
  locale: z.enum(['en', 'zh']).optional(),
})

const incoming = z.object({ from: z.string().min(1), group: z.string().optional(), text: z.string() })

/** A file's name is the message's id. @param {string} id @param {string} json */
function toInbound(id, json) {
  const { from, group, text } = incoming.parse(JSON.parse(json.trim()))
  const said = text.replace(/^@bot\b\s*/i, '')
  return {
    id,
    chat: group ?? from,
    group: Boolean(group),
    sender: { id: from },
    mentioned: said !== text,
    text: said,
  }
}

/** Hands over each file in `inbox`. Removing it is the acknowledgement, so that comes once it has been stored.
 * @param {string} inbox @param {import('@hutch/transport/channel').ChannelHost} host */
async function collect(inbox, host) {
  for (const name of (await readdir(inbox)).filter((name) => name.endsWith('.json')).sort()) {
    const path = join(inbox, name)
    const json = await readFile(path, 'utf8')
    let message
    try {
      message = toInbound(name, json)
    } catch (error) {
      await writeFile(`${path}.error`, `${explain(error)}\n`)
      await rename(path, `${path}.refused`)
      continue
    }
    await host.receive(message)
    await rm(path)
  }
}

export default definePlugin({
  name: 'folder',
  config,
  setup(ctx, { account, path, ...settings }) {
    const [inbox, outbox] = [resolve(ctx.home, path, 'in'), resolve(ctx.home, path, 'out')]
    ctx.channel({
      name: `folder:${account}`,
      settings,
      limits: { size: 100_000, idempotent: true },

      async connect(host) {
        await mkdir(inbox, { recursive: true })
        let open = true
        async function poll() {
          for (; open; await sleep(100)) {
            await collect(inbox, host).then(
              () => host.report({ state: 'connected' }),
              (error) => host.report({ state: 'connecting', detail: explain(error) }),
            )
          }
        }
        const polling = poll()
        return () => {
          open = false
          return polling
        }
      },

      // The key names the file, so sending again cannot make a second one.
      async send({ key, to, title, text }) {
        const file = join(outbox, `${key}.json`)
        const chat = 'user' in to ? to.user : to.chat
        await mkdir(outbox, { recursive: true })
        await writeFile(`${file}.part`, `${JSON.stringify({ chat, title, text })}\n`)
        await rename(`${file}.part`, file)
        return key
      },
    })
  },
})
