import { channelSuite } from '../channel-suite/index.js'
import { fakeChannel } from './index.js'

channelSuite('the fake channel', async () => {
  const fake = fakeChannel({ limits: { editMs: 10 } })
  const service = {
    user: 'ann',
    group: 'team',
    shown: (where) =>
      fake.posted
        .filter(({ chat }) => chat === (where === 'group' ? 'team' : 'dm-ann'))
        .map(({ title, text, file, buttons }) => ({
          title,
          text,
          file,
          buttons: buttons?.map(({ label }) => label),
        })),
    failNext() {
      fake.intercept = () => {
        fake.intercept = undefined
        throw new Error('Overloaded')
      }
    },
    say: ({ number, text, group, mentioned, file }) =>
      fake.say('ann', text, {
        id: `m${number}`,
        mentioned,
        ...(group && { chat: 'team' }),
        expansion: file && { files: [file] },
      }),
    press: (label) => fake.press('ann', label),
  }
  return { channel: fake.channel, service }
})
