import { type Inbound, newId } from '@hutch/core'
import { fakeClock } from '@hutch/testing'
import { type FakeLarkOptions, fakeLark } from '@hutch/testing/lark'
import { testBot } from '@hutch/testing/vitest'
import type { ChannelStatus, Outbound } from '@hutch/transport/channel'
import { onTestFinished } from 'vitest'
import larkPlugin from '../src/index.js'

export const signal = new AbortController().signal
export const patience = { timeout: 30_000 }
export const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex')

interface Options extends FakeLarkOptions {
  settings?: object
  /** The bot and Lark share a clock that the test moves. */
  frozen?: boolean
}

/** The plugin on a fake Lark, with the test in the gateway's place. */
export async function larkChannel({ settings, frozen, ...options }: Options = {}) {
  const clock = fakeClock()
  const lark = await fakeLark({ rateLimits: false, now: frozen ? clock.now : Date.now, ...options })
  onTestFinished(() => lark.close())
  const [ann, team] = [lark.person('Ann'), lark.group('team')]
  const logged: string[] = []
  const write = (...parts) => void logged.push(JSON.stringify(parts))
  const logger = {
    name: 'logger',
    provides: ['logger'],
    setup: (ctx) => ctx.provide('logger', { debug: write, info: write, warn: write, error: write }),
  }

  /** A new bot, as after a restart. */
  async function load(more = {}) {
    const plugin = larkPlugin({ ...lark.account, ...settings, ...more })
    const { bot } = await testBot({ script: [], plugins: [logger, frozen ? clock : [], plugin] })
    return { channel: bot.list('channel')[0], check: bot.list('check').at(-1) }
  }

  const { channel, check } = await load()
  const received: Inbound[] = []
  const statuses: ChannelStatus[] = []

  async function connect(which = channel) {
    const disconnect = await which.connect({
      receive: async (message) => void received.push(JSON.parse(JSON.stringify(message))),
      click: async () => 'Done',
      report: (status) => void statuses.push(status),
    })
    onTestFinished(disconnect)
    return disconnect
  }

  const message = (text: string, more?: Partial<Outbound>) => ({
    to: { chat: team.id },
    key: newId(),
    text,
    ...more,
  })
  return {
    ...{ lark, ann, team, clock, logged, channel, check, received, statuses, load, connect, message },
    send: (text: string, more?: Partial<Outbound>) => channel.send(message(text, more), signal),
    /** Expands the latest message. */
    expand: (fileBytes = 1000) => channel.expand(received.at(-1), { fileBytes, signal }),
  }
}
