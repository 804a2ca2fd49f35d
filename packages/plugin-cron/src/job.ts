import { checkedDocument } from '@hutch/config/documents'
import { type Locale, self } from '@hutch/core'
import * as z from 'zod'
import type { Desk } from './desk.js'
import { readDuration } from './time/duration.js'
import { readSchedule, splitZone } from './time/schedule.js'
import { systemZone } from './time/zone.js'

/** The name of the document that holds the jobs. */
export const documentName = 'cron'

/** For jobs that do not set their own. */
export const defaults = { timeout: '10m', retries: 2 }

/** A name has no colon or slash, so that no two jobs can come to share a session. */
export const namePattern = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_. -]{0,63}$/u

const address = z.union([
  z.strictObject({ chat: z.string(), thread: z.string().optional() }),
  z.strictObject({ user: z.string() }),
])

const jobSchema = z.strictObject({
  name: z.string().regex(namePattern, 'Use up to 64 letters, digits, spaces, "-", "_" and "."'),
  expr: z.string(),
  tz: z.string().optional(),
  prompt: z.string().regex(/\S/, 'It is empty'),
  enabled: z.boolean().default(true),
  once: z.boolean().optional(),
  deliver: z.strictObject({ channel: z.string(), to: z.union([z.string(), address]) }).optional(),
  allow: z.array(z.string()).optional(),
  timeout: z.string().refine(readDuration, 'Write it like 90s or 10m').optional(),
  retries: z.int().min(0).max(10).optional(),
  agent: z.string().optional(),
  locale: z.enum(['en', 'zh']).optional(),
  creator: z.string().min(1).default(self),
  /** The chat that it was made in, which may be what admits its creator. */
  origin: z
    .strictObject({
      channel: z.string(),
      to: address,
      sender: z.object({ id: z.string(), tenant: z.string().optional() }).optional(),
    })
    .optional(),
  /** The owner who chose the destination of somebody else's job, or these of its tools. */
  grant: z.strictObject({ by: z.string(), allow: z.array(z.string()).optional() }).optional(),
})

/** A job, as the document holds it. A heartbeat has the same shape, and comes from the config. */
export type Job = z.output<typeof jobSchema> & { heartbeat?: boolean }

const documentSchema = z
  .strictObject({ jobs: z.array(jobSchema).default([]) })
  .superRefine(({ jobs }, context) => {
    const seen = new Set<string>()
    for (const [index, job] of jobs.entries()) {
      const message = `"${job.name}" is there twice`
      if (seen.has(keyOf(job))) context.addIssue({ code: 'custom', path: ['jobs', index, 'name'], message })
      seen.add(keyOf(job))
    }
  })

/** The jobs, which a person may have edited. */
export const jobsDocument = ({ store }: Desk) =>
  checkedDocument<{ jobs: Job[] }>(store, { name: documentName, version: 1, schema: documentSchema })

/** What the keys of all of a creator's rows start with. */
export const prefixOf = (creator: string) => `${JSON.stringify(creator)} `

/** Identifies a job. Each creator has names of their own, in which letter case does not count. */
export function keyOf({ creator, name }: Pick<Job, 'creator' | 'name'>): string {
  return prefixOf(creator) + name.toLowerCase()
}

/** What the ids of a creator's sessions have before the job's name. */
export const sessionStart = (creator: string) => (creator === self ? 'cron:' : `cron:${creator}:`)

/** A job's agent, as far as it is known without looking up the destination. */
const agentOf = ({ bot }: Desk, job: Pick<Job, 'agent'>) =>
  bot.agents.find(({ name }) => name === job.agent) ?? bot.agents[0]

/** The zone that a job's times are in. */
export const zoneOf = (desk: Desk, job: Pick<Job, 'expr' | 'tz' | 'agent'>): string =>
  splitZone(job.expr).tz ?? job.tz ?? agentOf(desk, job)?.timeZone ?? systemZone()

/** The language of the notices about a job. */
export const localeOf = (desk: Desk, job: Job): Locale => job.locale ?? agentOf(desk, job)?.locale ?? 'en'

/** A job's schedule. It rejects if a person has written a bad one. */
export const scheduleOf = (desk: Desk, job: Job) =>
  readSchedule(job.expr, zoneOf(desk, job), desk.clock.now(), localeOf(desk, job))
