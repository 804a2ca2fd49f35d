import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { peers } from '../peers/contenders.mjs'
import { closedPort } from '../peers/rig.mjs'

/** A home for OpenClaw's gateway, with no channel and a model that is never called. */
export async function createOpenClaw() {
  const product = peers.openclaw?.product
  if (!product || !existsSync(product.executable))
    throw new Error('Install it first: npm run bench -- --peers openclaw --check')
  const home = mkdtempSync(join(tmpdir(), 'hutch-bench-'))
  const configured = product.configure(home, `http://127.0.0.1:${await closedPort()}/v1`)
  const env = {
    ...configured,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    DO_NOT_TRACK: '1',
  }

  return {
    /** Resolves once its own readiness probe passes. */
    async start() {
      const port = String(await closedPort())
      const words = [
        'gateway',
        '--allow-unconfigured',
        '--bind',
        'loopback',
        '--port',
        port,
        '--token',
        'bench',
      ]
      const child = spawn(process.execPath, [product.executable, ...words], {
        env,
        cwd: home,
        stdio: 'ignore',
      })
      const exited = once(child, 'close')
      const isReady = () =>
        fetch(`http://127.0.0.1:${port}/readyz`).then(
          ({ ok }) => ok,
          () => false,
        )
      while (!(await isReady())) {
        if (child.exitCode !== null) throw new Error(`OpenClaw exited with ${child.exitCode}.`)
        await sleep(50)
      }
      return { end: () => child.kill('SIGTERM') && exited }
    },
    close: () => rmSync(home, { recursive: true, force: true }),
  }
}
