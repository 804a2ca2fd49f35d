import { lstatSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { run } from '../../scripts/commands.mjs'
import { onNode24 } from '../../scripts/node-24.mjs'
import { closedPort, median } from './rig.mjs'
import { replyChunks } from './script.mjs'

/** @import { Contender, Product } from './contenders.mjs' */
/** @import { Figure } from './report.mjs' */
/** @import { Rig } from './rig.mjs' */

const table = 'Whole products'
const chunks = 20

/**
 * Gives the product a new home and project, and returns a function that sends it one message.
 * @param {Rig} rig
 * @param {Product} product
 */
function setUp(rig, product, baseURL = rig.baseURL) {
  const home = rig.folder()
  const cwd = rig.folder()
  const configured = product.configure(home, baseURL)
  return () => {
    const log = join(rig.folder(), 'usage')
    writeFileSync(log, '')
    const NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, 'report-usage.cjs'))}`
    const env = { ...configured, HOME: home, BENCH_USAGE: log, NODE_OPTIONS }
    const result = rig.node([product.executable, ...product.oneMessage(`Please answer. chunks=${chunks}`)], {
      cwd,
      env,
    })
    /** @type {NodeJS.ResourceUsage[]} */
    const processes = readFileSync(log, 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
    const cpuMs = processes.reduce((sum, used) => sum + used.userCPUTime + used.systemCPUTime, 0) / 1000
    return { ...result, cpuMs, peakMiB: Math.max(...processes.map((used) => used.maxRSS)) / 1024 }
  }
}

/**
 * One message from start to exit. An untimed first run makes the product's home and caches.
 * @param {Rig} rig
 * @param {(Contender & { product: Product })[]} contenders
 * @param {number} runs
 * @returns {Promise<Figure[]>}
 */
async function message(rig, contenders, runs) {
  const samples = contenders.map(({ product }) => ({
    name: product.name,
    send: setUp(rig, product),
    results:
      /** @type {{ wallMs: number, cpuMs: number, peakMiB: number, bytes: number, tools: number }[]} */ ([]),
  }))
  const ending = replyChunks({ chunks, history: 0, steps: 0, tools: 0 }).slice(1).join('')
  await rig.requests()
  // These are short and noisy, so they get more runs than the libraries.
  for (let round = 0; round <= runs * 3; round++) {
    for (const { name, send, results } of samples) {
      const result = send()
      const [first] = await rig.requests()
      if (
        result.status !== 0 ||
        !first ||
        !result.stdout.includes(`${first.tools} tools, 0 steps.${ending}`)
      ) {
        throw new Error(`${name} gave a wrong reply:\n${result.stdout}${result.stderr}`)
      }
      results.push({ ...result, ...first })
    }
  }
  return samples.flatMap(({ name, results: [first, ...timed] }) => {
    const middle = (/** @type {'wallMs' | 'cpuMs' | 'peakMiB'} */ key) =>
      median(timed.map((result) => result[key]))
    return [
      { measure: 'message', title: 'One message, wall', unit: 'ms', value: middle('wallMs') },
      { measure: 'messageCpu', title: 'CPU', unit: 'ms', value: middle('cpuMs') },
      { measure: 'messagePeak', title: 'Peak', unit: 'MiB', value: middle('peakMiB') },
      { measure: 'request', title: 'First request', unit: 'B', value: first?.bytes ?? Number.NaN },
      { measure: 'tools', title: 'Offering', unit: 'tools', value: first?.tools ?? Number.NaN },
    ].map((figure) => ({ table, name, ...figure }))
  })
}

/** The time to give up on a closed port. @type {typeof message} */
async function refused(rig, contenders) {
  const port = await closedPort()
  return contenders.map(({ product }) => {
    const { stdout, stderr, wallMs } = setUp(rig, product, `http://127.0.0.1:${port}/v1`)()
    if (!/connect|refused/i.test(stdout + stderr)) {
      throw new Error(`${product.name} did not report the refused connection:\n${stdout}${stderr}`)
    }
    return {
      table,
      name: product.name,
      measure: 'refused',
      title: 'Refused connection',
      unit: 's',
      value: wallMs / 1000,
    }
  })
}

/** Installs the command's tarball as a user would. Node 24 needs no addon, so none is compiled. @param {Rig} rig */
function installHutch(rig) {
  const folder = rig.folder()
  run(
    'npm',
    ['pack', '--silent', '--ignore-scripts', '--workspace', '@hutch/cli', '--pack-destination', folder],
    { stdio: 'pipe' },
  )
  const tarballs = readdirSync(folder).map((name) => `./${name}`)
  writeFileSync(join(folder, 'package.json'), '{}')
  run('npm', ['install', '--silent', '--ignore-scripts', ...tarballs], { cwd: folder, env: onNode24() })
  return folder
}

/** The disk space of the product with all its dependencies. @type {typeof message} */
async function size(rig, contenders) {
  return contenders.map(({ product, folder }) => {
    const modules = join(folder ? join(import.meta.dirname, folder) : installHutch(rig), 'node_modules')
    const files = readdirSync(modules, { recursive: true, encoding: 'utf8' })
    const bytes = files.reduce((sum, file) => sum + lstatSync(join(modules, file)).blocks * 512, 0)
    return {
      table,
      name: product.name,
      measure: 'size',
      title: 'Install',
      unit: 'MiB',
      value: bytes / 2 ** 20,
    }
  })
}

/** What is measured of whole products. @type {Record<string, typeof message>} */
export const productWorkloads = { message, refused, size }
