import { slipFor } from '@hutch/config'
import { type Bot, explain, HutchError, type ModelChoice, newId } from '@hutch/core'
import { presets } from '@hutch/transport/presets'
import { withBot } from '../invocation.js'
import { desktopStep } from './desktop-step.js'
import type { Setting } from './setting.js'

const [desktop, other, later] = ['desktop', 'other', 'later']

async function chooseProvider(setting: Setting): Promise<string> {
  const { draft, questions, answers, agent, attended, words } = setting
  const known = draft.providers()
  const choices = [...new Set([...known, ...Object.keys(presets), desktop, other, later])]
  const given = answers.take('provider')
  if (given && presets[given.toLowerCase()]) return given.toLowerCase()
  if (given) {
    const slip = !choices.includes(given) && !answers.has('base-url') && slipFor(given, choices)
    if (slip) throw new HutchError('input_invalid', `There is no provider "${given}".`, { hint: slip })
    return given
  }
  const current = draft.text(['agents', agent, 'provider']) ?? known[0]
  // A key with no provider named must not be sent to one that was only guessed.
  const initial =
    current ?? (attended ? 'openai' : answers.has('api-key') || answers.has('base-url') ? undefined : later)
  const labels = {
    ...Object.fromEntries(Object.entries(presets).map(([name, { label }]) => [name, label])),
    [desktop]: words.desktop,
    [other]: words.other,
    [later]: words.later,
  }
  const choice = await questions.choose({ name: 'provider', text: words.provider, choices, labels, initial })
  if (choice !== other) return choice
  return questions.ask({ name: 'provider', text: words.providerName, initial: 'custom' })
}

async function askAddressAndKey({ draft, questions, answers, words }: Setting, name: string) {
  const field = (key: string) => ['providers', name, key]
  const preset = presets[name]
  const written = draft.text(field('baseURL'))
  const usual = written ?? draft.variable(preset?.baseURLVariable)
  const question = {
    name: 'base-url',
    text: words.address,
    initial: usual ?? preset?.baseURL,
  }
  const baseURL = preset?.keyVariable ? (answers.take('base-url') ?? usual) : await questions.ask(question)
  if (baseURL && (written || baseURL !== preset?.baseURL)) draft.set(field('baseURL'), baseURL)

  // A key that is already there is for the address that is already there.
  const moved = (baseURL ?? preset?.baseURL) !== (usual ?? preset?.baseURL)
  const known = moved ? undefined : (draft.text(field('apiKey')) ?? draft.variable(preset?.keyVariable))
  const needed = preset?.keyVariable && !moved
  const text = needed ? words.key(preset.label) : words.optionalKey
  const key = await questions.ask({
    name: 'api-key',
    text,
    secret: true,
    initial: known ?? (needed ? undefined : ''),
  })
  // A provider's usual variable is sent to its usual address, so a key for another address is kept elsewhere.
  const variable = moved && preset?.keyVariable ? `CUSTOM_${preset.keyVariable}` : preset?.keyVariable
  if (key) draft.setSecret(field('apiKey'), key, variable)
  else if (moved && draft.written(field('apiKey')) !== undefined) draft.set(field('apiKey'), undefined)
}

/** Tries a model with the smallest request, which no fallback answers in its place. */
export async function askForWord(bot: Bot, choice: ModelChoice) {
  const messages = [{ role: 'user' as const, text: 'Say OK.' }]
  const request = {
    ...choice,
    system: '',
    messages,
    tools: [],
    maxTokens: 16,
    purpose: 'onboard',
    key: newId(),
  }
  const provider = bot.list('provider').find((candidate) => candidate.name === choice.provider)
  await provider?.complete(request, { signal: AbortSignal.timeout(30_000), emit() {} })
}

async function tryModel({ draft, questions, agent, words }: Setting) {
  const { bot, problems } = await draft.inspect()
  await withBot(bot, async () => {
    const name = draft.text(['agents', agent, 'provider'])
    const problem = problems.find(
      ({ source }) => source === `providers.${name}` || source === draft.places.file,
    )
    if (problem) throw problem.error
    const choice = bot.model(bot.scope({ agent }).agent)
    questions.tell(words.trying(`${choice.provider} ${choice.model}`))
    await askForWord(bot, choice)
    questions.tell(words.works)
  })
}

/** Asks for a provider, its key and its model, and tries them. */
export async function modelStep(setting: Setting) {
  const { draft, questions, answers, agent, attended, words } = setting
  const test = answers.isOn('test') ?? true
  const name = await chooseProvider(setting)
  if (name === later) return
  const path = ['providers', name]
  const style = draft.text([...path, 'style'])
  if (style === 'queue' || (!style && [desktop, 'queue'].includes(name))) return desktopStep(setting, name)
  // A plugin's provider has settings of its own, which these questions know nothing of.
  if (style && !['openai', 'anthropic'].includes(style)) return draft.set(['agents', agent, 'provider'], name)

  if (draft.written(path) === undefined) draft.set(path, {})
  await askAddressAndKey(setting, name)
  const ownModel = draft.text(['agents', agent, 'model'])
  const defaultModel = draft.text([...path, 'defaultModel'])
  const staying = (draft.text(['agents', agent, 'provider']) ?? draft.providers()[0]) === name
  const usual = defaultModel ?? draft.variable(`${name.toUpperCase()}_MODEL`) ?? presets[name]?.defaultModel
  const model = await questions.ask({
    name: 'model',
    text: words.model,
    initial: (staying && ownModel) || usual,
  })
  draft.set(['agents', agent, 'provider'], name)
  if (!defaultModel) draft.set([...path, 'defaultModel'], model)
  if (ownModel || (defaultModel && model !== defaultModel)) draft.set(['agents', agent, 'model'], model)

  if (!test || !(draft.changed || attended)) return
  try {
    await tryModel(setting)
  } catch (error) {
    if (!attended) {
      const hint = 'Correct it, or pass --no-test to save it as it is.'
      throw new HutchError('provider_failed', `Nothing was saved. ${explain(error)}`, { hint })
    }
    questions.tell(explain(error))
    if (!(await questions.confirm({ name: 'keep', text: words.keep })))
      throw new HutchError('input_invalid', words.again)
  }
}
