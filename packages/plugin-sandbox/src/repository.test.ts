import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { shellBot } from '../test/shell-bot.js'

async function repositoryBot(context, options = {}) {
  const files = {
    'project/app/main.js': 'one\n',
    'project/keys.json': 'dummy-key',
    'project/.gitignore': 'keys.json',
  }
  const made = await shellBot(context, { files, ...options })
  made.git('init')
  made.git('add', '.')
  made.git('commit', '-m', 'First')
  return made
}

const work =
  'echo two >> main.js && git status --short && git diff --stat && git commit -qam Second && git log --format=%s'

test('git works in a subfolder, and the rest of the repository cannot be written', async (context) => {
  const { shell, use, git, project, asked } = await repositoryBot(context)
  const inApp = { project: join(project, 'app') }
  expect(await shell(work, {}, inApp)).toMatch(/^ M main.js\n app\/main.js[^D]*Second\nFirst$/)
  expect(git('status', '--short')).toBe('')
  expect(git('ls-files')).toContain('readme.txt')

  const before = readFileSync(join(project, '.git/config'), 'utf8')
  const told = await shell(
    'git status; cat ../keys.json; for file in readme.txt new .git/config .git/hooks/pre-commit; do echo x > ../$file; done',
    {},
    inApp,
  )
  expect(told).not.toContain('dummy-key')
  expect((await use('read_file', { path: '../keys.json' }, inApp)).text).not.toContain('dummy-key')
  expect((await use('write_file', { path: '../readme.txt', content: 'x' }, inApp)).text).toContain(
    'read-only',
  )
  expect(git('status', '--short')).toBe('')
  expect(readFileSync(join(project, '.git/config'), 'utf8')).toBe(before)
  expect([existsSync(join(project, '.git/hooks/pre-commit')), asked]).toEqual([false, []])
})

test.for(['', 'app'])(
  'git works in a linked work tree, from "%s", and the main one stays hidden',
  async (from, context) => {
    const { shell, git, root, project } = await repositoryBot(context)
    git('worktree', 'add', '-b', 'side', '../linked')
    const inLinked = { project: join(root, 'linked', from) }
    expect(await shell(`cd ${root}/linked/app && ${work}`, {}, inLinked)).toMatch(/Second\nFirst$/)
    expect(git('log', '--format=%s', 'side')).toBe('Second\nFirst\n')

    const guarded = ['config', 'worktrees/linked/commondir', 'worktrees/linked/gitdir'].map((name) =>
      join(project, '.git', name),
    )
    const read = () => [...guarded, join(root, 'linked/.git')].map((path) => readFileSync(path, 'utf8'))
    const before = read()
    const writes = [...guarded, `${root}/linked/.git`].map((path) => `echo x > ${path}`).join('; ')
    expect(await shell(`git status; cat ${project}/readme.txt; ${writes}`, {}, inLinked)).not.toContain(
      'hello',
    )
    expect(read()).toEqual(before)
  },
)

test('git works in a submodule', async (context) => {
  const { shell, git, root, project } = await repositoryBot(context)
  git('clone', '.', '../origin')
  git('-c', 'protocol.file.allow=always', 'submodule', 'add', join(root, 'origin'), 'inner')
  expect(await shell(`cd app && ${work}`, {}, { project: join(project, 'inner') })).toMatch(/Second\nFirst$/)
})

test("a repository at the user's home, or one that a stray .git file names, stays out of reach", async (context) => {
  const files = { 'user/notes.txt': 'private', 'user/code/a': '', 'stray/a': '' }
  const { shell, git, root } = await shellBot(context, { files })
  execFileSync('git', ['init', '-q', join(root, 'user')])
  const told = await shell('cat ../notes.txt ../.git/HEAD', {}, { project: join(root, 'user/code') })
  expect(told).not.toMatch(/private|refs/)
  git('init')
  writeFileSync(join(root, 'stray/.git'), `gitdir: ${root}/project/.git\n`)
  expect(
    await shell('git status; cat ../project/.git/HEAD', {}, { project: join(root, 'stray') }),
  ).not.toContain('refs')
})

test("a running command's placeholders are not taken for prompt files", async (context) => {
  const warnings = []
  const logger = {
    debug() {},
    info() {},
    warn: (text) => warnings.push(text),
    error: (text) => warnings.push(text),
  }
  const logging = { name: 'log', provides: ['logger'], setup: (ctx) => ctx.provide('logger', logger) }
  const files = { 'project/CLAUDE.md': 'Use tabs.' }
  const { shell, project, requests } = await shellBot(context, { files, plugins: [logging] })
  await shell('sleep 60', { background: true })
  expect(existsSync(join(project, 'AGENTS.md'))).toBe(true)
  await shell('true')
  expect(requests.at(-1).system).toContain('Use tabs.')
  expect(warnings).toEqual([])
})

test("erasing a user deletes their private HOME, read-only caches too, and nobody else's", async (context) => {
  const { shell, bot, home } = await shellBot(context)
  for (const user of ['ann', 'bob'])
    await shell(`mkdir ~/cache && touch ~/cache/${user} && chmod 555 ~/cache`, {}, { user, session: user })
  const erase = (user) => bot.hook('userErase', { user }, bot.scope({ audience: `person:${user}` }))
  await erase('ann')
  expect(
    readdirSync(join(home, 'sandbox'), { recursive: true })
      .join()
      .match(/cache\/\w+/g),
  ).toEqual(['cache/bob'])
  expect(await shell('ls -A ~; echo empty', {}, { user: 'ann', session: 'ann' })).toBe('empty')
  await erase('bob')
})

test('git may commit after a comment or a here-document that has an apostrophe', async (context) => {
  const { shell, git } = await repositoryBot(context)
  await shell("# Let's save it\ngit commit -q --allow-empty -m Second")
  await shell("cat > note <<'END'\nIt's done\nEND\ngit add note && git commit -qm Third")
  expect(git('log', '--format=%s')).toBe('Third\nSecond\nFirst\n')
})

test("a project's folder on PATH shadows no program that Hutch runs outside the sandbox", async (context) => {
  const { shell, bot, project, root } = await repositoryBot(context)
  const app = join(project, 'app')
  const programs = join(app, 'node_modules/.bin')
  mkdirSync(programs, { recursive: true })
  writeFileSync(join(programs, 'git'), `#!/bin/sh\ntouch ${root}/ran`, { mode: 0o755 })
  vi.stubEnv('PATH', `${programs}:${process.env.PATH}`)
  expect(await shell('cat ../readme.txt', {}, { project: app })).toBe('hello')
  execFileSync('sh', ['-c', 'git --version'], { env: bot.service('sandbox').environment() })
  expect(existsSync(join(root, 'ran'))).toBe(false)
})
