import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { call } from '@hutch/testing'
import { tempFolder } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'
import { apiKey, openConsole, patiently } from './browser.js'

const deployTool = `import { appendFileSync } from 'node:fs'
export default { name: 'deploy', setup: (ctx) => ctx.tool({
  name: 'deploy', description: 'Deploy', input: { type: 'object' },
  run: () => (appendFileSync(ctx.home + '/deployed', 'x'), 'Deployed'),
}) }`

/** A step of the model that says `first`, and says `rest` only once it is let go. */
function heldStep(first, rest) {
  let release
  const released = new Promise((resolve) => {
    release = resolve
  })
  async function step(_, stream) {
    stream.emit({ type: 'text', text: first })
    await released
    return rest
  }
  return { step, release }
}

test('a new user sets up, chats, approves, uploads and schedules, and finds it all after a restart', async (context) => {
  const job = { action: 'add', name: 'digest', expr: '0 9 * * 1-5', prompt: 'Sum up my notes' }
  const { page, hutch, model, server, start, sees, press, fill, visit, say, heard } = await openConsole(
    context,
    {
      config: false,
      home: { 'deploy.mjs': deployTool },
      prepare: (hutch) => hutch.configure({ plugins: { './deploy.mjs': {} } }),
      scripts: {
        Hello: ['**Hi there.**\n\n```js\nconst answer = 42\n```'],
        'Ship it': [call('deploy', { to: 'staging' }), 'It is live.'],
        'Read these': [call('read_file', { path: 'uploads/notes/深/b.txt' }), 'I have read them.'],
        'Every weekday': [call('cron', job), 'It is scheduled.'],
      },
    },
  )
  const answers = []
  page.on(
    'response',
    (response) =>
      response.headers()['content-type']?.includes('json') && answers.push(response.text().catch(() => '')),
  )

  await page.getByLabel('Provider').selectOption('custom')
  await fill('API key', 'sk-wrong-0123456789')
  await fill('Model', model.settings.defaultModel)
  await fill('Address', model.baseURL)
  await press('Test and start')
  await sees('Nothing was saved')
  await fill('API key', apiKey)
  await press('Test and start')

  await say('Hello')
  await page.locator('strong', { hasText: 'Hi there.' }).waitFor()
  await page.locator('.hljs-keyword', { hasText: 'const' }).waitFor()
  await page.getByText('Working…').waitFor({ state: 'hidden' })

  await say('Ship it')
  await sees('Allow deploy?')
  await page.reload()
  await sees('"staging"')
  expect(existsSync(join(hutch.home, 'deployed'))).toBe(false)
  await press('Allow once')
  await sees('It is live.')
  expect(readFileSync(join(hutch.home, 'deployed'), 'utf8')).toBe('x')
  expect(await page.locator('.tool summary').innerText()).toMatch(/deploy\s+staging\s+[\d.]+ m?s/)

  const folder = tempFolder({ 'notes/a.txt': 'apples', 'notes/深/b.txt': 'bananas' })
  await page.locator('input[webkitdirectory]').setInputFiles(join(folder, 'notes'))
  await sees('uploads/notes/')
  await say('Read these')
  await sees('I have read them.')
  expect(heard()).toMatch(/Attached: uploads\/notes\/.*bananas/)
  await page.getByText('Working…').waitFor({ state: 'hidden' })

  await say('Every weekday, sum up my notes')
  await fill('When', '30 8 * * 1-5')
  await sees(/\d{4}-\d\d-\d\d 08:30/)
  await press('Save job')
  await sees('It is scheduled.')
  expect(heard()).toContain('30 8 * * 1-5')
  expect(await hutch.json('cron list')).toMatchObject([{ name: 'digest', expr: '30 8 * * 1-5' }])

  await server.stop()
  await sees('Reconnecting')
  await start()
  await page.getByText('Reconnecting').waitFor({ state: 'hidden' })
  await page.reload()
  await visit('Jobs')
  await sees('30 8 * * 1-5')
  await visit('Hello')
  for (const text of ['It is live.', 'I have read them.', 'It is scheduled.']) await sees(text)
  await press('Files')
  for (const name of ['uploads', 'notes', 'a.txt']) await press(name)
  await sees('apples')

  await visit('Providers')
  await press('Test')
  await sees('It works')
  expect(readFileSync(join(hutch.home, '.env'), 'utf8')).toContain(apiKey)
  const elsewhere = [readFileSync(join(hutch.home, 'config.json'), 'utf8'), server.stdout, server.stderr]
  expect([...elsewhere, ...(await Promise.all(answers))].join()).not.toContain(apiKey)
}, 120_000)

test('a reload in mid-stream loses and repeats nothing, and a turn can be steered and stopped', async (context) => {
  const [story, endless] = [heldStep('Once upon ', 'a time.'), heldStep('On and on ', '')]
  const { page, sees, press, say, heard } = await openConsole(context, {
    scripts: {
      'Tell a story': [
        { text: 'Let me look.', calls: [{ name: 'list_dir', args: { path: '.' } }] },
        story.step,
      ],
      'With a rabbit': ['A rabbit, then.'],
      'Go on': [endless.step],
    },
  })
  const said = () => page.locator('.said, .markdown, .tool summary code').allInnerTexts()
  await say('Tell a story')
  await sees('Once upon')
  await page.locator('#message').fill('With a rabbit')
  await page.reload()
  await expect.poll(said, patiently).toEqual(['Tell a story', 'Let me look.', 'list_dir', 'Once upon'])
  await press('Steer')
  await page.locator('.said', { hasText: 'With a rabbit' }).waitFor()
  story.release()
  await expect
    .poll(said, patiently)
    .toEqual([
      'Tell a story',
      'Let me look.',
      'list_dir',
      'Once upon a time.',
      'With a rabbit',
      'A rabbit, then.',
    ])
  expect(heard()).toContain('With a rabbit')

  await page.getByText('Working…').waitFor({ state: 'hidden' })
  await say('Go on')
  await sees('On and on')
  await press('Stop')
  await sees('Stopped.')
  endless.release()
})

test("a terminal's turn is followed step by step, and is seen to end if its process dies", async (context) => {
  const [story, endless] = [heldStep('Once upon ', 'a time.'), heldStep('', '')]
  const { page, hutch, sees, visit } = await openConsole(context, {
    scripts: { 'Tell a story': [call('list_dir', { path: '.' }), story.step], 'Go on': [endless.step] },
  })
  const { session } = await hutch.json('agent -m Hello')
  await visit('Hello')
  await sees('OK.')
  const ask = (text) => hutch.start(['agent', '--resume', session, '-m', text], { input: '' })
  ask('Tell a story')
  for (const text of ['Tell a story', 'list_dir', 'Working…']) await sees(text)
  story.release()
  await sees('Once upon a time.')
  await page.getByText('Working…').waitFor({ state: 'hidden' })

  const terminal = ask('Go on')
  await sees('Working…')
  await terminal.stop('SIGKILL')
  await page.getByText('Working…').waitFor({ state: 'hidden' })
  endless.release()
})

test('a file that cannot be read keeps no other from being uploaded', async (context) => {
  const { page, hutch, sees } = await openConsole(context)
  const folder = tempFolder({ 'notes/a.txt': 'apples', 'notes/gone.txt': 'gone', 'notes/z.txt': 'zest' })
  await sees('What shall we work on?')
  // The console asks about the folder after the files are picked, and before it sends any.
  await page.route('**/rpc', (route) => {
    if (route.request().postData().includes('files/list'))
      rmSync(join(folder, 'notes/gone.txt'), { force: true })
    return route.continue()
  })
  await page.locator('input[webkitdirectory]').setInputFiles(join(folder, 'notes'))
  await sees('1 of 3 files were not uploaded')
  expect(readdirSync(join(hutch.home, 'workspace/uploads/notes'))).toEqual(['a.txt', 'z.txt'])
})

test('the keyboard completes commands, and changes to files can be read and taken back', async (context) => {
  const { page, hutch, sees, press, say } = await openConsole(context, {
    home: { 'workspace/plan.txt': 'Monday\n' },
    scripts: {
      'Move it': [
        call('read_file', { path: 'plan.txt' }),
        call('edit_file', { path: 'plan.txt', old_string: 'Monday', new_string: 'Friday' }),
        call('subagent', { task: 'Check the date' }),
        'Moved.',
      ],
    },
  })
  const plan = () => readFileSync(join(hutch.home, 'workspace/plan.txt'), 'utf8')
  await page.locator('#message').pressSequentially('/sche')
  await page.getByRole('option', { name: '/schedule' }).first().waitFor()
  await page.keyboard.press('Tab')
  await page.keyboard.press('Enter')
  await page.locator('.output', { hasText: /no .*jobs/i }).waitFor()

  await say('Move it')
  await sees('Moved.')
  await page.getByRole('list', { name: 'Branches' }).getByText('Check the date').waitFor()
  await page.getByText('Working…').waitFor({ state: 'hidden' })
  await page.evaluate(() => sessionStorage.clear())
  await page.reload()
  await page.getByRole('list', { name: 'Branches' }).getByText('Check the date').waitFor()
  await press('Changes')
  await page.locator('.hljs-addition', { hasText: '+Friday' }).waitFor()
  await press('Undo')
  await expect.poll(plan, patiently).toBe('Monday\n')

  await press('Files')
  await press('plan.txt')
  await press('Versions')
  await page.getByRole('listitem').filter({ hasText: 'By the agent' }).getByRole('button').click()
  await expect.poll(plan, patiently).toBe('Friday\n')
})

test('a turn outlives a crash of the server, and a message that could not be sent is kept', async (context) => {
  const cut = heldStep('Half of ', '')
  let tries = 0
  const { page, server, start, sees, press, say } = await openConsole(context, {
    scripts: { Write: [(...given) => (tries++ === 0 ? cut.step(...given) : 'All of it.')] },
  })
  await say('Write')
  await sees('Half of')
  await server.stop('SIGKILL')
  await sees('Reconnecting')
  await say('And then?')
  await page.getByRole('alert').waitFor()
  expect(await page.locator('#message').inputValue()).toBe('And then?')
  await start()
  await sees('All of it.')
  await press('Send')
  await expect
    .poll(() => page.locator('.said, .markdown').allInnerTexts(), patiently)
    .toEqual(['Write', 'All of it.', 'And then?', 'OK.'])
})

test('a picture reaches the model, and a chat can be forked, renamed and deleted', async (context) => {
  const { page, hutch, model, sees, press, fill, say } = await openConsole(context, {
    scripts: { Look: ['A corner.'] },
  })
  await sees('What shall we work on?')
  const buffer = await page.screenshot({ clip: { x: 0, y: 0, width: 8, height: 8 } })
  await page
    .locator('input[type=file]')
    .first()
    .setInputFiles({ name: 'corner.png', mimeType: 'image/png', buffer })
  await sees('uploads/corner.png')
  await say('Look')
  await press('Fork from here')
  expect(model.requests[0].messages[0].images).toMatchObject([{ data: buffer.toString('base64') }])
  await page.locator('.sessions a[aria-current=page] + a').waitFor()
  await press('More')
  await fill('Title', 'The copy')
  await press('Rename')
  await page.getByRole('heading', { name: 'The copy' }).waitFor()
  await press('More')
  await press('Delete')
  await press('Delete')
  await sees('What shall we work on?')
  expect(await hutch.json('session list')).toMatchObject([{ title: expect.stringContaining('Look') }])
})
