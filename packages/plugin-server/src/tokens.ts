import { createHash, randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Methods, TokenInfo } from '@hutch/client'
import { type Change, HutchError, isHutchError, newId, type Row, suggest } from '@hutch/core'
import type { ServerContext } from './service.js'
import { tables, topics } from './tables.js'

/** Whoever holds a token. */
export type Bearer = Pick<TokenInfo, 'name' | 'role' | 'expires'>

type Life = Pick<TokenInfo, 'expires'>

/** The holder of the config's token, and whoever is on stdio. */
export const owner: Bearer = { name: 'owner', role: 'owner' }

const table = tables.tokens
const dayMs = 86_400_000
const browserDays = 30
const codeMs = 10 * 60_000

/** The digest that a secret is kept and compared as. */
export const digest = (text: string) => createHash('sha256').update(text).digest('hex')
const newSecret = () => `hutch_${randomBytes(32).toString('base64url')}`

/** Deletes tokens, and has every server end their open requests. */
const ending = (rows: Row<TokenInfo>[]) =>
  rows.flatMap(({ key, value }): Change[] => [
    { op: 'delete', table, key },
    { op: 'notify', topic: topics.revoked, data: value.name },
  ])

/** Of two processes that start together, one makes the file, and the other reads it whole. */
async function makeToken(file: string) {
  const draft = `${file}.${newId()}`
  await mkdir(dirname(file), { recursive: true, mode: 0o700 })
  await writeFile(draft, `${newSecret()}\n`, { mode: 0o600, flush: true })
  await link(draft, file)
    .catch((error) => error.code === 'EEXIST' || Promise.reject(error))
    .finally(() => rm(draft))
}

async function keptToken(home: string): Promise<string> {
  const file = join(home, 'server-token')
  if (!existsSync(file)) await makeToken(file)
  const token = (await readFile(file, 'utf8')).trim()
  if (token) return token
  throw new HutchError('config_invalid', `${file} is empty.`, { hint: 'Remove it, and a new token is made.' })
}

/** The owner's token, and those that have been issued. Only digests of the latter are stored. */
export class Tokens {
  readonly #ctx: ServerContext
  #owner: Promise<string> | string | undefined

  constructor(ctx: ServerContext, configured: string | undefined) {
    this.#ctx = ctx
    this.#owner = configured
  }

  async ownerToken(): Promise<string> {
    this.#owner ??= keptToken(this.#ctx.home)
    return this.#owner
  }

  async bearerOf(token: string): Promise<Bearer | undefined> {
    const key = digest(token)
    if (key === digest(await this.ownerToken())) return owner
    const row = await this.#ctx.services.store.records.get<TokenInfo>(table, key)
    return row?.group === 'token' && this.#isLive(row.value) ? row.value : undefined
  }

  async list(): Promise<TokenInfo[]> {
    return (await this.#rows('token')).map(({ value }) => value).filter((info) => this.#isLive(info))
  }

  /** Issues a member's token. People's data goes by its name, so only a renewal may take a name again. */
  async issue({ name, days, renew }: Methods['token/issue'][0]) {
    const { store, clock } = this.#ctx.services
    const earlier = (await this.#rows('token')).filter(({ value }) => value.name === name)
    if (name === owner.name || earlier.some(({ value }) => value.role === 'owner'))
      throw new HutchError('name_taken', `"${name}" is an owner's token.`, { hint: 'Choose another name.' })
    const used = await store.records.get(tables.names, name)
    if (used && !renew) {
      throw new HutchError('name_taken', `A token has been issued as "${name}" before.`, {
        hint: "Choose another name. With --renew the new token replaces it, and reaches its users' data and accounts.",
      })
    }
    const lifeMs = days && days * dayMs
    const value = { expires: lifeMs && clock.now() + lifeMs }
    const naming: Change = { op: 'put', table: tables.names, key: name, value, expect: used?.version ?? 0 }
    return this.#add('token', { name, role: 'member' }, lifeMs, naming, ...ending(earlier))
  }

  /** Why nothing may run for a user, if their token has ended. Their jobs need no token, and would outlive it. */
  async refusalFor(user: string): Promise<string | undefined> {
    const [, name = ''] = user.split(':')
    const row = await this.#ctx.services.store.records.get<Life>(tables.names, name)
    return row && !this.#isLive(row.value) ? `The token "${name}" is revoked or too old.` : undefined
  }

  async revoke(name: string) {
    const rows = await this.#rows('token')
    const named = rows.filter(({ value }) => value.name === name)
    if (named.length === 0) {
      const hint = suggest(
        name,
        rows.map(({ value }) => value.name),
      )
      throw new HutchError('token_unknown', `There is no issued token "${name}".`, { hint })
    }
    const changes = ending(named)
    if (named[0]?.value.role === 'member')
      changes.push({ op: 'put', table: tables.names, key: name, value: { expires: 0 } })
    await this.#ctx.services.store.commit(changes)
  }

  async loginCode(): Promise<string> {
    return (await this.#add('code', owner, codeMs)).token
  }

  /** Spends a login code on a browser's token. */
  async exchange(code: string) {
    const key = digest(code)
    const row = await this.#ctx.services.store.records.get<TokenInfo>(table, key)
    const refusal = new HutchError('unauthorized', 'This login link has been used, or is too old.', {
      hint: 'Run `hutch ui` for a new one.',
    })
    if (row?.group !== 'code' || !this.#isLive(row.value)) throw refusal
    const spend: Change = { op: 'delete', table, key, expect: row.version }
    const bearer = { ...owner, name: `browser-${newId()}` }
    return this.#add('token', bearer, browserDays * dayMs, spend).catch((error) => {
      throw isHutchError(error, 'store_conflict') ? refusal : error
    })
  }

  #rows(group?: 'token' | 'code') {
    return this.#ctx.services.store.records.list<TokenInfo>(table, { group })
  }

  #isLive({ expires = Infinity }: Life) {
    return this.#ctx.services.clock.now() < expires
  }

  async #add(group: 'token' | 'code', bearer: Bearer, lifeMs: number | undefined, ...alongside: Change[]) {
    const { store, clock } = this.#ctx.services
    const created = clock.now()
    const value: TokenInfo = { ...bearer, created, expires: lifeMs && created + lifeMs }
    const token = newSecret()
    const expired = (await this.#rows()).filter((row) => !this.#isLive(row.value))
    await store.commit([
      ...alongside,
      ...expired.map(({ key }): Change => ({ op: 'delete', table, key })),
      { op: 'put', table, key: digest(token), value, group, order: created },
    ])
    return { ...value, token }
  }
}
