import { columns } from '@hutch/commands'
import { addUsage, type Caller, type Change, newId, noUsage, type Usage } from '@hutch/core'
import type { Tally } from './account.js'
import { dateOf, dayOf } from './calendar.js'
import { table } from './ledger.js'
import { type Meter, metersFor } from './meters.js'
import { costOf, priceOf } from './prices.js'
import type { Setup } from './settings.js'

/** What usage can be split by. */
export const splits = ['model', 'user', 'agent', 'job', 'day'] as const

/** One line of a report. */
export interface UsageRow extends Usage {
  name: string
  calls: number
  /** Null if some of it was on a model with no price. */
  cost: number | null
  currency: string
}

const today = ({ ctx, config }: Setup) => dayOf(ctx.services.clock.now(), config.timeZone).day

/** The usage of the last `days`. A member sees only their own. */
export async function report(
  setup: Setup,
  caller: Caller,
  by: (typeof splits)[number],
  days: number,
): Promise<UsageRow[]> {
  const { ctx, config } = setup
  const tallies = await ctx.services.store.records.list<Tally>(table, {
    group: 'tally',
    min: today(setup) - days + 1,
  })
  const rows = new Map<string, UsageRow>()
  for (const { value: tally, order } of tallies) {
    const name =
      by === 'day' ? dateOf(order) : by === 'model' ? `${tally.provider}/${tally.model}` : tally[by]
    if (name === undefined || (caller.role !== 'owner' && tally.user !== caller.user)) continue
    const row = rows.get(name) ?? { name, calls: 0, ...noUsage, cost: 0, currency: config.currency }
    const price = priceOf(config, tally)
    const cost = tally.cost ?? (price && costOf(price, tally))
    const total = row.cost === null || cost === undefined ? null : row.cost + cost
    rows.set(name, { ...row, ...addUsage(row, tally), calls: row.calls + tally.calls, cost: total })
  }
  const all = [...rows.values()]
  return by === 'day'
    ? all
    : all.sort((first, second) => second.input + second.output - first.input - first.output)
}

/** The daily caps that the caller is under, with what has been used of each. */
export async function standing(setup: Setup, caller: Caller) {
  const { ctx, config } = setup
  const rows = []
  for (const { cap, key } of metersFor(caller, today(setup), config.caps)) {
    const meter = (await ctx.services.store.records.get<Meter>(table, key))?.value
    for (const unit of ['tokens', 'cost'] as const) {
      const limit = config.caps[cap]?.[unit]
      const used = [meter, ...Object.values(meter?.holds ?? {})].reduce(
        (sum, part) => sum + (part?.[unit] ?? 0),
        0,
      )
      if (limit !== undefined) rows.push({ cap, unit: unit === 'cost' ? config.currency : unit, used, limit })
    }
  }
  return rows
}

/** A chat's font has no columns, except in a code block. */
export function printTable(rows: string[][], { surface }: Pick<Caller, 'surface'>): string {
  return surface === 'chat' ? `\`\`\`\n${columns(rows)}\n\`\`\`` : columns(rows)
}

/** A report, for people. */
export function printUsage(rows: UsageRow[], caller: Pick<Caller, 'surface' | 'locale'>): string {
  const zh = caller.locale === 'zh'
  if (rows.length === 0) return zh ? '这段时间没有用量。' : 'Nothing was used in that time.'
  const head = zh
    ? ['', '调用', '输入', '缓存命中', '输出', '费用']
    : ['', 'calls', 'input', 'cached', 'output', 'cost']
  const cells = ({ name, calls, input, cacheRead, output, cost, currency }: UsageRow) => [
    name,
    ...[calls, input, `${Math.round((100 * cacheRead) / (input || 1))}%`, output].map(String),
    cost === null ? (zh ? '无价格' : 'no price') : `${cost.toFixed(cost < 1 ? 4 : 2)} ${currency}`,
  ]
  return printTable([head, ...rows.map(cells)], caller)
}

const erased = '(erased)'

/** Takes a user's name, and those of their jobs, off their usage. The totals stay true. */
export async function anonymise({ ctx }: Setup, user: string) {
  const { store } = ctx.services
  const changes: Change[] = []
  for (const { key, group, order, value } of await store.records.list<Tally>(table)) {
    if (group === 'tally' ? value.user !== user : !key.includes(JSON.stringify(user))) continue
    changes.push({ op: 'delete', table, key })
    const nameless = { ...value, user: erased, job: value.job && erased }
    if (group === 'tally') changes.push({ op: 'put', table, key: newId(), group, order, value: nameless })
  }
  await store.commit(changes)
}

/** Drops the meters of past days. Those of turns get a week, since a turn can wait. */
export async function prune(setup: Setup) {
  const { store } = setup.ctx.services
  const old = await store.records.list(table, { group: 'meter', max: today(setup) - 7, limit: 10_000 })
  if (old.length > 0) await store.commit(old.map(({ key }) => ({ op: 'delete', table, key })))
}
