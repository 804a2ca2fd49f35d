import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { testHutch } from '@hutch/testing/binary'
import { fakeOpenAI } from '@hutch/testing/openai'
import { expect, onTestFinished, test } from 'vitest'
import {
  answerRequest,
  answerTask,
  requirement,
  seed,
} from '../packages/plugin-forecast/src/model.fixture.js'

const init = (output, ...more) => [
  ...['forecast', 'init', '--seed', 'seed.md', '--requirement', requirement, '--output', output],
  ...more,
]
const slow = { timeout: 240_000 }

/** The files of a forecast, but for the one that holds its id. */
function artifacts(hutch, output) {
  const folder = join(hutch.project, output)
  const names = readdirSync(folder).filter((name) => name !== 'forecast.json')
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]))
}

/** An installation on the OpenAI fake. `before` sees each request before it is answered. */
async function onOpenAI(before = async (_request) => {}, forecast = {}) {
  const model = await fakeOpenAI(async (request) => {
    await before(request)
    return JSON.stringify(answerRequest(request))
  })
  onTestFinished(() => model.close())
  const config = { providers: { openai: model.settings }, plugins: { forecast } }
  return { model, hutch: testHutch({ config, project: { 'seed.md': seed } }) }
}

const onQueue = () =>
  testHutch({
    config: { providers: { desktop: { style: 'queue' } } },
    project: { 'seed.md': seed },
  })

test('a forecast of ten rounds runs on the OpenAI wire, and can be questioned', slow, async () => {
  const { hutch, model } = await onOpenAI()
  await hutch.json(init('out'))
  const { code, stdout, stderr } = await hutch.run('forecast run --run out')
  expect(code, stderr).toBe(0)
  expect(stdout).toMatch(/10 of 10 rounds.*It runs\..*model's simulation/s)
  expect(model.refusals).toEqual([])
  expect(model.requests).toHaveLength(4 + 1 + 10 * (2 + 2))
  const { rounds } = JSON.parse(artifacts(hutch, 'out')['rounds.json'])
  expect(rounds.at(-1).actions[1].content).toBe('Harbour Board offers in round 10')

  const sent = await hutch.run('forecast questionnaire send --run out --question A? --question B?')
  expect(sent.stdout).toContain('B?\n  Tern Line: p1 on B?')
  const refused = await hutch.run('forecast agents ask --run out p3 Why?')
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('There is no persona "p3"') })
})

test('killed in every call, a forecast gives the same files and repeats no answered call', slow, async () => {
  let running
  const killedIn = new Set()
  const answered = []
  async function killOnce({ system, messages }) {
    if (!running) return
    const call = system + messages[0].text
    if (killedIn.has(call)) return void answered.push(call)
    killedIn.add(call)
    await running.stop('SIGKILL')
  }
  const { hutch } = await onOpenAI(killOnce, { concurrency: 1 })
  for (const output of ['calm', 'killed']) await hutch.json(init(output, '--rounds', '1'))
  await hutch.json('forecast run --run calm')

  do running = hutch.start('forecast resume --run killed')
  while ((await running.finished).code === null)
  expect(running.stdout).toContain('It runs.')
  expect(killedIn.size).toBe(9)
  expect(answered).toEqual([...killedIn])
  expect(artifacts(hutch, 'killed')).toEqual(artifacts(hutch, 'calm'))
})

test('a desktop agent gives the same forecast, with one bad response on the way', slow, async () => {
  const { hutch: keyed } = await onOpenAI()
  await keyed.json(init('out', '--rounds', '1'))
  await keyed.json('forecast run --run out')

  const hutch = onQueue()
  await hutch.json(init('out', '--rounds', '1'))
  const requests = []
  let standing = JSON.parse((await hutch.run('forecast run --run out')).stdout)
  while (standing.status === 'need_agent_response') {
    expect(existsSync(standing.expected_response_file)).toBe(false)
    const request = JSON.parse(readFileSync(standing.request_file, 'utf8'))
    const { request_id, type, expected_schema, structured_input } = request
    requests.push(request)
    const input = type === 'repair_invalid_json' ? structured_input.input : structured_input
    const output = answerTask(JSON.stringify(expected_schema), input)
    if (type === 'generate_report') output.timeline[0].persona_ids = ['p9']
    writeFileSync(standing.expected_response_file, JSON.stringify({ request_id, status: 'ok', output }))
    standing = await hutch.json('resume')
  }
  expect(standing.status).toBe('done')
  expect(requests.map(({ type }) => type)).toEqual([
    ...['generate_ontology', 'extract_triples', 'generate_oasis_profiles', 'generate_simulation_config'],
    ...['simulate_agent_action', 'simulate_agent_action', 'summarize_round', 'update_memory'],
    ...['generate_report', 'repair_invalid_json'],
  ])
  expect(requests.at(-1).structured_input.errors).toMatch(/timeline\.0\.persona_ids\.0/)
  expect(artifacts(hutch, 'out')).toEqual(artifacts(keyed, 'out'))
})

test('a rerun or a delete takes back the requests that waited', slow, async () => {
  const hutch = onQueue()
  await hutch.json(init('out'))
  await hutch.json('forecast run --run out')
  const { request_id, request_file } = await hutch.json('forecast rerun ontology --run out')
  expect(await hutch.json('requests list')).toMatchObject([{ request_id }])
  await hutch.json('forecast delete --run out')
  expect(await hutch.json('requests list')).toEqual([])
  expect(existsSync(request_file)).toBe(false)
})
