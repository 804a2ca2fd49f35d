import type { Listed } from '@hutch/plugin-skills'
import { Plus, Sparkles } from 'lucide-react'
import { useState } from 'react'
import { change, useAction } from '../actions.js'
import { type Closable, Delete, FormDialog, Opener } from '../kit/dialog.js'
import { Field, Search, useFields } from '../kit/fields.js'
import { Badge, Card, Empty, Loaded, Page } from '../kit/layout.js'
import { Paged } from '../kit/paged.js'
import { Status } from '../kit/status.js'
import { useSettled } from '../kit/use-settled.js'
import { t } from '../preferences.js'

function AddSkill({ onClose }: Closable) {
  const { values, bind } = useFields({ source: '', skill: '' })
  const add = () =>
    change('skills.add', { source: values.source, skill: values.skill ? [values.skill] : undefined })
  return (
    <FormDialog title={t('Add a skill', '添加技能')} verb={t('Add', '添加')} onSubmit={add} onClose={onClose}>
      <Field
        label={t('Source', '来源')}
        required
        placeholder={t(
          'A git URL, OWNER/REPO on GitHub, or a folder',
          'Git 地址、GitHub 的 OWNER/REPO 或文件夹',
        )}
        help={t(
          'Nothing is run. A skill tells the agent what to do, so read it first.',
          '不会运行任何代码。技能会指挥智能体，请先阅读其内容。',
        )}
        {...bind('source')}
      />
      <Field
        label={t('Which skill, if it has several', '技能名称（来源包含多个时填写）')}
        {...bind('skill')}
      />
    </FormDialog>
  )
}

function Skill({ skill: { name, description, source, status, notes } }: { skill: Listed }) {
  const title = (
    <>
      {name}
      {status !== 'ready' && <Status of={status} />}
    </>
  )
  // The dialog has asked, which is what forcing stands for.
  const actions = ['home', 'workspace'].includes(source) ? (
    <Delete what={name} onDelete={() => change('skills.remove', { name, force: true })} />
  ) : (
    <Badge>{source === 'config' ? t('From the config', '来自配置') : t('Built in', '内置')}</Badge>
  )
  return (
    <Card title={title} actions={actions}>
      <p className="muted">{description}</p>
      {notes.length > 0 && <small>{notes.join(' · ')}</small>}
    </Card>
  )
}

export function Skills() {
  const [typed, setTyped] = useState('')
  const query = useSettled(typed.trim()) || undefined
  return (
    <Page
      title={t('Skills', '技能')}
      about={t(
        'Instructions that the agent picks up when a task calls for them. Type /skill NAME to choose one.',
        '智能体按需取用的操作指南。输入 /skill 名称 可以指定一个。',
      )}
      actions={
        <Opener
          kind="primary"
          icon={Plus}
          text={t('Add a skill', '添加技能')}
          dialog={(close) => <AddSkill onClose={close} />}
        />
      }
    >
      <div className="row">
        <Search label={t('Search skills', '搜索技能')} value={typed} onChange={setTyped} />
      </div>
      <Loaded of={useAction<Listed[]>('skills.list', { query }, { keep: true })}>
        {(skills) =>
          skills.length > 0 ? (
            <Paged items={skills}>
              {(shown) => (
                <div className="cards">
                  {shown.map((skill) => (
                    <Skill key={skill.file ?? skill.name} skill={skill} />
                  ))}
                </div>
              )}
            </Paged>
          ) : (
            <Empty icon={Sparkles} title={t('No skills found', '没有找到技能')}>
              {t('Add one from a git repository or a folder.', '可以从 Git 仓库或文件夹添加。')}
            </Empty>
          )
        }
      </Loaded>
    </Page>
  )
}
