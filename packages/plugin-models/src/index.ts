import {
  type Caller,
  definePlugin,
  HutchError,
  joinParts,
  type ModelChoice,
  modelKey,
  offeredTools,
  promptParts,
} from '@hutch/core'
import * as z from 'zod'

const label = ({ provider, model }: Partial<ModelChoice>) => `${provider} ${model ?? ''}`.trim()

/** The actions that show what the model is sent, and choose which model that is. */
export default definePlugin({
  name: 'models',
  setup(ctx) {
    const { bot } = ctx
    const sessionOf = (caller: Caller) => (caller.session ? bot.sessions.read(caller.session) : undefined)

    ctx.action({
      name: 'agent.prompt',
      description: 'Show the system prompt, and what each part and tool weighs',
      private: true,
      async run(_, caller) {
        const parts = await promptParts(bot.list('prompt'), caller)
        const tools = offeredTools(bot.list('tool'), caller, await sessionOf(caller))
        return {
          system: joinParts(parts),
          parts: parts.map(({ name, text }) => ({ name, bytes: Buffer.byteLength(text) })),
          tools: tools.map((tool) => ({ name: tool.name, bytes: Buffer.byteLength(JSON.stringify(tool)) })),
        }
      },
      print({ system, parts, tools }) {
        const weights = (items: typeof parts) =>
          items.map(({ name, bytes }) => `${name} ${bytes}`).join(', ') || 'none'
        return `${system}\n\n---\nParts, in bytes: ${weights(parts)}\nTools, in bytes: ${weights(tools)}`
      },
    })

    ctx.action({
      name: 'model.show',
      description: 'Show the model in use',
      zh: '显示当前使用的模型',
      role: 'member',
      offer: ['cli', 'chat', 'rpc'],
      slash: ['model'],
      run: async (_, caller) => bot.model(caller.agent, (await sessionOf(caller))?.model),
      print: label,
    })

    ctx.action({
      name: 'model.list',
      description: 'List the providers, or the models of one',
      zh: '列出提供方，或某个提供方的模型',
      role: 'member',
      offer: ['cli', 'chat', 'rpc'],
      input: () =>
        z.strictObject({ provider: z.string().optional().describe('Ask this provider for its models') }),
      command: { words: ['provider'] },
      async run({ provider }, caller): Promise<Partial<ModelChoice>[]> {
        const providers = bot.list('provider')
        if (!provider)
          return providers.map(({ name, defaultModel }) => ({ provider: name, model: defaultModel }))
        const asked = providers.find(({ name }) => name === provider)
        const models = (await asked?.listModels?.(caller.signal)) ?? [
          bot.model(caller.agent, { provider }).model,
        ]
        return models.map((model) => ({ provider, model }))
      },
      print: (models) => models.map(label).join('\n') || 'No provider is set up.',
    })

    ctx.action({
      name: 'model.set',
      description: 'Change the model of this session',
      zh: '更换本会话的模型',
      offer: ['chat', 'rpc'],
      input: () => z.strictObject({ provider: z.string(), model: z.string().optional() }),
      command: { words: ['provider', 'model'] },
      async run(wanted, caller) {
        if (!caller.session)
          throw new HutchError('input_invalid', 'model.set needs a session.', { hint: 'Pass `session`.' })
        const value = bot.model(caller.agent, wanted)
        await bot.sessions.update(
          caller.session,
          caller,
          (log) => log.stage({ kind: 'state', key: modelKey, value }),
          { now: true },
        )
        return value
      },
      print: (model, { locale }) =>
        locale === 'zh' ? `本会话现在使用 ${label(model)}。` : `This session now uses ${label(model)}.`,
    })
  },
})
