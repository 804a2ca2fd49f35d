import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { call } from '@hutch/testing'
import { testHutch } from '@hutch/testing/binary'
import { tempFolder } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'
import { withModel } from '../installation.fixture.js'

const stateOf = async (hutch, name) =>
  (await hutch.json('plugin list')).find((plugin) => plugin.name === name)?.state

test('a starter plugin is switched off and on', async () => {
  const hutch = testHutch({ env: { npm_config_offline: 'true' } })
  await hutch.json('plugin remove sandbox')
  expect(await stateOf(hutch, 'sandbox')).toBe('off')
  expect((await hutch.run('sandbox list')).stderr).toContain('hutch plugin add sandbox')
  await hutch.json('plugin add sandbox')
  expect(await stateOf(hutch, 'sandbox')).toBe('on')
  for (const slip of ['plugin remove sandbx', 'plugin add sandbx'])
    expect((await hutch.run(slip)).stderr).toContain('Did you mean "sandbox"?')
})

test('a package is installed without running its scripts, borrows core, and is uninstalled', async () => {
  const manifest = {
    name: 'hutch-plugin-pets',
    version: '1.0.0',
    type: 'module',
    exports: './index.js',
    peerDependencies: { '@hutch/core': '^0.0.0' },
    scripts: { postinstall: 'exit 1' },
  }
  const source = `import { definePlugin } from '@hutch/core'
  import * as z from 'zod'
  export default definePlugin({ name: 'pets', config: z.strictObject({ pet: z.string() }),
    setup: (ctx, { pet }) => ctx.tool({ name: 'pet', description: 'Pet', effect: 'read', run: () => pet }) })`
  const { hutch, model } = await withModel([call('pet'), 'Done'], {
    project: { 'package/package.json': JSON.stringify(manifest), 'package/index.js': source },
    env: { npm_config_offline: 'true' },
  })
  execFileSync('tar', ['czf', 'pets.tgz', 'package'], { cwd: hutch.project })
  expect((await hutch.run('plugin add pets.tgz')).stderr).toContain('plugin add hutch-plugin-pets --settings')
  await hutch.json('plugin add hutch-plugin-pets --settings {"pet":"rabbit"}')
  await hutch.run('agent -m Pet')
  expect(model.requests[1].messages.at(-1).text).toBe('rabbit')
  await hutch.json('plugin remove pets')
  expect(await stateOf(hutch, 'hutch-plugin-pets')).toBeUndefined()
  expect(existsSync(join(hutch.home, 'node_modules/hutch-plugin-pets'))).toBe(false)
})

test('a provider that is in use is upgraded by adding it again', async () => {
  const hutch = testHutch({ env: { npm_config_offline: 'true' } })
  const add = (version) => {
    const folder = tempFolder({
      'package/package.json': JSON.stringify({ name: 'hutch-plugin-acme', version, exports: './index.mjs' }),
      'package/index.mjs': `export default { name: 'acme', config: { type: 'object', required: ['apiKey'] },
        setup: (ctx, { name }) => ctx.provider({ name, defaultModel: '${version}' }) }`,
    })
    execFileSync('tar', ['czf', 'acme.tgz', 'package'], { cwd: folder })
    return hutch.run(['plugin', 'add', join(folder, 'acme.tgz')])
  }
  expect((await add('1.0.0')).stderr).toContain('hutch config set providers.NAME')
  await hutch.json('config set providers.acme {"style":"acme","apiKey":"key"}')
  expect(await add('2.0.0')).toMatchObject({ code: 0 })
  expect(await hutch.json('model list')).toEqual([{ provider: 'acme', model: '2.0.0' }])
})

test('removing a plugin whose key an agent has says how to go on', async () => {
  const hutch = testHutch({
    config: { agents: [{ name: 'main', board: 7 }], plugins: { './jira.mjs': {} } },
    home: { 'jira.mjs': `export default { name: 'jira', agentKeys: { board: {} }, setup() {} }` },
  })
  const { stderr } = await hutch.run('plugin remove ./jira.mjs')
  expect(stderr).toMatch(/agents\.main\.board.*\n.*hutch config unset/)
})

test('create refuses a bad name, and a folder that is in use', async () => {
  const hutch = testHutch({ project: { 'taken/a.txt': '' } })
  expect((await hutch.run(['plugin', 'create', "Bob's"])).stderr).toContain('cannot name a package')
  expect((await hutch.run('plugin create taken')).stderr).toContain('is not empty')
})
