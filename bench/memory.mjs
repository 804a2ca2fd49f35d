// How well memory recalls, and how fast.
//   node bench/memory.mjs recall FILE [--fit]   FILE has lines of { sample, items, questions: [{ query, evidence }] }
//     DATABASE=postgres, mariadb or mysql runs it on that server
//   node bench/memory.mjs speed [COUNT] [FILE]  Made-up messages, or those of FILE over and over
import { execFile } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { createBot } from '@hutch/core'
import memory from '@hutch/plugin-memory'
import sql from '@hutch/plugin-sql'
import store from '@hutch/plugin-store'
import { startDatabase } from '@hutch/testing/databases'
import { fakeOpenAI } from '@hutch/testing/openai'
import { gather } from '../packages/plugin-memory/dist/search/search.js'
import { weights } from '../packages/plugin-memory/dist/search/signals.js'
import { madeUp } from './made-up.mjs'

/** @typedef {{ id?: string, text: string, speaker?: string, time?: string, conversation?: string }} Item */
/** @typedef {{ sample: string, items: Item[], questions: { query: string, evidence: string[] }[] }} Sample */
/** @typedef {{ rows: number[][], right: number[], wanted: number }} Case The signals of a question's candidates. */

const folder = mkdtempSync(join(tmpdir(), 'hutch-bench-'))
const kind = /** @type {import('@hutch/testing/databases').DatabaseKind | undefined} */ (process.env.DATABASE)
const server = kind ? await startDatabase(kind) : undefined
const open = async (/** @type {string} */ name) =>
  createBot({
    home: join(folder, name),
    plugins: [server ? sql({ url: await server.create() }) : store(), memory()],
  })
const sum = (/** @type {number[]} */ values) => values.reduce((total, value) => total + value, 0)
const percent = (/** @type {number[]} */ shares) => ((100 * sum(shares)) / shares.length).toFixed(1)
const quantile = (/** @type {number[]} */ values, /** @type {number} */ share) =>
  values.toSorted((first, second) => first - second)[Math.floor(values.length * share)] ?? 0
const names = /** @type {(keyof typeof weights)[]} */ (
  Object.keys(weights).filter((name) => name !== 'meaning')
)

/** @returns {Sample[]} */
const readSamples = (/** @type {string} */ file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

const scoresOf = (/** @type {Case} */ { rows }, /** @type {number[]} */ fitted) =>
  rows.map((row) => sum(row.map((value, index) => value * (fitted[index] ?? 0))))

/** The weights under which the evidence is likeliest among the candidates, by gradient ascent from zero. */
function fit(/** @type {Case[]} */ cases) {
  const usable = cases.filter(({ right }) => right.length > 0)
  let fitted = names.map(() => 0)
  let speed = fitted
  for (let round = 0; round < 80; round++) {
    const slope = names.map(() => 0)
    for (const each of usable) {
      const odds = scoresOf(each, fitted).map(Math.exp)
      const total = sum(odds)
      each.rows.forEach((row, at) => {
        const error = Number(each.right.includes(at)) / each.right.length - (odds[at] ?? 0) / total
        for (const [index, value] of row.entries()) slope[index] = (slope[index] ?? 0) + error * value
      })
    }
    speed = speed.map((value, index) => 0.85 * value + (2 * (slope[index] ?? 0)) / usable.length)
    fitted = fitted.map((value, index) => value + (speed[index] ?? 0))
  }
  return fitted
}

function recallWith(/** @type {Case} */ each, /** @type {number[]} */ fitted) {
  const scores = scoresOf(each, fitted)
  const first = [...scores.keys()]
    .sort((one, other) => (scores[other] ?? 0) - (scores[one] ?? 0))
    .slice(0, 10)
  return each.right.filter((at) => first.includes(at)).length / each.wanted
}

async function recall(/** @type {string} */ file, /** @type {boolean} */ refit) {
  const shares = []
  /** @type {Case[][]} */
  const cases = []
  for (const { sample, items, questions } of readSamples(file)) {
    const bot = await open(sample)
    await bot.call('memory.import', { items })
    const services = { store: bot.service('store'), clock: bot.service('clock') }
    const setup = /** @type {never} */ ({ ctx: { services }, config: {} })
    cases.push([])
    for (const { query, evidence } of questions) {
      /** @type {{ id: string }[]} */
      const found = await bot.call('memory.search', { query, limit: 10 })
      shares.push(evidence.filter((id) => found.some((hit) => hit.id === id)).length / evidence.length)
      if (!refit) continue
      const candidates = await gather(setup, bot.scope(), query)
      cases.at(-1)?.push({
        rows: candidates.map(({ signals }) => names.map((name) => signals[name])),
        right: candidates.flatMap((candidate, at) => (evidence.includes(candidate.memory.id) ? [at] : [])),
        wanted: evidence.length,
      })
    }
    console.log(`${sample}: ${percent(shares.slice(-questions.length))}`)
    await bot.close()
  }
  console.log(`Recall@10 over ${shares.length} questions: ${percent(shares)}`)
  if (!refit) return
  const heldOut = cases.map((own) => {
    const fitted = fit(cases.filter((other) => other !== own).flat())
    return own.map((each) => recallWith(each, fitted))
  })
  console.log(
    `Each with weights fitted on the others: ${percent(heldOut.flat())} (${heldOut.map(percent).join(', ')})`,
  )
  console.log(
    `Among the candidates: ${percent(cases.flat().map(({ right, wanted }) => right.length / wanted))}`,
  )
  console.log(
    fit(cases.flat())
      .map((weight, index) => `${names[index]} ${weight.toFixed(1)}`)
      .join(', '),
  )
}

function repeated(/** @type {string} */ file) {
  const samples = readSamples(file)
  const items = samples.flatMap((each) =>
    each.items.map((item) => ({ ...item, conversation: each.sample + item.conversation })),
  )
  return {
    item(/** @type {number} */ index) {
      const item = /** @type {Item} */ (items[index % items.length])
      return {
        ...item,
        id: String(index),
        conversation: `${Math.floor(index / items.length)}/${item.conversation}`,
      }
    },
    queries: samples.flatMap(({ questions }) => questions.map(({ query }) => query)),
  }
}

async function speed(/** @type {number} */ count, /** @type {string | undefined} */ file) {
  const { item, queries } = file ? repeated(file) : madeUp()
  const bot = await open('full')
  const began = performance.now()
  await bot.call('memory.import', { items: Array.from({ length: count }, (_, index) => item(index)) })
  console.log(`Imported ${count} in ${((performance.now() - began) / 1000).toFixed(1)} s`)
  const times = []
  for (const query of queries) {
    const start = performance.now()
    await bot.call('memory.search', { query, limit: 10 })
    times.push(performance.now() - start)
  }
  await bot.close()
  console.log(
    `Search: median ${quantile(times, 0.5).toFixed(1)} ms, 95th percentile ${quantile(times, 0.95).toFixed(1)} ms`,
  )

  const fake = await fakeOpenAI(() => 'Noted.', { record: false })
  const config = join(folder, 'config.json')
  writeFileSync(config, JSON.stringify({ providers: { openai: fake.settings } }))
  const hutch =
    process.env.HUTCH_BIN ?? fileURLToPath(new URL('../packages/cli/bin/hutch.js', import.meta.url))
  /** @type {Record<string, number[]>} */
  const runs = { none: [], full: [] }
  for (const [round, query] of queries.slice(0, 25).entries()) {
    for (const home of ['none', 'full']) {
      if (home === 'none') {
        // Its database stays, so that making one is not counted in its favour or against it.
        const empty = await open(home)
        await empty.call('memory.erase', { confirm: true })
        await empty.close()
      }
      const env = {
        PATH: process.env.PATH,
        HOME: folder,
        HUTCH_HOME: join(folder, home),
        HUTCH_PLUGINS__MEMORY__CLASSIFIER__BATCH: '50',
      }
      const start = performance.now()
      await promisify(execFile)(process.execPath, [hutch, 'agent', '--config', config, '-m', query], {
        env,
        cwd: folder,
      })
      if (round > 1) runs[home]?.push(performance.now() - start)
    }
  }
  await fake.close()
  const [none = 0, full = 0] = Object.values(runs).map((each) => quantile(each, 0.5))
  console.log(
    `hutch agent -m: ${none.toFixed(0)} ms with none, ${full.toFixed(0)} ms with ${count} (${((full / none - 1) * 100).toFixed(0)}% more)`,
  )
}

const [mode, first, second] = process.argv.slice(2)
try {
  if (mode === 'recall' && first) await recall(first, second === '--fit')
  else if (mode === 'speed') await speed(Number(first ?? 100_000), second)
  else console.error('Usage: node bench/memory.mjs recall FILE [--fit] | speed [COUNT] [FILE]')
} finally {
  await server?.close()
  rmSync(folder, { recursive: true, force: true })
}
