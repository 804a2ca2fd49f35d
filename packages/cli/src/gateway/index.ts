import { unwatchFile, watchFile } from 'node:fs'
import { secretsFile } from '@hutch/config'
import { isHutchError } from '@hutch/core'
import type { Invocation } from '../invocation.js'
import { keepHeapSmall } from './heap.js'
import { badConfigExit } from './service-files.js'
import { Supervisor } from './supervisor.js'

const watchMs = 500
/** The faults of a config, which no restart would mend. */
const mendedByHand = /^(config_|variable_unset|plugin_(missing|invalid)|service_)/

/** Resolves at the first request to end. A second one ends the process at once, which loses nothing either. */
function endRequested(): Promise<void> {
  let asked = false
  return new Promise((resolve) => {
    for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
      process.on(name, () => {
        if (asked) process.exit(1)
        asked = true
        resolve()
      })
    }
  })
}

/** `hutch gateway`: serves until it is asked to end. */
export async function run(_: unknown, { config }: Invocation): Promise<undefined> {
  const ending = endRequested()
  const supervisor = new Supervisor(config)
  // Polling also sees a file that is replaced, made later, or reached through a link.
  const files = [config.file, secretsFile(config.home)]
  for (const file of files) watchFile(file, { interval: watchMs }, () => supervisor.reload())
  const freeHeap = keepHeapSmall()
  try {
    await supervisor.start()
    await Promise.race([ending, supervisor.lost])
  } catch (error) {
    if (isHutchError(error) && mendedByHand.test(error.code)) process.exitCode = badConfigExit
    throw error
  } finally {
    freeHeap()
    for (const file of files) unwatchFile(file)
    await supervisor.stop()
  }
}
