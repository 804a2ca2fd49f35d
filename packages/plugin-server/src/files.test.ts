import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import sandbox from '@hutch/plugin-sandbox'
import workspace from '@hutch/plugin-workspace'
import { needsProgram, tempFolder } from '@hutch/testing/vitest'
import { expect, test } from 'vitest'
import { all, servedBot } from './server.fixture.js'

async function served(settings = {}) {
  const made = await servedBot({ settings, plugins: [workspace()] })
  const folder = join(made.home, 'workspace')
  mkdirSync(folder, { recursive: true })
  return { ...made, folder }
}

test('an uploaded folder can be listed, searched, read and downloaded', async () => {
  const { owner } = await served()
  for (const path of ['docs/10.md', 'docs/9.md', 'docs/报告/计划 #1.md'])
    await owner.upload(path, `# ${path}`)
  expect(await owner.upload('docs/9.md', '', { unique: true })).toEqual({ path: 'docs/9-2.md' })
  const { entries } = await owner.call('files/list', { path: 'docs' })
  expect(entries.map(({ name }) => name)).toEqual(['报告', '9-2.md', '9.md', '10.md'])
  expect((await owner.call('files/search', { query: 'dcs计划' }))[0].path).toBe('docs/报告/计划 #1.md')
  expect(await owner.call('files/read', { path: 'docs/9.md' })).toMatchObject({ content: '# docs/9.md' })
  expect(await (await owner.download('docs/报告/计划 #1.md')).text()).toBe('# docs/报告/计划 #1.md')
  expect((await owner.download('docs/9-2.md')).size).toBe(0)
  await expect(owner.download('none')).rejects.toMatchObject({ status: 404 })
})

test('many files go in one request, and one that is refused leaves the others be', async () => {
  const { owner, folder } = await served()
  const names = ['a.txt', '深/"b" #1.txt', '100%22.txt', 'back\\slash', '../out.txt', 'a.txt']
  const files = names.map((name) => [name, new Blob([`${name}\r\n`])])
  const results = await owner.uploadMany(files, { unique: true })
  expect(results.map(({ path, error }) => path ?? error.code).sort()).toEqual(
    [...names.slice(0, 4), 'path_denied', 'a-2.txt'].sort(),
  )
  for (const name of names.slice(0, 4)) expect(readFileSync(join(folder, name), 'utf8')).toBe(`${name}\r\n`)
  await expect(owner.uploadMany(Array(201).fill(files[0]))).rejects.toMatchObject({ status: 413 })
  await expect(owner.request('/files', { method: 'POST', body: 'text' })).rejects.toMatchObject({
    status: 400,
  })
})

test("a member's uploads have a quota, which its users share and which a refused file does not use up", async () => {
  const { owner, member } = await served({ maxMemberBytes: 100_000 })
  const app = await member()
  const [part, tooLarge] = ['x'.repeat(40_000), { code: 'too_large' }]
  await app.upload('a', part)
  await expect(app.upload('large', part.repeat(2))).rejects.toMatchObject(tooLarge)
  await app.call('files/write', { path: 'b', content: part })
  await expect(app.upload('c', part, { user: 'another' })).rejects.toMatchObject(tooLarge)
  expect(await app.uploadMany([['d', new Blob([part])]], { unique: true })).toMatchObject([
    { error: tooLarge },
  ])
  expect((await app.call('files/list')).entries.map(({ name }) => name)).toEqual(['a', 'b'])
  await (await member('other')).upload('a', part)
  await owner.upload('large', part.repeat(5))
})

test('reading in parts splits no character, and bytes come as base64', async () => {
  const { owner } = await served()
  await owner.call('files/write', { path: 'a.txt', content: '\uFEFF一二三四😀' })
  let text = ''
  for (let offset = 0; offset !== undefined; ) {
    const part = await owner.call('files/read', { path: 'a.txt', offset, limit: 5 })
    text += part.content
    offset = part.next
  }
  expect(text).toBe('\uFEFF一二三四😀')
  await owner.call('files/write', { path: 'a.bin', content: '/wD+', encoding: 'base64' })
  expect(await owner.call('files/read', { path: 'a.bin' })).toMatchObject({
    content: '/wD+',
    encoding: 'base64',
  })
  const broken = { path: 'a.bin', content: 'not base64!', encoding: 'base64' }
  await expect(owner.call('files/write', broken)).rejects.toMatchObject({ code: 'input_invalid' })
})

test('a path that leaves the folder is refused, also through a link', async () => {
  const { owner, folder } = await served()
  const outside = tempFolder({ 'kept.txt': 'kept' })
  symlinkSync(outside, join(folder, 'link'))
  for (const path of [
    '../kept.txt',
    'a/../../kept.txt',
    '../workspace2/kept.txt',
    `${outside}/kept.txt`,
    'link/kept.txt',
  ]) {
    const denied = { code: 'path_denied' }
    await expect(owner.upload(path, 'x', { unique: true })).rejects.toMatchObject(denied)
    await expect(owner.upload(path, 'changed'), path).rejects.toMatchObject({ ...denied, status: 403 })
    await expect(owner.download(path)).rejects.toMatchObject(denied)
    for (const method of ['files/read', 'files/list'])
      await expect(owner.call(method, { path })).rejects.toMatchObject(denied)
    await expect(all(owner.stream('files/watch', { paths: [path] }))).rejects.toMatchObject(denied)
  }
  expect(await owner.call('files/search', { query: 'kept' })).toEqual([])
  expect(readFileSync(join(outside, 'kept.txt'), 'utf8')).toBe('kept')
})

test('an upload that is too large leaves the old file, and nothing else', async () => {
  const { owner, folder } = await served({ maxUploadBytes: 100_000 })
  await owner.upload('a.txt', 'old')
  const big = new Blob([Buffer.alloc(300_000)])
  await expect(owner.upload('a.txt', big)).rejects.toMatchObject({ status: 413 })
  const streamed = owner.request('/files?path=a.txt', { method: 'PUT', body: big.stream(), duplex: 'half' })
  await expect(streamed).rejects.toMatchObject({ status: 413 })
  expect(readdirSync(folder)).toEqual(['a.txt'])
  expect(readFileSync(join(folder, 'a.txt'), 'utf8')).toBe('old')
})

test('an uploaded page comes back as a download that no browser runs', async () => {
  const { owner } = await served()
  await owner.upload('page.html', '<script>alert(1)</script>')
  expect(Object.fromEntries((await owner.request('/files?path=page.html')).headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': "attachment; filename*=UTF-8''page.html",
    'content-security-policy': expect.stringContaining('sandbox'),
    'x-content-type-options': 'nosniff',
  })
})

test('a watcher hears which folder has changed', async () => {
  const { owner, folder } = await served()
  mkdirSync(join(folder, 'src'))
  const events = owner.stream('files/watch', { paths: ['.', 'src', 'gone'] })
  expect((await events.next()).value).toEqual({ type: 'ready', folders: ['.', 'src'] })
  writeFileSync(join(folder, 'src/new.txt'), '')
  expect((await events.next()).value.folders).toContain('src')
  await events.return()
})

test("a process runs in the sandbox, takes input and streams its output, and is the owner's alone", async (context) => {
  needsProgram(context, 'bwrap')
  const { owner, home, member } = await servedBot({ plugins: [workspace(), sandbox()] })
  writeFileSync(join(home, 'config.json'), 'a secret')
  expect((await owner.call('process/run', { command: `cat ${home}/config.json` })).output).not.toContain(
    'a secret',
  )
  const { process } = await owner.call('process/start', { command: 'tr a-z A-Z' })
  await owner.call('process/write', { process, text: 'hello', close: true })
  expect(await all(owner.stream('process/output', { process }))).toMatchObject([
    { text: 'HELLO' },
    { type: 'end', code: 0 },
  ])
  const sleeper = await owner.call('process/start', { command: 'sleep 600' })
  expect(await owner.call('process/stop', sleeper)).toMatchObject({ reason: 'stopped' })
  await expect((await member()).call('process/run', { command: 'true' })).rejects.toMatchObject({
    code: 'not_allowed',
  })
})
