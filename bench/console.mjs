// Times each page of the console in Chromium, on a new home and on a heavy one, and then long chats and large folders:
//   node bench/console.mjs FOLDER [--runs 5] [--only pages|large] [--home new|heavy]
// The heavy home is kept in FOLDER, so that it is made only once. Run `npm run build` first.
/// <reference lib="dom" />
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import { median } from './peers/rig.mjs'
import { asked, printFigures, serveHome, writeFiles } from './server/rig.mjs'

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {Awaited<ReturnType<typeof serveHome>>} Served
 */

const welcome = 'What shall we work on?'

/** Each page, and what it shows once it has loaded. */
const pages = {
  'chat/chat-0': '.reply',
  jobs: 'main .card',
  memory: 'main .items li',
  skills: 'main .card',
  tools: 'main .empty',
  providers: 'main .card',
  channels: 'main .empty',
  usage: 'main tbody tr',
  logs: 'main .logs',
  'plugin-accounts': 'main .card',
  'plugin-audit': 'main :is(.card, .empty)',
  'plugin-forecast': 'main :is(.card, .empty)',
}

/** @param {number} index */
const reply = (index) =>
  `Reply ${index}.\n\n${'Some **bold** words, and 一些中文。 '.repeat(2 + (index % 9))}\n\n- one\n- two\n\n\`\`\`js\nconst value = ${index}\n\`\`\`\n\n`

/** @type {import('@hutch/testing').Cue} */
async function writeALot(_, stream) {
  const whole = Array.from({ length: 60 }, (_, index) => reply(index)).join('')
  for (const text of whole.match(/.{1,40}/gs) ?? []) {
    stream.emit({ type: 'text', text })
    await new Promise((resolve) => setTimeout(resolve, 10))
  }
  return 'The end.'
}

/** Times `work` until `text` is on the page, looking in every frame. @param {Page} page @param {string} name @param {() => Promise<unknown>} work @param {string} text */
async function time(page, name, work, text) {
  const start = performance.now()
  await work()
  await page.waitForFunction((text) => document.body.textContent.includes(text), text, { timeout: 120_000 })
  console.log(`${name}: ${Math.round(performance.now() - start)} ms`)
}

/** Times 240 frames, in each of which `selector` scrolls by `step` pixels. @param {Page} page @param {string} name @param {string} selector @param {number} step */
async function frames(page, name, selector, step) {
  const gaps = await page.locator(selector).evaluate(async (element, step) => {
    /** @type {number[]} */
    const times = []
    while (times.length <= 240) {
      element.scrollBy(0, step)
      times.push(await new Promise(requestAnimationFrame))
    }
    return times.slice(1).map((time, index) => time - Number(times[index]))
  }, step)
  const at = (/** @type {number} */ share) =>
    gaps.toSorted((one, other) => one - other)[Math.floor(share * 239)]?.toFixed(0)
  console.log(`${name}: frames of ${at(0.5)} ms (median), ${at(0.95)} ms (95%), ${at(1)} ms (worst)`)
}

/** Loads a page anew, so that nothing is known, and gives the time until it is drawn and the CPU of both sides. @param {Page} page @param {Served} served @param {string} name @param {string} selector */
async function visit(page, { cpu }, name, selector) {
  await page.evaluate(() => location.replace('#/chat/empty'))
  await page.reload()
  await page.locator('nav.sessions a').first().waitFor()
  const session = await page.context().newCDPSession(page)
  await session.send('Performance.enable', { timeDomain: 'threadTicks' })
  const before = await cpu()
  const ms = await page.evaluate(
    async ({ name, selector }) => {
      const began = performance.now()
      location.hash = `#/${name}`
      while (!document.querySelector(selector)) {
        if (performance.now() - began > 30_000) throw new Error(`${name} did not show ${selector}.`)
        await new Promise(requestAnimationFrame)
      }
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))
      return performance.now() - began
    },
    { name, selector },
  )
  const { metrics } = await session.send('Performance.getMetrics')
  await session.detach()
  const seconds = metrics.find(({ name }) => name === 'TaskDuration')?.value ?? 0
  return [ms, seconds * 1000, (await cpu()) - before]
}

/** @param {Page} page @param {Served} served */
async function timeLargeInputs(page, { home, client, cpu }) {
  const [messageCount, fileCount, uploadCount] = [10_000, 20_000, 1000]
  const press = (/** @type {string} */ name) => page.getByRole('button', { name, exact: true }).click()
  writeFiles(join(home, 'workspace/many'), fileCount)
  writeFiles(join(home, 'to-upload'), uploadCount)
  const messages = Array.from({ length: messageCount }, (_, index) =>
    index % 2 ? { role: 'assistant', content: reply(index) } : { role: 'user', content: `Question ${index}` },
  )
  await client.call('session/import', { session: 'long', messages })

  const open = () => page.evaluate(() => location.replace('#/chat/long'))
  await time(page, `Opening ${messageCount} messages`, open, `Reply ${messageCount - 1}.`)
  await frames(page, 'Scrolling them at 150 px a frame', '[role=log]', -150)
  await press('Files')
  const unfold = () => page.locator('.tree [title=many]').click()
  await time(page, `Opening a folder of ${fileCount} files`, unfold, '0.txt')
  await frames(page, 'Scrolling it at 150 px a frame', '.tree', 150)

  await press('New chat')
  await page.getByText(welcome).waitFor()
  await page.locator('#message').fill('Write a lot')
  await press('Send')
  await page.getByText('Reply 25.').waitFor()
  await frames(page, 'Streaming a reply of 14,000 characters', '[role=log]', 0)
  await page.getByText('The end.').waitFor()
  const before = await cpu()
  const upload = () => page.locator('input[webkitdirectory]').setInputFiles(join(home, 'to-upload'))
  await time(page, `Uploading ${uploadCount} files`, upload, 'uploads/to-upload/')
  console.log(`The server's CPU for them: ${Math.round((await cpu()) - before)} ms`)
}

const browser = await chromium.launch({
  executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
  args: ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
})
/** @type {Map<string, number[]>} */
const rows = new Map()
for (const kind of asked.homes) {
  const served = await serveHome(kind, writeALot)
  const page = await browser.newPage({ locale: 'en-US', viewport: { width: 1280, height: 800 } })
  try {
    await time(page, `The first screen, on the ${kind} home`, () => page.goto(served.link), welcome)
    const bytes = await page.evaluate(() =>
      /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType('resource'))
        .filter(({ name }) => name.endsWith('.js'))
        .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0),
    )
    console.log(`Its script, gzipped: ${Math.round(bytes / 1000)} KB`)
    for (const [name, selector] of asked.only.test('pages') ? Object.entries(pages) : []) {
      /** @type {number[][]} */
      const runs = []
      while (runs.length < asked.runs) runs.push(await visit(page, served, name, selector))
      const medians = [0, 1, 2].map((column) => median(runs.map((run) => Number(run[column]))))
      rows.set(name, [...(rows.get(name) ?? []), ...medians])
    }
    if (asked.only.test('large') && kind === asked.homes.at(-1)) await timeLargeInputs(page, served)
  } finally {
    await page.close()
    await served.close()
  }
}
await browser.close()
if (rows.size > 0) printFigures(['', 'tab', 'server'], rows)
