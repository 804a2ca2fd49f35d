import access from '@hutch/plugin-access'
import { expect, test } from 'vitest'
import { shellBot } from '../test/shell-bot.js'

/** How each command would be decided. None of them is run. */
async function assessments(context, commands, args = {}, options = {}) {
  const found = []
  const refuse = (ctx) =>
    ctx.guard('toolPermission', (permission) => found.push(permission) > 0 && 'Not now.')
  const { shell } = await shellBot(context, { plugins: [{ name: 'refuse', setup: refuse }] })
  for (const command of commands) await shell(command, args, options)
  expect(found).toHaveLength(commands.length)
  return found
}
const commandsOf = (found, matches) => found.filter(matches).map(({ args }) => args.command)

test('plainly destructive commands ask, however they are dressed', async (context) => {
  const commands = [
    ...['rm -rf src', 'rm -fR .', '/bin/rm --recursive a', 'rm *', 'rm -rf dist src', 'rm -r /tmp/a/../b'],
    ...['cd a && rm -r b', 'true\nrm -r b', 'A=1 sudo \\rm -r b', 'ls | xargs rm -rf', 'echo "$(rm -r b)"'],
    ...["# Let's tidy\nrm -r b", "cat > a <<'END'\nIt's done\nEND\nrm -r b", 'bash <<END\nrm -r b\nEND'],
    ...["echo $'\\'' && rm -r b", 'echo a#b \\ # ; rm -r b', 'echo "1 << a"\nrm -r b'],
    ...['bash -lc "rm -r b"', 'for a in b; do rm -r $a; done', 'find . -delete', 'find . -exec rm {} +'],
    ...['git reset --hard', 'git -C a clean -fdx', 'git checkout -- .', 'git restore a', 'git push -f'],
    ...[
      'git push origin +main',
      'git branch -D a',
      'git stash clear',
      'sqlite3 a.db "DROP TABLE a"',
      'shred a',
    ],
  ]
  const found = await assessments(context, commands)
  expect(commandsOf(found, ({ ask, once }) => !ask || !once)).toEqual([])
})

test('everyday commands do not ask', async (context) => {
  const commands = [
    ...[
      'rm a.txt',
      'rm -f a.txt',
      'rm -rf node_modules dist',
      'rm -rf /tmp/work 2>/dev/null',
      'grep -r "rm -rf" .',
    ],
    ...['git commit -m "Stop using rm -rf; git reset --hard"', 'git checkout -b a', 'git restore --staged a'],
    ...['git reset HEAD~', 'git clean -n', 'npm test 2>&1 | tail', 'find . -name a', 'ls # not rm -r; rm -r'],
  ]
  expect(commandsOf(await assessments(context, commands), ({ ask }) => ask)).toEqual([])
})

test('a yes to the network covers plain commands, and never compound or destructive ones', async (context) => {
  const plain = ['npm install', 'git fetch 2>&1\n', "echo 'a; b | $(c)'"]
  const others = [
    'echo a; echo b',
    'echo a && b',
    'a | b',
    'a\nb',
    'a `b`',
    'a "$(b)"',
    'a > b',
    'a &',
    "a # it's\nb # it's",
    'sh -c a',
    'git push --force',
  ]
  const found = await assessments(context, [...plain, ...others], { network: true })
  expect(commandsOf(found, ({ covers, once }) => covers === 'the network' && !once)).toEqual(plain)
  expect(commandsOf(found, ({ once }) => once)).toEqual(others)
})

test('the reason comes in the language of the chat', async (context) => {
  const [{ reason }] = await assessments(context, ['rm -r a'], { network: true }, { locale: 'zh' })
  expect(reason).toMatch(/删除.*网络/)
})

test('where the folder is too large for a checkpoint, commands ask', async (context) => {
  const { shell, asked, bot } = await shellBot(context)
  bot.service('workspace').checkpoint = async () => ({ covered: false, reason: 'Too large to undo.' })
  expect(await shell('ls')).toMatch(/was not run/)
  expect(asked).toMatchObject([{ reason: 'Too large to undo.', covers: 'commands that cannot be undone' }])
})

test('the network can be granted for a session, and the grant reaches no other session', async (context) => {
  const { shell, asked, person } = await shellBot(context, { plugins: [access()] })
  person.approves = { approved: true, remember: 'session' }
  await shell('echo first', { network: true })
  person.approves = false
  expect(await shell('echo second', { network: true })).toBe('second')
  expect(asked).toHaveLength(1)
  expect(await shell('echo a; echo b', { network: true })).toMatch(/was not run/)
  expect(await shell('echo third', { network: true }, { session: 'other' })).toMatch(/was not run/)
})
