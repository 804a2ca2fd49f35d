import type { Context, JsonSchema, PluginInstance } from '@hutch/core'
import type { Invocation } from '../invocation.js'
import { fields, text, toggle } from '../subcommand.js'
import type * as Handlers from './handlers.js'

const path = text('A field, such as providers.openai.defaultModel or agents.main.model')
const strict = (...given: Parameters<typeof fields>) => ({ ...fields(...given), additionalProperties: false })

const methods: [name: string, handler: keyof typeof Handlers, description: string, input?: JsonSchema][] = [
  ['config.show', 'showConfig', 'Show the config in effect, with secrets masked', strict({ path })],
  [
    'config.set',
    'setConfig',
    'Change a field of the config. Secrets in it go to .env, and a masked one stays as it is',
    strict(
      {
        path,
        value: {},
        secret: toggle('It is a secret, whatever its name'),
        merge: toggle('Keep the fields that the value leaves out'),
      },
      ['path', 'value'],
    ),
  ],
  ['config.unset', 'unsetConfig', 'Remove a field of the config', strict({ path }, ['path'])],
  [
    'secret.set',
    'setSecret',
    'Keep a variable in .env, for the config and mcp.json to refer to',
    strict({ name: { type: 'string', pattern: '^[A-Za-z_]\\w*$' }, value: { type: 'string' } }, [
      'name',
      'value',
    ]),
  ],
  ['secret.list', 'listSecrets', 'List the names of the variables in .env'],
  ['provider.presets', 'listPresets', 'List the providers that need only a key'],
  ['provider.list', 'listProviders', "List the config's providers, without their keys"],
  [
    'provider.test',
    'testProvider',
    'Ask a provider of the config for a word',
    strict({ provider: text('Its name'), model: text('Its default by default') }, ['provider']),
  ],
  [
    'setup.run',
    'runSetup',
    'Do what `hutch onboard` does. A model is tried before it is saved',
    strict({
      provider: text('A preset, or a name for your own'),
      apiKey: text('Its key, which is kept in .env'),
      baseURL: text('Its address, if that is not the usual one'),
      model: text('The model'),
      timeZone: text('Such as Asia/Shanghai'),
      locale: { enum: ['en', 'zh'] },
      only: text("Run only this step: model, agent, or a plugin's"),
      test: toggle('Try the key. True by default'),
      answers: {
        type: 'object',
        additionalProperties: { type: ['string', 'boolean'] },
        description: "The answers to a plugin's questions, by their flags' names",
      },
    }),
  ],
  ['plugin.list', 'listPlugins', 'List the plugins, on or off'],
  ['doctor', 'runDoctor', 'Find what is wrong, and say how to fix it'],
]

/** Offers over JSON-RPC what the CLI's own commands do to the config. */
export function setupPlugin(invocation: Invocation): PluginInstance {
  return {
    name: 'setup',
    setup(ctx: Context) {
      for (const [name, handler, description, input] of methods) {
        ctx.action({
          name,
          description,
          input,
          offer: ['rpc'],
          async run(given, { agent }) {
            const [handlers, { discreetly }] = await Promise.all([
              import('./handlers.js'),
              import('./discreetly.js'),
            ])
            const asked = { ...invocation, agent: agent.name, json: true }
            return discreetly(invocation, given, async () => handlers[handler](given as never, asked))
          },
        })
      }
    },
  }
}
