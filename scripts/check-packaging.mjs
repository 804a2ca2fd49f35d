// Installs the committed Hutch in each way that its users do, outside the checkout, and runs the main job in each.
// With --compile, every install compiles the SQLite addon itself, as on a machine with no prebuilt one.
import assert from 'node:assert/strict'
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  copyFileSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { environment, run, tool } from './commands.mjs'
import { compile, install, provideSqlite } from './steps.mjs'
import { readManifest, root, workspaces } from './workspaces.mjs'

install()
compile()
provideSqlite()
const { call } = await import('@hutch/testing')
const { fakeOpenAI } = await import('@hutch/testing/openai')

const scratch = mkdtempSync(join(tmpdir(), 'hutch-packaging-'))
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))

/** A new folder with these files. @param {Record<string, string>} files */
function folderWith(files = {}) {
  const folder = mkdtempSync(join(scratch, 'folder-'))
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text)
  return folder
}

/** Offers the checkout's addon to its installer as a prebuilt one, which saves a minute an install. */
function prebuiltAddon() {
  const from = join(root, 'node_modules/better-sqlite3')
  const addon = 'build/Release/better_sqlite3.node'
  if (process.argv.includes('--compile') || !existsSync(join(from, addon))) return {}
  const folder = folderWith()
  const target = `node-v${process.versions.modules}-${process.platform}-${process.arch}`
  run('tar', [
    '-czf',
    join(folder, `better-sqlite3-v${readManifest(from).version}-${target}.tar.gz`),
    '-C',
    from,
    addon,
  ])
  return { npm_config_better_sqlite3_local_prebuilds: folder }
}

/** No model key, and nothing that the npm which started this check knows about the checkout. */
const stranger = {
  ...Object.fromEntries(
    Object.entries(environment).filter(
      ([name]) => !/^(HUTCH_|OPENAI_|INIT_CWD$|npm_(?!config_))|_API_KEY$/.test(name),
    ),
  ),
  PATH: process.env.PATH?.split(':')
    .filter((folder) => !folder.includes('node_modules/.bin'))
    .join(':'),
  npm_config_prefer_offline: 'true',
  ...prebuiltAddon(),
}

/**
 * Runs a command as a user would, and gives its stdout.
 * @param {string} cwd
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} [env]
 */
async function exec(cwd, [program = '', ...args], env) {
  const running = promisify(execFile)(program, args, {
    cwd,
    env: { ...stranger, ...env },
    maxBuffer: 2 ** 26,
  })
  running.child.stdin?.end()
  return (await running).stdout
}

/**
 * Runs `job` with a key for a strict fake of OpenAI that follows `script`, and gives the fake's requests.
 * @param {import('@hutch/testing').Script} script
 * @param {(env: NodeJS.ProcessEnv) => Promise<void>} job
 */
async function withModel(script, job) {
  const fake = await fakeOpenAI(script)
  const { apiKey, baseURL, defaultModel } = fake.settings
  try {
    await job({
      HUTCH_HOME: folderWith(),
      OPENAI_API_KEY: apiKey,
      OPENAI_BASE_URL: baseURL,
      OPENAI_MODEL: defaultModel,
    })
    assert.deepEqual(fake.refusals, [])
    return fake.requests
  } finally {
    await fake.close()
  }
}

/** The model reads and writes real files, answers, and the session is resumed. @param {string[]} agent */
async function mainJob(...agent) {
  const project = folderWith({ 'notes.txt': 'The picnic is on Friday.' })
  const script = [
    call('read_file', { path: 'notes.txt' }),
    call('write_file', { path: 'day.txt', content: 'Friday' }),
    'It is on Friday.',
    'You asked about the picnic.',
  ]
  const requests = await withModel(script, async (env) => {
    const first = JSON.parse(await exec(project, [...agent, '--json', '-m', 'When is the picnic?'], env))
    assert.equal(first.text, 'It is on Friday.')
    const second = await exec(project, [...agent, '--resume', first.session, '-m', 'What did I ask?'], env)
    assert.equal(second.trim(), 'You asked about the picnic.')
  })
  assert.equal(readFileSync(join(project, 'day.txt'), 'utf8'), 'Friday')
  assert.match(JSON.stringify(requests.at(-1)?.messages), /The picnic is on Friday\./)
}

/** The console's page, and the script that it names, are served. @param {string} link */
async function consoleLoads(link) {
  const page = await (await fetch(link)).text()
  const script = await fetch(new URL(page.match(/src="(.+?\.js)"/)?.[1] ?? assert.fail(page), link))
  assert.match(await script.text(), /What shall we work on/)
}

/** Runs a command that prints the console's link, and checks what is behind it. @param {string} cwd @param {string[]} command */
async function servesConsole(cwd, [program = '', ...args]) {
  const env = { ...stranger, HUTCH_HOME: folderWith() }
  const server = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] })
  const closed = once(server, 'close')
  try {
    const [link] = await Promise.race([once(server.stdout, 'data'), closed])
    await consoleLoads(String(link).trim())
  } finally {
    server.kill()
    await closed
  }
}

const ui = ['ui', '--no-open', '--port', '0']

async function freshClone() {
  const clone = folderWith()
  await exec(clone, ['git', 'clone', '--quiet', root, '.'])
  await exec(clone, ['git', 'checkout', '--quiet', '-B', 'main'])
  return clone
}

/** What can be imported from an installed package. @param {string} folder */
function entryPoints(folder) {
  const { name, exports = {} } = readManifest(folder)
  const subfolders = readdirSync(join(folder, 'dist')).filter((sub) =>
    existsSync(join(folder, 'dist', sub, 'index.js')),
  )
  return Object.keys(exports)
    .filter((entry) => !entry.endsWith('.json'))
    .flatMap((entry) => (entry === './*' ? subfolders.map((sub) => `${name}/${sub}`) : name + entry.slice(1)))
}

const head = run('git', ['rev-parse', 'HEAD'], { stdio: 'pipe' }).trim()
const gitUrl = `git+${pathToFileURL(resolve(root))}#${head}`
const newProject = () => folderWith({ 'package.json': '{ "private": true, "type": "module" }' })
const hutchIn = (/** @type {string} */ project) => join(project, 'node_modules/.bin/hutch')
const tarballFolder = folderWith()
const tarballs = () => readdirSync(tarballFolder).map((name) => join(tarballFolder, name))
const library = newProject()
const strictly = '--noEmit --checkJs --strict --module nodenext --target es2023 --types node'.split(' ')

/** In order: later checks use the tarballs. @type {Record<string, () => Promise<void>>} */
const checks = {
  async 'npm start plays the tour and does the main job on a fresh clone'() {
    const start = ['npm', '--prefix', await freshClone(), '--silent', 'start', '--']
    assert.match(await exec(folderWith(), start, { HUTCH_HOME: folderWith() }), /scripted/)
    await mainJob(...start)
  },

  async 'an install from git does the main job, and serves the console'() {
    const project = newProject()
    await exec(project, ['npm', 'install', gitUrl])
    await mainJob(hutchIn(project), 'agent')
    await servesConsole(project, [hutchIn(project), ...ui])
  },

  // `npm install --global git+…` can't work: npm leaks global mode into the step that builds the clone.
  async 'a global install of a tarball packed from git does the main job'() {
    const prefix = folderWith()
    const [{ filename }] = JSON.parse(await exec(prefix, ['npm', 'pack', '--json', gitUrl]))
    await exec(prefix, ['npm', 'install', '--global', '--prefix', prefix, `./${filename}`])
    await mainJob(join(prefix, 'bin/hutch'), 'agent')
  },

  async 'npm pack --workspaces gives built tarballs, each with its README and the licence'() {
    const clone = await freshClone()
    await exec(clone, ['npm', 'pack', '--workspaces', '--pack-destination', tarballFolder])
    assert.equal(tarballs().length, workspaces(clone).length)
    for (const tarball of tarballs()) {
      const files = await exec(clone, ['tar', '-tzf', tarball])
      for (const file of [/^package\/README\.md$/m, /^package\/LICENSE$/m, /^package\/dist\/.+\.js$/m]) {
        assert.match(files, file, `${tarball} has no ${file}`)
      }
      assert.doesNotMatch(files, /\.test\.|\.tsbuildinfo/, `${tarball} has tests or build records`)
    }
  },

  async 'publint is clean'() {
    assert.notEqual(tarballs().length, 0)
    const { publint } = await import('publint')
    for (const path of tarballs()) {
      const { messages } = await publint({
        level: 'suggestion',
        pack: { tarball: new Uint8Array(readFileSync(path)).buffer },
      })
      assert.deepEqual(messages, [], `${path}: ${JSON.stringify(messages)}`)
    }
  },

  async 'an install from the tarballs does the main job, and every entry point loads'() {
    const { devDependencies } = readManifest(root)
    await exec(library, [
      'npm',
      'install',
      ...tarballs(),
      'zod@4',
      `@types/node@${devDependencies?.['@types/node']}`,
    ])
    await mainJob(hutchIn(library), 'agent')
    const imports = readdirSync(join(library, 'node_modules/@hutch'))
      .flatMap((name) => entryPoints(join(library, 'node_modules/@hutch', name)))
      // Most of these need vitest.
      .filter((specifier) => !specifier.startsWith('@hutch/testing/'))
      .map((specifier) => `import '${specifier}'`)
    await exec(library, ['node', '--input-type=module', '--eval', imports.join('\n')])
  },

  async 'the tarballs serve the console, from the command and from a bot of your own'() {
    await servesConsole(library, [hutchIn(library), ...ui])
    const bot = `import { createBot } from '@hutch/core'
      import webConsole from '@hutch/plugin-console'
      import server from '@hutch/plugin-server'
      const bot = await createBot({ plugins: [server({ port: 0 }), webConsole()] })
      console.log(await bot.service('server').loginLink())`
    await servesConsole(library, ['node', '--input-type=module', '--eval', bot])
  },

  async "a plugin author's types compile, with one plugin's types in view at a time"() {
    const inline = `import { createBot } from '@hutch/core'
      await createBot({ plugins: [{ name: 'plain', setup: (ctx) => ctx.prompt('Be brief.') }] })`
    for (const name of ['access', 'gateway', 'sandbox', 'server', 'skills', 'workspace']) {
      writeFileSync(join(library, 'types.ts'), `import type {} from '@hutch/plugin-${name}'\n${inline}`)
      await exec(library, [tool('tsc'), ...strictly, 'types.ts'])
    }
  },

  async 'the library example type-checks and runs against the tarballs'() {
    copyFileSync(join(root, 'examples/custom-bot/bot.mjs'), join(library, 'bot.mjs'))
    await exec(library, [tool('tsc'), ...strictly, 'bot.mjs'])
    const script = [call('days_between', { from: '2030-01-01', to: '2030-02-12' }), 'Six weeks.']
    const requests = await withModel(script, async (env) => {
      assert.match(await exec(library, ['node', 'bot.mjs', 'How long?'], env), /Six weeks\./)
    })
    assert.equal(requests.at(-1)?.messages.at(-1)?.text, '42')
  },

  async 'changeset version gives one version below 1.0, with ranges that resolve'() {
    const clone = await freshClone()
    const before = readManifest(join(clone, 'packages/core')).version
    symlinkSync(join(root, 'node_modules'), join(clone, 'node_modules'))
    await exec(clone, [tool('changeset'), 'version'])
    rmSync(join(clone, 'node_modules'))
    const versions = [...new Set(workspaces(clone).map((folder) => readManifest(folder).version))]
    assert.match(versions.join(), before === '0.0.0' ? /^0\.1\.0$/ : /^0\.\d+\.\d+$/)
    // Offline, a range that no longer admits its workspace has nowhere else to resolve.
    await exec(clone, ['npm', 'install', '--package-lock-only', '--ignore-scripts', '--offline'])
    await exec(clone, ['npm', 'ls', '--package-lock-only', '--workspaces'])
  },
}

let failed = 0
for (const [name, check] of Object.entries(checks)) {
  const start = Date.now()
  try {
    await check()
    console.log(`✓ ${name} (${Math.round((Date.now() - start) / 1000)} s)`)
  } catch (error) {
    failed++
    const { message, stdout = '' } = /** @type {Error & { stdout?: string }} */ (error)
    console.log(`✗ ${name}\n${message}\n${stdout}`)
  }
}
console.log(`Packaging: ${Object.keys(checks).length - failed} passed, ${failed} failed`)
process.exitCode = failed ? 1 : 0
