import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import type { Setting } from './setting.js'

/** Both flags are needed to leave it no tools of its own. */
const claudeCode = ['claude', '-p', '--tools', '', '--strict-mcp-config']

const isInstalled = (program: string) =>
  (process.env.PATH ?? '').split(delimiter).some((folder) => folder && existsSync(join(folder, program)))

/** Makes a desktop agent the model, under the provider `name`. */
export async function desktopStep({ draft, questions, agent, words }: Setting, name: string) {
  draft.set(['agents', agent, 'provider'], name)
  if (draft.written(['providers', name]) !== undefined) return
  const question = { name: 'automatic', text: words.automatic }
  const automatic = isInstalled('claude') && (await questions.confirm(question))
  draft.set(['providers', name], automatic ? { style: 'queue', command: claudeCode } : { style: 'queue' })
  if (!automatic) questions.tell(words.byHand)
}
