import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { testHutch } from '@hutch/testing/binary'
import { missingDatabase, startDatabase } from '@hutch/testing/databases'
import { fakeOpenAI } from '@hutch/testing/openai'
import { expect, onTestFinished, test } from 'vitest'

/** A home with a session, a memory, a job and a file. */
async function livedIn() {
  const model = await fakeOpenAI(({ messages }) => `${messages.length} 条 🦦`)
  onTestFinished(() => model.close())
  const hutch = testHutch({
    config: { providers: { openai: model.settings } },
    home: { 'workspace/notes.md': 'Notes' },
  })
  const { session } = await hutch.json('agent -m 你好')
  await hutch.json(['memory', 'add', '我的水獭叫皮皮 🦦'])
  await hutch.json('cron add --name daily --expr @yearly --prompt Hi')
  async function expectWhole(copy) {
    expect((await copy.json('memory search 水獭'))[0].text).toBe('我的水獭叫皮皮 🦦')
    expect(await copy.json('cron list')).toMatchObject([{ name: 'daily' }])
    expect((await copy.json(`session show ${session}`)).messages.map(({ text }) => text)).toEqual([
      '你好',
      '1 条 🦦',
    ])
  }
  return { hutch, session, expectWhole, file: join(hutch.project, 'saved.tgz') }
}

test('a backup made beside a running gateway restores whole to a new home', async () => {
  const { hutch, session, expectWhole, file } = await livedIn()
  hutch.start('gateway')
  await expect.poll(async () => (await hutch.json('gateway status')).running, { timeout: 30_000 }).toBe(true)
  await hutch.json('backup saved.tgz')
  expect(statSync(file).mode & 0o077).toBe(0)

  const copy = testHutch()
  await copy.json(['restore', file])
  await expectWhole(copy)
  expect(readFileSync(join(copy.home, 'workspace/notes.md'), 'utf8')).toBe('Notes')
  expect((await copy.json(`agent --resume ${session} -m More`)).text).toBe('3 条 🦦')
})

test('a running gateway pauses for a restore, and then goes on with what was restored', async () => {
  const { hutch, session, expectWhole, file } = await livedIn()
  await hutch.json('backup saved.tgz')
  await hutch.json(`agent --resume ${session} -m Later`)
  hutch.start('gateway')
  const status = () => hutch.json('gateway status')
  await expect.poll(async () => (await status()).running, { timeout: 30_000 }).toBe(true)
  const before = await status()
  expect((await hutch.run(['restore', file])).stderr).toContain('--replace')
  expect(await status()).toEqual(before)

  await hutch.json(['restore', file, '--replace'])
  await expectWhole(hutch)
  await expect.poll(async () => (await status()).pid, { timeout: 30_000 }).toBe(before.pid)
  expect((await status()).since > before.since).toBe(true)
})

test('a restore replaces nothing unasked, saves what it replaces, and refuses a damaged file', async () => {
  const { hutch, session, expectWhole, file } = await livedIn()
  await hutch.json('backup saved.tgz')
  await hutch.json(`agent --resume ${session} -m Later`)
  await hutch.json('access set shell disabled')
  const turns = async () => (await hutch.json('session list'))[0].turns
  writeFileSync(`${file}.half`, readFileSync(file).subarray(0, statSync(file).size / 2))
  expect((await hutch.run(['restore', file])).stderr).toContain('--replace')
  expect((await hutch.run(['restore', `${file}.half`, '--replace'])).stderr).toContain('not a whole backup')
  expect(await turns()).toBe(2)

  const { saved } = await hutch.json(['restore', file, '--replace'])
  await expectWhole(hutch)
  await hutch.json(['restore', saved, '--replace'])
  expect(await turns()).toBe(2)
})

const missing = missingDatabase('postgres') ?? missingDatabase('mariadb')

test('the store moves to PostgreSQL, on to MariaDB, and back', { timeout: 180_000 }, async ({ skip }) => {
  skip(Boolean(missing), missing)
  const servers = await Promise.all(['postgres', 'mariadb'].map(startDatabase))
  onTestFinished(() => Promise.all(servers.map((server) => server.close())))
  const { hutch, expectWhole, file } = await livedIn()
  for (const server of servers) {
    const url = await server.create()
    await hutch.json(['store', 'copy', url])
    await hutch.json(['config', 'set', 'plugins.sql.url', url])
    await expectWhole(hutch)
    expect((await hutch.run(['store', 'copy', url, '--replace'])).stderr).toContain('the store in use')
  }

  await hutch.json('backup saved.tgz')
  await hutch.json('store copy home --replace')
  await hutch.json('config unset plugins.sql')
  await Promise.all(servers.map((server) => server.stop()))
  await expectWhole(hutch)
  const copy = testHutch()
  await copy.json(['restore', file])
  await expectWhole(copy)
})
