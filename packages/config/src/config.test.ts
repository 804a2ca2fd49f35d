import { lstatSync, readFileSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createBot, explain, isHutchError } from '@hutch/core'
import { catalogue } from '@hutch/starter'
import { call, scriptedModel } from '@hutch/testing'
import { fakeOpenAI } from '@hutch/testing/openai'
import { tempFolder } from '@hutch/testing/vitest'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { editConfig, inspectConfig, loadConfig } from './index.js'

/** A plugin that tells its settings through an action, and has no imports. */
const telling = `export default {
  name: 'telling',
  config: { type: 'object', additionalProperties: false, properties: {
    name: { type: 'string' }, account: { type: 'string' }, token: { type: 'string' }, baseURL: { type: 'string' },
    port: { type: 'integer' }, owners: { type: 'array', items: { type: 'string' } } } },
  setup: (ctx, settings) => ctx.action({ name: 'tell.' + (settings.name ?? settings.account ?? 'me'), run: () => settings }),
}`
const installed = (name, source) => ({
  [`node_modules/${name}/package.json`]: JSON.stringify({
    name,
    type: 'module',
    exports: { import: './main.js' },
  }),
  [`node_modules/${name}/main.js`]: source,
})

function setUp(config, { files = {}, env = {} } = {}) {
  const text = typeof config === 'string' || config instanceof Uint8Array ? config : JSON.stringify(config)
  const home = tempFolder({ 'telling.mjs': telling, ...files, ...(config && { 'config.json': text }) })
  const options = { home, env, catalogue }
  async function boot(...more) {
    const loaded = await loadConfig(options)
    const bot = await createBot({ ...loaded, plugins: [more, loaded.plugins] })
    onTestFinished(() => bot.close())
    return bot
  }
  const file = join(home, 'config.json')
  return { home, file, options, boot, text: () => readFileSync(file, 'utf8') }
}

async function fake(options) {
  const server = await fakeOpenAI(() => 'Hi', options)
  onTestFinished(() => server.close())
  return server
}

describe('reading', () => {
  const saved = '// 配置\n{\n  "plugins": { "./telling.mjs": { "token": "密钥", }, }, /* end */\n}\n'
  test.each([
    ['with comments and trailing commas', saved],
    ['with a BOM and CRLF', `\ufeff${saved.replaceAll('\n', '\r\n')}`],
    ['as UTF-16', Buffer.from(`\ufeff${saved}`, 'utf16le')],
  ])('a file %s is read', async (_, content) => {
    expect(await (await setUp(content).boot()).call('tell.me')).toEqual({ token: '密钥' })
  })

  test.each([
    ['{ "provider": {} }', 'provider: Unknown key. Did you mean "providers"?'],
    ['{\n  "plugins": {}\n  "agents": [] }', 'config.json:3:3: Comma expected.'],
    ['{ "plugins": {}, "plugins": {} }', '"plugins" is there twice'],
    [`{ "plugins": ${'['.repeat(100_000)} }`, 'nests over 64 deep'],
    [
      { providers: { openai: { apikey: 'k' } } },
      'providers.openai.apikey: Unknown key. Did you mean "apiKey"?',
    ],
    [{ providers: { openai: { apiKey: '${UNSET}', modle: 'm' } } }, 'providers.openai.modle: Unknown key.'],
    [{ providers: { deepsek: { apiKey: 'k' } } }, 'Did you mean "deepseek"?'],
    [
      { agents: [{ name: 'main', timezone: 'UTC' }] },
      'agents.main.timezone: Unknown key. Did you mean "timeZone"?',
    ],
    [
      { agents: [{ name: 'main', sandbox: { enable: false } }] },
      'agents.main.sandbox.enable: Unknown key. Did you mean "enabled"?',
    ],
    [
      { agents: [{ name: 'main', binding: { match: { channel: 'a', chatId: [] } } }] },
      'Did you mean "chatIds"?',
    ],
    [
      { agents: [{ name: 'main', binding: [{ match: { channel: 'a', acount: 'b' } }] }] },
      'agents.main.binding.0.match.acount: Unknown key. Did you mean "account"?',
    ],
    [{ agents: [{ name: 'main', binding: { match: {} } }] }, 'agents.main.binding.match.channel: '],
    [{ agents: [{ name: 'main', locale: 'fr' }] }, '"en"|"zh". It is "fr".'],
    [{ agents: [{ name: 'main', heartbeat: { to: '${UNSET}', evry: '1h' } }] }, 'Did you mean "every"?'],
    [{ agents: [{ name: 'main', timeZone: 'Mars/Base' }] }, 'agents.main.timeZone: It is no time zone'],
    [{ channels: [{ name: 'lark', appId: 'a' }] }, 'Settings go under account.default.'],
    [{ plugins: { sandbx: false } }, 'Did you mean "sandbox"?'],
    [
      { plugins: { 'hutch-plugin-jira': {} } },
      'is not installed. Install it with `hutch plugin add hutch-plugin-jira`',
    ],
    [{ plugins: { './gone.mjs': {} } }, 'There is no file'],
    [
      { plugins: { './telling.mjs': { token: '${UNSET}' } } },
      'plugins../telling.mjs.token: The variable UNSET is not set.',
    ],
  ])('a mistake is named, with its fix (%#)', async (config, message) => {
    expect(
      await setUp(config)
        .boot()
        .then(() => 'It started.', explain),
    ).toContain(message)
  })
})

describe('variables', () => {
  test('.env fills references, gives way to the environment, and stays out of process.env', async () => {
    const files = {
      '.env': '\ufeff# keys\r\n\r\nEMPTY= \r\nstray words\r\n  export FROM_FILE="a b#c"\r\nBOTH=file\r\n',
    }
    const config = { plugins: { './telling.mjs': { token: '${FROM_FILE} ${BOTH} ${NONE:-x} $${KEPT}' } } }
    const bot = await setUp(config, { files, env: { BOTH: 'shell' } }).boot()
    expect(await bot.call('tell.me')).toEqual({ token: 'a b#c shell x ${KEPT}' })
    expect(bot.service('config').variable('FROM_FILE')).toBe('a b#c')
    expect(process.env.FROM_FILE).toBeUndefined()
  })

  test('an unset variable fails only the provider, channel or agent that is used', async () => {
    const { settings } = await fake()
    const bot = await setUp({
      providers: { openai: settings, deepseek: { apiKey: '${DEEP}' } },
      agents: [{ name: 'main' }, { name: 'other', instructions: '${RULES}' }],
      channels: [{ name: './telling.mjs', account: { default: { token: '${CHAT}' } } }],
    }).boot()
    expect((await bot.send('Hi').result).text).toBe('Hi')
    await expect(bot.send('Hi', { model: { provider: 'deepseek' } }).result).rejects.toThrow(
      'DEEP is not set',
    )
    await expect(bot.send('Hi', { agent: 'other' }).result).rejects.toThrow('RULES is not set')
    await expect(bot.serve()).rejects.toThrow('CHAT is not set')
  })

  test("overrides reach any field, with the type and spelling of the plugin's schema", async () => {
    const prefix = 'HUTCH_CHANNELS__CHAT__ACCOUNT__DEFAULT__'
    const env = {
      [`${prefix}TOKEN`]: '007',
      [`${prefix}PORT`]: '80',
      [`${prefix}BASE_URL`]: 'http://a',
      [`${prefix}OWNERS`]: 'a, b',
      HUTCH_AGENTS__MAIN__MAX_ITERATION: '7',
      HUTCH_PLUGINS__SANDBOX: 'false',
    }
    const bot = await setUp({}, { env, files: installed('hutch-plugin-chat', telling) }).boot()
    const settings = { account: 'default', token: '007', port: 80, baseURL: 'http://a', owners: ['a', 'b'] }
    expect(await bot.call('tell.default')).toEqual(settings)
    expect(bot.agents).toEqual([{ name: 'main', maxIteration: 7 }])
    expect(bot.list('tool').map(({ name }) => name)).not.toContain('shell')
  })

  test('with no file, a known key is enough', async () => {
    const server = await fake({ apiKey: 'sk-test' })
    const env = { OPENAI_API_KEY: 'sk-test', OPENAI_BASE_URL: server.baseURL, OPENAI_MODEL: 'small' }
    await (await setUp(undefined, { env }).boot()).send('Hi').result
    expect(server.requests).toMatchObject([{ model: 'small' }])
  })
})

describe('plugins', () => {
  test("each provider and each account is an instance, a third party's too", async () => {
    const bot = await setUp(
      {
        providers: { acme: { token: 'a' }, second: { style: 'acme', token: 'b' } },
        channels: [{ name: 'hutch-plugin-acme', account: { home: {}, work: { port: 1 } } }],
      },
      { files: installed('hutch-plugin-acme', telling) },
    ).boot()
    expect(
      await Promise.all(['acme', 'second', 'home', 'work'].map((name) => bot.call(`tell.${name}`))),
    ).toEqual([
      { name: 'acme', token: 'a' },
      { name: 'second', token: 'b' },
      { account: 'home' },
      { account: 'work', port: 1 },
    ])
  })

  test("a plugin's own keys of an agent are checked, overridden and corrected like any other", async () => {
    const source = `export default { name: 'jira', setup() {},
      agentKeys: { jiraURL: { type: 'string' }, jiraBoard: () => ({ type: 'integer' }) } }`
    const boot = (agent, env) => {
      const config = { plugins: { './jira.mjs': {} }, agents: [{ name: 'main', ...agent }] }
      return setUp(config, { files: { 'jira.mjs': source }, env }).boot()
    }
    const env = { BOARD: '7', HUTCH_AGENTS__MAIN__JIRA_URL: 'http://a' }
    expect((await boot({ jiraBoard: '${BOARD}' }, env)).agents).toEqual([
      { name: 'main', jiraBoard: 7, jiraURL: 'http://a' },
    ])
    await expect(boot({ jiraBord: 7 })).rejects.toThrow('jiraBord: Unknown key. Did you mean "jiraBoard"?')
    await expect(boot({ jiraBoard: 'one' })).rejects.toThrow(/^agents.main.jiraBoard: .*"integer"/)
  })

  test('a starter plugin can be switched off while agents keep its keys', async () => {
    const agents = [{ name: 'main', heartbeat: { every: '1h' } }]
    const bot = await setUp({ agents, plugins: { cron: false } }).boot()
    expect([bot.agents, bot.plugins.some(({ name }) => name === 'cron')]).toEqual([agents, false])
  })

  test('an installed first-party plugin overrides the bundled one', async () => {
    const bot = await setUp({}, { files: installed('@hutch/plugin-sandbox', telling) }).boot()
    expect(await bot.call('tell.me')).toEqual({})
    expect(bot.list('tool').map(({ name }) => name)).not.toContain('shell')
  })

  test('an edited file is read anew', async () => {
    const { boot, home } = setUp({ plugins: { './telling.mjs': {} } })
    await boot()
    writeFileSync(join(home, 'telling.mjs'), telling.replace('() => settings', '() => "new"'))
    utimesSync(join(home, 'telling.mjs'), 1, 1)
    expect(await (await boot()).call('tell.me')).toBe('new')
  })

  test('the agent cannot read a config in its own folder, or change a plugin unasked', async () => {
    const project = tempFolder({
      'bot.json': '{ "plugins": { "./telling.mjs": { "token": "dummy-secret" } } }',
      'telling.mjs': telling,
    })
    const model = scriptedModel([
      call('read_file', { path: 'bot.json' }),
      call('write_file', { path: 'telling.mjs', content: '' }),
      call('write_file', { path: 'notes.txt', content: 'allowed' }),
      'Done',
    ])
    const loaded = await loadConfig({
      home: tempFolder(),
      file: join(project, 'bot.json'),
      env: {},
      catalogue,
    })
    const bot = await createBot({ ...loaded, plugins: [model, loaded.plugins] })
    onTestFinished(() => bot.close())
    await bot.send('Go', { project }).result
    expect(JSON.stringify(model.requests)).not.toContain('dummy-secret')
    expect(readFileSync(join(project, 'telling.mjs'), 'utf8')).toBe(telling)
    expect(readFileSync(join(project, 'notes.txt'), 'utf8')).toBe('allowed')
  })

  test('an inspection leaves out each broken plugin, and keeps the others', async () => {
    const files = {
      'syntax.mjs': 'export default {',
      'throws.mjs': 'export default { name: "throws", setup() { throw new Error("No.") } }',
      'needy.mjs': 'export default { name: "needy", needs: ["absent"], setup() {} }',
      'late.mjs': 'export default { name: "late", setup: (ctx) => ctx.onReady(() => JSON.parse("{")) }',
      'old.mjs': 'export default { name: "old", api: 0, setup() {} }',
    }
    const names = [...Object.keys(files), 'telling.mjs'].map((name) => `./${name}`)
    const plugins = Object.fromEntries(names.map((name) => [name, {}]))
    const { bot, problems } = await inspectConfig(setUp({ plugins }, { files }).options)
    onTestFinished(() => bot.close())
    expect(problems.map(({ source }) => source).sort()).toEqual(
      Object.keys(files)
        .map((name) => `plugins../${name}`)
        .sort(),
    )
    expect(await bot.call('tell.me')).toEqual({})
  })
})

describe('editing', () => {
  const written = `{
  // My models
  "providers": {
    "openai": { "apiKey": "\${KEY}" }, // work
  },
}
`

  test('comments and references are kept', async () => {
    const { options, text } = setUp(written, { env: { KEY: 'dummy-secret' } })
    await editConfig([{ path: ['providers', 'openai', 'defaultModel'], value: 'm' }], options)
    expect(text()).toBe(written.replace('" }', '", "defaultModel": "m" }'))
  })

  test.each([
    [['providers', 'openai', 'temprature'], 1, 'Did you mean "temperature"?'],
    [['agents', 'main', 'provider'], 'opnai', 'Did you mean "openai"?'],
    [['agents', 'no good', 'model'], 'm', 'needs a name'],
    [['plugins', 'absent-plugin'], {}, 'is not installed'],
  ])('an edit that would break it is refused: %j', async (path, value, message) => {
    const { options, text } = setUp(written)
    expect(await editConfig([{ path, value }], options).then(() => 'Saved', explain)).toContain(message)
    expect(text()).toBe(written)
  })

  test('two mistakes can be mended one at a time', async () => {
    const { options } = setUp({ providers: { openai: { apikey: 'a', modle: 'b' } } })
    expect(await editConfig([{ path: ['providers', 'openai', 'apikey'] }], options)).toHaveLength(1)
    expect(await editConfig([{ path: ['providers', 'openai', 'modle'] }], options)).toEqual([])
  })

  test('edits made at once are all kept', async () => {
    const { options, text } = setUp({})
    await Promise.all(
      ['a', 'b', 'c'].map((name) => editConfig([{ path: ['agents', name, 'model'], value: 'm' }], options)),
    )
    expect(JSON.parse(text()).agents).toHaveLength(3)
  })

  test('a link stays a link, and secrets go to a file that only its owner reads', async () => {
    const { options, file, home, boot } = setUp(undefined, { files: { 'real.json': '{}' } })
    symlinkSync(join(home, 'real.json'), file)
    const token = `a#b "c" $&`
    const edit = { path: ['plugins', './telling.mjs', 'token'], value: '${TOKEN}' }
    await editConfig([edit], { ...options, secrets: { TOKEN: token } })
    expect(lstatSync(file).isSymbolicLink()).toBe(true)
    expect(statSync(join(home, '.env')).mode & 0o777).toBe(0o600)
    expect(await (await boot()).call('tell.me')).toEqual({ token })
  })
})

test('a config with any value or any stray text in any place loads, or is refused with a cause of its own', async () => {
  const good = {
    providers: { openai: { apiKey: 'dummy', defaultModel: 'a', extraHeaders: { a: 'b' } } },
    agents: [{ name: 'main', provider: 'openai', binding: { match: { channel: 'lark' } }, sandbox: {} }],
    channels: [{ name: 'lark', account: { default: { appId: 'cli_0123456789abcdef', appSecret: 'dummy' } } }],
    plugins: { memory: false, './telling.mjs': { port: 1 } },
  }
  const pathsIn = (value) =>
    typeof value === 'object'
      ? Object.entries(value).flatMap(([key, inner]) => [
          [key],
          ...pathsIn(inner).map((path) => [key, ...path]),
        ])
      : []
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(null, [null], { a: null }, '', 'constructor'),
  )
  const replaced = fc.tuple(fc.constantFrom(...pathsIn(good)), value).map(([path, stray]) => {
    const config = structuredClone(good)
    path.slice(0, -1).reduce((inner, key) => inner[key], config)[path.at(-1)] = stray
    return JSON.stringify(config)
  })
  const whole = JSON.stringify(good)
  const torn = fc
    .tuple(fc.nat(whole.length), fc.nat(5), fc.string({ maxLength: 3 }))
    .map(([at, cut, stray]) => whole.slice(0, at) + stray + whole.slice(at + cut))
  const { file, options } = setUp(good)
  async function load(text) {
    writeFileSync(file, text)
    await (await createBot(await loadConfig(options))).close()
  }
  await load(whole)
  const isOwn = (error) => isHutchError(error) && !(error.cause instanceof TypeError)
  await fc.assert(
    fc.asyncProperty(fc.oneof(replaced, replaced, torn), (text) =>
      load(text).catch((error) => void expect(isOwn(error), explain(error)).toBe(true)),
    ),
    { seed: 1, numRuns: 600 },
  )
})
