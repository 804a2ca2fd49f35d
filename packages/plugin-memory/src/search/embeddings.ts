import { type Change, explain, HutchError, isHutchError, type SearchHit } from '@hutch/core'
import { firstTokens } from '@hutch/text/tokens'
import * as z from 'zod'
import { formatVersion, keyOf, layers } from '../memory.js'
import { listShelves, readKeys, readLayers, tables } from '../records.js'
import type { Setup } from '../settings.js'

type Endpoint = NonNullable<Setup['config']['embeddings']>

interface StoredVector {
  version: typeof formatVersion
  model: string
  /** One signed byte a dimension, in base64. */
  bytes: string
}

interface Vector {
  values: Int8Array
  length: number
}

interface State {
  /** After a failure, searches leave the endpoint alone until then. */
  downUntil: number
  shelves: Map<string, { readUpTo: number; vectors: Map<string, Vector> }>
}

const restMs = 60_000
const states = new WeakMap<Setup, State>()
const answer = () =>
  z.object({
    data: z.array(z.object({ index: z.int(), embedding: z.array(z.number()).min(1) })),
  })

function stateOf(setup: Setup): State {
  const state = states.get(setup) ?? { downUntil: 0, shelves: new Map() }
  states.set(setup, state)
  return state
}

/** Vectors of different models, or sizes, cannot be compared. */
const modelOf = ({ model, dimensions }: Endpoint) => `${model}/${dimensions ?? ''}`

function dot(first: Int8Array, second: Int8Array): number {
  let sum = 0
  for (let index = 0; index < first.length; index++)
    sum += (first[index] as number) * (second[index] as number)
  return sum
}

const toVector = (values: Int8Array): Vector => ({ values, length: Math.sqrt(dot(values, values)) })

function quantise(embedding: number[]): Int8Array {
  const largest = Math.max(...embedding.map(Math.abs)) || 1
  return Int8Array.from(embedding, (value) => Math.round((value / largest) * 127))
}

async function embed(endpoint: Endpoint, texts: string[], signal: AbortSignal, timeoutMs: number) {
  const { baseURL, apiKey, model, dimensions } = endpoint
  try {
    const { request } = await import('@hutch/transport')
    const reply = await request(`${baseURL.replace(/\/+$/, '')}/embeddings`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body: JSON.stringify({ model, dimensions, input: texts.map((text) => firstTokens(text, 500)) }),
      signal,
      timeoutMs,
    })
    const body = await reply.text()
    if (!reply.ok) throw new Error(`It answered ${reply.status}.`)
    const data = answer().safeParse(JSON.parse(body)).data?.data
    if (data?.length !== texts.length)
      throw new Error('Its answer does not have one embedding for each text.')
    return data
      .sort((first, second) => first.index - second.index)
      .map(({ embedding }) => quantise(embedding))
  } catch (cause) {
    const hint = 'Search goes on by words alone. Check `embeddings` in the settings of the memory plugin.'
    throw new HutchError(
      'provider_failed',
      `The embeddings endpoint failed: ${explain(cause).replace(/\.?$/, '.')}`,
      {
        cause,
        hint,
      },
    )
  }
}

/** A shelf's vectors, which stay in memory once read. */
async function vectorsOn(setup: Setup, endpoint: Endpoint, shelf: string): Promise<Map<string, Vector>> {
  const { shelves } = stateOf(setup)
  const known = shelves.get(shelf) ?? { readUpTo: 0, vectors: new Map() }
  shelves.set(shelf, known)
  const { records } = setup.ctx.services.store
  for (const row of await records.list<StoredVector>(tables.vectors, {
    group: shelf,
    min: known.readUpTo + 1,
  })) {
    known.readUpTo = Math.max(known.readUpTo, row.order)
    if (row.value.model !== modelOf(endpoint)) continue
    known.vectors.set(row.key, toVector(new Int8Array(Buffer.from(row.value.bytes, 'base64'))))
  }
  return known.vectors
}

/** The keys of the memories nearest in meaning, by an exact scan. None while the endpoint is down. */
export async function nearest(
  setup: Setup,
  shelves: string[],
  query: string,
  limit: number,
  signal: AbortSignal,
): Promise<SearchHit[]> {
  const { ctx, config } = setup
  const [endpoint, state] = [config.embeddings, stateOf(setup)]
  if (!endpoint || !query.trim() || ctx.services.clock.now() < state.downUntil) return []
  const [values] = await embed(endpoint, [query], signal, endpoint.timeoutMs).catch((error) => {
    signal.throwIfAborted()
    state.downUntil = ctx.services.clock.now() + restMs
    ctx.log.warn(explain(error))
    return []
  })
  if (!values) return []
  const wanted = toVector(values)
  const hits: SearchHit[] = []
  for (const shelf of shelves) {
    for (const [id, vector] of await vectorsOn(setup, endpoint, shelf)) {
      const score = dot(values, vector.values) / (wanted.length * vector.length) - endpoint.minSimilarity
      if (score > 0) hits.push({ id, score })
    }
  }
  return hits.sort((first, second) => second.score - first.score).slice(0, limit)
}

/** Embeds the memories that are waiting for it, and counts them. */
export async function embedWaiting(setup: Setup): Promise<number> {
  const { store, clock } = setup.ctx.services
  const [endpoint, state] = [setup.config.embeddings, stateOf(setup)]
  let count = 0
  while (endpoint && clock.now() >= state.downUntil) {
    const waiting = await store.records.list(tables.unembedded, { limit: endpoint.batch })
    const keys = waiting.map((row) => row.key)
    const memories = await readKeys(setup, keys)
    if (memories.length === 0) break
    const texts = memories.map((memory) => memory.text)
    const vectors = await embed(endpoint, texts, setup.ctx.bot.scope().signal, 30_000).catch(
      async (error) => {
        state.downUntil = clock.now() + restMs
        // To the back of the queue, in case it is one of these texts that the endpoint refuses.
        await store.commit(
          waiting.map(({ key, value, version }) => ({
            op: 'put',
            table: tables.unembedded,
            key,
            value,
            order: clock.now(),
            expect: version,
          })),
        )
        throw error
      },
    )
    const [latest] = await store.records.list(tables.vectors, { descending: true, limit: 1 })
    const order = Math.max(clock.now(), (latest?.order ?? 0) + 1)
    const changes = memories.map((memory, index): Change => {
      const bytes = Buffer.from(vectors[index] ?? []).toString('base64')
      const value: StoredVector = { version: formatVersion, model: modelOf(endpoint), bytes }
      return { op: 'put', table: tables.vectors, key: keyOf(memory), value, group: memory.shelf, order }
    })
    try {
      // The versions keep a vector from outliving a memory that was forgotten meanwhile.
      for (const { key, version } of waiting)
        changes.push({ op: 'delete', table: tables.unembedded, key, expect: version })
      await store.commit(changes)
      count += memories.length
    } catch (error) {
      if (!isHutchError(error, 'store_conflict')) throw error
    }
  }
  return count
}

/** Embeds all that has no vector of the present model, such as what was kept before there was an endpoint. */
export async function embedAll(setup: Setup): Promise<number> {
  const endpoint = setup.config.embeddings
  if (!endpoint) return 0
  for (const shelf of await listShelves(setup)) {
    await setup.inOrder(async () => {
      const vectors = await vectorsOn(setup, endpoint, shelf)
      const keys = (await readLayers(setup, [shelf], layers)).map(keyOf).filter((key) => !vectors.has(key))
      await setup.ctx.services.store.commit(
        keys.map((key) => ({ op: 'put', table: tables.unembedded, key, value: 1 })),
      )
    })
  }
  stateOf(setup).downUntil = 0
  return embedWaiting(setup)
}
