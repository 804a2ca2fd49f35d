import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { loadConfig } from '@hutch/config'
import { createBot } from '@hutch/core'
import { catalogue as starter } from '@hutch/starter'
import { tempFolder } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'
import { job, tokkibotConfig, tokkibotHome } from '../test/tokkibot-home.js'

const catalogue = { ...starter, import: { kind: 'starter', load: () => import('./index.js') } }

/** Each call has a bot of its own, as each command has. */
function hutchHome(files = {}, env = {}) {
  const home = tempFolder(files)
  async function call(action, input) {
    const bot = await createBot(await loadConfig({ home, catalogue, env }))
    return bot.call(action, input).finally(() => bot.close())
  }
  const read = (path) => readFileSync(join(home, path), 'utf8')
  async function bring(dir, options) {
    const { items } = await call('import', { dir, ...options })
    return Object.fromEntries(items.map(({ kind, name, ...item }) => [`${kind} ${name}`, item]))
  }
  return { home, call, read, bring, config: () => JSON.parse(read('config.json')) }
}

const snapshot = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((path) => [path, statSync(join(folder, path))])
    .map(([path, { mtimeMs, ctimeMs, size }]) => [path, mtimeMs, ctimeMs, size])
const statuses = (items) => new Set(Object.values(items).map(({ status }) => status))
const said = (text) => ({ notes: expect.arrayContaining([expect.stringContaining(text)]) })

test('the config comes over with its secrets in .env, and the report says what did not', async () => {
  const { bring, config, read, home } = hutchHome()
  const items = await bring(tempFolder(tokkibotHome()))
  expect(config()).toEqual({
    providers: {
      moonshot: {
        apiKey: `\${MOONSHOT_API_KEY}`,
        baseURL: 'http://127.0.0.1:9/v1',
        defaultModel: 'kimi',
        windowLimit: 64000,
      },
      deepseek: { apiKey: `\${DEEPSEEK_API_KEY}`, defaultModel: 'deepseek-reasoner', enableThinking: true },
    },
    channels: [
      {
        name: 'lark',
        account: {
          default: {
            appId: 'cli_0123456789abcdef',
            appSecret: `\${LARK_APP_SECRET}`,
            domain: 'http://127.0.0.1:9',
          },
        },
      },
    ],
    agents: tokkibotConfig().agents.toReversed(),
    plugins: { context: { offloadPercent: 80, summarisePercent: 55 } },
  })
  expect(read('.env')).toBe('MOONSHOT_API_KEY=dummy-moonshot\nLARK_APP_SECRET=dummy-lark\n')
  expect(statSync(join(home, '.env')).mode & 0o077).toBe(0)
  expect(JSON.stringify(items)).not.toContain('dummy-')
  expect(items).toMatchObject({
    'provider moonshot': said('toolCallCompressThreshold'),
    'provider deepseek': said('DEEPSEEK_API_KEY is not set'),
    'provider openai': { status: 'skipped', ...said('no key') },
    'file workspace/sessions': { status: 'skipped' },
    'file logs': { status: 'skipped' },
  })
})

test('jobs keep their schedule, zone, agent, destination and state', async () => {
  const { bring, call } = hutchHome()
  await bring(tempFolder(tokkibotHome()))
  const local = Intl.DateTimeFormat().resolvedOptions().timeZone
  expect(await call('cron.list')).toMatchObject([
    { name: 'hourly', expr: '@every 1h', enabled: false, nextRun: null, agent: 'analyst' },
    { name: 'midnight', expr: '@daily', tz: local, once: true, agent: 'main', prompt: 'Do midnight.' },
    {
      name: '日报',
      tz: 'Asia/Shanghai',
      nextRun: expect.stringContaining('T01:00'),
      channel: 'lark:default',
      to: 'oc_team',
    },
  ])
})

test('prompt files, memory, skills and servers are in use afterwards, and the source is untouched', async () => {
  const source = tempFolder(tokkibotHome())
  const before = snapshot(source)
  const { bring, call, home, read } = hutchHome()
  await bring(source)
  const { system } = await call('agent.prompt')
  for (const text of [
    `Notes go in ${home}/workspace/notes`,
    'You are Tokki',
    'Likes green tea',
    'weather: Forecasts',
  ])
    expect(system).toContain(text)
  expect(system).not.toContain('{{')
  expect(read('workspace-analyst/AGENTS.md')).toBe('Count twice.')
  expect(read('workspace/notes/todo.txt')).toBe('Buy tea')
  expect(JSON.parse(read('mcp.json')).mcpServers).toEqual({
    files: { command: 'no-such-server', args: ['--root', '/srv'], env: { TOKEN: `\${FILES_TOKEN}` } },
    remote: { url: 'http://127.0.0.1:9/mcp', headers: { Authorization: `Bearer \${API_TOKEN}` } },
  })
  expect(snapshot(source)).toEqual(before)
})

test('a dry run writes nothing and reports what the real one then does, and a second run has nothing to do', async () => {
  const source = tempFolder(tokkibotHome())
  const { bring, call, home, read } = hutchHome()
  const dry = await bring(source, { dryRun: true })
  expect(
    ['config.json', '.env', 'mcp.json', 'skills', 'workspace'].filter((name) => existsSync(join(home, name))),
  ).toEqual([])
  expect(await call('cron.list')).toEqual([])
  expect(await bring(source)).toEqual(dry)
  const written = ['config.json', '.env', 'mcp.json'].map(read)
  expect(statuses(await bring(source, { force: true }))).toEqual(new Set(['present', 'skipped']))
  expect(['config.json', '.env', 'mcp.json'].map(read)).toEqual(written)
})

test('what Hutch already has stays, unless the import is forced', async () => {
  const source = tempFolder(tokkibotHome())
  const ours = {
    'config.json': `{ // mine\n"providers": { "moonshot": { "apiKey": "\${MOONSHOT_API_KEY}" } }, "agents": [{ "name": "main", "locale": "zh" }] }`,
    '.env': 'MOONSHOT_API_KEY=mine\n',
    'mcp.json': '{ "mcpServers": { "files": { "command": "mine" } } }',
    'skills/weather/SKILL.md': 'Mine',
    'workspace/AGENTS.md': 'Mine',
  }
  const { bring, call, read } = hutchHome(ours)
  await call('cron.add', { name: 'midnight', expr: '@weekly', prompt: 'Mine' })
  const clashes = [
    'provider moonshot',
    'server files',
    'skill weather',
    'file workspace/AGENTS.md',
    'job midnight',
  ]
  const prompt = async () => (await call('cron.list')).find(({ name }) => name === 'midnight').prompt

  const kept = await bring(source)
  expect(clashes.map((name) => kept[name].status)).toEqual(clashes.map(() => 'kept'))
  expect([read('skills/weather/SKILL.md'), read('workspace/AGENTS.md'), await prompt()]).toEqual([
    'Mine',
    'Mine',
    'Mine',
  ])
  expect(read('config.json')).toMatch(/\/\/ mine.*"locale": "zh".*"model": "kimi"/s)
  expect(read('config.json')).not.toContain('baseURL')

  const forced = await bring(source, { force: true })
  expect(clashes.map((name) => forced[name].status)).toEqual(clashes.map(() => 'replaced'))
  expect(await prompt()).toBe('Do midnight.')
  expect(read('mcp.json')).not.toContain('mine')
  expect(read('.env')).toMatch(/^MOONSHOT_API_KEY=mine\n.*MOONSHOT_API_KEY_2=dummy-moonshot/s)
})

test('a broken part is skipped with its reason, and the rest comes over', async () => {
  const config = tokkibotConfig()
  config.channels[0].account.default.appId = 'your-app-id'
  config.providers.deepseek.baseURL = 'nowhere'
  config.providers.moonshot.compactThresholdPercentage = 'n/a'
  config.agents.push({ name: 'my bot' })
  const source = tempFolder({
    ...tokkibotHome(),
    'config.json': JSON.stringify(config),
    'mcp.json': '{ "mcpServers": { "a": {}, "b": { "command": "x", "deniedTools": "rm" } } }',
    ...job('bad', { cron_expr: '61 * * * *' }),
    ...job('a:b', { cron_expr: '@hourly' }),
    'crons/torn/meta.json': '{ "name": ',
  })
  symlinkSync(join(source, 'config.json'), join(source, 'workspace/USER.md'))
  const { bring, read, call } = hutchHome({}, { DEEPSEEK_API_KEY: 'dummy' })
  const skipped = (text) => ({ status: 'skipped', ...said(text) })
  expect(await bring(source)).toMatchObject({
    'channel lark:default': skipped('App ID'),
    'provider deepseek': skipped('URL'),
    'agent analyst': skipped('no provider "deepseek"'),
    'agent main': { status: 'imported', ...said('binding is left out') },
    'agent my bot': skipped('needs a name'),
    'setting plugins.context': skipped('offloadPercent'),
    'server a': skipped('command or a url'),
    'server b': skipped('deniedTools'),
    'file workspace/USER.md': skipped('link'),
    'job bad': skipped('61'),
    'job torn': skipped('meta.json:1'),
    'job hourly': skipped('no agent "analyst"'),
    'job a:b': { status: 'imported', ...said('"a-b"') },
    'job 日报': { status: 'imported', ...said('not set up yet') },
  })
  expect(read('.env')).not.toContain('dummy-lark')
  expect((await call('cron.list')).at(-1)).toMatchObject({ name: '日报', to: 'oc_team' })
})

test('nothing is written through a link into the source', async () => {
  const source = tempFolder(tokkibotHome())
  const before = snapshot(source)
  const { bring, home } = hutchHome()
  symlinkSync(join(source, 'workspace'), join(home, 'workspace'))
  expect((await bring(source, { force: true }))['file workspace/AGENTS.md'].status).toBe('skipped')
  expect(snapshot(source)).toEqual(before)
})

test('the wrong folder, or a config that does not parse, is refused before anything is written', async () => {
  const { bring, home } = hutchHome({ 'mcp.json': '{}' })
  await expect(bring(tempFolder())).rejects.toThrow('not a Tokkibot home')
  await expect(bring(home)).rejects.toThrow("Hutch's own home")
  await expect(bring(tempFolder({ 'config.yaml': '' }))).rejects.toThrow('early Tokkibot')
  await expect(bring(tempFolder({ ...tokkibotHome(), 'config.json': '{\n"a" 1}' }))).rejects.toThrow(
    'config.json:2',
  )
  expect(existsSync(join(home, 'skills'))).toBe(false)
})

test('a server that is switched off, or whose tools are limited, comes over as it was', async () => {
  const limited = { command: 'x', allowedTools: [], deniedTools: ['rm'] }
  const mcpServers = { limited, off: { url: 'https://example.com/mcp', enabled: false } }
  const source = tempFolder({ ...tokkibotHome(), 'mcp.json': JSON.stringify({ mcpServers }) })
  const { bring, read } = hutchHome({}, { DEEPSEEK_API_KEY: 'dummy' })
  await bring(source)
  expect(JSON.parse(read('mcp.json')).mcpServers).toEqual({
    limited,
    off: { url: 'https://example.com/mcp', disabled: true },
  })
  expect(await bring(source)).toMatchObject({ 'server off': { status: 'present' } })
})

test('a job that was typed by hand reaches its chat, and one with no chat says so', async () => {
  const { bring, call } = hutchHome()
  const items = await bring(
    tempFolder({
      'config.json': JSON.stringify(tokkibotConfig()),
      ...job('typed', { cron_expr: '@daily', deliver: true, deliver_channel: ' Lark', deliver_to: 'oc_a ' }),
      'crons/typed/prompt.md': 'One.\rTwo.',
      ...job('unaimed', { cron_expr: '@daily', deliver: true }),
    }),
  )
  expect((await call('cron.list'))[0]).toMatchObject({
    channel: 'lark:default',
    to: 'oc_a',
    prompt: 'One.\nTwo.',
  })
  expect(items['job unaimed']).toMatchObject(said('names no chat'))
})
