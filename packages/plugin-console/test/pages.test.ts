import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fakeLark } from '@hutch/testing/lark'
import { fakeOpenAI } from '@hutch/testing/openai'
import { expect, onTestFinished, test } from 'vitest'
import { everything } from '../../plugin-mcp/test/servers.js'
import { apiKey, openConsole, patiently } from './browser.js'

const carrots = `export default {
  name: 'carrots',
  setup(ctx) {
    let left = 3
    ctx.action({ name: 'carrots.count', description: 'Count', run: () => ({ left }) })
    ctx.action({ name: 'carrots.eat', description: 'Eat', run: () => (ctx.log.warn('Ate one with ${apiKey}'), left--) })
    ctx.register('page', {
      name: 'carrots',
      title: { en: 'Carrots', zh: '胡萝卜' },
      view({ h, ui, useAction, call, t }) {
        const eat = h(ui.Button, { onClick: () => call('carrots.eat') }, t('Eat one', '吃一根'))
        return h(ui.Card, { actions: eat }, h(ui.Loaded, { of: useAction('carrots.count') }, ({ left }) => left + ' left'))
      },
    })
  },
}`

test("jobs, memory, skills, usage, logs and a plugin's page work through their actions", async (context) => {
  const { page, hutch, sees, press, fill, visit } = await openConsole(context, {
    config: { plugins: { './carrots.mjs': {} } },
    home: {
      'carrots.mjs': carrots,
      'skills/haiku/SKILL.md': '---\nname: haiku\ndescription: Writes a haiku\n---\nFive, seven, five.',
    },
    scripts: { 'Water the plants': ['They are watered.'] },
  })
  await visit('Jobs')
  await press('New job')
  await fill('Name', 'plants')
  await fill('Task', 'Water the plants')
  await press('Save')
  await press('Run now')
  await sees('They are watered.')
  await press('Pause')
  await sees('Paused')

  await visit('Memory')
  await press('Add')
  await fill('What should the agent know?', 'The office is in Oslo')
  await press('Save')
  await page.getByRole('listitem').getByText('The office is in Oslo').waitFor()
  expect(await hutch.json('memory search Oslo')).toMatchObject([{ text: 'The office is in Oslo' }])
  const hitKnown = page.waitForResponse((response) =>
    response.request().postData()?.includes('memory/history'),
  )
  await fill('Search memory', 'Oslo')
  await hitKnown
  await press('Edit')
  await fill('What should the agent know?', 'The office has left Oslo')
  await press('Save')
  await page.getByRole('listitem').getByText('The office has left Oslo').waitFor()

  await visit('Skills')
  await sees('Writes a haiku')
  // Of all the skills, only the person's own can be deleted.
  await page.getByRole('button', { name: 'Delete' }).click()
  await press('Delete')
  await page.getByText('Writes a haiku').waitFor({ state: 'hidden' })
  await visit('Usage')
  await page.getByRole('cell', { name: /^openai\// }).waitFor()

  await visit('Carrots')
  await sees('3 left')
  await press('Eat one')
  await sees('2 left')
  await visit('Logs')
  await sees('Ate one with')
  expect(await page.getByRole('log').innerText()).not.toContain(apiKey)
})

test('an MCP server and Lark are added with their secrets kept apart, and a person is paired', async (context) => {
  const lark = await fakeLark()
  onTestFinished(() => lark.close())
  const { page, hutch, sees, press, fill, visit } = await openConsole(context)
  const inHome = (name) => readFileSync(join(hutch.home, name), 'utf8')

  await visit('Tools')
  await press('Add an MCP server')
  await fill('Name', 'all')
  await fill('Address or command', [process.execPath, everything].map((word) => `"${word}"`).join(' '))
  await fill('Variables, one a line', 'COLOUR=kept-apart')
  await press('Add')
  await page.getByLabel('all_echo: owners').selectOption('confirm')
  await expect.poll(() => inHome('documents/permissions.json'), patiently).toContain('all_echo')
  expect(inHome('mcp.json')).not.toContain('kept-apart')
  expect(inHome('.env')).toContain('kept-apart')

  await visit('Channels')
  await press('Connect Lark')
  await fill('Service', lark.account.domain)
  await fill('App ID', lark.account.appId)
  await fill('App Secret', lark.account.appSecret)
  await press('Test and save')
  await sees('Connected')
  expect(inHome('config.json')).not.toContain(lark.account.appSecret)
  const stranger = lark.person('Sam')
  await stranger.says('Hello')
  await press('Let in')
  await page.getByText('Member', { exact: true }).waitFor()
  expect(await hutch.json('access list')).toMatchObject([{ id: stranger.id, role: 'member' }])
})

test('on a phone, in Chinese and in the dark, each page fits the screen', async (context) => {
  const phone = {
    locale: 'zh-CN',
    colorScheme: 'dark',
    viewport: { width: 375, height: 700 },
    isMobile: true,
    hasTouch: true,
  }
  const { page, sees, press, visit, say } = await openConsole(context, {
    browser: phone,
    scripts: { 你好: ['**你好：**我在。'] },
  })
  await say('你好')
  await page.locator('strong', { hasText: '你好：' }).waitFor()
  for (const name of ['定时任务', '记忆', '技能', '工具', '模型服务', '渠道', '用量', '日志']) {
    await press('菜单')
    await visit(name)
    await page.getByRole('heading', { name, exact: true }).waitFor()
    await page.locator('.loading').first().waitFor({ state: 'hidden' })
    expect(await page.locator('.page').evaluate((element) => element.scrollWidth), name).toBe(375)
  }
  const ground = () => page.evaluate('getComputedStyle(document.documentElement).backgroundColor')
  const dark = await ground()
  await press('菜单')
  await press('主题：跟随系统')
  await press('English')
  await page.reload()
  await sees('Live, with secrets masked.')
  expect(await ground()).not.toBe(dark)
})

test("a second provider is added, corrected and made the default, and a turn's failure is shown", async (context) => {
  const other = await fakeOpenAI(() => 'From the other.', { apiKey: 'sk-other-0123456789' })
  onTestFinished(() => other.close())
  const { page, sees, press, fill, visit, say } = await openConsole(context)
  await visit('Providers')
  await press('Add a provider')
  await page.getByLabel('Provider', { exact: true }).selectOption('custom')
  const fields = {
    'API key': 'sk-wrong-0123456789',
    Model: other.settings.defaultModel,
    Address: other.baseURL,
  }
  for (const [label, text] of Object.entries(fields)) await fill(label, text)
  await press('Save')
  await press('Make default')
  await page.getByRole('heading', { name: 'custom Default' }).waitFor()
  await press('New chat')
  await say('Hello')
  await page.getByRole('alert').getByText(/key/i).waitFor()

  await visit('Providers')
  await press('Edit')
  await fill('API key', other.settings.apiKey)
  await fill('Address', `${other.baseURL}/`)
  const changes = []
  page.on('request', (request) => request.postData()?.includes('config/set') && changes.push(request))
  await press('Save')
  await page.getByRole('dialog').waitFor({ state: 'hidden' })
  expect(changes, 'the new key never meets the old address').toHaveLength(1)
  await press('New chat')
  await say('Hello')
  await sees('From the other.')
})
