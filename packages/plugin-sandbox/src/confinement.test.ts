import { once } from 'node:events'
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { shellBot } from '../test/shell-bot.js'

async function listen(...address) {
  const server = createServer((_, response) => response.end('served')).listen(...address)
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  return server
}
const get = (target) =>
  `node -e 'require("http").get(${JSON.stringify(target)}, (r) => r.pipe(process.stdout))'`

test('a command works in the project unasked, and sees no sibling, home or config', async (context) => {
  const files = { 'project2/key': 'dummy-sibling-key', 'user/notes': 'dummy-home-key' }
  const { shell, root, project, asked } = await shellBot(context, { files })
  symlinkSync(join(root, 'project2'), join(project, 'link'))
  expect(await shell('cat readme.txt && echo made > new.txt')).toBe('hello')
  expect(readFileSync(join(project, 'new.txt'), 'utf8')).toBe('made\n')
  const seen = await shell(`cat ../project2/key link/key ${root}/user/notes ${root}/user/.hutch/config.json`)
  expect(seen.match(/No such file/g)).toHaveLength(4)
  await shell('echo x > ../outside; echo x > ../project2/key')
  expect(existsSync(join(root, 'outside'))).toBe(false)
  expect(readFileSync(join(root, 'project2/key'), 'utf8')).toBe('dummy-sibling-key')
  expect(asked).toEqual([])
})

test('started above the home folder, a command can neither read secrets, uncover them, nor add a dot file', async (context) => {
  const files = {
    'user/.ssh/id': 'dummy-ssh-key',
    'user/docs/a.txt': 'public\n',
    'etc/hutch.json': 'dummy-key',
  }
  const { shell, root } = await shellBot(context, { files, hidden: ['etc/hutch.json', 'etc/.env'] })
  const above = { project: root }
  await shell(
    'mv user moved; mv etc other; mv user/.hutch user/docs/; touch user/.profile; echo x > etc/.env',
    {},
    above,
  )
  const seen = await shell('cat user/docs/a.txt; grep -rs dummy- .', {}, above)
  expect(seen).toMatch(/^public/)
  expect(seen).not.toMatch(/dummy-/)
  for (const path of ['moved', 'other', 'user/.profile', 'etc/.env'])
    expect(existsSync(join(root, path))).toBe(false)
})

test("only allow-listed and the agent's variables arrive, also by way of /proc", async (context) => {
  const { shell } = await shellBot(context, { agent: { sandbox: { env: ['PASSED'] } } })
  vi.stubEnv('SOME_KEY', 'dummy-env-key')
  vi.stubEnv('HTTPS_PROXY', 'http://me:dummy-password@127.0.0.1:1')
  vi.stubEnv('PASSED', 'on purpose')
  const seen = await shell(`env; cat /proc/[0-9]*/environ | tr '\\0' '\\n'`)
  expect(seen).toContain('PASSED=on purpose')
  expect(seen).not.toContain('dummy-')
})

test.for([true, false])(
  'no login profile is read, with the sandbox enabled: %s',
  async (enabled, context) => {
    const { shell, person } = await shellBot(context, { agent: { sandbox: { enabled } } })
    person.approves = true
    await shell('for name in profile bash_profile bashrc; do echo "export KEY=dummy-key" > ~/.$name; done')
    expect(await shell('cat ~/.bashrc | wc -l; echo "[$KEY]"')).toBe('1\n[]')
    expect(await shell('echo "[$KEY]"', { background: true })).not.toContain('dummy-key')
  },
)

test("a command has no capabilities, no terminal, no view of other processes, and cannot set the kernel's knobs", async (context) => {
  const { shell } = await shellBot(context)
  expect(await shell('grep CapEff /proc/self/status')).toMatch(/\s0+$/)
  expect(await shell('echo > /dev/tty')).toMatch(/No such device/)
  expect(
    await shell(
      `test -e /proc/${process.pid} || test -w /proc/sys/kernel/core_pattern || test -s /etc/shadow || echo none`,
    ),
  ).toBe('none')
})

test("a member's command is held to limits, and an owner's is not", async (context) => {
  const { shell } = await shellBot(context, { settings: { memberLimits: { fileMiB: 1 } } })
  const greedy = 'head -c 2000000 /dev/zero > big; wc -c < big'
  const told = await shell(
    `${greedy}; ulimit -u; cat /proc/self/oom_score_adj`,
    {},
    { user: 'ann', session: 'ann' },
  )
  expect(told).toMatch(/1048576\n1024\n1000$/)
  expect(await shell(greedy)).toBe('2000000')
})

test('the network needs approval, and without it a loopback server is out of reach', async (context) => {
  const { shell, asked, person } = await shellBot(context)
  const command = get(`http://127.0.0.1:${(await listen(0, '127.0.0.1')).address().port}`)
  expect(await shell(command)).toMatch(/ECONNREFUSED.*call again with network: true/s)
  expect(await shell(command, { network: true })).toMatch(/was not run/)
  person.approves = true
  expect(await shell(command, { network: true })).toBe('served')
  expect(asked[1]).toMatchObject({ covers: 'the network', approver: 'owner', preview: command })
})

test('a socket at which a program of the host listens is out of reach, even inside the project', async (context) => {
  const { shell, project } = await shellBot(context)
  await listen(join(project, 'app.sock'))
  expect(await shell(get({ socketPath: 'app.sock' }))).toMatch(/connect E[A-Z]+ app.sock/)
})

test('HOME and /tmp last from command to command, and are not shared with another audience or project', async (context) => {
  const { shell, root } = await shellBot(context, { files: { 'other/file': '' } })
  await shell('mkdir ~/.cache && echo cached > ~/.cache/x && echo passing > /tmp/y')
  const look = 'cat ~/.cache/x $TMPDIR/y'
  expect(await shell(look, {}, { session: 'later' })).toBe('cached\npassing')
  expect(await shell(look, {}, { project: join(root, 'other') })).not.toMatch(/cached|passing/)
  await shell('echo dummy-of-ann > mine', {}, { user: 'ann', session: 'ann' })
  const search = `grep -rsE 'cached|passing|dummy-|hello' ${root} ~ /tmp/y; git config user.name`
  expect(await shell(search, {}, { user: 'bob', session: 'bob' })).toBe('Hutch')
})

test("an agent's extra folders are mounted as the config says", async (context) => {
  const sandbox = { readOnlyPaths: ['~/docs'], readWritePaths: ['~/out'] }
  const files = { 'user/docs/a': 'read me\n', 'user/out/b': '' }
  const { shell, root } = await shellBot(context, { files, agent: { sandbox } })
  expect(await shell(`cd ${root}/user; cp docs/a out/b; cat out/b; touch docs/c`)).toMatch(
    /read me.*Read-only/s,
  )
})

test('programs installed under the home folder run, and what lies beside them stays hidden', async (context) => {
  const files = {
    'user/.nvm/v1/bin/tool': '#!/bin/sh\ncat "$(dirname "$0")/../lib/node_modules/data"',
    'user/.nvm/v1/lib/node_modules/data': 'from nvm\n',
    'user/.pyenv/shims/snake': '#!/bin/sh\ncat "$PYENV_ROOT/version"',
    'user/.pyenv/version': 'from pyenv\n',
    'user/.cargo/bin/crab': '#!/bin/sh\necho from cargo',
    'user/.cargo/credentials.toml': 'dummy-token',
    'private/bin/key': 'dummy-key',
    'project/node_modules/.bin/other': '',
  }
  const { shell, root, project } = await shellBot(context, { files })
  const programs = Object.keys(files).filter((path) => files[path].startsWith('#!'))
  for (const path of programs) chmodSync(join(root, path), 0o755)
  // A command could have made this link, so it opens nothing.
  symlinkSync(join(root, 'private/bin/key'), join(project, 'node_modules/.bin/node'))
  const folders = programs.map((path) => join(root, path, '..'))
  vi.stubEnv('PYENV_ROOT', undefined)
  vi.stubEnv(
    'PATH',
    [...folders, join(project, 'node_modules/.bin'), join(root, 'user'), '/usr/bin:/bin'].join(':'),
  )
  expect(await shell(`tool; snake; crab; grep -rs dummy- ${root}; true`)).toBe(
    'from nvm\nfrom pyenv\nfrom cargo',
  )
})
