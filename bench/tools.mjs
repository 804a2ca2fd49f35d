// Times the commands and tools that need something prepared, on usual inputs and on ones ten or more times as large:
//   node bench/tools.mjs [--home FOLDER] [--runs 3] [--keep] [skills] [mcp] [files] [forecast] [audit] [tools] [documents] [accounts]
// `--home` runs them on a copy of that home, such as the heavy one of commands.mjs. Run `npm run build` first.
// Each figure is of the whole command: its wall time, and its CPU time with that of the children that ended before it.
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs, promisify } from 'node:util'
import { createBot } from '@hutch/core'
import connect from '@hutch/plugin-connect'
import store from '@hutch/plugin-store'
import workspace from '@hutch/plugin-workspace'
import { call, scriptedModel } from '@hutch/testing'
import { fakeOpenAI } from '@hutch/testing/openai'
import { build, transform } from 'esbuild'
import { median } from './peers/rig.mjs'

/** @typedef {import('@hutch/testing').Line} Line */
/** @typedef {{ system: string, messages: readonly { role: string, text: string }[] }} Request */

const limitMs = 300
const { values: flags, positionals: chosen } = parseArgs({
  allowPositionals: true,
  options: { home: { type: 'string' }, runs: { type: 'string', default: '3' }, keep: { type: 'boolean' } },
})
const inCheckout = (/** @type {string} */ path) => fileURLToPath(new URL(`../${path}`, import.meta.url))
const root = realpathSync(mkdtempSync(join(tmpdir(), 'hutch-bench-')))
const home = join(root, 'home')
let project = root

/** @template Item @param {number} length @param {(n: number) => Item} make */
const many = (length, make) => Array.from({ length }, (_, n) => make(n))
const stepOf = (/** @type {Request} */ { messages }) =>
  messages.filter(({ role }) => role === 'assistant').length

/** @type {(request: Request) => Line} */
let play = () => 'Done.'
const model = await fakeOpenAI((request) => play(request), { record: false })
const github = createServer(({ url = '' }, response) => {
  const items = many(Number(/q=(\d+)/.exec(url)?.[1]), (n) => ({
    full_name: `owner/skill${n}`,
    html_url: `https://github.com/owner/skill${n}`,
    description: 'Fills in forms. '.repeat(10),
  }))
  response.end(JSON.stringify({ items }))
})
await once(github.listen(0, '127.0.0.1'), 'listening')

/** Moves to a new project folder with these files. @param {Record<string, string | Uint8Array>} files */
function enter(files = {}) {
  project = mkdtempSync(join(root, 'project-'))
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(project, name)), { recursive: true })
    writeFileSync(join(project, name), content)
  }
}

/** @param {string[]} words */
async function hutch(words) {
  const timed = ['-c', '"$@" </dev/null && times >&2', 'bash', process.execPath]
  const options = {
    env: { PATH: process.env.PATH, HOME: root, HUTCH_HOME: home },
    cwd: project,
    maxBuffer: 2 ** 30,
  }
  const began = performance.now()
  const command = ['--norc', ...timed, inCheckout('packages/cli/bin/hutch.js'), ...words]
  const { stdout, stderr } = await promisify(execFile)('bash', command, options)
  const times = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2)
  const cpu = times.reduce((sum, [, minutes, seconds]) => sum + Number(minutes) * 60 + Number(seconds), 0)
  return { stdout, wall: performance.now() - began, cpu: cpu * 1000 }
}

/**
 * Prints the median of some runs, after checking what each one printed.
 * @param {string} size @param {string} command @param {string} expected
 * @param {{ reads?: boolean, runs?: number, name?: string, before?: () => unknown }} options
 */
async function measure(
  size,
  command,
  expected,
  { reads, runs = Number(flags.runs), name = command, before } = {},
) {
  const results = []
  for (let run = 0; run < runs; run++) {
    await before?.()
    const result = await hutch(command.split(' '))
    if (!result.stdout.includes(expected)) throw new Error(`${name} gave: ${result.stdout.slice(0, 500)}`)
    results.push(result)
  }
  const [wall, cpu] = [median(results.map(({ wall }) => wall)), median(results.map(({ cpu }) => cpu))]
  const missed = reads && Math.min(wall, cpu) > limitMs
  if (missed) process.exitCode = 1
  const figures = [wall, cpu].map((ms) => ms.toFixed(0).padStart(8)).join('')
  console.log(`${name.slice(0, 38).padEnd(40)}${size.padEnd(32)}${figures}${missed ? '  missed' : ''}`)
}

/**
 * One message, whose model takes these steps and then repeats the end of the last result.
 * @param {string} name @param {string} size @param {(Line | ((last: string) => Line))[]} steps @param {string} expected
 * @param {() => unknown} [before]
 */
function measureTool(name, size, steps, expected, before) {
  play = (request) => {
    const [first, last] = [request.messages[0]?.text ?? '', request.messages.at(-1)?.text ?? '']
    const step = first.includes('Begin') && !first.includes('<') ? steps[stepOf(request)] : 'Found.'
    return typeof step === 'function' ? step(last) : (step ?? `${last.slice(0, 300)} ${last.slice(-300)}`)
  }
  return measure(size, 'agent --yes -m Begin', expected, { name, before })
}

async function skills() {
  for (const count of [15, 150])
    await measure(`${count} hits`, `skills search ${count}`, `skill${count - 1}`, { reads: true })
}

async function mcp() {
  const args = [inCheckout('packages/plugin-mcp/test/fake-server.mjs')]
  for (const count of [30, 300, 3000]) {
    const mcpServers = { big: { command: process.execPath, args, env: { MANY: count } } }
    writeFileSync(join(home, 'mcp.json'), JSON.stringify({ mcpServers }))
    await measure(`${count} tools`, 'mcp info big', `report_${count - 1}`, { reads: true })
  }
  rmSync(join(home, 'mcp.json'))
}

async function files() {
  const text = (/** @type {unknown} */ mark) => many(200, (n) => `Line ${n} ${n % 50 ? '' : mark}\n`).join('')
  for (const [turns, changed] of /** @type {const} */ ([
    [200, 20],
    [5000, 2000],
  ])) {
    enter(Object.fromEntries(many(changed, (n) => [`src/${n}.txt`, text(n)])))
    let count = 0
    const writer = scriptedModel(({ messages }) =>
      messages.length > 1
        ? 'Done.'
        : call('write_file', { path: `${count % 20}.txt`, content: text(count++) }),
    )
    const bot = await createBot({ home, plugins: [writer, store(), workspace()] })
    while (count < turns) await bot.send('Go.', { project }).result
    await bot.close()
    play = (request) => (stepOf(request) ? 'Done.' : call('shell', { command: 'sed -i s/Line/Row/ src/*' }))
    const change = () => hutch(['agent', '-m', 'Go.'])
    const size = `${turns} turns, ${changed} files`
    await change()
    await measure(size, 'files diff', '+Row', { reads: true })
    await measure(size, 'files versions 0.txt', 'current', { reads: true })
    await measure(size, 'files undo', 'Restored', { before: change })
    await measure(size, 'files revert 0.txt 2', 'is back', { runs: 1 })
  }
}

async function forecast() {
  const fixture = readFileSync(inCheckout('packages/plugin-forecast/src/model.fixture.ts'), 'utf8')
  const { code } = await transform(fixture, { loader: 'ts' })
  const { answerRequest } = await import(`data:text/javascript,${encodeURIComponent(code)}`)
  play = (request) => JSON.stringify(answerRequest(request))
  for (const [facts, rounds] of [
    [200, 10],
    [5000, 100],
  ]) {
    const fact = (/** @type {number} */ n) =>
      `Firm ${n % 300} agreed on 2031-02-01 to carry cargo for Port ${n}.\n`
    enter({ 'seed.md': many(Number(facts), fact).join('') })
    const size = `${facts} facts, ${rounds} rounds`
    const timed = (
      /** @type {string} */ words,
      /** @type {string} */ expected,
      /** @type {object} */ options,
    ) => measure(size, `forecast ${words} --run out`, expected, { name: `forecast ${words}`, ...options })
    const init = `forecast init --seed seed.md --requirement Cargo? --output out --rounds ${rounds}`
    await measure(size, init, 'Next', { runs: 1, name: 'forecast init' })
    await timed('run', 'report.md', { runs: 1 })
    await timed('followup ask Why?', 'On Why?', { runs: 1 })
    await timed('questionnaire send --question Why?', 'They differ', { runs: 1 })
    await timed('web', 'forecast.html', {})
    await measure(size, 'forecast list', 'Cargo?', { reads: true })
    const expected = {
      status: 'It runs',
      'agents list': 'Tern Line',
      'questionnaire show': 'They differ',
      'graph search cargo': 'CONCERNS',
      'graph export': 'MERGE',
    }
    for (const [words, text] of Object.entries(expected)) await timed(words, text, { reads: true })
  }
}

async function audit() {
  const pathOf = (/** @type {number} */ n) => `src/part${n % 100}/file${n}.js`
  const code = many(60, (n) => `query("SELECT ${n}" + name)\n`).join('')
  const prose = 'Anyone can read the table of users. 任何人都能读取用户表。'.repeat(3)
  for (const [count, perStep] of /** @type {const} */ ([
    [500, 1],
    [20_000, 25],
  ])) {
    enter(Object.fromEntries(many(count, (n) => [pathOf(n), code])))
    let next = 0
    play = (request) => {
      if (stepOf(request) === 10 || !request.system.includes('You are auditing')) return 'Notes.'
      const claims = many(perStep, () => pathOf(next++)).map((file) => ({
        name: 'report_finding',
        args: {
          title: 'Injection',
          severity: 'high',
          file,
          line: 1,
          evidence: 'SELECT 0',
          impact: prose,
          fix: prose,
        },
      }))
      return { calls: [{ name: 'read_file', args: { path: pathOf(next) } }, ...claims] }
    }
    const size = `${count} files, ${perStep * 40} findings`
    await measure(size, 'audit .', `high ${perStep * 40}`, { runs: 1 })
    await measure(size, 'audit issues', 'Injection', { reads: true })
    await measure(size, 'audit report', 'Files not read', { reads: true })
    await measure(size, 'audit reports', 'Findings', { reads: true })
    for (const format of ['json', 'markdown', 'html', 'sarif', 'pdf'])
      await measure(size, `audit export ${format} -o report.${format}`, 'Saved', {
        name: `audit export ${format}`,
      })
    await measureTool('read_file, that PDF', size, [call('read_file', { path: 'report.pdf' })], 'PDF')
  }
}

async function tools() {
  enter()
  await measureTool('no tool', '', ['Hello.'], 'Hello.')
  for (const lines of [2000, 500_000]) {
    const text = many(lines, (n) => `const value${n} = compute(${n}, "文字")\r\n`).join('')
    const before = () => enter({ 'a.ts': text })
    const edit = (/** @type {object} */ args) => [
      call('edit_file', { path: 'a.ts', new_string: 'b\nc', ...args }),
    ]
    const size = `${lines} lines`
    await measureTool('edit_file', size, edit({ old_string: 'value1999 ' }), 'Edited', before)
    await measureTool(
      'edit_file, all',
      size,
      edit({ old_string: 'compute', replace_all: true }),
      'places',
      before,
    )
  }
  enter()
  for (const count of [10, 100]) {
    const todos = many(count, (n) => ({ content: `Step ${n}`, status: 'pending' }))
    await measureTool('todo_write', `${count} items`, [call('todo_write', { todos })], `Step ${count - 1}`)
  }
  const task = call('subagent', { task: 'Look.' })
  const branches = many(3, (n) => ({ label: `way ${n}`, task: 'Try.' }))
  await measureTool('subagent', '1 task', [task], 'Found.')
  await measureTool('subagent', '3 branches', [call('subagent', { task: 'Look.', branches })], 'way 2')
  const calls = many(12, (n) => ({ name: 'subagent', args: { task: `Look at ${n}.` } }))
  await measureTool('subagent', '12 tasks', [{ calls }], 'Found.')
  for (const lines of [5000, 50_000_000]) {
    const start = call('shell', { command: `read; seq ${lines}`, background: true })
    const finish = call('shell_job', { id: 1, input: '\n', wait: 100 })
    const steps = [start, call('find_tools', { query: 'shell_job' }), finish]
    await measureTool('shell_job', `${lines} lines`, steps, 'has ended')
  }
  const args = [inCheckout('packages/plugin-mcp/test/fake-server.mjs')]
  writeFileSync(
    join(home, 'mcp.json'),
    JSON.stringify({ mcpServers: { big: { command: process.execPath, args } } }),
  )
  const load = (/** @type {string} */ last) => call('load_ref', { ref: /load_ref "(.+?)"/.exec(last)?.[1] })
  await measureTool('an MCP tool', '5 characters', [call('big_echo', { text: 'Hello' })], 'Hello')
  await measureTool(
    'an MCP tool, and load_ref',
    '200 KB',
    [call('big_echo', { text: 'x'.repeat(200_000) }), load],
    'xxx',
  )
  await measureTool('an MCP tool, and load_ref', '5 MB', [call('big_echo', { text: 'text' }), load], 'xxx')
  rmSync(join(home, 'mcp.json'))
}

async function documents() {
  enter()
  /** @param {string} extension @param {string} size @param {object} args */
  async function writeAndRead(extension, size, args) {
    const [tool, path] = [`write_${extension}`, `a.${extension}`]
    await measureTool(
      tool,
      size,
      [call('find_tools', { query: tool }), call(tool, { path, ...args })],
      'Wrote',
    )
    await measureTool(`read_file, ${extension}`, size, [call('read_file', { path })], 'It is data')
  }
  for (const count of [200, 5000]) {
    const rows = many(count, (n) => [
      `订单 ${n}`,
      { date: '2030-01-31' },
      ...many(8, (column) => n * column + 0.5),
    ])
    await writeAndRead('xlsx', `${count} rows`, { sheets: [{ name: 'Orders', rows }] })
  }
  for (const count of [20, 400]) {
    const chapter = (/** @type {number} */ n) =>
      `# 第 ${n} 章\n\n${'Sales **rose**. '.repeat(15)}\n\n1. One\n2. Two\n\n`
    await writeAndRead('docx', `${count} chapters`, { markdown: many(count, chapter).join('') })
  }
  await writeAndRead('docx', '2000 numbered lists', { markdown: '1. One\n2. Two\n\nText\n\n'.repeat(2000) })
  for (const count of [20, 300]) {
    const slides = many(count, (n) => ({
      title: `Slide ${n}`,
      bullets: many(5, (point) => `Point ${point}`),
    }))
    await writeAndRead('pptx', `${count} slides`, { slides })
  }
  for (const count of [1000, 500_000]) {
    // 订单 in GB18030, as Excel saves it in China.
    enter({ 'a.csv': Buffer.from(many(count, (n) => `\xb6\xa9\xb5\xa5,${n},12.50\r\n`).join(''), 'latin1') })
    await measureTool('read_file, csv', `${count} rows`, [call('read_file', { path: 'a.csv' })], '订单')
  }
}

/** The fakes of GitHub and Google, which were written for the test runner. @param {(() => void)[]} closers */
async function accountFakes(closers) {
  const outfile = inCheckout('node_modules/.cache/account-fakes.mjs')
  const contents = "export * from './fake-github.js'; export * from './fake-google.js'"
  const runner = join(root, 'runner.mjs')
  writeFileSync(runner, 'export const onTestFinished = (close) => globalThis.closers.push(close)')
  Object.assign(globalThis, { closers })
  const stdin = { contents, resolveDir: inCheckout('packages/plugin-connect/test') }
  await build({
    stdin,
    outfile,
    bundle: true,
    format: 'esm',
    packages: 'external',
    alias: { vitest: runner },
  })
  const { fakeGitHub, fakeGoogle } = await import(outfile)
  return { hub: await fakeGitHub(), google: await fakeGoogle() }
}

async function accounts() {
  enter()
  /** @type {(() => void)[]} */
  const closers = []
  try {
    const { hub, google } = await accountFakes(closers)
    const settings = { github: hub.settings, gmail: google.settings }
    const config = JSON.parse(readFileSync(join(home, 'config.json'), 'utf8'))
    config.plugins.connect = settings
    writeFileSync(join(home, 'config.json'), JSON.stringify(config))
    const bot = await createBot({ home, plugins: [store(), connect(settings)] })
    await bot.call('connect.github', { token: hub.token('ann') })
    const { url } = Object(await bot.call('connect.gmail', { send: true }))
    await bot.call('connect.gmail', { address: google.allow(url, 'ann@example.com') })
    await bot.close()
    const repo = { owner: 'acme', repo: 'vault' }
    for (const count of [30, 3000]) {
      hub.issues.vault = many(count, (n) => ({ title: `问题 ${n} `.repeat(20), by: 'ann' }))
      const list = call('github_read', { tool: 'list_issues', arguments: repo })
      await measureTool('github_read', `${count} issues`, [list], '问题')
    }
    for (const length of [200, 15_000]) {
      const [text, size] = ['字'.repeat(length), `${length} characters`]
      const write = call('github_write', { tool: 'issue_write', arguments: { ...repo, title: text } })
      await measureTool('github_write', size, [write], 'number')
      const send = call('gmail_send', { to: ['bob@example.com'], subject: '周报', text })
      await measureTool('gmail_send', size, [send], 'Sent')
    }
  } finally {
    for (const close of closers) close()
  }
}

try {
  if (flags.home) cpSync(flags.home, home, { recursive: true })
  mkdirSync(home, { recursive: true, mode: 0o700 })
  const githubURL = `http://127.0.0.1:${Object(github.address()).port}`
  const config = {
    providers: { openai: { ...model.settings, windowLimit: 128_000 } },
    plugins: { skills: { githubURL } },
  }
  writeFileSync(join(home, 'config.json'), JSON.stringify(config), { mode: 0o600 })
  await hutch(['agent', '-m', 'Make the caches.'])
  console.log(`${'Milliseconds'.padEnd(72)}    wall     CPU`)
  for (const [name, group] of Object.entries({
    skills,
    mcp,
    files,
    forecast,
    audit,
    tools,
    documents,
    accounts,
  }))
    if (chosen.length === 0 || chosen.includes(name)) await group()
} finally {
  github.close()
  await model.close()
  if (flags.keep) console.log(`Kept ${root}`)
  else rmSync(root, { recursive: true, force: true })
}
