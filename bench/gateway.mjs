// Measures `hutch gateway` on a fake Lark: node bench/gateway.mjs [ready] [idle] [acknowledge] [soak] [openclaw]
import { execFileSync } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { createOpenClaw } from './gateway/openclaw.mjs'
import { createRig, until } from './gateway/rig.mjs'

const chatCount = 1000
/** Logs the live heap on a signal. Resident memory also holds garbage, and so hides a slow leak. */
const heapPlugin = `
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
export default {
  name: 'heap',
  setup(ctx) {
    process.on('SIGUSR2', () => {
      setFlagsFromString('--expose-gc')
      runInNewContext('gc')()
      ctx.log.info('live heap ' + Math.round(process.memoryUsage().heapUsed / 2 ** 20))
    })
  },
}`
const soakTurns = Number(process.env.TURNS ?? 100_000)

/** @param {number} pid */
const residentMiB = (pid) => Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024)

/** @param {readonly number[]} samples @param {number} share */
const quantile = (samples, share) =>
  samples.toSorted((one, other) => one - other)[Math.floor(samples.length * share)]?.toFixed(0)

/** A connected gateway, and chats that each wait for an answer before they speak again. @param {number} modelMs */
async function busyGateway(modelMs) {
  /** @type {Map<string, (text: string) => void>} */
  const waiting = new Map()
  let modelCalls = 0
  /** @type {import('@hutch/testing').Cue} */
  const script = async ({ tools }) => {
    modelCalls++
    // Memory's classifier, which runs after every few messages.
    if (tools.length === 0) return '{"memories":[]}'
    if (modelMs > 0) await sleep(modelMs)
    return 'An answer of an ordinary length. '.repeat(6)
  }
  /** @param {import('@hutch/testing/lark').Shown} shown */
  const onShown = ({ chat, live, text }) => !live && !text.includes('queue') && waiting.get(chat)?.(text)
  const rig = await createRig(script, {
    lark: { rateLimits: false, keep: 4, onShown },
    plugins: { 'heap.mjs': heapPlugin },
  })
  const gateway = rig.start()
  await gateway.connected()
  const people = Array.from({ length: chatCount }, (_, index) => rig.lark.person(`P${index}`))
  /** @param {import('@hutch/testing/lark').Person} person */
  async function converse(person) {
    const answer = new Promise((resolve) => waiting.set(person.chat.id, resolve))
    await person.says('What is on the list for today?')
    if (!(await answer).startsWith('An answer'))
      throw new Error(`A wrong answer: ${await answer}\n${gateway.log()}`)
  }
  return { ...rig, gateway, people, converse, modelCalls: () => modelCalls }
}

const measurements = {
  async ready() {
    const rig = await createRig(() => 'Hello.')
    const times = []
    for (let run = 0; run < 10; run++) {
      const began = performance.now()
      const gateway = rig.start()
      await gateway.connected()
      times.push(performance.now() - began)
      await gateway.end('SIGTERM')
    }
    console.log(
      `from start to connected: median ${quantile(times, 0.5)} ms, in a new home ${times[0]?.toFixed(0)} ms`,
    )
    await rig.close()
  },

  async openclaw() {
    const peer = await createOpenClaw()
    const times = []
    for (let run = 0; run < 5; run++) {
      const began = performance.now()
      const gateway = await peer.start()
      times.push(performance.now() - began)
      await gateway.end()
    }
    console.log(`OpenClaw, from start to ready: median ${quantile(times, 0.5)} ms`)
    peer.close()
  },

  async idle() {
    const { lark, gateway, modelCalls, close } = await busyGateway(0)
    const calls = () => Object.values(lark.calls).reduce((sum, count) => sum + count, 0)
    await sleep(2000)
    const before = calls()
    await sleep(70_000)
    console.log(
      `idle for 70 s: ${residentMiB(gateway.pid)} MiB, ${calls() - before} API calls, ${modelCalls()} model calls`,
    )
    await close()
  },

  // Each chat speaks every 10 s or so, to a model that takes half a second.
  async acknowledge() {
    const { lark, people, converse, close } = await busyGateway(500)
    const began = performance.now()
    await Promise.all(
      people.map(async (person, index) => {
        for (let round = 0; round < 3; round++) {
          await sleep(Math.max(0, began + round * 10_000 + index * 10 - performance.now()))
          await converse(person)
        }
      }),
    )
    const report = (/** @type {string} */ label, /** @type {readonly number[]} */ times) =>
      console.log(
        `${label}: ${times.length} acknowledged, p50 ${quantile(times, 0.5)} ms, p99 ${quantile(times, 0.99)} ms`,
      )
    report(`${chatCount} chats, 100 messages a second`, lark.ackMs)
    const steady = lark.ackMs.length
    await Promise.all(people.map(converse))
    report(`${chatCount} chats in the same instant`, lark.ackMs.slice(steady))
    await close()
  },

  async soak() {
    const { gateway, people, converse, close } = await busyGateway(0)
    let began = performance.now()
    for (let turns = chatCount; turns <= soakTurns; turns += chatCount) {
      const line = people.values()
      const speaker = async () => {
        for (const person of line) await converse(person)
      }
      await Promise.all(Array.from({ length: 100 }, speaker))
      if (turns % (soakTurns / 10) > 0) continue
      const rate = ((soakTurns / 10 / (performance.now() - began)) * 1000).toFixed(0)
      const resident = residentMiB(gateway.pid)
      const heap = () => /live heap (\d+)/.exec(gateway.log())?.[1]
      process.kill(gateway.pid, 'SIGUSR2')
      await until(heap)
      console.log(`${turns} turns, ${rate} a second: ${resident} MiB resident, ${heap()} MiB of live heap`)
      began = performance.now()
    }
    await close()
  },
}

const wanted = process.argv.slice(2)
for (const [name, measure] of Object.entries(measurements)) {
  if (wanted.length === 0 ? name !== 'openclaw' : wanted.includes(name)) await measure()
}
