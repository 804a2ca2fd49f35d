import { type Channel, type Inbound, newId } from '@hutch/core'
import type { ChannelStatus, Outbound } from '@hutch/transport/channel'
import { onTestFinished } from 'vitest'

/** Drives a channel as the gateway would, for the tests that are particular to it. */
export function driveChannel(channel: Channel, chat: string) {
  const { signal } = new AbortController()
  const received: Inbound[] = []
  const statuses: ChannelStatus[] = []
  return {
    received,
    statuses,
    /** It does not wait to be connected. `store` runs before each message is counted as received. */
    async connect(store: (message: Inbound) => unknown = () => {}) {
      const disconnect = await channel.connect?.({
        async receive(message) {
          await store(message)
          received.push(JSON.parse(JSON.stringify(message)))
        },
        click: async ({ value }) => `Pressed ${value}`,
        report: (status) => void statuses.push(status),
      })
      onTestFinished(async () => void (await disconnect?.()))
    },
    send: (text: string, more?: Partial<Outbound>) =>
      channel.send({ to: { chat }, key: newId(), text, ...more }, signal),
    expand: (message: Inbound) => channel.expand?.(message, { fileBytes: 1000, signal }),
  }
}
