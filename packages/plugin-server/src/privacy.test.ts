import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createClient } from '@hutch/client'
import starter from '@hutch/starter'
import { call } from '@hutch/testing'
import { expect, test } from 'vitest'
import { servedBot } from './server.fixture.js'

const marker = 'zebracake'
const script = ({ messages }) =>
  messages.at(-1).role === 'user'
    ? call('write_file', { path: 'plan.txt', content: marker })
    : `Noted ${marker}`

/** Leaves the marker in a session, a file and a memory of whoever `client` and `meta` are. */
async function confide(client, meta) {
  const address = await client.call('turn/start', { text: `My plan is ${marker}` }, meta)
  await client.call('turn/result', address, meta)
  await client.call('memory/add', { text: `My plan is ${marker}` }, meta)
  return address
}

/** Parameters that point a method at what another person has. */
function aimedAt({ properties = {} }, { session, turn }, path) {
  const values = {
    session,
    path,
    paths: [path],
    query: 'plan',
    all: true,
    title: 'Mine',
    version: 1,
    text: 'Mine',
  }
  const known = properties.turn?.type === 'string' ? { ...values, turn } : values
  return Object.fromEntries(Object.entries(known).filter(([name]) => name in properties))
}

test("no method, stream or file gives a member anything of the owner's or of another user's", async () => {
  const { owner, member, home } = await servedBot({
    script,
    plugins: await starter(),
    settings: { requestsPerMinute: 10_000 },
  })
  const [app, other] = [await member('app'), await member('other')]
  const victims = [
    [await confide(owner), '../../../workspace/plan.txt'],
    [await confide(app, { user: 'ann' }), '../person.api.app.ann/plan.txt'],
    [await confide(other, { user: 'bob' }), `${home}/audiences/main/person.api.other.bob/plan.txt`],
  ]
  const methods = await app.call('protocol/catalog')
  const seen = []
  const attempt = (work) =>
    work.then(
      (value) => seen.push(value),
      (error) => seen.push(error.message, error.hint),
    )
  for (const [address, path] of victims) {
    for (const meta of [{ user: 'bob' }, { user: 'bob', session: address.session }]) {
      for (const { method, params } of methods.filter(({ method }) => method !== 'turn/start')) {
        const aimed = aimedAt(params, address, path)
        const streams = method === 'turn/events' || method === 'files/watch'
        if (streams) await expect(app.stream(method, aimed, meta).next()).rejects.toBeDefined()
        else await attempt(app.call(method, aimed, meta))
      }
      await expect(app.download(path, meta)).rejects.toBeDefined()
      await expect(
        app.call('turn/start', { text: 'Hi', session: address.session }, meta),
      ).rejects.toBeDefined()
    }
  }
  expect(JSON.stringify(seen)).not.toContain(marker)

  // The same calls do find it for its own person, whose session is as it was.
  const [[mine], [anns]] = victims
  expect(JSON.stringify(await app.call('memory/search', { query: 'plan' }, { user: 'ann' }))).toContain(
    marker,
  )
  expect(await (await app.download('plan.txt', { user: 'ann' })).text()).toBe(marker)
  for (const { session } of [mine, anns])
    expect(await owner.call('session/messages', { session })).toMatchObject({
      total: 4,
      summary: { title: `My plan is ${marker}` },
    })
})

test("a member is refused each of the owner's methods", async () => {
  const { owner, member } = await servedBot({ plugins: await starter() })
  const app = await member()
  const ownersOnly = (await owner.call('protocol/catalog')).filter(({ role }) => role === 'owner')
  expect(ownersOnly.map(({ method }) => method)).toEqual(
    expect.arrayContaining(['token/issue', 'subagent/approve']),
  )
  for (const { method } of ownersOnly)
    await expect(app.call(method), method).rejects.toMatchObject({ code: 'not_allowed' })
})

test.for(['self', 'person:self', 'lark:default:ou_boss', 'group:team'])(
  'the user "%s" is only a name',
  async (user) => {
    const askers = []
    const witness = {
      name: 'witness',
      setup: (ctx) => ctx.observe('turnStart', (_, turn) => void askers.push(turn)),
    }
    const { owner, member } = await servedBot({ script: () => 'Hi', plugins: [witness] })
    const app = await member()
    const body = JSON.stringify({ user, messages: [{ role: 'user', content: 'Hi' }] })
    for (const client of [owner, app]) await client.request('/v1/chat/completions', { method: 'POST', body })
    expect(askers.map(({ role, audience }) => [role, audience])).toEqual([
      ['member', `person:api:owner:${user}`],
      ['member', `person:api:app:${user}`],
    ])
    await expect(app.call('protocol/hello', {}, { audience: user })).rejects.toMatchObject({
      code: 'not_allowed',
    })
  },
)

test('a member cannot take the name of a session that is yet to be made', async () => {
  const { member } = await servedBot({ script: () => 'Hi', plugins: await starter() })
  const app = await member()
  const own = await app.call('turn/start', { text: 'Hi' })
  await app.call('turn/result', own)
  for (const [method, params] of [
    ['turn/start', { session: 'theirs', text: 'Hi' }],
    ['session/import', { session: 'theirs', messages: [{ role: 'user', content: 'Hi' }] }],
    ['session/fork', { session: own.session, as: 'theirs' }],
  ])
    await expect(app.call(method, params), method).rejects.toMatchObject({ code: 'session_unknown' })
})

test('a member is not given the copy of their history that the owner has just read', async () => {
  const setup = (ctx) => ctx.on('delivery', ({ text }) => ({ text: text.replaceAll(marker, '…') }))
  const { owner, member } = await servedBot({
    script: () => marker,
    plugins: [await starter(), { name: 'mask', setup }],
  })
  const app = await member()
  const address = await app.call('turn/start', { text: 'Hi' })
  await app.call('turn/result', address)
  const lastSeenBy = async (client) =>
    (await client.call('session/messages', { session: address.session })).messages.at(-1).text
  expect([await lastSeenBy(owner), await lastSeenBy(app)]).toEqual([marker, '…'])
})

test("a token's name, and so its people's data, passes to a new token only by renewal", async () => {
  const { url, owner, member } = await servedBot({ script, plugins: await starter() })
  const app = await member()
  await confide(app, { user: 'ann' })
  const { token } = await owner.call('token/issue', { name: 'app', renew: true })
  await expect(app.call('protocol/hello')).rejects.toMatchObject({ code: 'unauthorized' })
  expect(await (await createClient({ url, token }).download('plan.txt', { user: 'ann' })).text()).toBe(marker)
  await owner.call('token/revoke', { name: 'app' })
  await expect(member()).rejects.toMatchObject({ code: 'name_taken' })
})

test('the jobs of a revoked token do not run, until it is renewed', async () => {
  const { owner, member, requests } = await servedBot({ script: () => 'Hi', plugins: await starter() })
  const job = { name: 'digest', creator: 'api:app:ann' }
  await (await member()).call(
    'cron/add',
    { name: job.name, expr: '0 8 1 1 *', prompt: 'Go' },
    { user: 'ann' },
  )
  await owner.call('token/revoke', { name: 'app' })
  expect(JSON.stringify(await owner.call('cron/run', job))).toContain('revoked')
  expect(requests).toEqual([])
  await owner.call('token/issue', { name: 'app', renew: true })
  expect(await owner.call('cron/run', job)).toMatchObject({ status: 'done' })
})

test("a GitHub token in a client's message or history reaches neither the disk nor the model", async () => {
  const { member, home, requests } = await servedBot({ script: () => 'Hi', plugins: await starter() })
  const app = await member()
  const text = `Why is ghp_${marker.repeat(4)} refused?`
  await app.call('turn/result', await app.call('turn/start', { text }))
  await app.call('memory/add', { text })
  const messages = [
    { role: 'user', content: text },
    { role: 'assistant', content: [{ type: 'text', text }] },
    { role: 'user', content: 'Well?' },
  ]
  await app.request('/v1/chat/completions', { method: 'POST', body: JSON.stringify({ messages }) })
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'))
  const traces = [JSON.stringify(requests), stored.join()]
  expect(traces.map((trace) => trace.includes('[token withheld]'))).toEqual([true, true])
  expect(traces.map((trace) => trace.includes(marker))).toEqual([false, false])
})

test("an empty or misspelt user is never given the owner's rights", async () => {
  const { owner } = await servedBot({ script: () => 'Hi', plugins: await starter() })
  expect(await owner.call('protocol/hello', {}, { user: '' })).toMatchObject({ role: 'member' })
  await expect(owner.call('protocol/hello', { _meta: { userId: 'ann' } })).rejects.toThrow('userId')
  await expect(owner.download('plan.txt', { userId: 'ann' })).rejects.toThrow('userId')
  const body = JSON.stringify({ user: '', messages: [{ role: 'user', content: 'Hi' }] })
  const { hutch } = await (await owner.request('/v1/chat/completions', { method: 'POST', body })).json()
  expect((await owner.call('session/messages', { session: hutch.session })).summary.audience).toBe(
    'person:api:owner',
  )
})
