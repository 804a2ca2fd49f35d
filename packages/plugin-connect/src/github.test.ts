import { describe, expect, test } from 'vitest'
import { patience, team, userOf, using } from '../test/team.js'

const vault = { tool: 'list_issues', arguments: { owner: 'acme', repo: 'vault' } }
const newIssue = { tool: 'issue_write', arguments: { owner: 'acme', repo: 'site', title: 'Typo' } }
const stateOf = async ({ act }, name) => (await act(name, 'connect.list'))[0].state

const after = (clock, ms, look) => async () => {
  await clock.advance(ms)
  return look()
}

async function connected(options) {
  const started = await team(options)
  await started.act('ann', 'connect.github', { token: started.github.token('ann') })
  return started
}

describe('a token in a chat', () => {
  test('connects in private, and reaches neither the model, the log nor the disk', async () => {
    const { bot, chat, github, shows, traces } = await team()
    await bot.serve()
    const token = github.token('ann')
    await chat.say('ann', `/connect github ${token}`)
    expect(await shows('dm-ann', 'GitHub is connected as ann.')).toContain('delete your message')
    await chat.say('ann', using('github_read', vault))
    await shows('dm-ann', 'Rotate the keys')
    expect(traces()).toContain('Rotate the keys')
    expect(traces()).not.toContain(token)
  })

  test('is refused in a group, with advice to revoke it', async () => {
    const started = await team()
    const { bot, chat, github, shows, traces } = started
    await bot.serve()
    const token = github.token('ann')
    await chat.say('ann', `/connect github ${token}`, { chat: 'team' })
    await shows('team', 'Revoke the token now')
    expect(await stateOf(started, 'ann')).toBe('disconnected')
    expect(traces()).not.toContain(token)
    await chat.say('ann', '/connect github', { chat: 'team' })
    await shows('dm-ann', 'only in a private chat')
    await expect(bot.call('connect.github', { token }, { user: 'ann', audience: 'team' })).rejects.toThrow(
      'Revoke',
    )
  })

  test.for(['/conect github TOKEN', '我的令牌是TOKEN。', 'TOKEN'])(
    'goes no further in "%s"',
    async (text) => {
      const { bot, chat, github, shows, traces } = await team({ locale: 'zh' })
      await bot.serve()
      const token = github.token('ann')
      await chat.say('ann', text.replace('TOKEN', token))
      await shows('dm-ann', '含有令牌')
      expect(traces()).not.toContain(token)
    },
  )

  test('is kept from the model in overheard talk, in a quote, and in a terminal', async () => {
    const { bot, chat, github, shows, say, requests } = await team()
    await bot.serve()
    const token = github.token('ann')
    await chat.say('ann', `/connect github ${token}`, { chat: 'team', mentioned: false })
    const expansion = { notes: [`The quoted message: ${token}`] }
    await chat.say('bob', 'What did Ann say?', { chat: 'team', expansion })
    await shows('team', 'Hello.')
    await say(`Why is ${token} refused?`)
    expect(JSON.stringify(requests).match(/token withheld/g)).toHaveLength(3)
    expect(JSON.stringify(requests)).not.toContain(token)
  })

  test.for(['ghp_wrong', 'ghp_a\nb', '令牌'])(
    'that is wrong is not stored or repeated: %j',
    async (token) => {
      const started = await team()
      await expect(started.act('ann', 'connect.github', { token })).rejects.toThrow(
        /^GitHub does not accept that token\.$/,
      )
      expect(await stateOf(started, 'ann')).toBe('disconnected')
    },
  )
})

describe('the device flow', () => {
  test('shows a code, and tells the chat when it is done', async () => {
    const { bot, chat, github, shows } = await team()
    await bot.serve()
    await chat.say('ann', '/connect github')
    github.enter(await shows('dm-ann', 'WDJB'))
    await shows('dm-ann', 'declined')
    await chat.say('ann', '/connect github')
    github.enter(await shows('dm-ann', 'WDJB-1001'), 'ann')
    await shows('dm-ann', 'GitHub is connected as ann.')
    await chat.say('ann', '/disconnect github')
    await shows('dm-ann', '/settings/applications')
  })

  test('slows down when told to, and a disconnect cancels it', async () => {
    const started = await team({ frozen: true })
    const { act, clock, github } = started
    github.faults.slowDown = true
    const { code } = await act('ann', 'connect.github')
    await expect
      .poll(
        after(clock, 1000, () => github.seen.polls.length),
        patience,
      )
      .toBe(2)
    expect(github.seen.polls[1] - github.seen.polls[0]).toBeGreaterThanOrEqual(10_000)
    await act('ann', 'disconnect.github')
    github.enter(code, 'ann')
    await clock.advance(60_000)
    expect(await stateOf(started, 'ann')).toBe('disconnected')
  })

  test('without a client id, says how to make a token', async () => {
    const { act } = await team({ github: { clientId: undefined } })
    expect((await act('ann', 'connect.github')).message).toContain('/settings/personal-access-tokens/new')
  })

  test('two bots spend a single-use refresh token once, and a withdrawn login says so', async () => {
    const started = await team({ frozen: true })
    const { act, clock, github, load } = started
    github.enter((await act('ann', 'connect.github')).code, 'ann')
    await expect
      .poll(
        after(clock, 5000, () => stateOf(started, 'ann')),
        patience,
      )
      .toBe('connected')
    const bots = [started, await load(), started]
    await clock.advance(9 * 3_600_000)
    for (const text of await Promise.all(bots.map(({ use }) => use('ann', 'github_read', vault))))
      expect(text).toContain('Rotate the keys')
    expect(github.seen.refreshes).toBe(1)

    github.revokeAll()
    expect(await started.use('ann', 'github_read', vault)).toContain('no longer accepts this login')
    expect(await stateOf(started, 'ann')).toBe('ended')
  })
})

describe('an account', () => {
  test('serves its own person alone, not an owner and not another member', async () => {
    const { use, act, github } = await connected()
    expect(await use('ann', 'github_tools')).toContain('list_issues (github_read): List issues')
    expect(await use('ann', 'github_tools', { names: ['issue_write'] })).toContain('"title"')
    expect(await use('olga', 'github_read', vault, { role: 'owner' })).toContain('GitHub is not connected')
    await act('bob', 'connect.github', { token: github.token('bob') })
    expect(await use('bob', 'github_read', vault)).toContain('404')
    expect(github.seen.calls).toEqual(['bob list_issues'])
  })

  test('writes only once its person approves, and that is in the audit log', async () => {
    const { bot, chat, github, shows, use } = await connected()
    expect(await use('ann', 'github_read', newIssue)).toContain('Run issue_write with github_write')
    await bot.serve()
    await chat.say('ann', using('github_write', newIssue))
    await shows('dm-ann', 'This acts on GitHub as ann.')
    expect(github.issues.site).toHaveLength(1)
    await chat.press('ann', 'Approve')
    await shows('dm-ann', '"number":2')
    const audit = (await bot.call('access.log')).filter(({ tool }) => tool === 'github_write')
    expect(audit.map(({ event }) => event)).toEqual(['asked', 'allowed', 'succeeded'])
    expect(audit[1]).toMatchObject({ by: userOf('ann'), args: expect.stringContaining('Typo') })
  })

  test('is read in a group only if its person approves, and no owner can do that for them', async () => {
    const { bot, chat, github, shows } = await connected()
    await bot.serve()
    await chat.say('ann', using('github_read', vault), { chat: 'team' })
    await shows('team', 'others here will be able to see')
    await chat.press('olga', 'Approve')
    await shows('team', 'Only the person whose account it is')
    expect(github.seen.calls).toEqual([])

    await chat.say('ann', using('github_read', vault), { chat: 'other' })
    await shows('other', 'others here will be able to see')
    await chat.press('ann', 'Approve')
    await shows('other', 'Rotate the keys')
  })

  test('stops serving at once when another process disconnects it', async () => {
    const { use, load } = await connected()
    expect(await use('ann', 'github_read', vault)).toContain('Rotate the keys')
    await (await load()).bot.call('disconnect.github', {}, { user: userOf('ann') })
    expect(await use('ann', 'github_read', vault)).toContain('GitHub is not connected')
  })
})

describe('public reads', () => {
  test('send no token, even for somebody who has one, and drop the noise', async () => {
    const { use, github } = await connected()
    const read = (path) => use('ann', 'github_public', { path }, { audience: 'team' })
    expect(await read('/repos/acme/old/issues')).toBe('Result: [{"title":"Footer overlaps","user":"bob"}]')
    expect(await read('repos/acme/site/contents/package.json')).toContain('{ "url": "kept" }')
    expect(await read('/repos/acme/vault/issues')).toContain('/connect github')
    expect(await read('/repos/acme/site/tarball')).toContain('a download')
    expect(await read('/repos/../../login/device')).toContain('not a public path')
    github.faults.rateLimit = true
    expect(await read('/repos/acme/site/issues')).toContain('60 requests an hour')
    expect(new Set(github.seen.publicTokens)).toEqual(new Set([undefined]))
  })
})

test('no tool is in the first request, and each can be found', async () => {
  const { use, requests } = await team()
  expect(await use('ann', 'find_tools', { query: 'github' })).toMatch(
    /github_public, github_tools, github_read/,
  )
  expect(JSON.stringify([requests[0].tools, requests[0].system])).not.toMatch(/github|gmail/i)
})

test("--yes approves a change for the terminal's user, and for nobody else", async () => {
  const { bot, say, use, github } = await connected()
  const approve = () => ({ approved: true, by: '--yes' })
  await bot.call('connect.github', { token: github.token('olga') })
  expect((await say(using('github_write', newIssue), { approve })).text).toContain('number')
  expect(await use('ann', 'github_write', newIssue, { approve })).toContain('Only the person')
})
