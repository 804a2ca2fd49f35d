import type { ModelChoice } from '@hutch/core'
import { Cpu, Pencil, Plus } from 'lucide-react'
import { useState } from 'react'
import { call, useAction } from '../actions.js'
import { configure } from '../configure.js'
import { duration, explain } from '../format.js'
import { Button } from '../kit/button.js'
import { type Closable, Delete, FormDialog, Opener } from '../kit/dialog.js'
import { Field, useFields } from '../kit/fields.js'
import { Badge, Card, Empty, Loaded, Note, Page, type Tone } from '../kit/layout.js'
import { t } from '../preferences.js'
import { filled, ProviderFields, secretHelp, useNewProvider } from './provider-fields.js'

/** What `provider.list` gives. */
interface Configured {
  name: string
  baseURL?: string
  defaultModel?: string
  hasKey: boolean
}

function AddProvider({ taken, onClose }: Closable & { taken: Configured[] }) {
  const form = useNewProvider()
  async function add() {
    const { name, ...value } = filled(form.values)
    if (taken.some((other) => other.name === name))
      throw new Error(t(`${name} is already set up. Edit it instead.`, `${name} 已存在，请直接编辑。`))
    await configure('config.set', { path: `providers.${name}`, value })
  }
  return (
    <FormDialog
      title={t('Add a provider', '添加服务商')}
      verb={t('Save', '保存')}
      onSubmit={add}
      onClose={onClose}
    >
      <ProviderFields form={form} />
    </FormDialog>
  )
}

function EditProvider({ provider, onClose }: Closable & { provider: Configured }) {
  const { name, baseURL, defaultModel, hasKey } = provider
  const { values, bind } = useFields({ apiKey: '', defaultModel: '', baseURL: '' })
  // In one change, or a new key would meanwhile be sent to the old address.
  const save = () =>
    configure('config.set', { path: `providers.${name}`, value: filled(values), merge: true })
  return (
    <FormDialog title={name} verb={t('Save', '保存')} onSubmit={save} onClose={onClose}>
      <p className="muted">{t('What you leave empty stays as it is.', '留空的项保持不变。')}</p>
      <Field
        label={t('API key', 'API 密钥')}
        secret
        help={secretHelp()}
        placeholder={hasKey ? '••••••••' : ''}
        {...bind('apiKey')}
      />
      <Field label={t('Model', '模型')} placeholder={defaultModel} {...bind('defaultModel')} />
      <Field label={t('Address', '接口地址')} placeholder={baseURL} {...bind('baseURL')} />
    </FormDialog>
  )
}

function Provider({ provider, inUse }: { provider: Configured; inUse: boolean }) {
  const { name, baseURL, defaultModel, hasKey } = provider
  const [outcome, setOutcome] = useState<{ tone: Tone; text: string }>()
  async function test() {
    setOutcome(undefined)
    try {
      const { model, ms } = await call<{ model: string; ms: number }>('provider.test', { provider: name })
      setOutcome({
        tone: 'good',
        text: t(
          `It works: ${model} answered in ${duration(ms)}.`,
          `连接正常：${model} 用时 ${duration(ms)}。`,
        ),
      })
    } catch (error) {
      setOutcome({ tone: 'bad', text: explain(error) })
    }
  }
  const choose = () => configure('setup.run', { only: 'model', provider: name, test: false })
  const actions = (
    <>
      {!inUse && <Button onClick={choose}>{t('Make default', '设为默认')}</Button>}
      <Button onClick={test}>{t('Test', '测试连接')}</Button>
      <Opener
        text={t('Edit', '编辑')}
        icon={Pencil}
        dialog={(close) => <EditProvider provider={provider} onClose={close} />}
      />
      {!inUse && (
        <Delete what={name} onDelete={() => configure('config.unset', { path: `providers.${name}` })} />
      )}
    </>
  )
  return (
    <Card
      title={
        <>
          {name} {inUse && <Badge tone="good">{t('Default', '默认')}</Badge>}
        </>
      }
      actions={actions}
    >
      <p className="muted">
        {[defaultModel, baseURL, hasKey ? t('Key saved', '已保存密钥') : t('No key', '无密钥')]
          .filter(Boolean)
          .join(' · ')}
      </p>
      {outcome && <Note tone={outcome.tone}>{outcome.text}</Note>}
    </Card>
  )
}

export function Providers() {
  const answer = useAction<Configured[]>('provider.list')
  const { data: current } = useAction<ModelChoice>('model.show')
  return (
    <Page
      title={t('Providers', '模型服务')}
      about={t('Where the models come from.', '智能体使用的模型来自这里。')}
      actions={
        <Opener
          kind="primary"
          icon={Plus}
          text={t('Add a provider', '添加服务商')}
          dialog={(close) => <AddProvider taken={answer.data ?? []} onClose={close} />}
        />
      }
    >
      <Loaded of={answer}>
        {(providers) =>
          providers.length > 0 ? (
            providers.map((one) => (
              <Provider key={one.name} provider={one} inUse={one.name === current?.provider} />
            ))
          ) : (
            <Empty icon={Cpu} title={t('None in the config', '配置中还没有服务商')}>
              {t(
                'The model in use comes from the environment or a plugin. Add a provider to manage it here.',
                '当前模型来自环境变量或插件。添加服务商后即可在这里管理。',
              )}
            </Empty>
          )
        }
      </Loaded>
    </Page>
  )
}
