// The built `hutch ui` on a copy of a new or a heavy home, for the benchmarks of the server and of the console.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { createClient } from '@hutch/client'
import { fakeOpenAI } from '@hutch/testing/openai'
import { fillHome, heavy, light } from '../heavy-home.mjs'

const binary = fileURLToPath(new URL('../../packages/cli/bin/hutch.js', import.meta.url))
const token = 'a-token-for-the-benchmark'
const cpuPlugin = `export default {
  name: 'cpu',
  setup: (ctx) => ctx.action({ name: 'cpu', description: 'CPU time', run: () => process.cpuUsage() }),
}`

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '5' }, only: { type: 'string' }, home: { type: 'string' } },
})
if (!positionals[0]) throw new Error('Name a folder to keep the heavy home in.')
const kept = join(resolve(positionals[0]), 'heavy')

/** What the command line asks for. */
export const asked = {
  runs: Number(values.runs),
  only: new RegExp(values.only ?? ''),
  homes: ['new', 'heavy'].filter((kind) => (values.home ?? kind) === kind),
}

/** Writes `count` small files. @param {string} folder @param {number} count @param {(index: number) => string} pathOf */
export function writeFiles(folder, count, pathOf = (index) => `${index}.txt`) {
  for (let index = 0; index < count; index++) {
    const file = join(folder, pathOf(index))
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, `File ${index}`)
  }
}

/** @param {string} kind */
async function makeHome(kind) {
  const home = mkdtempSync(join(tmpdir(), 'hutch-bench-'))
  if (kind === 'new') await fillHome(home, light)
  else {
    if (!existsSync(kept)) {
      console.error(`Making ${kept}…`)
      rmSync(`${kept}.partial`, { recursive: true, force: true })
      await fillHome(`${kept}.partial`, heavy)
      renameSync(`${kept}.partial`, kept)
    }
    cpSync(kept, home, { recursive: true })
  }
  return home
}

/** Serves a home whose model follows `script`. @param {string} kind @param {import('@hutch/testing').Cue} script */
export async function serveHome(kind, script) {
  const home = await makeHome(kind)
  // A request with no tools is memory's classifier, or a summary.
  const model = await fakeOpenAI(
    (request, stream) => (request.tools.length > 0 ? script(request, stream) : '{"memories":[]}'),
    { record: false },
  )
  const plugins = { server: { token, maxBodyBytes: 2 ** 28 }, './cpu.mjs': {} }
  const config = JSON.stringify({ providers: { openai: model.settings }, plugins })
  writeFileSync(join(home, 'config.json'), config, { mode: 0o600 })
  writeFileSync(join(home, 'cpu.mjs'), cpuPlugin)
  const server = spawn(process.execPath, [...process.execArgv, binary, 'ui', '--no-open', '--port', '0'], {
    env: { PATH: process.env.PATH, HOME: home, HUTCH_HOME: home },
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  const ended = once(server, 'close')
  let output = ''
  while (!output.includes('#login=')) {
    if (server.exitCode !== null) throw new Error('`hutch ui` did not start. Run `npm run build` first.')
    output += await Promise.race([once(server.stdout, 'data'), ended])
  }
  const link = String(output.match(/http\S+#login=\S+/))
  const client = createClient({ url: new URL(link).origin, token })

  return {
    home,
    link,
    client,
    /** The milliseconds of CPU that the server has used. */
    async cpu() {
      const { user, system } = /** @type {NodeJS.CpuUsage} */ (await client.call('cpu'))
      return (user + system) / 1000
    },
    async close() {
      server.kill()
      await Promise.all([ended, model.close()])
      rmSync(home, { recursive: true, force: true })
    },
  }
}

/** Prints a row for each name, with each home's figures side by side. @param {string[]} columns @param {Map<string, number[]>} rows */
export function printFigures(columns, rows) {
  const line = (/** @type {string} */ name, /** @type {(string | number)[]} */ cells) =>
    console.log(name.padEnd(46) + cells.map((cell) => String(cell).padStart(12)).join(''))
  line(
    'Milliseconds',
    asked.homes.flatMap((kind) => columns.map((column) => `${kind} ${column}`.trim())),
  )
  for (const [name, cells] of rows) line(name, cells.map(Math.round))
}
