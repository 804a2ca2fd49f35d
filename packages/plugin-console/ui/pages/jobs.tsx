import type { JobView, RunView } from '@hutch/plugin-cron'
import { CalendarClock, History, Pause, Pencil, Play, Plus } from 'lucide-react'
import { useState } from 'react'
import { change, useAction } from '../actions.js'
import { dateTime, duration } from '../format.js'
import { Button } from '../kit/button.js'
import { type Closable, Delete, FormDialog, Opener } from '../kit/dialog.js'
import { Search } from '../kit/fields.js'
import { Card, Empty, Loaded, Note, Page } from '../kit/layout.js'
import { Markdown } from '../kit/markdown.js'
import { Paged } from '../kit/paged.js'
import { Status } from '../kit/status.js'
import { t } from '../preferences.js'
import { href } from '../route.js'
import { ScheduleFields, useSchedule } from './schedule.js'

/** So few are taken in at a glance, with no search. */
const fewJobs = 5

function JobDialog({ job, onClose }: Closable & { job?: JobView }) {
  const form = useSchedule(job)
  const save = () =>
    change(job ? 'cron.edit' : 'cron.add', {
      ...form.values,
      tz: form.values.tz || undefined,
      creator: job?.creator,
    })
  const title = job ? t('Edit job', '编辑任务') : t('New job', '新建任务')
  return (
    <FormDialog title={title} verb={t('Save', '保存')} onSubmit={save} onClose={onClose}>
      <ScheduleFields form={form} exists={Boolean(job)} />
    </FormDialog>
  )
}

function Run({ run }: { run: RunView }) {
  const problem = run.error ?? run.deliveryError
  return (
    <li>
      <div className="grow stack">
        <div className="row">
          <Status of={run.status} />
          {run.delivery !== 'none' && <Status of={run.delivery} />}
          <small className="grow">
            {dateTime(run.started)} · {duration(Date.parse(run.ended) - Date.parse(run.started))}
          </small>
          {run.session && <a href={href('chat', run.session)}>{t('Open session', '打开会话')}</a>}
        </div>
        {run.output && <Markdown text={run.output} />}
        {problem && <Note tone="bad">{problem}</Note>}
        {Boolean(run.refused?.length) && (
          <Note tone="warning">{t('Not allowed to use: ', '无权使用：') + run.refused?.join(', ')}</Note>
        )}
      </div>
    </li>
  )
}

function Runs({ of }: { of: object }) {
  return (
    <Loaded of={useAction<RunView[]>('cron.runs', of, { every: 5000 })}>
      {(runs) => (
        <ul className="items">
          {runs.map((run) => (
            <Run key={run.id} run={run} />
          ))}
          {runs.length === 0 && <li className="muted">{t('It has not run yet.', '还没有运行过。')}</li>}
        </ul>
      )}
    </Loaded>
  )
}

function Job({ job }: { job: JobView }) {
  const [showsRuns, showRuns] = useState(false)
  const named = { name: job.name, creator: job.creator }
  const status = job.running ? 'running' : job.enabled ? job.lastRun?.status : 'paused'
  const facts = [
    job.tz,
    job.nextRun && t('Next: ', '下次：') + (job.times[0]?.local ?? dateTime(job.nextRun)),
    job.channel && t('Sends to ', '发送到 ') + job.channel,
  ]
  const actions = (
    <>
      <Button onClick={() => change('cron.run', named).then(() => showRuns(true))}>
        {t('Run now', '立即运行')}
      </Button>
      <Button
        icon={History}
        label={t('Runs', '运行记录')}
        pressed={showsRuns}
        onClick={() => showRuns(!showsRuns)}
      />
      <Button
        icon={job.enabled ? Pause : Play}
        label={job.enabled ? t('Pause', '暂停') : t('Resume', '恢复')}
        onClick={() => change(job.enabled ? 'cron.disable' : 'cron.enable', named)}
      />
      <Opener
        text={t('Edit', '编辑')}
        icon={Pencil}
        dialog={(close) => <JobDialog job={job} onClose={close} />}
      />
      <Delete what={job.name} onDelete={() => change('cron.delete', named)} />
    </>
  )
  return (
    <Card
      title={
        <>
          {job.name} {status && <Status of={status} />}
        </>
      }
      actions={actions}
    >
      <p className="text">{job.prompt}</p>
      <small>
        <code>{job.expr}</code> · {facts.filter(Boolean).join(' · ')}
      </small>
      {job.problem && <Note tone="bad">{job.problem}</Note>}
      {showsRuns && <Runs of={named} />}
    </Card>
  )
}

function JobList({ jobs }: { jobs: JobView[] }) {
  const [query, setQuery] = useState('')
  const wanted = query.trim().toLowerCase()
  const found = jobs.filter(({ name, prompt }) => `${name}\n${prompt}`.toLowerCase().includes(wanted))
  return (
    <>
      {(jobs.length > fewJobs || query) && (
        <div className="row">
          <Search label={t('Search jobs', '搜索任务')} value={query} onChange={setQuery} />
        </div>
      )}
      {found.length === 0 && <Empty title={t('Nothing matches', '没有匹配的任务')} />}
      <Paged items={found}>
        {(shown) => shown.map((job) => <Job key={`${job.creator} ${job.name}`} job={job} />)}
      </Paged>
    </>
  )
}

export function Jobs() {
  return (
    <Page
      title={t('Jobs', '定时任务')}
      about={t('Work that the agent does on a schedule.', '智能体按时间表完成的工作。')}
      actions={
        <Opener
          kind="primary"
          icon={Plus}
          text={t('New job', '新建任务')}
          dialog={(close) => <JobDialog onClose={close} />}
        />
      }
    >
      <Loaded of={useAction<JobView[]>('cron.list', {}, { every: 5000 })}>
        {(jobs) =>
          jobs.length > 0 ? (
            <JobList jobs={jobs} />
          ) : (
            <Empty icon={CalendarClock} title={t('No jobs yet', '还没有定时任务')}>
              {t(
                'Add one here, or ask in a chat: “Every weekday at 9, sum up my notes.”',
                '在这里新建，或在对话里说：“每个工作日 9 点总结我的笔记。”',
              )}
            </Empty>
          )
        }
      </Loaded>
    </Page>
  )
}
