import type { Page } from '@hutch/plugin-console'
import type { Connection, Report } from './connection.js'

/** The console's page of accounts. */
export const page: Page = {
  name: 'accounts',
  title: { en: 'Accounts', zh: '账号' },
  view({ h, ui, call, useAction, useState, t }) {
    const accounts = useAction<Connection[]>('connect.list', {}, { every: 2000 })
    const [report, setReport] = useState<Report | undefined>(undefined)
    const [typed, setTyped] = useState<Record<string, string>>({})

    const button = (label: string, action: string, input: object, kind?: 'primary' | 'danger') => {
      const onClick = async () => {
        setReport(await call<Report>(action, input))
        setTyped({})
      }
      return h(ui.Button, { kind, onClick, disabled: Object.values(input).includes('') }, label)
    }
    const form = (action: string, field: string, label: string) => {
      const value = typed[field] ?? ''
      const onChange = (text: string) => setTyped({ ...typed, [field]: text })
      return h(
        ui.Row,
        {},
        h(ui.Field, { label, value, onChange }),
        button(t('Connect', '连接'), action, { [field]: value }),
      )
    }

    function card({ service, state, oauth, send, message }: Connection) {
      const action = `connect.${service}`
      const latest = report?.service === service && report.state === state ? report : undefined
      const open = state === 'disconnected' || state === 'ended'
      const status = {
        connected: h(ui.Badge, { tone: 'good' }, t('Connected', '已连接')),
        waiting: h(ui.Badge, { tone: 'warning' }, t('Waiting for you', '等待登录')),
        ended: h(ui.Badge, { tone: 'bad' }, t('Ended', '已失效')),
        disconnected: h(ui.Badge, {}, t('Not connected', '未连接')),
      }
      const link = { href: latest?.url, target: '_blank', rel: 'noreferrer' }
      const unset = service === 'gmail' && !oauth
      return h(
        ui.Card,
        { key: service, title: service === 'github' ? 'GitHub' : 'Gmail', actions: status[state] },
        link.href
          ? h(
              'p',
              {},
              h('a', link, t('Open the login page', '打开登录页面')),
              latest?.code && [t(' and enter ', '，并输入 '), h('code', { key: 'code' }, latest.code)],
            )
          : (latest || unset || state === 'connected') &&
              h(ui.Markdown, { text: latest?.message ?? message }),
        service === 'github' && open && form(action, 'token', t('Personal access token', '个人访问令牌')),
        service === 'gmail' &&
          state === 'waiting' &&
          form(
            action,
            'address',
            t('If the last page does not load, its address', '如果最后的页面打不开，请粘贴它的地址'),
          ),
        h(
          ui.Row,
          {},
          oauth && open && button(t('Log in', '登录'), action, {}, 'primary'),
          service === 'gmail' &&
            oauth &&
            state !== 'waiting' &&
            !send &&
            button(t('Log in, and allow sending', '登录并允许发送'), action, { send: true }),
          state !== 'disconnected' && button(t('Disconnect', '断开'), `dis${action}`, {}, 'danger'),
        ),
      )
    }
    return h(ui.Loaded, { of: accounts }, (connections: Connection[]) => connections.map(card))
  },
}
