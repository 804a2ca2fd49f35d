// Times every JSON-RPC method over HTTP, and some large inputs, on a new home and on a heavy one:
//   node bench/server.mjs FOLDER [--runs 5] [--only PATTERN] [--home new|heavy]
// The heavy home is kept in FOLDER, so that it is made only once. Run `npm run build` first.
import { join } from 'node:path'
import { median } from './peers/rig.mjs'
import { calls, leftOut, script } from './server/calls.mjs'
import { asked, printFigures, serveHome, writeFiles } from './server/rig.mjs'

/**
 * @typedef {Awaited<ReturnType<typeof serveHome>>} Served
 * Prepares a run, and gives the work to time.
 * @typedef {(name: string) => Promise<() => Promise<unknown>>} Case
 */

const streams = ['turn/events', 'process/output', 'files/watch', 'logs/follow']
const endless = ['files/watch', 'logs/follow']
/** These have the server load its config again, so they come last. */
const reloading = /^(config\/(un)?set|secret\/set|setup\/run)$/

/** @param {Served} served @param {string} method @returns {Case} */
const calling =
  ({ client, home }, method) =>
  async (name) => {
    const given = calls[method] ?? {}
    const { _meta, ...params } = typeof given === 'function' ? await given({ client, home, name }) : given
    if (!streams.includes(method)) return () => client.call(method, params, _meta)
    return async () => {
      for await (const _ of client.stream(method, params)) if (endless.includes(method)) break
    }
  }

/** @param {Served} served @returns {Record<string, Case>} */
function largeCases({ client }) {
  const messages = Array.from({ length: 10_000 }, (_, index) => ({
    role: index % 2 ? 'assistant' : 'user',
    content: `Message ${index}. ${'Some words of a usual length. '.repeat(15)}`,
  }))
  const large = new Blob([Buffer.alloc(100e6)])
  return {
    async 'large: the end of 10,000 messages, cold'(session) {
      await client.call('session/import', { session, messages })
      return () => client.call('session/messages', { session })
    },
    'large: a folder of 20,000 files': async () => () =>
      client.call('files/list', { path: 'flat', limit: 50_000 }),
    'large: an upload of 100 MB': async () => () => client.upload('large', large),
    async 'large: a download of 100 MB'() {
      await client.upload('large', large)
      return () => client.download('large')
    },
    'large: a turn of 10,000 words': async () => async () => {
      for await (const _ of client.stream(
        'turn/events',
        await client.call('turn/start', { text: 'Stream' }),
      ));
    },
  }
}

let count = 0

/** The first run, which may build an index, and the medians of the time and the server's CPU after it. @param {Served} served @param {Case} prepare */
async function measure({ cpu }, prepare) {
  const [times, used] = /** @type {[number[], number[]]} */ ([[], []])
  for (let run = 0; run <= asked.runs; run++) {
    const work = await prepare(`bench-${count++}`)
    const [before, began] = [await cpu(), performance.now()]
    await work()
    times.push(performance.now() - began)
    used.push((await cpu()) - before)
  }
  return [times[0] ?? 0, median(times.slice(1)), median(used.slice(1))]
}

/** Waits until the server has not loaded a changed config for a while. @param {Served} served */
async function settle({ client }) {
  const instance = async () => (await client.call('protocol/hello').catch(() => undefined))?.instance
  for (let before = await instance(); ; ) {
    await new Promise((resolve) => setTimeout(resolve, 1500))
    const now = await instance()
    if (now && now === before) return
    before = now
  }
}

/** @type {Map<string, number[]>} */
const rows = new Map()
/** @type {string[]} */
let methods = []
for (const kind of asked.homes) {
  const served = await serveHome(kind, script)
  try {
    const files = kind === 'heavy' ? 20_000 : 1
    const workspace = join(served.home, 'workspace')
    writeFiles(workspace, files, (index) => `tree/part${index % 40}/module${index % 1000}/${index}.ts`)
    methods = (await served.client.call('protocol/catalog')).map(({ method }) => method)
    const timed = methods.filter((one) => !Object.values(leftOut).some((pattern) => pattern.test(one)))
    const casesOf = (/** @type {boolean} */ reloads) =>
      timed
        .filter((method) => method !== 'cpu' && reloading.test(method) === reloads)
        .map((method) => /** @type {const} */ ([method, calling(served, method)]))
    const cases = [...casesOf(false), ...Object.entries(largeCases(served)), ...casesOf(true)]
    for (const [name, prepare] of cases.filter(([name]) => asked.only.test(name))) {
      if (name.includes('20,000')) writeFiles(join(workspace, 'flat'), 20_000)
      /** @type {Case} */
      const calmly = async (given) => {
        const work = await prepare(given)
        await settle(served)
        return work
      }
      try {
        const figures = await measure(served, reloading.test(name) ? calmly : prepare)
        rows.set(name, [...(rows.get(name) ?? []), ...figures])
      } catch (error) {
        console.error(`${name} failed on the ${kind} home: ${error}`)
        process.exitCode = 1
      }
      if (reloading.test(name)) await settle(served)
    }
  } finally {
    await served.close()
  }
}

const usual = (/** @type {[string, number[]]} */ [, figures]) => Number(figures.at(-2))
printFigures(['first', '', 'CPU'], new Map([...rows].sort((one, other) => usual(other) - usual(one))))
for (const [reason, pattern] of Object.entries(leftOut))
  console.log(
    `\nNot timed, as they ${reason}: ${methods.filter((method) => pattern.test(method)).join(', ')}`,
  )
