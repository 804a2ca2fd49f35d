import { call, refresh } from './actions.js'
import { toast } from './kit/toasts.js'
import { t } from './preferences.js'

const pollMs = 200
const patienceMs = 10_000

const instance = async () => (await call<{ instance: string }>('protocol.hello')).instance

/** Runs an action that changes the config, and waits a while for the bot to load it. */
export async function configure(action: string, input: object) {
  const before = await instance()
  const { changed = true } = await call<{ changed?: boolean }>(action, input)
  const deadline = Date.now() + patienceMs
  while (changed && (await instance().catch(() => before)) === before) {
    if (Date.now() > deadline) {
      toast(
        t(
          'Saved, but not in use yet. If that stays so, restart Hutch.',
          '已保存，但尚未生效。如果一直如此，请重启 Hutch。',
        ),
        true,
      )
      break
    }
    await new Promise((resolve) => setTimeout(resolve, pollMs))
  }
  await refresh()
}
