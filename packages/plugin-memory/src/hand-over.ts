import type { Change, Scope } from '@hutch/core'
import { keptAbout } from './forget.js'
import { formatVersion, keyOf, lineOf, type Memory } from './memory.js'
import type { Queued } from './queue.js'
import { erasing, type Heir, listShelves, storing, tables } from './records.js'
import type { Setup } from './settings.js'
import { partsOf, shelfFor } from './shelves.js'
import { entombing, type Gist, lifting } from './tombstones.js'

/** Gives all that is kept about `user` to the person whom they have turned out to be, in one transaction. */
export function handOver(setup: Setup, user: string, heir: Scope): Promise<void> {
  return setup.inOrder(async () => {
    const { store } = setup.ctx.services
    const audience = `person:${user}`
    const moved = (memory: Memory): Memory => {
      const place = partsOf(memory.shelf)
      const shelf = place.audience === audience ? shelfFor(heir.audience, place.project) : memory.shelf
      return { ...memory, shelf, by: memory.by === user ? heir.user : memory.by }
    }
    const kept = new Map((await keptAbout(setup, user)).map((memory) => [keyOf(memory), memory]))
    const waiting = await store.records.getMany<Queued>(tables.queue, [...kept.keys()])
    const tombstones = await store.records.list<Gist>(tables.tombstones, { group: audience })
    const shelves = await listShelves(setup, audience)
    const trail: Heir = { version: formatVersion, audience: heir.audience }
    await store.commit([
      ...erasing([...kept.values()]),
      ...shelves.map((key): Change => ({ op: 'delete', table: tables.shelves, key })),
      ...lifting(tombstones.map(({ key }) => key)),
      ...(await storing(setup, [...kept.values()].map(moved))),
      ...waiting.map(({ key, value, order }): Change => {
        const episode = moved(kept.get(key) as Memory)
        const { shelf } = episode
        const group = lineOf(shelf, value.role)
        return {
          op: 'put',
          table: tables.queue,
          key: keyOf(episode),
          value: { ...value, shelf },
          group,
          order,
        }
      }),
      ...tombstones.flatMap(({ value }) => entombing(heir.audience, value)),
      { op: 'put', table: tables.heirs, key: audience, value: trail },
    ])
  })
}
