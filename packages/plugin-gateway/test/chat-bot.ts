import { createMemoryStore } from '@hutch/core'
import models from '@hutch/plugin-models'
import { fakeChannel } from '@hutch/testing/channel'
import { testBot } from '@hutch/testing/vitest'
import { expect } from 'vitest'
import gateway from '../src/index.js'

export const patience = { timeout: 20_000, interval: 5 }

/** The last thing that a person said in a request. */
export const lastSaid = ({ messages }) => messages.findLast(({ role }) => role === 'user').text

/** A model that repeats what it is told, calls the tool named after `use`, and then reports the result. */
export function parrot(request) {
  const last = request.messages.at(-1)
  if (last.role === 'tool') return `result: ${last.text}`
  const [, name, args = '{}'] = /^use (\w+) ?(.+)?/.exec(last.text) ?? []
  return name ? { calls: [{ name, args: JSON.parse(args) }] } : `re: ${last.text}`
}

/** A plugin with an `external` tool that counts its runs, and a `slow` one that runs until it is released. */
export function tools() {
  const waiting = new Set<(text: string) => void>()
  const plugin = {
    name: 'tools',
    runs: [] as unknown[],
    waiting,
    release() {
      for (const resolve of waiting) resolve('released')
      waiting.clear()
    },
    setup(ctx) {
      const input = { type: 'object' }
      const run = (args) => `ran ${plugin.runs.push(args)}`
      ctx.tool({ name: 'deploy', description: 'Deploys', input, run })
      ctx.tool({
        name: 'book',
        description: 'Books',
        effect: () => ({ effect: 'external', approver: 'asker' }),
        run,
      })
      ctx.tool({
        name: 'slow',
        description: 'Waits',
        effect: 'write',
        run: (_, { signal }) =>
          new Promise((resolve) => {
            waiting.add(resolve)
            signal.addEventListener('abort', () => waiting.delete(resolve))
          }),
      })
    },
  }
  return plugin
}

/** A store whose user can be cut off from it, as a killed process is. */
function mortal(store) {
  let alive = true
  const leases: { release(): unknown }[] = []
  const commit = (changes) => (alive ? store.commit(changes) : Promise.reject(new Error('Killed.')))
  async function lease(name) {
    const held = await store.lease(name)
    if (held) leases.push(held)
    return held
  }
  return {
    name: 'store',
    provides: ['store'],
    setup: (ctx) => ctx.provide('store', { ...store, commit, lease }),
    async kill() {
      alive = false
      for (const held of leases) await held.release()
    },
  }
}

/** A serving bot on a fake channel, where olga is an owner and ann and bob are members. */
export async function chatBot({ channel = {}, settings = {}, plugins = [], script = parrot, ...rest } = {}) {
  const chat = fakeChannel({
    owners: ['olga'],
    allowFrom: ['ann', 'bob'],
    names: { ann: 'Ann', bob: 'Bob' },
    ...channel,
  })
  const store = createMemoryStore()
  const kit = tools()
  const logged: string[] = []
  const note = (message) => void logged.push(message)
  const logger = { debug() {}, info() {}, warn: note, error: note }
  const logging = { name: 'log', provides: ['logger'], setup: (ctx) => ctx.provide('logger', logger) }

  /** Another process on the same store. */
  async function open() {
    const life = mortal(store)
    const all = [life, logging, chat, kit, models, gateway({ drainSeconds: 0, ...settings }), plugins]
    const made = await testBot({ script, plugins: all, ...rest })
    return { ...made, life, gateway: made.bot.service('gateway') }
  }

  const rig = {
    ...(await open()),
    chat,
    kit,
    logged,
    open,
    /** Starts a new gateway, after the old one has been killed or has stopped. */
    async restart(how: 'kill' | 'stop') {
      if (how === 'kill') await rig.life.kill()
      await rig.bot.close()
      Object.assign(rig, await open())
      await rig.bot.serve()
    },
    /** Waits until a chat shows exactly these messages. */
    shows: (where, texts) => expect.poll(() => chat.texts(where), patience).toEqual(texts),
    /** Waits until a chat has a message with this in it. */
    says: (where, text) => expect.poll(() => chat.texts(where).join('\n'), patience).toContain(text),
    until: (check) => expect.poll(check, patience).toBeTruthy(),
  }
  await rig.bot.serve()
  return rig
}
