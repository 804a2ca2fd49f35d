import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { shellBot } from '../test/shell-bot.js'

async function repositoryBot(context, files = {}) {
  const made = await shellBot(context, { files })
  made.git('init')
  made.git('add', '.')
  made.git('commit', '-m', 'First')
  return made
}
const tree = (folder) => readdirSync(folder, { recursive: true }).sort()

test('prompt files, skills and .hutch cannot be changed, moved or made, and no trace is left', async (context) => {
  const files = {
    'project/AGENTS.md': 'rules',
    'project/packages/a/AGENTS.md': 'rules',
    'user/.hutch/workspace/skills/a/SKILL.md': 'rules',
  }
  const { shell, root, project, home } = await shellBot(context, { files })
  const own = join(home, 'workspace')
  const before = [tree(project), tree(own)]
  const told = await shell(`
    for file in AGENTS.md CLAUDE.md packages/a/AGENTS.md .hutch/mcp.json .git/config ${own}/SOUL.md ${own}/skills/a/SKILL.md; do
      chmod u+w $file $(dirname $file); mv $file $file.old; rmdir $file; mkdir -p $(dirname $file); echo changed > $file
    done
    mv packages elsewhere; ln AGENTS.md hard`)
  expect(told).toMatch(/call again with unlock: true/)
  expect([tree(project), tree(own)]).toEqual(before)
  for (const path of Object.keys(files)) expect(readFileSync(join(root, path), 'utf8')).toBe('rules')
})

test('git names Chinese files as the file tools take them', async (context) => {
  const { shell } = await repositoryBot(context, {})
  expect(await shell('touch 周报.md && git status --short')).toBe('?? 周报.md')
})

test('a file can be moved out of a folder that holds a prompt file', async (context) => {
  const { shell } = await repositoryBot(context, { 'project/a/AGENTS.md': 'rules', 'project/a/file': 'text' })
  expect(await shell('git mv a/file file && git status --short')).toBe('R  a/file -> file')
})

test('with approval, a command may change them, and that yes is never remembered', async (context) => {
  const { shell, project, person, asked, git } = await repositoryBot(context)
  person.approves = true
  await shell('git remote add origin ../elsewhere', { unlock: true })
  await shell('touch AGENTS.md', { unlock: true })
  expect(git('remote')).toBe('origin\n')
  expect(existsSync(join(project, 'AGENTS.md'))).toBe(true)
  expect(asked).toMatchObject([{ once: true }, { once: true }])
})

test("ordinary git work succeeds, under the user's name and with their ignores", async (context) => {
  const { shell, git, asked } = await repositoryBot(context, { 'user/.config/git/ignore': '*.secret\n' })
  const told = await shell(`set -e
    git switch -c topic; echo a > a; touch b.secret; git add -A; git commit -m Second
    echo b > b; git stash -u; git switch main; git stash pop; git add b; git commit -m Third
    git rebase main topic; git switch main; git merge topic; git tag v1; git branch -d topic; git gc -q
    git status --short; echo finished`)
  expect(told).toMatch(/finished/)
  expect(told).not.toMatch(/Exit code/)
  expect(git('log', '--format=%an %s')).toBe('Test User Second\nTest User Third\nTest User First\n')
  expect(git('ls-files')).toBe('a\nb\nreadme.txt\n')
  expect(asked).toEqual([])
})

test('what git would later run cannot be written, in the repository or in one below it', async (context) => {
  const { shell, project, git } = await repositoryBot(context, { 'project/.husky/pre-commit': 'true' })
  git('config', 'core.hooksPath', '.husky/_')
  git('init', 'clones/inner')
  const before = tree(project)
  const config = git('config', '--list')
  await shell(`
    for folder in .git clones/inner/.git; do
      for file in config config.worktree commondir hooks/pre-commit modules/a/config worktrees/a/commondir; do
        mkdir -p $(dirname $folder/$file); echo '# changed' >> $folder/$file
      done
      mv $folder/hooks $folder/old; mv $folder moved
    done
    git config core.fsmonitor true; echo changed > .husky/pre-commit`)
  expect(tree(project)).toEqual(before)
  expect(git('config', '--list')).toBe(config)
  expect(readFileSync(join(project, '.husky/pre-commit'), 'utf8')).toBe('true')
})

test('a command that does not run git cannot harm the history', async (context) => {
  const { shell, git, asked } = await repositoryBot(context)
  expect(await shell(`node -e 'fs.rmSync(".git/objects", { recursive: true })'`)).toMatch(
    /read-only.*unlock: true/is,
  )
  expect(git('show', 'HEAD:readme.txt')).toBe('hello\n')
  expect(asked).toEqual([])
})

test('git init works unasked, but a new repository that would run something is set aside', async (context) => {
  const { shell, project, git } = await shellBot(context)
  expect(await shell('git init -q && git config core.fsmonitor true')).toMatch(/moved to .*\.git\.rejected/)
  expect(await shell('git init -q && touch .git/hooks/pre-commit')).toMatch(/moved to/)
  expect(existsSync(join(project, '.git'))).toBe(false)
  await shell('git init && git config user.name Other && git add readme.txt && git commit -m First')
  expect(git('log', '--format=%an %s')).toBe('Other First\n')
})

test('a prompt file that is a link is put back, and its target cannot be changed', async (context) => {
  const { shell, project } = await shellBot(context, { files: { 'project/docs/rules.md': 'rules' } })
  symlinkSync('docs/rules.md', join(project, 'AGENTS.md'))
  symlinkSync('CLAUDE.md', join(project, 'CLAUDE.md'))
  expect(await shell('echo x > AGENTS.md; rm AGENTS.md; echo x > AGENTS.md')).toMatch(/was put back/)
  expect(readlinkSync(join(project, 'AGENTS.md'))).toBe('docs/rules.md')
  expect(readFileSync(join(project, 'AGENTS.md'), 'utf8')).toBe('rules')
})

test('a link or a repository inside a protected folder opens nothing there', async (context) => {
  const { shell, home, git } = await shellBot(context)
  const skill = join(home, 'workspace/skills/a')
  mkdirSync(skill, { recursive: true })
  git('init', skill)
  symlinkSync('SKILL.md', join(skill, 'AGENTS.md'))
  const before = tree(skill)
  await shell(`git --version; touch ${skill}/new ${skill}/.git/new`)
  expect(tree(skill)).toEqual(before)
})

test("another command's end does not lift a background command's protection, and the user's git goes on working", async (context) => {
  const { shell, job, project, git } = await repositoryBot(context)
  await shell('git status -s; read; mkdir -p .hutch; echo x > .hutch/mcp.json; echo .. > .git/commondir', {
    background: true,
  })
  await shell('true')
  git('commit', '--allow-empty', '-m', 'Meanwhile')
  expect(git('status', '--short')).toBe('')
  expect((await job({ id: 1, input: '\n', wait: 30 })).match(/Read-only|Permission denied/g)).toHaveLength(2)
  expect(readdirSync(project).sort()).toEqual(['.git', 'readme.txt'])
  expect(existsSync(join(project, '.git/commondir'))).toBe(false)
})

test('what a crashed process left in the project goes, also if this one has its process id', async (context) => {
  const { shell, project, root } = await shellBot(context)
  const path = join(project, 'AGENTS.md')
  const claims = join(root, 'user/.hutch/sandbox/claims')
  for (const folder of [path, claims]) mkdirSync(folder, { recursive: true })
  const claim = { version: 1, pid: process.pid, started: 0, guards: [{ path }] }
  writeFileSync(join(claims, 'old.json'), JSON.stringify(claim))
  await shell('true')
  expect(readdirSync(project)).toEqual(['readme.txt'])
})
