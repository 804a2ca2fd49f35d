import type { Word } from '@hutch/commands'
import { HutchError, type Locale, suggest } from '@hutch/core'
import { warnOf } from '../care/config.js'
import { type Invocation, withBot } from '../invocation.js'
import { hasTerminal } from '../output.js'
import { agentStep, askLanguage, usualLanguage } from './agent-step.js'
import { Draft } from './draft.js'
import { modelStep } from './model-step.js'
import { pluginSteps, runPluginStep, runPluginSteps } from './plugin-steps.js'
import { Answers, unattended, withFlags } from './questions.js'
import { runStep, type Setting } from './setting.js'
import { wordsFor } from './words.js'

async function confirmReplacing({ draft: { replaced }, questions, attended, words }: Setting) {
  const fields = [...new Set(replaced)].join(', ')
  if (await questions.confirm({ name: 'force', text: words.replace(fields) })) return
  const hint = attended ? undefined : 'Pass --force to replace it.'
  throw new HutchError('name_taken', words.notReplaced(fields), { hint })
}

/** `hutch onboard`. */
export async function run({ words }: { words: Word[] }, { config, agent: named, json }: Invocation) {
  const answers = new Answers(words)
  const draft = new Draft(config)
  // With a provider or a key on the command line it is a script, even at a terminal.
  const attended = hasTerminal() && !json && !answers.has('provider') && !answers.has('api-key')
  const prompts = attended ? (await import('./prompts.js')).prompts : () => unattended
  const questionsIn = (locale: Locale) => withFlags(answers, prompts(wordsFor[locale]))
  const first = draft.text(['agents', 0, 'name'])
  const agent = named ?? first ?? 'main'
  // With no list of agents there is `main`, which a list must not take away.
  if (!first && agent !== 'main') draft.set(['agents', 'main'], {})

  const only = answers.take('only')
  const force = answers.isOn('force')
  const usual = usualLanguage(draft, agent)
  const chosen = (only ?? 'agent') === 'agent' ? await askLanguage(draft, agent, questionsIn(usual)) : usual
  // A script's questions are seen only in its errors.
  const locale = attended ? chosen : 'en'
  const questions = questionsIn(locale)
  const setting = { draft, questions, answers, agent, attended, locale, words: wordsFor[locale] }
  const own = { model: modelStep, agent: agentStep }
  for (const [name, step] of Object.entries(own))
    if ((only ?? name) === name) await runStep(setting, () => step(setting))
  const ready = await withBot((await draft.inspect()).bot, async (bot) => {
    const steps = await pluginSteps(bot, setting)
    const names = [...Object.keys(own), ...steps.map(({ name }) => name)]
    if (only && !names.includes(only))
      throw new HutchError('input_invalid', `There is no step "${only}".`, { hint: suggest(only, names) })
    const step = steps.find(({ name }) => name === only)
    if (step) await runPluginStep(setting, step, true)
    else if (!only) await runPluginSteps(setting, steps)
    return bot.list('provider').length > 0
  })

  answers.checkAllUsed()
  if (draft.replaced.length > 0 && !force) await confirmReplacing(setting)
  const { changed } = draft
  if (changed) warnOf(await draft.save())
  const channels = [
    ...new Set(draft.touched.flatMap(([top, name]) => (top === 'channels' ? String(name) : []))),
  ]
  return { config: config.file, agent, changed, secrets: Object.keys(draft.secrets), ready, channels, locale }
}

export function print(outcome: Awaited<ReturnType<typeof run>>): string {
  const { config, agent, changed, secrets, ready, channels } = outcome
  const words = wordsFor[outcome.locale]
  const talk = words.talk(`hutch agent${agent === 'main' ? '' : ` --agent ${agent}`}`)
  return [
    changed ? words.saved(config, secrets) : words.unchanged(config),
    ready ? [] : words.noModel,
    channels.length > 0 ? words.serve(channels) : ready ? talk : [],
  ]
    .flat()
    .join('\n')
}
