import { findPlugin } from '@hutch/config'
import { type Bot, explain, isHutchError, type OnboardingStep, type Wizard } from '@hutch/core'
import { installedPackages } from '../plugin/npm.js'
import { runStep, type Setting } from './setting.js'

/** A plugin's step. One that is `optional` runs only if it is chosen, since its plugin may not be wanted. */
interface PluginStep extends OnboardingStep {
  optional: boolean
}

/** The steps that loaded plugins have registered, then those that bundled or installed plugins export. */
export async function pluginSteps(bot: Bot, { draft, questions }: Setting): Promise<PluginStep[]> {
  const { places } = draft
  const steps = bot
    .list('onboarding')
    .map((step) => ({ name: step.name, run: step.run.bind(step), optional: false }))
  for (const name of [...Object.keys(places.catalogue), ...Object.keys(installedPackages(places.home))]) {
    try {
      const step = (await findPlugin(name, places)?.load(name))?.onboarding
      if (step && !steps.some((other) => other.name === step.name))
        steps.push({ name: step.name, run: step.run.bind(step), optional: true })
    } catch (error) {
      questions.tell(explain(error))
    }
  }
  return steps
}

/** Runs a plugin's step. Unless it was `chosen`, a script that answers none of its questions leaves it as it is. */
export async function runPluginStep(setting: Setting, { name, run }: PluginStep, chosen: boolean) {
  const { draft, questions, answers, attended, locale, words } = setting
  const wizard: Wizard = {
    ...questions,
    locale,
    set: (path, value, { secret } = {}) =>
      secret ? draft.setSecret(path, String(value)) : draft.set(path, value),
  }
  const used = answers.used
  try {
    await runStep(setting, () => run(wizard))
  } catch (error) {
    if (isHutchError(error, 'answer_missing') && !chosen && answers.used === used) return
    if (!attended || isHutchError(error, 'cancelled')) throw error
    questions.tell(words.notSetUp(name, explain(error)))
  }
}

/** Runs the steps that are not optional or that flags speak of, and offers a person the others in one list. */
export async function runPluginSteps(setting: Setting, steps: PluginStep[]) {
  const { questions, answers, attended, words } = setting
  let offered: PluginStep[] = []
  for (const step of steps) {
    const wanted = answers.isOn(step.name) ?? (answers.has(step.name) || undefined)
    if (wanted ?? !step.optional) await runPluginStep(setting, step, wanted ?? false)
    else if (wanted === undefined) offered.push(step)
  }
  while (attended && offered.length > 0) {
    const choices = ['', ...offered.map(({ name }) => name)]
    const labels = {
      '': words.nothing,
      lark: 'Lark / 飞书',
      dingtalk: 'DingTalk / 钉钉',
      slack: 'Slack',
      telegram: 'Telegram',
    }
    const choice = await questions.choose({ name: 'more', text: words.more, choices, labels })
    const step = offered.find(({ name }) => name === choice)
    if (!step) return
    await runPluginStep(setting, step, true)
    offered = offered.filter((other) => other !== step)
  }
}
