import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { runSlash } from '@hutch/commands'
import models from '@hutch/plugin-models'
import { call } from '@hutch/testing'
import { tempFolder } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'
import { skillFile, skillsBot } from '../test/skills-bot.js'

const use = (name, file) => call('use_skill', file ? { name, file } : { name })
const pdf = { 'skills/pdf/SKILL.md': skillFile('pdf', 'Fill forms') }
const many = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `skills/s${n}/SKILL.md`,
      skillFile(`s${n}`, `Handles the paperwork of department${n}, from its first draft to its archive.`),
    ]),
  )

test('the prompt has names and descriptions, and use_skill loads the body and the files', async () => {
  const files = {
    'skills/@owner/pdf-tools/skill.md': skillFile('PDF Forms', 'Fill forms', '', 'Run {baseDir}/fill.sh'),
    'skills/@owner/pdf-tools/references/fields.md': 'The fields',
    'skills/@owner/pdf-tools/.clawhub/origin.json': '{}',
  }
  const script = [use('pdf-forms'), use('pdf-tools', 'references/fields.md'), 'Done.']
  const { say, system, toolResults, home } = await skillsBot(files, { script })
  await say('Go')
  expect(system()).toContain('- PDF Forms: Fill forms')
  expect(system()).not.toContain('fill.sh')
  expect(toolResults()[0]).toContain(`Run ${home}/skills/@owner/pdf-tools/fill.sh`)
  expect(toolResults()[0]).toContain(': references/fields.md\n')
  expect(toolResults()[1]).toBe('The fields')
})

test('the built-in skills and the tool take under 1,000 bytes, and each loads', async () => {
  const names = [
    'code-review',
    'test-generator',
    'data-analysis',
    'documentation-writer',
    'summarize',
    'skill-creator',
  ]
  const { bot, say, toolResults } = await skillsBot(
    {},
    { script: [...names.map((name) => use(name)), 'Done.'], plugins: [models] },
  )
  const { parts, tools } = await bot.call('agent.prompt')
  const own = [...parts, ...tools].filter(({ name }) => name.includes('skill'))
  expect(own).toHaveLength(2)
  expect(own[0].bytes + own[1].bytes).toBeLessThan(1000)
  await say('Go')
  expect(toolResults()).toEqual(names.map((name) => expect.stringMatching(`^<skill name="${name}">[^]{300}`)))
})

test("use_skill reads nothing outside a skill's folder, and none of its dot files", async () => {
  const paths = ['../../.env', '/etc/hostname', 'link', '.env', '.']
  const script = [...paths.map((path) => use('pdf', path)), 'Done.']
  const files = { ...pdf, '.env': 'KEY=hidden', 'skills/pdf/.env': 'KEY=hidden' }
  const { say, home, toolResults } = await skillsBot(files, { script })
  symlinkSync(join(home, '.env'), join(home, 'skills/pdf/link'))
  await say('Go')
  expect(toolResults()).toEqual(paths.map(() => expect.stringContaining('has no file')))
})

test("the keys in a skill's .env are read only in the owner's private chats", async () => {
  const files = { ...pdf, 'skills/pdf/.env': 'KEY=dummy', 'skills/pdf/scripts/.env': 'KEY=dummy' }
  const script = ({ messages }) =>
    messages.length > 1
      ? messages.at(-1).text
      : call('grep', { pattern: 'KEY|Steps', path: `${home}/skills` })
  const { say, home } = await skillsBot(files, { script })
  expect((await say('Go')).text).toContain('KEY=dummy')
  for (const asker of [{ user: 'ann' }, { audience: 'team' }]) {
    const { text } = await say('Go', { ...asker, session: JSON.stringify(asker) })
    expect([text.includes('Steps'), text.includes('dummy')]).toEqual([true, false])
  }
})

test("a project's skills win on a name, and are seen only in its own terminal", async () => {
  const roots = ['.hutch/skills', 'skills', '.claude/skills', '.agents/skills', '.github/skills']
  const project = tempFolder({
    ...Object.fromEntries(
      roots.map((root, n) => [`${root}/p${n}/SKILL.md`, skillFile(`p${n}`, `In ${root}`)]),
    ),
    'skills/pdf/SKILL.md': skillFile('pdf', 'The project way'),
  })
  const { say, system, listed, home } = await skillsBot({
    ...pdf,
    'workspace/skills/w/SKILL.md': skillFile('w', 'Own'),
  })
  await say('Go', { project })
  for (const text of [...roots.map((root) => `In ${root}`), 'pdf: The project way', 'w: Own'])
    expect(system()).toContain(text)
  expect((await listed('pdf', { project })).notes).toEqual([`It hides ${home}/skills/pdf/SKILL.md.`])
  for (const asker of [{ project: tempFolder() }, { project, user: 'ann' }, { project, audience: 'team' }]) {
    await say('Go', { ...asker, session: JSON.stringify(asker) })
    expect(system()).toContain('pdf: Fill forms')
    expect(system()).not.toContain('- p0:')
  }
})

test("a link out of a project is skipped, and the owner's own link is followed", async () => {
  const outside = tempFolder({ 'notes/SKILL.md': 'Private notes' })
  const project = tempFolder({ 'skills/a/keep': '' })
  symlinkSync(join(outside, 'notes/SKILL.md'), join(project, 'skills/a/SKILL.md'))
  symlinkSync(join(outside, 'notes'), join(project, 'skills/b'))
  const { say, system, listed, home } = await skillsBot(pdf)
  await say('Go', { project })
  expect(system()).not.toContain('Private')
  for (const name of ['a', 'b']) expect((await listed(name, { project })).notes[0]).toContain('leads out of')
  symlinkSync(join(outside, 'notes'), join(home, 'skills/notes'))
  symlinkSync(join(home, 'skills'), join(home, 'skills/loop'))
  await say('Go')
  expect(system()).toContain('notes: Private notes')
})

test('two forks with one name are both loaded', async () => {
  const { listed } = await skillsBot({ ...pdf, 'skills/a-fork/SKILL.md': skillFile('pdf', 'Forked') })
  expect((await listed('pdf')).description).toBe('Fill forms')
  expect((await listed('a-fork')).description).toBe('Forked')
})

test('skills come, change and go without a restart', async () => {
  const { say, system, home } = await skillsBot()
  await say('Go')
  mkdirSync(join(home, 'skills/new'), { recursive: true })
  for (const description of ['First words', 'Some other words']) {
    writeFileSync(join(home, 'skills/new/SKILL.md'), skillFile('new', description))
    await say('Go')
    expect(system()).toContain(`new: ${description}`)
  }
  rmSync(join(home, 'skills/new'), { recursive: true })
  await say('Go')
  expect(system()).not.toContain('new:')
})

test('with hundreds, the prompt stays short and the same, matches are offered, and any can be found', async () => {
  const files = {
    ...many(300),
    'skills/z/SKILL.md': skillFile('z', 'Favoured', 'priority: 5'),
    'skills/zh/SKILL.md': skillFile('zh', '填写差旅报销单'),
  }
  const script = ['A.', 'B.', 'C.', use('department299 papers'), use('s299'), 'Done.']
  const { say, requests, lastMessage, toolResults } = await skillsBot(files, { script })
  await say('Do the paperwork of department217')
  expect(lastMessage().attached.skills).toContain('- s217:')
  await say('department217 again')
  expect(lastMessage().attached.skills).toBeUndefined()
  await say('帮我报销')
  expect(lastMessage().attached.skills).toContain('- zh:')
  await say('Go')
  expect(toolResults()).toEqual([
    expect.stringContaining('- s299:'),
    expect.stringContaining('Steps of s299.'),
  ])
  expect(new Set(requests.map(({ system }) => system)).size).toBe(1)
  expect(requests[0].system).toMatch(/use_skill:\n- z: Favoured\n.*301 more are installed/s)
  expect(requests[0].system.length).toBeLessThan(2000)
})

test('always-on skills are in the prompt by priority, as far as there is room', async () => {
  const long = 'word '.repeat(60)
  const files = {
    'skills/a/SKILL.md': skillFile('a', 'A', 'always: true', `Rule A ${long}`),
    'skills/b/SKILL.md': skillFile('b', 'B', 'always_include: yes\npriority: 9', `Rule B ${long}`),
    'skills/c/SKILL.md': skillFile('c', 'C', 'metadata: {"nanobot":{"always":true}}', 'Rule C'),
    'skills/d/SKILL.md': skillFile('d', 'D', 'always: false', 'Rule D'),
  }
  const { say, system, listed } = await skillsBot(files, { settings: { alwaysTokens: 100 } })
  await say('Go')
  expect(system().match(/Rule \w/g)).toEqual(['Rule B', 'Rule C'])
  expect((await listed('a')).notes[0]).toContain('alwaysTokens')
})

test("a project's always-on skill waits for trust, and a change ends the trust", async () => {
  const project = tempFolder({ '.claude/skills/a/SKILL.md': skillFile('a', 'A', 'always: true', 'Rule A') })
  const { bot, say, system, listed } = await skillsBot()
  const { events } = await say('Go', { project })
  expect(system()).not.toContain('Rule A')
  expect(events).toContainEqual(
    expect.objectContaining({ text: expect.stringContaining('hutch trust list') }),
  )
  await bot.call('trust.add', {}, { project })
  await say('Go', { project })
  expect(system()).toContain('Rule A')
  writeFileSync(join(project, '.claude/skills/a/SKILL.md'), skillFile('a', 'A', 'always: true', 'Rule B'))
  await say('Go', { project })
  expect(system()).not.toContain('Rule')
  expect((await listed('a', { project })).notes[0]).toContain('trusted')
})

test('a skill with disable-model-invocation is unknown to the model until a person starts it', async () => {
  const files = {
    'skills/ship/SKILL.md': skillFile('ship', 'Deploy', 'disable-model-invocation: true', 'Ship $ARGUMENTS'),
    'skills/ship/list.md': 'Checklist',
  }
  const script = [use('ship'), use('deploy'), 'No.', 'No.', use('ship', 'list.md'), 'Done.']
  const { say, system, toolResults, lastMessage } = await skillsBot(files, { script })
  await say('Go')
  expect(system()).not.toContain('ship')
  expect(toolResults()).toEqual([
    expect.stringContaining('Only a person'),
    expect.not.stringContaining('ship'),
  ])
  await say('/skill ship v2', { tags: { unattended: true } })
  expect(lastMessage().attached.skill).toBeUndefined()
  await say('/skill ship v2')
  expect(lastMessage()).toMatchObject({ text: 'v2', attached: { skill: expect.stringContaining('Ship v2') } })
  expect(toolResults().at(-1)).toBe('Checklist')
})

test('the model is told what a skill lacks, and a variable counts once commands get it', async () => {
  const files = { 'skills/a/SKILL.md': skillFile('a', 'A', 'requires: { env: [A_KEY, B_KEY] }\nos: [plan9]') }
  const agents = [{ name: 'main', sandbox: { env: { A_KEY: 'set' } } }]
  const { say, toolResults } = await skillsBot(files, { script: [use('a'), 'Done.'], agents })
  await say('Go')
  expect(toolResults()[0]).toContain(
    "Missing here: the variable B_KEY in the agent's sandbox.env; the system plan9.",
  )
})

test('/skill NAME lasts for its session, until /skill off', async () => {
  const { bot, say, system } = await skillsBot(pdf)
  const slash = async (text) => (await runSlash(bot, text, { session: 'test' })).text
  expect(await slash('/skill PDF')).toContain('pdf is on')
  await say('Go')
  expect(system()).toContain('Steps of pdf.')
  expect(await slash('/skill list')).toContain('`pdf` Fill forms (On for this session.)')
  await say('Go', { session: 'other' })
  expect(system()).not.toContain('Steps of pdf.')
  expect(await slash('/skill off')).toBe('Switched off: pdf.')
  await say('Go')
  expect(system()).not.toContain('Steps of pdf.')
  await expect(slash('/skill pdff go')).rejects.toMatchObject({ hint: 'Did you mean "pdf"?' })
})

test.each([
  ['/skill pdf sign "it"\n  --now', 'sign "it"\n  --now', 'Steps of pdf.'],
  ['/review', 'Review the latest changes.', 'code-review'],
  ['/test a.js', 'a.js', 'test-generator'],
  ['/analyze销售数据', '销售数据', 'data-analysis'],
  ['/docs the API', 'the API', 'documentation-writer'],
])('%j starts one turn with its skill', async (typed, task, shown) => {
  const { bot, say, system, lastMessage } = await skillsBot(pdf)
  await say((await runSlash(bot, typed, { session: 'test' })).message)
  expect(lastMessage()).toMatchObject({ text: task, attached: { skill: expect.stringContaining(shown) } })
  await say('Next')
  expect(system() + JSON.stringify(lastMessage())).not.toContain('<skill')
})

test('a member sees skills in their language, and no paths', async () => {
  const { bot, home } = await skillsBot({ ...pdf, 'skills/bad/SKILL.md': '' })
  const slash = async (text) => (await runSlash(bot, text, { user: 'ann', locale: 'zh', session: 'a' })).text
  expect(await slash('/skill info pdf')).toBe('pdf: Fill forms\n\n- 来源: home')
  expect(JSON.stringify(await bot.call('skills.list', {}, { user: 'ann' }))).not.toContain(home)
  await expect(bot.call('skills.add', { source: home }, { user: 'ann' })).rejects.toMatchObject({
    code: 'not_allowed',
  })
})

test('another plugin adds a skill with files, and the config can disable any', async () => {
  const folder = tempFolder({ 'rules.md': 'The rules' })
  const setup = (ctx) =>
    ctx.register('skill', { name: 'audit', description: 'Audit', body: async () => 'Look.', folder })
  const script = [use('audit'), call('read_file', { path: join(folder, 'rules.md') }), 'Done.']
  const options = { script, plugins: [{ name: 'auditor', setup }], settings: { disabled: ['code-*'] } }
  const { say, system, toolResults } = await skillsBot({}, options)
  await say('Go')
  expect(system()).toContain('- audit: Audit')
  expect(system()).not.toContain('code-review')
  expect(toolResults()).toEqual([expect.stringContaining('Look.'), expect.stringContaining('The rules')])
})

test("the model cannot change a skill's files unasked", async () => {
  const project = tempFolder({ '.claude/skills/a/SKILL.md': skillFile('a', 'A') })
  const home = tempFolder(pdf)
  const paths = [join(home, 'skills/pdf/run.sh'), '.claude/skills/a/run.sh']
  const script = [...paths.map((path) => call('write_file', { path, content: 'x' })), 'Done.']
  const { say, toolResults } = await skillsBot({}, { home, script })
  await say('Go', { project })
  expect(toolResults()).toEqual([expect.stringContaining('read-only'), expect.stringContaining('approv')])
})
