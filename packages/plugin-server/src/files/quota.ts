import { HutchError, type Store } from '@hutch/core'
import type { Content } from '@hutch/plugin-workspace'
import { tables } from '../tables.js'

/** What a disk spends on even an empty file. */
const fileBytes = 4096

/** Keeps members from filling the disk. A token's users share its quota, since its holder can name any number. */
export class Quota {
  readonly #store: Store
  readonly #maxBytes: number
  /** What each token has written, with what it is writing now. */
  readonly #accounts = new Map<string, { bytes: number }>()

  constructor(store: Store, maxBytes: number) {
    this.#store = store
    this.#maxBytes = maxBytes
  }

  /** Has `write` write `content` for a member, and fails it as soon as that passes their token's quota. */
  async spend<Result>(user: string, content: Content, write: (content: Content) => Promise<Result>) {
    const key = user.split(':', 2).join(':')
    const account = await this.#account(key)
    let spent = 0
    const charge = (bytes: number) => {
      if (account.bytes + bytes > this.#maxBytes) {
        throw new HutchError('too_large', `A member's token may upload ${this.#maxBytes} bytes in all.`, {
          hint: "An owner can raise the server's `maxMemberBytes`.",
        })
      }
      account.bytes += bytes
      spent += bytes
    }
    async function* counted() {
      const isWhole = typeof content === 'string' || content instanceof Uint8Array
      for await (const piece of isWhole ? [Buffer.from(content)] : content) {
        charge(piece.length)
        yield piece
      }
    }
    try {
      charge(fileBytes)
      const result = await write(counted())
      await this.#store.commit([{ op: 'put', table: tables.uploaded, key, value: account.bytes }])
      return result
    } catch (error) {
      account.bytes -= spent
      throw error
    }
  }

  async #account(key: string) {
    const stored = this.#accounts.has(key)
      ? undefined
      : await this.#store.records.get<number>(tables.uploaded, key)
    const account = this.#accounts.get(key) ?? { bytes: stored?.value ?? 0 }
    this.#accounts.set(key, account)
    return account
  }
}
