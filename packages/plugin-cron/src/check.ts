import { explain, type Finding } from '@hutch/core'
import type { Desk } from './desk.js'
import { heartbeats } from './heartbeat.js'
import { jobsDocument } from './job.js'
import { describeAll, isServed } from './manage.js'
import { notices } from './notices.js'
import type { JobView } from './views.js'

/** What a job names that does not exist, as after an edit by hand. It would otherwise show only when the job is due. */
function missing({ bot }: Desk, { agent, channel }: JobView): string | undefined {
  if (agent && !bot.agents.some(({ name }) => name === agent)) return `There is no agent "${agent}".`
  const isKnown = bot.list('channel').some(({ name }) => `${name}:`.startsWith(`${channel}:`))
  return channel && !isKnown ? `There is no channel "${channel}".` : undefined
}

/** What `hutch doctor` says of the jobs. */
export async function checkJobs(desk: Desk): Promise<Finding[]> {
  try {
    const all = await describeAll(desk, [...(await jobsDocument(desk).read()).jobs, ...heartbeats(desk)])
    const jobs = all.filter(({ enabled }) => enabled)
    const findings = jobs.flatMap((job): Finding[] => {
      const { name, problem = missing(desk, job), lastRun } = job
      if (problem) return [{ level: 'failure', text: notices.en.unusable(name, problem) }]
      if (lastRun?.status !== 'failed') return []
      return [
        {
          level: 'warning',
          text: `The last run of "${name}" failed.`,
          fix: `See \`hutch cron runs "${name}"\`.`,
        },
      ]
    })
    if (jobs.length > 0 && !(await isServed(desk)))
      findings.push({ level: 'warning', text: notices.en.noGateway })
    return findings.length > 0 ? findings : [{ level: 'ok', text: `Scheduled jobs: ${jobs.length}.` }]
  } catch (error) {
    return [{ level: 'failure', text: explain(error) }]
  }
}
