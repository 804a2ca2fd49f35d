import { definePlugin, type OnboardingStep } from '@hutch/core'
import { registerAccount } from '@hutch/transport/channel'
import type { openAccount } from './account.js'
import { limitsOf } from './limits.js'
import { localeOf, settingsSchema } from './settings.js'
import { addTools } from './tools/add-tools.js'

/** The part of `hutch onboard` that sets up an account. It is not registered, since it runs before there is one. */
export const onboarding: OnboardingStep = {
  name: 'lark',
  run: async (wizard) => (await import('./onboarding.js')).onboard(wizard),
}

/** One Lark or Feishu app, as the channel `lark:<account>`. */
export default definePlugin({
  name: 'lark',
  config: settingsSchema,
  needs: ['clock'],
  setup(ctx, settings) {
    let opening: Promise<ReturnType<typeof openAccount>> | undefined
    const open = () =>
      (opening ??= import('./account.js').then(({ openAccount }) => openAccount(settings, ctx)))
    registerAccount(ctx, {
      kind: 'lark',
      settings: { ...settings, locale: localeOf(settings) },
      secrets: [settings.appSecret],
      limits: limitsOf(settings),
      offers: [
        'connect',
        'reserve',
        'edit',
        'sendFile',
        'expand',
        'typing',
        'nameOf',
        'personOf',
        'hasMember',
      ],
      open,
    })
    addTools(ctx, settings, async () => (await open()).api)
  },
})
