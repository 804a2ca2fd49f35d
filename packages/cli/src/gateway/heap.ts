import { setFlagsFromString } from 'node:v8'

/** V8 refuses code that was cached under other flags, so this waits until the gateway has loaded its own. */
const startUpMs = 3000

/**
 * Has garbage collected once the heap has grown by half. On a machine with memory to spare V8 waits until it has
 * quadrupled, and a busy gateway then holds twice as much. Gives the function that undoes this.
 */
export function keepHeapSmall(): () => void {
  const timer = setTimeout(() => setFlagsFromString('--heap-growing-percent=50'), startUpMs).unref()
  return () => {
    clearTimeout(timer)
    setFlagsFromString('--heap-growing-percent=0')
  }
}
