import type { Methods } from '@hutch/client'
import type { SessionSummary } from '@hutch/core'
import { useState } from 'react'
import { useAction } from '../actions.js'
import { Button } from '../kit/button.js'
import { Search, Select } from '../kit/fields.js'
import { Badge, Loaded } from '../kit/layout.js'
import { useSettled } from '../kit/use-settled.js'
import { t } from '../preferences.js'
import { href, route } from '../route.js'
import { useStore } from '../store.js'

const pageSize = 50
const every = 3000

function Link({
  id,
  title,
  excerpt,
  waits,
}: {
  id: string
  title: string
  excerpt?: string
  waits: boolean
}) {
  const shown = useStore(route)
  return (
    <a
      href={href('chat', id)}
      title={excerpt ?? title}
      aria-current={shown.page === 'chat' && shown.id === id && 'page'}
    >
      <span className="grow clip">{title || t('Untitled', '未命名')}</span>
      {waits && <Badge tone="warning">{t('Needs you', '待处理')}</Badge>}
    </a>
  )
}

/** The list of sessions, latest first, or those that match a search. One that waits for approval is always in it. */
export function Sessions() {
  const [typed, setTyped] = useState('')
  const [view, setView] = useState<'mine' | 'all' | 'archived'>('mine')
  const [limit, setLimit] = useState(pageSize)
  const query = useSettled(typed.trim())
  const common = { limit, all: view === 'all' }
  const answer = useAction<(SessionSummary & { excerpt?: string })[]>(
    query ? 'session.search' : 'session.list',
    query ? { ...common, query } : { ...common, archived: view === 'archived' },
    { keep: true, every: query ? undefined : every },
  )
  const { data: waiting = [] } = useAction<Methods['turn/waiting'][1]>('turn.waiting', {}, { every })
  const views = {
    mine: t('My chats', '我的对话'),
    all: t('Everybody’s chats', '所有人的对话'),
    archived: t('Archived', '已归档'),
  }
  const nothing =
    query || view === 'archived'
      ? t('Nothing here.', '这里没有内容。')
      : t('Your chats will be listed here.', '你的对话会显示在这里。')
  return (
    <>
      <div className="row">
        <Search id="search" label={t('Search chats', '搜索对话')} value={typed} onChange={setTyped} />
      </div>
      <nav className="sessions" aria-label={t('Chats', '对话')}>
        <Select bare label={t('Show', '显示')} options={views} value={view} onChange={setView} />
        <Loaded of={answer}>
          {(sessions) => (
            <>
              {waiting
                .filter((turn) => !sessions.some((session) => session.id === turn.session))
                .map((turn) => (
                  <Link
                    key={turn.session}
                    id={turn.session}
                    title={turn.user === 'self' ? '' : turn.user}
                    waits
                  />
                ))}
              {sessions.map((session) => (
                <Link
                  key={session.id}
                  {...session}
                  waits={waiting.some((turn) => turn.session === session.id)}
                />
              ))}
              {sessions.length === 0 && <small className="padded">{nothing}</small>}
              {sessions.length >= limit && (
                <Button kind="quiet" onClick={() => setLimit(limit * 2)}>
                  {t('Show more', '显示更多')}
                </Button>
              )}
            </>
          )}
        </Loaded>
      </nav>
    </>
  )
}
