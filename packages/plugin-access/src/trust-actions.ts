import { dirname } from 'node:path'
import { type Caller, HutchError } from '@hutch/core'
import * as z from 'zod'
import type { Setup } from './settings.js'

const trust = () => import('./trust.js')
const input = () =>
  z.strictObject({ name: z.string().optional().describe('Its name, or the end of its path. All by default') })

/** By whole parts, so that `db` is not `other-db`. */
const endsIn = (path: string, name: string) =>
  path === name || [`/${name}`, `#${name}`].some((end) => path.endsWith(end))

function print(items: { path: string; summary: string; trusted: boolean }[]): string {
  const lines = items.map(
    ({ path, summary, trusted }) => `${trusted ? 'trusted  ' : 'untrusted'}  ${path}\n           ${summary}`,
  )
  if (items.some((item) => !item.trusted)) lines.push('Read them first. Then: hutch trust add [NAME]')
  return lines.join('\n') || 'Nothing in this project needs trust.'
}

/** Registers `hutch trust`. */
export function addTrustActions(setup: Setup) {
  /** All of the project's items, or the one that is named. */
  async function choose({ project }: Caller, name?: string) {
    const items = await (await trust()).survey(setup, project)
    if (!name) return items
    const chosen = items.filter(({ path }) => [path, dirname(path)].some((whole) => endsIn(whole, name)))
    if (chosen.length === 1) return chosen
    const problem = `${chosen.length > 0 ? 'Several things here are' : 'Nothing here is'} called "${name}".`
    throw new HutchError('input_invalid', problem, {
      hint: 'Give the end of a path from `hutch trust list`.',
    })
  }

  setup.ctx.action({
    name: 'trust.list',
    description: 'List what in this project runs only once you trust it',
    run: async (_, caller) => (await choose(caller)).map(({ content, ...item }) => item),
    print,
  })

  for (const [verb, trusted, description] of [
    ['add', true, "Trust this project's servers and always-on skills, as they are now"],
    ['remove', false, 'Take that trust back'],
  ] as const) {
    setup.ctx.action({
      name: `trust.${verb}`,
      description,
      input,
      command: { words: ['name'] },
      async run({ name }, caller) {
        const items = await choose(caller, name)
        await (await trust()).setTrust(setup, items, trusted)
        return items.map(({ path, summary }) => ({ path, summary, trusted }))
      },
      print,
    })
  }
}
