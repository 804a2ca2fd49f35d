import { inspectConfig } from '@hutch/config'
import { type Check, type Finding, untilAborted } from '@hutch/core'
import { type Invocation, withBot } from '../invocation.js'
import { ownChecks, toFinding } from './findings.js'

type Result = Finding & { check: string }

/** With start-up, this keeps the command under two seconds. */
const deadlineMs = 1500
const tickMs = 100

async function runCheck(check: Check, signal: AbortSignal): Promise<Result[]> {
  const late: Finding = {
    level: 'warning',
    text: 'It gave no answer in time.',
    fix: 'Run this again. If it stays slow, check the network and any proxy.',
  }
  const running = (async () => [...(await check.run(signal))])()
  const findings = await untilAborted(running, signal).catch((error) => [
    signal.aborted ? late : toFinding(error),
  ])
  return findings.map((finding) => ({ check: check.name, ...finding }))
}

/** `hutch doctor`: runs the CLI's checks and the plugins' side by side. */
export async function run(_: unknown, { config }: Invocation): Promise<Result[]> {
  const { bot, problems } = await inspectConfig(config)
  return withBot(bot, async () => {
    const patience = new AbortController()
    process.getBuiltinModule('node:events').setMaxListeners(0, patience.signal)
    // Counted in ticks, so that the time in which one check keeps the process busy is not held against the others.
    let ticks = 0
    const timer = setInterval(() => {
      if (++ticks * tickMs < deadlineMs) return
      clearInterval(timer)
      patience.abort()
    }, tickMs)
    const checks = [...ownChecks(bot, config, problems), ...bot.list('check')]
    return (await Promise.all(checks.map((check) => runCheck(check, patience.signal)))).flat()
  })
}

const marks = { ok: '✓', warning: '!', failure: '✗' }

export function print(results: Result[]): string {
  const lines = results.map(({ check, level, text, fix }) => {
    const advice = fix && level !== 'ok' ? `\n    Fix: ${fix}` : ''
    return `${marks[level]} ${check}: ${text}${advice}`
  })
  const count = (level: Finding['level']) => {
    const { length } = results.filter((result) => result.level === level)
    return length === 0 ? [] : `${length} ${level}${length === 1 ? '' : 's'}`
  }
  return [...lines, '', `${[count('failure'), count('warning')].flat().join(', ') || 'All is well'}.`].join(
    '\n',
  )
}

export const failed = (results: Result[]) => results.some(({ level }) => level === 'failure')
