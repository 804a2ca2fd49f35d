import type { Channel } from '@hutch/core'
import type { ChannelStatus } from '@hutch/transport/channel'
import { click } from './commands.js'
import { atMost } from './deadline.js'
import { describe, isPassing, logging } from './failures.js'
import type { Post } from './post.js'
import { createReception } from './reception.js'
import type { Station } from './station.js'

const reconnectMs = 15_000
const waitMs = 5000

/** Connects every channel, and keeps their state in the store. Gives the function that disconnects them. */
export async function connectAll(station: Station, post: Post): Promise<() => Promise<void>> {
  const { bot, clock, log } = station
  const undo: (() => unknown)[] = []
  const receiving = new Set<Promise<unknown>>()
  let open = true

  function report({ name }: Channel, { state, detail: told }: ChannelStatus) {
    const detail = told && describe(station, told)
    const before = post.channels[name]
    if (!open || (before?.state === state && before.detail === detail)) return
    const level = state === 'failed' ? 'error' : detail ? 'warn' : 'info'
    log[level](`${name} ${state === 'failed' ? 'has' : 'is'} ${state}.${detail ? ` ${detail}` : ''}`)
    const since = before?.state === state ? before.since : clock.now()
    post.report(name, { state, detail, since })
  }

  /** After the end, nothing is taken, so the service delivers it to the next gateway. */
  function whileOpen<Given, Result>(work: (given: Given) => Promise<Result>) {
    return (given: Given) => {
      if (!open) return Promise.reject(new Error('The gateway is stopping.'))
      const working = work(given)
      const settled: Promise<unknown> = working
        .catch(logging(station, 'An event was not taken'))
        .then(() => receiving.delete(settled))
      receiving.add(settled)
      return working
    }
  }

  /** One channel that cannot start keeps no other from working. */
  async function connect(channel: Channel) {
    if (!channel.connect || !open) return
    if (!post.channels[channel.name]) report(channel, { state: 'connecting' })
    try {
      const disconnect = await channel.connect({
        receive: whileOpen(createReception(station, channel)),
        click: whileOpen((pressed) => click(station, channel, pressed)),
        report: (status) => report(channel, status),
      })
      if (open) undo.push(disconnect)
      else await disconnect()
    } catch (error) {
      report(channel, { state: isPassing(error) ? 'connecting' : 'failed', detail: describe(station, error) })
      if (isPassing(error) && open) undo.push(clock.after(reconnectMs, () => connect(channel)))
    }
  }

  await atMost(waitMs, Promise.all(bot.list('channel').map(connect)))
  await post.written
  return async () => {
    open = false
    await Promise.all(receiving)
    await atMost(waitMs, Promise.allSettled(undo.map(async (disconnect) => disconnect())))
  }
}
