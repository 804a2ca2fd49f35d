import { Brain, Lightbulb, Pause, Pencil, Play, Plus } from 'lucide-react'
import { useState } from 'react'
import { change, useAction } from '../actions.js'
import { dateTime } from '../format.js'
import { Button } from '../kit/button.js'
import { type Closable, Delete, FormDialog, Opener } from '../kit/dialog.js'
import { Field, Search, Tabs } from '../kit/fields.js'
import { Badge, Card, Empty, Loaded, Page } from '../kit/layout.js'
import { useSettled } from '../kit/use-settled.js'
import { t } from '../preferences.js'

/** A search gives only the id and the text. */
interface Kept {
  id: string
  text: string
  layer?: string
  time?: string
  scope?: string
  confidence?: number
  disabled?: boolean
}

const pageSize = 30

const layerNames = (): Record<string, string> => ({
  knowledge: t('Fact', '事实'),
  episode: t('From a chat', '来自对话'),
  preference: t('Preference', '偏好'),
  procedure: t('Procedure', '流程'),
  lesson: t('Lesson', '经验'),
})

function MemoryDialog({ old, layer, onClose }: Closable & { old?: Kept; layer?: string }) {
  const [text, setText] = useState(old?.text ?? '')
  const save = () => change('memory.add', { text, layer, replaces: old?.id, scope: old?.scope })
  return (
    <FormDialog title={t('Remember', '记住')} verb={t('Save', '保存')} onSubmit={save} onClose={onClose}>
      <Field
        label={t('What should the agent know?', '要让智能体记住什么？')}
        required
        lines={4}
        value={text}
        onChange={setText}
      />
    </FormDialog>
  )
}

/** A search's hit, with what a list would have told of it. */
function Hit({ memory }: { memory: Kept }) {
  const { data: versions } = useAction<Kept[]>('memory.history', { id: memory.id })
  return <Item memory={versions?.find(({ id }) => id === memory.id) ?? memory} />
}

function Item({ memory }: { memory: Kept }) {
  const { id, text, layer, time, scope, confidence, disabled } = memory
  const facts = [
    layer && layerNames()[layer],
    scope === 'shared' && t('Shared with everybody', '所有人共享'),
    confidence !== undefined && `${t('Confidence', '置信度')} ${Math.round(confidence * 100)}%`,
    time && dateTime(time),
  ]
  return (
    <li>
      <div className="grow">
        <p className="text bounded">{text}</p>
        <small>{facts.filter(Boolean).join(' · ')}</small> {disabled && <Badge>{t('Off', '已停用')}</Badge>}
      </div>
      <div className="row tight">
        {layer === 'lesson' && (
          <Button
            icon={disabled ? Play : Pause}
            label={disabled ? t('Turn on', '启用') : t('Turn off', '停用')}
            onClick={() => change(`memory.lessons.${disabled ? 'enable' : 'disable'}`, { id })}
          />
        )}
        {layer && layer !== 'episode' && (
          <Opener
            text={t('Edit', '编辑')}
            icon={Pencil}
            dialog={(close) => <MemoryDialog old={memory} layer={layer} onClose={close} />}
          />
        )}
        <Delete what={text} onDelete={() => change('memory.delete', { id })} />
      </div>
    </li>
  )
}

function Nothing({ lessons, query }: { lessons: boolean; query: string }) {
  if (lessons)
    return (
      <Empty icon={Lightbulb} title={t('No lessons yet', '还没有经验')}>
        {t(
          'Correct the agent in a chat, and it keeps the lesson here.',
          '在对话里纠正智能体，它会把经验记在这里。',
        )}
      </Empty>
    )
  return (
    <Empty
      icon={Brain}
      title={query ? t('Nothing matches', '没有匹配的记忆') : t('Nothing remembered yet', '还没有记忆')}
    >
      {query
        ? t('Try other words.', '换个词试试。')
        : t('Add a fact here, or say “Remember that…” in a chat.', '在这里添加，或在对话里说“记住……”。')}
    </Empty>
  )
}

export function Memory() {
  const [tab, setTab] = useState<'memories' | 'lessons'>('memories')
  const [typed, setTyped] = useState('')
  const [limit, setLimit] = useState(pageSize)
  const query = useSettled(typed.trim())
  const lessons = tab === 'lessons'
  const found = useAction<Kept[]>(
    lessons ? 'memory.lessons' : query ? 'memory.search' : 'memory.list',
    lessons ? {} : { limit, query: query || undefined },
    { keep: true },
  )
  return (
    <Page
      title={t('Memory', '记忆')}
      about={t(
        'What the agent knows about you, and what it has learnt.',
        '智能体对你的了解，以及它学到的经验。',
      )}
      actions={
        <Opener
          kind="primary"
          icon={Plus}
          text={t('Add', '添加')}
          dialog={(close) => <MemoryDialog layer={lessons ? 'lesson' : undefined} onClose={close} />}
        />
      }
    >
      <div className="row">
        <Tabs
          label={t('Show', '显示')}
          options={{ memories: t('Memories', '记忆'), lessons: t('Lessons', '经验') }}
          value={tab}
          onChange={setTab}
        />
        {!lessons && <Search label={t('Search memory', '搜索记忆')} value={typed} onChange={setTyped} />}
      </div>
      <Loaded of={found}>
        {(memories) =>
          memories.length === 0 ? (
            <Nothing lessons={lessons} query={query} />
          ) : (
            <Card>
              <ul className="items">
                {memories.map((memory) =>
                  memory.layer ? (
                    <Item key={memory.id} memory={memory} />
                  ) : (
                    <Hit key={memory.id} memory={memory} />
                  ),
                )}
              </ul>
              {!lessons && memories.length >= limit && (
                <Button onClick={() => setLimit(limit + pageSize)}>{t('Show more', '显示更多')}</Button>
              )}
            </Card>
          )
        }
      </Loaded>
    </Page>
  )
}
