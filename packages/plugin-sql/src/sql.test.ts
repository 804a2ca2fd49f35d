import { connect, createServer } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import { explain } from '@hutch/core'
import sql, { createServerStore } from '@hutch/plugin-sql'
import { missingDatabase, startDatabase } from '@hutch/testing/databases'
import { storeSuite } from '@hutch/testing/store-suite'
import { testBot } from '@hutch/testing/vitest'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'

function open(url, more) {
  const store = createServerStore({ url, ...more }, { warn() {} })
  onTestFinished(() => store.close())
  return store
}

/** Stands between a store and its server. `lose` decides, from what the store sent, whether the answer never comes. */
async function relay(url, lose) {
  const target = new URL(url)
  const { port } = target
  const sockets = new Set()
  const server = createServer((near) => {
    const far = connect(Number(port), '127.0.0.1')
    let losing = false
    near.on('data', (data) => {
      losing = lose(data.toString('latin1'))
      far.write(data)
    })
    far.on('data', (data) => (losing ? near.destroy() : near.write(data)))
    for (const [one, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(one.on('error', () => {}).on('close', () => other.destroy()))
    }
  })
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  const cut = () => {
    server.close()
    for (const socket of sockets) socket.destroy()
  }
  onTestFinished(cut)
  target.port = server.address().port
  return { url: target.href, cut }
}

for (const kind of ['postgres', 'mariadb', 'mysql']) {
  const missing = missingDatabase(kind)
  describe.skipIf(missing)(missing ?? kind, () => {
    let server
    beforeAll(async () => {
      server = await startDatabase(kind)
    })
    afterAll(() => server.close())

    storeSuite(kind, async () => open(await server.create()))

    test('a session in Chinese and emoji goes on in another bot', async () => {
      const url = await server.create()
      const session = '会话 🦦'
      await (await testBot({ plugins: [sql({ url })], script: ['好的 👩‍👩‍👧'] })).say('我的水獭叫皮皮 🦦', {
        session,
      })
      const { say, requests } = await testBot({ plugins: [sql({ url })], script: ['皮皮。'] })
      await say("它叫什么？'\\", { session })
      expect(requests[0].messages.map(({ text }) => text)).toEqual([
        '我的水獭叫皮皮 🦦',
        '好的 👩‍👩‍👧',
        "它叫什么？'\\",
      ])
    })

    test("stores that start together make the tables once, and lose none of each other's writes", async () => {
      const url = await server.create()
      const stores = Array.from({ length: 5 }, () => open(url))
      const heard = []
      stores[0].watch('document:count', () => heard.push(1))
      const write = (store, id) =>
        Promise.all([
          store.documents.update('count', (count = 0) => count + 1),
          store.commit([
            { op: 'append', log: 'all', entries: [id] },
            { op: 'index', index: 'i', id, scope: id[0], terms: ['x'] },
          ]),
          store.commit([{ op: 'put', table: 't', key: 'once', value: id, expect: 0 }]).then(
            () => 1,
            () => 0,
          ),
        ])
      const results = await Promise.all(
        stores.flatMap((store, one) => [1, 2, 3, 4].map((other) => write(store, `${other}-${one}`))),
      )
      expect(results.filter(([, , won]) => won)).toHaveLength(1)
      expect(await stores[1].documents.read('count')).toBe(20)
      expect(new Set(await stores[2].logs.read('all')).size).toBe(20)
      expect(
        await stores[3].search('i', { scopes: ['1', '2', '3', '4'], terms: ['x'], limit: 50 }),
      ).toHaveLength(20)
      await expect.poll(() => heard.length, { timeout: 10_000 }).toBe(20)
    })

    test('a lease lasts while its holder is alive, and ends once it is cut off', async () => {
      const url = await server.create()
      const link = await relay(url, () => false)
      const [holder, other] = [
        open(link.url, { leaseSeconds: 2, patienceSeconds: 0 }),
        open(url, { leaseSeconds: 2 }),
      ]
      await holder.lease('a')
      await delay(2_500)
      expect(await other.lease('a')).toBeUndefined()
      link.cut()
      await expect.poll(() => other.lease('a'), { timeout: 15_000 }).toBeDefined()
    })

    test('a commit whose answer is lost is made once', async () => {
      let lost = 0
      let armed = false
      const link = await relay(
        await server.create(),
        (sent) => armed && /commit\0?$/.test(sent) && lost++ === 0,
      )
      const store = open(link.url)
      await store.commit([{ op: 'append', log: 'a', entries: [1] }])
      armed = true
      await store.commit([{ op: 'append', log: 'a', entries: [2] }])
      expect([lost, await store.logs.read('a')]).toEqual([2, [1, 2]])
    })

    test('writes and watchers outlast a restart of the server', async () => {
      const url = await server.create()
      const [writer, watcher] = [open(url), open(url)]
      const heard = []
      watcher.watch('news', (data) => heard.push(data))
      await writer.commit([{ op: 'notify', topic: 'news', data: 1 }])
      await expect.poll(() => heard, { timeout: 10_000 }).toEqual([1])
      await server.stop()
      const writing = writer.commit([
        { op: 'append', log: 'a', at: 0, entries: [1] },
        { op: 'notify', topic: 'news', data: 2 },
      ])
      await server.start()
      await writing
      expect(await watcher.logs.read('a')).toEqual([1])
      await expect.poll(() => heard, { timeout: 10_000 }).toEqual([1, 2])
    })

    test('a key that is too long fails alone, and is not cut short', async () => {
      const store = open(await server.create())
      const long = Array.from({ length: 2_000 }, (_, index) => Math.sin(index).toString(36).slice(3, 8)).join(
        '',
      )
      const put = (key) =>
        store.commit([{ op: 'put', table: 't', key, value: 1 }]).catch((error) => error.code)
      expect(await Promise.all([put(long), put('short')])).toEqual(['input_invalid', undefined])
    })

    test('a wrong database or a closed port is reported with its fix, and without the password', async () => {
      const url = new URL(await server.create())
      Object.assign(url, { password: 'hunter2', pathname: '/absent' })
      const closed = await relay(url.href, () => false)
      closed.cut()
      const [refused, unreachable] = await Promise.all(
        [url.href, closed.url].map((each) => open(each).logs.list('').catch(explain)),
      )
      expect([refused, unreachable]).toEqual([
        expect.stringContaining('Check the user'),
        expect.stringContaining('Check that it is running'),
      ])
      expect(refused + unreachable).not.toContain('hunter2')
    })
  })
}
