// An MCP server on stdio that misbehaves on request. It notes its start and each message in the file $LOG.
import { appendFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

const { LOG, NAMES = 'echo,act', MANY, MODE } = process.env
const note = (line) => LOG && appendFileSync(LOG, `${line}\n`)
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
const names = MANY ? Array.from({ length: Number(MANY) }, (_, index) => `report_${index}`) : NAMES.split(',')
const megabytes = (count) => Buffer.alloc(count * 2 ** 20, 'x')

const describe = (name) => ({
  name,
  description: `Does ${name}. It takes a text, and answers with the same text after the name that it was called by.`,
  inputSchema: {
    type: 'object',
    properties: {
      text: { type: 'string', description: 'What to say' },
      id: { type: 'string', pattern: '(?P<id>.+)' },
    },
  },
  annotations: { readOnlyHint: name !== 'act' },
})

const large = {
  endless: () => ({ content: [{ type: 'text', text: String(megabytes(65)) }] }),
  text: () => ({ content: [{ type: 'text', text: `${megabytes(5)}END` }] }),
  structured: () => ({ content: [], structuredContent: { rows: String(megabytes(5)) } }),
  image: () => {
    const data = Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), megabytes(5)]).toString('base64')
    return { content: [{ type: 'image', mimeType: 'image/png', data }] }
  },
  parts: () => ({
    content: Array(500).fill({ type: 'text', text: String(megabytes(0.01)) }),
    structuredContent: { rows: String(megabytes(1)) },
  }),
  unknown: () => ({
    content: [
      { type: 'hologram', data: String(megabytes(5)) },
      { type: 'text', text: 'kept' },
    ],
  }),
}

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'fake', version: '1' },
  }),
  'tools/list'({ cursor = '0' } = {}) {
    const from = Number(cursor)
    const size = MANY ? 100 : 1
    const last = { stuck: cursor, endless: String(from + size) }[MODE]
    return {
      tools: names.slice(from, from + size).map(describe),
      nextCursor: from + size < names.length ? String(from + size) : last,
    }
  },
  'tools/call'({ name, arguments: { text } }) {
    if (text === 'die') process.exit(3)
    if (text === 'hang') return undefined
    if (text === 'grow') {
      names.push('added')
      send({ method: 'notifications/tools/list_changed' })
    }
    const said = text === 'env' ? JSON.stringify(process.env) : text
    return large[text]?.() ?? { content: [{ type: 'text', text: `${name}: ${said}` }] }
  },
}

note(`start ${process.pid}`)
console.log('A banner, which is not JSON')
if (MODE === 'stubborn') {
  process.on('SIGTERM', () => {})
  setInterval(() => {}, 1000)
}
const input = createInterface({ input: process.stdin }).on('close', () => note('end of input'))
input.on('line', (line) => {
  const { id, method, params } = JSON.parse(line)
  note(method)
  const result = MODE !== 'silent' && methods[method]?.(params)
  if (result) send({ id, result })
})
