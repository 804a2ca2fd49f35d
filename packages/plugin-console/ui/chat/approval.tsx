import type { Permission } from '@hutch/core'
import type { JobView, Proposal } from '@hutch/plugin-cron'
import { CalendarClock, ShieldQuestion } from 'lucide-react'
import { Button } from '../kit/button.js'
import { Code } from '../kit/code.js'
import { Form } from '../kit/dialog.js'
import { Card } from '../kit/layout.js'
import { ScheduleFields, useSchedule } from '../pages/schedule.js'
import { t } from '../preferences.js'
import type { Conversation } from './conversation.js'
import { answer } from './send.js'

const Deny = ({ conversation }: { conversation: Conversation }) => (
  <Button onClick={() => answer(conversation, { approved: false })}>{t('Deny', '拒绝')}</Button>
)

/** What else the job would do, which is approved with it. */
function terms({ once, enabled, channel, to, agent, allow }: JobView) {
  return [
    once && t('Runs once', '仅运行一次'),
    !enabled && t('Paused', '已暂停'),
    channel && `${t('Sends to', '发送到')} ${channel} ${to ?? ''}`,
    agent && agent !== 'main' && `${t('Agent', '智能体')} ${agent}`,
    allow.length > 0 && t('May use without asking: ', '无需询问即可使用：') + allow.join(', '),
  ].filter(Boolean)
}

/** A job that the agent proposes, which can be changed before it is saved. */
function ScheduleCard({
  conversation,
  request,
  proposal,
}: {
  conversation: Conversation
  request: Permission
  proposal: Proposal
}) {
  const { job, action } = proposal
  const form = useSchedule(job)

  function save() {
    const shown: Record<string, unknown> = { ...job }
    const changes = Object.entries(form.values).filter(([name, value]) => value !== shown[name])
    const args = changes.length > 0 ? { ...request.args, ...Object.fromEntries(changes) } : undefined
    return answer(conversation, { approved: true, args })
  }

  return (
    <Card
      title={
        <>
          <CalendarClock />{' '}
          {action === 'add'
            ? t('Schedule this job?', '要创建这个定时任务吗？')
            : t('Change this job?', '要修改这个定时任务吗？')}
        </>
      }
    >
      <Form verb={t('Save job', '保存任务')} onSubmit={save} extra={<Deny conversation={conversation} />}>
        {action === 'edit' && <Code text={request.preview ?? ''} language="diff" />}
        <ScheduleFields form={form} exists={action === 'edit'} />
        {terms(job).length > 0 && <p>{terms(job).join(' · ')}</p>}
      </Form>
    </Card>
  )
}

/** Asks whether a call may run, and shows all that it would do. */
export function Approval({ conversation, request }: { conversation: Conversation; request: Permission }) {
  const { name, args, reason, preview, covers, once, schedule } = request
  if (schedule && schedule.action !== 'delete')
    return <ScheduleCard conversation={conversation} request={request} proposal={schedule} />
  const approve = (remember?: 'session') => answer(conversation, { approved: true, remember })
  const given = <Code text={JSON.stringify(args, null, 2)} language="json" />
  return (
    <Card
      title={
        <>
          <ShieldQuestion /> {t(`Allow ${name}?`, `允许运行 ${name} 吗？`)}
        </>
      }
    >
      {reason && <p className="muted text">{reason}</p>}
      {preview ? (
        <>
          <Code text={preview} language={/^@@ /m.test(preview) ? 'diff' : undefined} />
          <details>
            <summary className="muted">{t('Arguments', '参数')}</summary>
            {given}
          </details>
        </>
      ) : (
        given
      )}
      {covers && !once && (
        <small>{t('Allowing it for this chat covers: ', '本会话内允许的范围：') + covers}</small>
      )}
      <div className="row end">
        <Deny conversation={conversation} />
        {!once && (
          <Button onClick={() => approve('session')}>{t('Allow for this chat', '本会话内允许')}</Button>
        )}
        <Button kind="primary" onClick={() => approve()}>
          {t('Allow once', '允许一次')}
        </Button>
      </div>
    </Card>
  )
}
