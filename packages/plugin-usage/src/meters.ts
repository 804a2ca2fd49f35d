import type { Locale, Scope, Turn } from '@hutch/core'
import type { Line } from './ledger.js'
import type { Settings } from './settings.js'

/** What a cap is on. */
export type CapName = keyof Settings['caps']

/** An amount in both units. */
export interface Amount {
  tokens: number
  cost: number
}

/** What has been spent under one cap, and what calls in progress have reserved. */
export interface Meter extends Amount {
  version: 1
  /** A reservation that a crash left behind stays, since its call may have been billed. */
  holds: Record<string, Amount & { at: number }>
}

/** The job that a turn runs for, which the scheduler's plugin names. */
export const jobOf = ({ tags }: Scope) => (tags as { job?: string }).job

/** The meters that a call counts on. A turn has one only while it has a cap. */
export function metersFor(scope: Scope, day: number, caps: Settings['caps']): (Line & { cap: CapName })[] {
  const job = jobOf(scope)
  const turn =
    scope.tags.root ?? ('id' in scope ? { session: scope.session, turn: (scope as Turn).id } : undefined)
  const names: [CapName, unknown[] | false][] = [
    ['turn', Boolean(caps.turn && turn) && [turn?.session, turn?.turn]],
    ['job', job !== undefined && [day, scope.user, job]],
    ['user', [day, scope.user]],
    ['day', [day]],
  ]
  const initial: Meter = { version: 1, tokens: 0, cost: 0, holds: {} }
  return names.flatMap(([cap, name]) =>
    name ? [{ cap, key: JSON.stringify([cap, ...name]), group: 'meter' as const, day, initial }] : [],
  )
}

const subjects: Record<Locale, Record<CapName, string>> = {
  en: {
    turn: 'The cap for one turn',
    user: 'Your daily cap',
    job: "This job's daily cap",
    day: "The bot's daily cap",
  },
  zh: { turn: '单轮上限', user: '你的每日上限', job: '此任务的每日上限', day: '机器人的每日上限' },
}

/** Tells a person which cap stopped them, and when it resets. */
export function capNotice(
  config: Settings,
  cap: CapName,
  unit: keyof Amount,
  minutesLeft: number,
  locale: Locale,
): string {
  const limit = `${config.caps[cap]?.[unit]} ${unit === 'cost' ? config.currency : 'tokens'}`
  const [hours, minutes] = [Math.floor(minutesLeft / 60), minutesLeft % 60]
  if (locale === 'zh') {
    const reset =
      cap === 'turn' ? '发送下一条消息时重新计算' : `将在午夜（${hours} 小时 ${minutes} 分钟后）重置`
    return `${subjects.zh[cap]}（${limit}）的余量不足以继续，${reset}。`
  }
  const reset = cap === 'turn' ? 'with your next message' : `at midnight, in ${hours} h ${minutes} min`
  return `${subjects.en[cap]}, ${limit}, has too little left to go on. It resets ${reset}.`
}
