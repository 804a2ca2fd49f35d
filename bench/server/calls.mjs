// What the server's benchmark asks of each method.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { call } from '@hutch/testing'

/**
 * @typedef {import('@hutch/client').Client} Client
 * Makes what a call needs, untimed, and gives its parameters. `name` is new each time.
 * @typedef {(given: { client: Client, name: string, home: string }) => object | Promise<object>} Prepare
 */

const query = 'w5 w2s wrs'
const job = { name: 'job-0' }
const old = { session: 'chat-0' }
const messages = [
  { role: 'user', content: 'Hello' },
  { role: 'assistant', content: 'Hi' },
]

/** The methods that are not timed, by the reason. */
export const leftOut = {
  'need the network, a browser or an account':
    /^(skills\/search|mcp\/(info|login|logout)|(dis)?connect\/(github|gmail))$/,
  'need somebody in a chat': /^(access\/(approve|deny|allow|remove|revoke)|subagent\/(stop|approve|deny))$/,
  'need a project, or a Tokkibot home': /^(trust\/(add|remove)|import)$/,
  'are long jobs of the model, or need one that has run':
    /^(audit$|audit\/(mark|report|export|stop)$|forecast\/(?!list))/,
  'would empty the home': /^memory\/erase$/,
}

/** The model of the benchmark. @type {import('@hutch/testing').Cue} */
export function script({ messages }) {
  const { role, text = '' } = messages.at(-1) ?? {}
  if (role !== 'user') return 'Done.'
  if (text.endsWith('Write')) return call('write_file', { path: 'draft.md', content: `${Math.random()}` })
  if (text.endsWith('Ask')) return call('shell', { command: 'true', network: true })
  return text.endsWith('Stream') ? 'word '.repeat(10_000) : 'Done.'
}

/** Runs a turn to its end or its wait. @param {Client} client @param {string} text */
async function turn(client, text) {
  const address = await client.call('turn/start', { text })
  return { ...address, wait: (await client.call('turn/result', address)).wait?.id }
}

/** Calls a method with `params`, and gives them. @param {string} method @param {Prepare} params @returns {Prepare} */
const after = (method, params) => async (given) => {
  await given.client.call(method, await params(given))
  return { name: given.name }
}

/** @param {string} layer @returns {(given: Parameters<Prepare>[0]) => Promise<{ id: string }>} */
const memory =
  (layer) =>
  async ({ client, name }) => {
    const text = `${crypto.randomUUID()} is the code of ${name}.`
    const { id } = /** @type {{ id: string }} */ (await client.call('memory/add', { text, layer }))
    return { id }
  }

/** @type {Prepare} */
const newJob = ({ name }) => ({ name, expr: '0 9 1 1 *', prompt: 'Say hello.' })
/** @type {Prepare} */
const newServer = ({ name }) => ({ name, global: true, target: ['true'], disabled: true })
/** @type {Prepare} */
const session = async ({ client }) => ({ session: (await turn(client, 'Hello')).session })
/** @type {Prepare} */
const changed = async ({ client }) => ({ _meta: { session: (await turn(client, 'Write')).session } })
/** @type {Prepare} */
const running = ({ client }) => client.call('process/start', { command: 'head -n 1', timeoutMs: 2000 })
/** @type {Prepare} */
const ended = async ({ client }) => {
  const { wait: _, ...address } = await turn(client, 'Hello')
  return address
}
/** @type {Prepare} */
function newSkill({ home, name }) {
  const source = join(home, 'sources', name)
  mkdirSync(source, { recursive: true })
  writeFileSync(join(source, 'SKILL.md'), `---\nname: ${name}\ndescription: A skill\n---\nA step.\n`)
  return { source }
}

/** The parameters of each method that needs some. @type {Record<string, object | Prepare>} */
export const calls = {
  'access/set': { tool: 'glob', mode: 'default' },
  'command/complete': { line: '/s' },
  'command/run': { text: '/help' },
  'config/set': { path: 'agents.main.maxIteration', value: 30 },
  'config/unset': async ({ client }) => {
    await client.call('config/set', { path: 'agents.main.maxIteration', value: 30 })
    return { path: 'agents.main.maxIteration' }
  },
  'cron/add': newJob,
  'cron/delete': after('cron/add', newJob),
  'cron/disable': job,
  'cron/edit': ({ name }) => ({ ...job, prompt: name }),
  'cron/enable': job,
  'cron/preview': { expr: '0 9 * * 1' },
  'cron/run': after('cron/add', newJob),
  'cron/runs': job,
  'files/diff': changed,
  'files/read': { path: 'tree/part0/module0/0.ts' },
  'files/revert': async (given) => ({ ...(await changed(given)), path: 'draft.md', version: 1, force: true }),
  'files/search': { query: 'mod77' },
  'files/undo': changed,
  'files/versions': async (given) => ({ ...(await changed(given)), path: 'draft.md' }),
  'files/write': { path: 'notes.md', content: 'A note.' },
  'mcp/add': newServer,
  'mcp/remove': async (given) => ({ ...(await after('mcp/add', newServer)(given)), global: true }),
  'memory/add': ({ name }) => ({ text: `The code is ${name}.` }),
  'memory/delete': memory('knowledge'),
  'memory/history': memory('knowledge'),
  'memory/import': ({ name }) => ({ items: [{ text: `The code is ${name}.` }] }),
  'memory/lessons/delete': memory('lesson'),
  'memory/lessons/disable': memory('lesson'),
  'memory/lessons/enable': memory('lesson'),
  'memory/lessons/share': memory('lesson'),
  'memory/restore': async (given) => {
    const { id } = await memory('knowledge')(given)
    await given.client.call('memory/add', { text: `It is now ${given.name}.`, replaces: id })
    return { id }
  },
  'memory/search': { query },
  'model/set': { provider: 'openai', _meta: old },
  'process/output': ({ client }) => client.call('process/start', { command: 'echo done' }),
  'process/run': { command: 'echo done' },
  'process/start': { command: 'echo done' },
  'process/stop': running,
  'process/write': async (given) => ({ ...(await running(given)), text: 'A line\n' }),
  'provider/test': { provider: 'openai' },
  'secret/set': ({ name }) => ({ name: 'BENCH_SECRET', value: `secret-${name}` }),
  'session/archive': session,
  'session/compact': async ({ client, name }) => {
    const long = messages.map(({ role, content }) => ({ role, content: `${content} `.repeat(500) }))
    await client.call('session/import', { session: name, messages: Array(20).fill(long).flat() })
    return { session: name }
  },
  'session/delete': session,
  'session/export': old,
  'session/fork': old,
  'session/import': ({ name }) => ({ session: name, messages }),
  'session/messages': old,
  'session/rename': ({ name }) => ({ ...old, title: name }),
  'session/replay': session,
  'session/rollback': session,
  'session/search': { query },
  'session/show': old,
  'setup/run': { only: 'agent', timeZone: 'Asia/Shanghai' },
  'skills/add': newSkill,
  'skills/info': { name: 'vendor0' },
  'skills/off': { _meta: old },
  'skills/remove': after('skills/add', newSkill),
  'skills/save': async (given) => ({ name: given.name, memory: (await memory('procedure')(given)).id }),
  'skills/use': { name: 'vendor0', _meta: old },
  'subagent/tree': old,
  'token/issue': ({ name }) => ({ name }),
  'token/revoke': after('token/issue', ({ name }) => ({ name })),
  'turn/answer': async ({ client }) => {
    const { session, wait } = await turn(client, 'Ask')
    return { session, wait, approved: false }
  },
  'turn/events': ended,
  'turn/interrupt': async ({ client }) => ({ session: (await turn(client, 'Ask')).session }),
  'turn/result': ended,
  'turn/start': { text: 'Hello' },
  'turn/steer': { ...old, text: 'Hello' },
  'user/erase': ({ name }) => ({ user: name, confirm: true }),
}
