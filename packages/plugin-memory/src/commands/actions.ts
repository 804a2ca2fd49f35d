import type { Action, Locale, Surface } from '@hutch/core'
import * as z from 'zod'
import { layers, noteLayers } from '../memory.js'
import { notices } from '../notices.js'
import type { Setup } from '../settings.js'
import { engine } from '../setup.js'
import { itemSchema, readItems } from './items.js'
import { printKept, printMemories } from './print.js'

const everywhere: Surface[] = ['cli', 'chat', 'rpc']
const forAnyone = { role: 'member', offer: everywhere, private: true } satisfies Partial<Action>
const byId = {
  input: () => z.strictObject({ id: z.string().describe('The id of the memory') }),
  command: { words: ['id'] },
}
const limit = (usual: number) => z.int().min(1).max(1_000_000).default(usual).describe('How many to show')
const layer = () => z.enum(layers).optional().describe('Only this layer')
const reach = () =>
  z
    .enum(['private', 'project', 'shared'])
    .optional()
    .describe('For you or this chat, for this project, or for everybody')
const printDone = (_: unknown, { locale }: { locale: Locale }) => notices[locale].done
const printErased = ({ erased }: { erased: number }, { locale }: { locale: Locale }) =>
  notices[locale].erased(erased)

function addLessonActions(setup: Setup) {
  const { ctx } = setup
  ctx.action({
    ...forAnyone,
    name: 'memory.lessons',
    description: 'List the lessons learnt from corrections and tool errors',
    zh: '列出从纠正和工具错误中学到的经验',
    run: async (_, caller) => (await engine()).lessons(setup, caller),
    print: printMemories('noLessons'),
  })
  ctx.action({
    ...forAnyone,
    name: 'memory.lessons.list',
    description: 'List the lessons, the most trusted first',
    zh: '按可信度列出经验',
    run: async (_, caller) => (await engine()).lessons(setup, caller),
    print: printMemories('noLessons'),
  })
  const changes = [
    ['disable', 'Keep a lesson out of the prompt', '停用一条经验'],
    ['enable', 'Let a lesson into the prompt again', '重新启用一条经验'],
    ['delete', 'Forget a lesson', '删除一条经验'],
    ['share', 'Make a lesson apply to everybody', '让一条经验对所有人生效'],
  ] as const
  for (const [change, description, zh] of changes) {
    ctx.action({
      ...forAnyone,
      ...byId,
      name: `memory.lessons.${change}`,
      description,
      zh,
      role: change === 'share' ? 'owner' : 'member',
      run: async ({ id }, caller) => (await engine()).changeLesson(setup, caller, change, id),
      print: printDone,
    })
  }
  ctx.action({
    ...forAnyone,
    name: 'memory.lessons.reset',
    description: 'Erase the lessons that are not shared',
    zh: '清除未共享的经验',
    run: async (_, caller) => (await engine()).resetLessons(setup, caller),
    print: printErased,
  })
}

function addUpkeepActions(setup: Setup) {
  const { ctx } = setup
  ctx.action({
    name: 'memory.import',
    description: 'Import facts or conversations from a JSON Lines file',
    role: 'member',
    input: () => z.strictObject({ items: z.array(itemSchema()).max(1_000_000), scope: reach() }),
    command: {
      words: ['file'],
      file: 'file',
      fields: () =>
        z.strictObject({
          file: z.string().describe('A JSON Lines file, or - for standard input'),
          scope: reach(),
        }),
      read: ({ file, scope }) => ({ items: readItems(String(file)), scope }),
    },
    run: async ({ items, scope }, caller) => (await engine()).importItems(setup, caller, items, scope),
    print: ({ imported, unchanged, refused }) =>
      [
        `Imported ${imported}.`,
        unchanged > 0 && `Already there: ${unchanged}.`,
        refused > 0 && `Left out, as forgotten earlier or not allowed: ${refused}.`,
      ]
        .filter(Boolean)
        .join(' '),
  })
  ctx.action({
    name: 'memory.export',
    description: 'Print your memories as JSON Lines',
    role: 'member',
    private: true,
    input: () => z.strictObject({ shared: z.boolean().default(false).describe('The shared ones instead') }),
    run: async ({ shared }, caller) => (await engine()).exportItems(setup, caller, shared),
    print: (items) => items.map((item) => JSON.stringify(item)).join('\n'),
  })
  ctx.action({
    name: 'memory.status',
    description: 'Count what is kept, and what is waiting',
    run: async (_, caller) => (await engine()).status(setup, caller),
    print: (status) =>
      Object.entries(status)
        .map(([name, value]) => `${name.padEnd(12)}${value}`)
        .join('\n'),
  })
  ctx.action({
    name: 'memory.flush',
    description: 'Classify and embed all that is waiting',
    run: async (_, caller) => (await engine()).flush(setup, caller),
    print: ({ messages, notes, embedded }) =>
      `Messages read: ${messages}. Notes kept: ${notes}.${embedded ? ` Embedded: ${embedded}.` : ''}`,
  })
  ctx.action({
    name: 'memory.compact',
    description: 'Fold duplicates and drop faded lessons. No fact is erased',
    input: () =>
      z.strictObject({
        olderThan: z
          .number()
          .positive()
          .optional()
          .describe("Also erase everybody's episodes older than this many days"),
      }),
    run: async ({ olderThan }) => (await engine()).compact(setup, olderThan),
    print: ({ duplicates, lessons, episodes }) =>
      `Duplicates folded: ${duplicates}. Faded lessons erased: ${lessons}. Old episodes erased: ${episodes}.`,
  })
}

/** Registers `hutch memory` and `/memory`. */
export function addActions(setup: Setup) {
  const { ctx } = setup
  ctx.action({
    ...forAnyone,
    name: 'memory.show',
    description: 'Show what is kept about you',
    zh: '显示关于你的记忆',
    slash: ['memory'],
    input: () => z.strictObject({ limit: limit(30) }),
    run: async (input, caller) => (await engine()).about(setup, caller, input.limit),
    print: printKept,
  })
  ctx.action({
    ...forAnyone,
    name: 'memory.add',
    description: 'Remember something',
    zh: '记住一件事',
    private: false,
    input: () =>
      z.strictObject({
        text: z.string().describe('What to remember'),
        layer: z.enum(noteLayers).optional().describe('Knowledge by default'),
        scope: reach(),
        replaces: z.string().optional().describe('The id of the memory that it supersedes'),
      }),
    command: { words: ['text...'] },
    run: async ({ scope, ...note }, caller) => (await engine()).add(setup, caller, { ...note, reach: scope }),
    print: ({ id }, { locale }) => notices[locale].remembered(id),
  })
  ctx.action({
    ...forAnyone,
    name: 'memory.search',
    description: 'Search memory, as a turn does',
    zh: '搜索记忆',
    input: () =>
      z.strictObject({ query: z.string().describe('What to look for'), limit: limit(10), layer: layer() }),
    command: { words: ['query...'] },
    async run({ query, ...options }, caller) {
      const found = await (await engine()).find(setup, caller, query, options)
      return found.map(({ id, text, score }) => ({ id, text, score }))
    },
    print: printMemories('noMatch'),
  })
  ctx.action({
    ...forAnyone,
    name: 'memory.list',
    description: 'List the memories in view here, notes before episodes',
    zh: '列出此处可见的记忆',
    input: () =>
      z.strictObject({
        limit: limit(50),
        layer: layer(),
        superseded: z.boolean().default(false).describe('Include earlier versions'),
      }),
    run: async (options, caller) => (await engine()).list(setup, caller, options),
    print: printMemories('nothing'),
  })
  ctx.action({
    ...forAnyone,
    ...byId,
    name: 'memory.delete',
    description: 'Forget a memory, in every layer',
    zh: '彻底忘记一条记忆',
    run: async ({ id }, caller) => (await engine()).remove(setup, caller, id),
    print: (_, { locale }) => notices[locale].forgotten,
  })
  ctx.action({
    ...forAnyone,
    ...byId,
    name: 'memory.history',
    description: "Show a memory's versions, evidence and links",
    zh: '显示一条记忆的版本、依据和关联',
    run: async ({ id }, caller) => (await engine()).history(setup, caller, id),
    print: printMemories('nothing'),
  })
  ctx.action({
    ...forAnyone,
    ...byId,
    name: 'memory.restore',
    description: 'Make an earlier version the current one',
    zh: '恢复记忆的早期版本',
    run: async ({ id }, caller) => (await engine()).restore(setup, caller, id),
    print: printDone,
  })
  ctx.action({
    ...forAnyone,
    name: 'memory.erase',
    description: 'Erase all memories about you',
    zh: '清除关于你的全部记忆',
    input: () =>
      z.strictObject({
        user: z.string().optional().describe('Somebody else (owners only)'),
        confirm: z.boolean().default(false).describe('It cannot be undone'),
      }),
    run: async (input, caller) => (await engine()).erase(setup, caller, input),
    print: printErased,
  })
  addUpkeepActions(setup)
  addLessonActions(setup)
}
