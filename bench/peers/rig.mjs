import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { node24, onNode24 } from '../../scripts/node-24.mjs'

/** @typedef {Awaited<ReturnType<typeof startRig>>} Rig */

/** What every measurement needs: the fake model, scratch folders, and a way to run a contender. */
export async function startRig() {
  const node = node24()
  const scratch = mkdtempSync(join(tmpdir(), 'hutch-bench-'))
  process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))
  const server = spawn(node, [join(import.meta.dirname, 'fake-model.mjs')], {
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const origin = `http://127.0.0.1:${Number(await once(server.stdout, 'data'))}`
  // Nothing is inherited, so no real key, proxy or tracing setting reaches a contender.
  const quiet = {
    PATH: onNode24().PATH,
    TMPDIR: scratch,
    DO_NOT_TRACK: '1',
    MASTRA_TELEMETRY_DISABLED: '1',
    OPENAI_AGENTS_DISABLE_TRACING: '1',
    LANGSMITH_TRACING: 'false',
  }
  return {
    baseURL: `${origin}/v1`,
    folder: () => mkdtempSync(join(scratch, 'run-')),
    /**
     * Runs Node 24 to its end.
     * @param {string[]} args
     * @param {{ cwd?: string, env?: NodeJS.ProcessEnv }} [options]
     */
    node(args, { cwd = scratch, env } = {}) {
      const start = performance.now()
      const result = spawnSync(node, args, {
        cwd,
        env: { ...quiet, HOME: scratch, ...env },
        stdio: ['ignore', 'pipe', 'pipe'],
        encoding: 'utf8',
        timeout: 300_000,
      })
      return { ...result, wallMs: performance.now() - start }
    },
    /** The requests that the model got since the last call. */
    async requests() {
      const response = await fetch(`${origin}/requests`, { headers: { connection: 'close' } })
      return /** @type {{ bytes: number, tools: number }[]} */ (await response.json())
    },
    stop: () => server.stdin.end(),
  }
}

/** A loopback port that was ours a moment ago, and is now closed. */
export async function closedPort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
  await once(server.close(), 'close')
  return port
}

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b)
  const middle = sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1)
  return middle.reduce((sum, value) => sum + value) / middle.length
}
