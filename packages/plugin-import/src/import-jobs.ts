import { join } from 'node:path'
import { readText, valueAt } from '@hutch/config/files'
import { type Bot, HutchError } from '@hutch/core'
import type { JobView, Preview } from '@hutch/plugin-cron'
import * as z from 'zod'
import { attempt, changes, type Item, type Move, statusOf } from './report.js'
import { checked, isFolder, leftBehind, namesIn, pick, pointsBack, readJson } from './source.js'

const metaSchema = z.object({
  name: z.string().optional(),
  agent_name: z.string().default('main'),
  cron_expr: z.string(),
  enabled: z.boolean().default(false),
  one_shot: z.boolean().default(false),
  deliver: z.boolean().default(false),
  deliver_channel: z.string().trim().toLowerCase().default('lark'),
  deliver_to: z.string().trim().optional(),
})

/** What Tokkibot records of a job's past. */
const history = /^(created|updated|last|next)_/i

/** The input of `cron.add`. */
type Job = Pick<JobView, 'name' | 'expr' | 'tz' | 'prompt' | 'enabled' | 'once' | 'agent' | 'channel' | 'to'>

async function readMeta(folder: string, notes: string[]) {
  const file = join(folder, 'meta.json')
  const { fields, others } = pick(readJson(file), Object.keys(metaSchema.shape))
  const value = await checked(metaSchema, fields, file)
  notes.push(...leftBehind(others.filter((key) => !history.test(key))))
  return value
}

function jobName(written: string, notes: string[]): string {
  const plain = written.normalize('NFC').replace(/[^\p{L}\p{M}\p{N}_. -]+/gu, '-')
  const name = [...plain.replace(/^[^\p{L}\p{N}]+/u, '')].slice(0, 64).join('').trim() || 'job'
  if (name !== written) notes.push(`In Hutch it is called "${name}".`)
  return name
}

async function readJob(bot: Bot, move: Move, folderName: string, notes: string[]): Promise<Job> {
  const folder = join(move.source, 'crons', folderName)
  const meta = await readMeta(folder, notes)
  const prompt = readText(join(folder, 'prompt.md'))?.replace(/\r\n?/g, '\n').trim()
  if (!prompt) throw new HutchError('config_invalid', 'Its prompt.md is missing or empty.')
  notes.push(...pointsBack(prompt, move.source))

  // Tokkibot goes by this machine's clock, where Hutch would go by the agent's time zone.
  const local = /^\s*(CRON_)?TZ=/.test(meta.cron_expr)
    ? undefined
    : Intl.DateTimeFormat().resolvedOptions().timeZone
  const { expr, tz } = await bot.call<Preview>('cron.preview', { expr: meta.cron_expr, tz: local })
  const wanted = meta.agent_name.startsWith('__cron') ? 'main' : meta.agent_name
  const agent = bot.agents.find(({ name }) => name === wanted)?.name
  if (!agent && wanted !== 'main') throw new HutchError('config_invalid', `There is no agent "${wanted}".`)

  const name = jobName(meta.name ?? folderName, notes)
  const job: Job = { name, expr, tz, prompt, agent, enabled: meta.enabled, once: meta.one_shot }
  const { deliver_channel: channel, deliver_to: to } = meta
  if (meta.deliver && !to) notes.push('It names no chat, so its results are only kept in its runs.')
  if (!meta.deliver || !to) return job
  const accounts = bot.list('channel').filter((account) => account.name.startsWith(`${channel}:`))
  // With several accounts, the one that the job's agent is bound to is the one that is in the chat.
  const bound = valueAt(bot.agents, [wanted, 'binding', 'match', 'account']) ?? 'default'
  const account = accounts.find((other) => other.name === `${channel}:${bound}`) ?? accounts[0]
  if (!account) notes.push(`It delivers to ${channel}, which is not set up yet.`)
  return { ...job, channel: account?.name ?? channel, to }
}

const isSame = (ours: JobView, theirs: Job) =>
  ours.to === theirs.to &&
  (['expr', 'tz', 'prompt', 'enabled', 'once'] as const).every((key) => ours[key] === theirs[key])

/** Adds the scheduled jobs, through a bot that has the imported agents and channels. */
export async function importJobs(bot: Bot, move: Move): Promise<Item[]> {
  const crons = join(move.source, 'crons')
  const items: Item[] = []
  const taken = new Set<string>()
  let existing: JobView[] | undefined
  for (const folderName of namesIn(crons).filter((name) => isFolder(join(crons, name)))) {
    const item = await attempt(move, 'job', folderName, async (notes) => {
      if (!bot.list('action').some(({ name }) => name === 'cron.add'))
        throw new HutchError('config_invalid', 'The cron plugin is off.', {
          hint: 'Switch it on, and import again.',
        })
      const job = await readJob(bot, move, folderName, notes)
      const key = job.name.toLowerCase()
      if (taken.has(key)) throw new HutchError('config_invalid', `Another job is also called "${job.name}".`)
      taken.add(key)
      existing ??= await bot.call<JobView[]>('cron.list')
      const ours = existing.find(
        ({ name, creator }) => creator === bot.scope().user && name.toLowerCase() === key,
      )
      const status = statusOf(ours ? (isSame(ours, job) ? 'same' : 'different') : 'new', move)
      if (changes(status) && !move.dryRun)
        await bot.call(ours ? 'cron.edit' : 'cron.add', { ...job, deliver: Boolean(job.to), lookup: false })
      return status
    })
    items.push(item)
  }
  return items
}
