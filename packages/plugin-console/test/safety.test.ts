import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { openConsole } from './browser.js'

test('HTML, scripts and remote images stay inert in a reply and in uploaded files', async (context) => {
  const fetched = []
  const elsewhere = createServer((request, response) => response.end(String(fetched.push(request.url))))
  await once(elsewhere.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void elsewhere.close())
  const remote = `http://127.0.0.1:${elsewhere.address().port}`
  const html = `<script>window.ran = true</script><img src="${remote}/a.png" onerror="window.ran = true"><iframe src="${remote}"></iframe>`
  const markdown = `${html}\n\n![a chart](${remote}/b.png) [press](javascript:window.ran=true) [steer](#login=x)\n\nThe end.`
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran = true"><image href="${remote}/c.png"/></svg>`
  const { page, say, sees, press } = await openConsole(context, { scripts: { Show: [markdown] } })
  const live = () => page.locator('main :is(script, iframe, img, image, a:not([href^="http"]))').count()

  await say(`Show ${html}`)
  await sees('The end.')
  expect(await page.locator('.reply').innerText()).toContain('<script>')
  expect(await page.getByRole('link', { name: 'a chart' }).getAttribute('href')).toBe(`${remote}/b.png`)
  expect(await live()).toBe(0)

  const files = { 'page.html': html, 'notes.md': markdown, 'drawing.svg': svg }
  await page
    .locator('input[type=file]')
    .first()
    .setInputFiles(
      Object.entries(files).map(([name, text]) => ({
        name,
        mimeType: 'text/html',
        buffer: Buffer.from(text),
      })),
    )
  await sees('uploads/page.html')
  await press('Files')
  await press('uploads')
  for (const name of Object.keys(files)) {
    await press(name)
    await page
      .getByRole('region', { name: 'Preview' })
      .filter({ hasText: name })
      .getByText('window.ran')
      .first()
      .waitFor()
    expect(await live()).toBe(0)
  }
  expect(await page.evaluate('window.ran')).toBeUndefined()
  expect(fetched).toEqual([])
})

test('no link can make the console send its token to another address', async (context) => {
  const { page, link, model, sees } = await openConsole(context)
  await sees('What shall we work on?')
  const { origin } = new URL(link)
  const asked = new Set()
  page.on('request', (request) => asked.add(new URL(request.url()).origin))
  const names = ['url', 'server', 'gatewayUrl', 'base']
  const query = new URLSearchParams(names.map((name) => [name, model.baseURL]))
  await page.goto(`${origin}/?${query}#${query}`)
  await sees('What shall we work on?')
  expect([...asked]).toEqual([origin])
})

test('a browser without a token sees nothing, a link works once, and logging out ends the token', async (context) => {
  const { page, link, hutch, sees, press } = await openConsole(context)
  await sees('What shall we work on?')
  expect(page.url()).not.toContain('login')
  const policy = (await page.request.get(link)).headers()['content-security-policy']
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/)
  expect(await hutch.json('token list')).toHaveLength(1)

  await press('Log out')
  await sees('Or paste the owner’s token')
  expect(await hutch.json('token list')).toEqual([])
  await page.goto(link)
  await page.locator('.note.warning').waitFor()
  expect(await page.locator('#message').count()).toBe(0)
})
