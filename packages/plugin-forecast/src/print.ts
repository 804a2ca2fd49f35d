import { columns } from '@hutch/commands'
import type { Answer, Fact, Persona, Questionnaire, Status, Waiting } from './results.js'

const paragraphs = (...blocks: (string | false | undefined)[]) => blocks.filter(Boolean).join('\n\n')
const spaced = (state: string) => state.replaceAll('_', ' ')
const quoted = (path: string) => (/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`)

/** A command that must wait is answered by another program, so it says so in JSON. */
const printNeed = (waiting: Status | Waiting) => JSON.stringify(waiting, null, 2)

function printWaiting(waiting: Status): string {
  const { request_id, request_file, expected_response_file, pending = 1 } = waiting
  const others = pending > 1 ? `, and ${pending - 1} more (hutch requests list)` : ''
  return [
    `need_agent_response: waiting for ${request_id ?? 'the model'}${others}.`,
    request_file && `Read   ${request_file}`,
    expected_response_file && `Write  ${expected_response_file}`,
    `Then   hutch resume ${waiting.run_id}`,
  ]
    .filter(Boolean)
    .join('\n')
}

function nextStep(standing: Status): string {
  if (standing.status === 'need_agent_response') return printWaiting(standing)
  const command = (words: string) => `hutch forecast ${words} --run ${quoted(standing.run)}`
  return {
    ready: `Next: ${command('run')}`,
    running: 'It is running now.',
    failed: `${standing.error}\nTry again: ${command('resume')}`,
    awaiting_approval: `Read the stage's files, then:\n  ${command('approve')}\nor\n  ${command(`rerun ${standing.stage}`)} --note TEXT`,
    done: `The report is ${standing.run}/report.md\nAs a page: ${command('web')}`,
  }[standing.status]
}

/** A forecast's stages, its verdict, and what to do next. */
export function printStatus(standing: Status): string {
  const { stages, rounds, verdict, notice, answers } = standing
  if (answers)
    return paragraphs(...answers.map(printAnswer), standing.status !== 'done' && nextStep(standing))
  const rows = Object.entries(stages).map(([stage, state]): [string, string] => [
    stage,
    stage === 'simulation' ? `${spaced(state)} (${rounds.done} of ${rounds.total} rounds)` : spaced(state),
  ])
  return paragraphs(
    columns(rows),
    verdict &&
      `${verdict.outcome}\nProbability ${Math.round(verdict.probability * 100)}%, ${verdict.confidence} confidence.\n${notice}`,
    nextStep(standing),
  )
}

/** Where a command that works on a forecast has got to. */
export const printOutcome = (standing: Status) =>
  standing.status === 'need_agent_response' ? printNeed(standing) : printStatus(standing)

/** Forecasts, with what each asks. */
export const printList = (forecasts: Status[]) =>
  paragraphs(
    ...forecasts.map(
      ({ run, run_id, status, requirement }) => `${run} (${run_id}): ${spaced(status)}\n  ${requirement}`,
    ),
  ) || 'There are no forecasts. Start one with `hutch forecast init`.'

/** Personas, one a line. */
export const printPersonas = (personas: Persona[]) =>
  columns(personas.map(({ id, name, role }) => [id, `${name}: ${role}`]))

/** Facts, with their evidence. */
export const printFacts = (facts: Fact[]) =>
  facts
    .map(
      ({ id, subject, predicate, object, evidence, line }) =>
        `${id}  ${subject} ${predicate} ${object}\n    “${evidence}” (line ${line})`,
    )
    .join('\n') || 'No fact matches.'

/** The answer to a question or a questionnaire. */
export function printAnswer(result: Answer | Questionnaire | Waiting): string {
  if (result.status !== 'done') return printNeed(result)
  if (result.kind !== 'questionnaire')
    return paragraphs(result.answer, result.facts.length > 0 && printFacts(result.facts), result.notice)
  const byQuestion = result.questions.map((question, index) =>
    [question, ...result.replies.map(({ name, answers }) => `  ${name}: ${answers[index]}`)].join('\n'),
  )
  const title = `Questionnaire ${result.id}${result.stale ? ' (stale: a stage has been rerun since)' : ''}`
  return paragraphs(title, ...byQuestion, result.summary, result.notice)
}
