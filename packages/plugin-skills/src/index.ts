import { definePlugin } from '@hutch/core'
import { addActions } from './actions.js'
import { Library } from './library.js'
import { offerMatches, skillsPrompt } from './prompt.js'
import { needs, type Setup, settings } from './settings.js'

export type { Listed, Requirements, Skill } from './skill.js'

/** Skills: instructions in SKILL.md folders, which the model loads when it needs them. */
export default definePlugin({
  name: 'skills',
  config: settings,
  needs,
  setup(ctx, config) {
    const library = new Library(ctx, config)
    const setup: Setup = { ctx, config, library }

    ctx.prompt((scope) => skillsPrompt(setup, scope), { name: 'skills', order: 30 })

    ctx.on('turnStart', async ({ text }, turn) => {
      const task = text.startsWith('/') && (await (await import('./invoke.js')).invoke(setup, text, turn))
      return task ? { text: task } : await offerMatches(setup, text, turn)
    })

    ctx.tool<{ name: string; file?: string }>({
      name: 'use_skill',
      description: "Load a skill's instructions, or one of its files",
      effect: 'read',
      input: {
        type: 'object',
        properties: { name: { type: 'string' }, file: { type: 'string' } },
        required: ['name'],
      },
      run: async (args, turn) => (await import('./use-skill.js')).useSkill(setup, args, turn),
    })

    ctx.register('trustable', {
      name: 'skills',
      async items(project) {
        const skills = (await library.ofProject(project)).filter(({ always }) => always)
        return skills.length > 0 ? (await import('./standing.js')).trustItems(skills) : []
      },
    })

    const { workspace } = ctx.services
    if (workspace) ctx.onClose(workspace.addReadOnly((scope) => library.folders(scope)))

    addActions(setup)
  },
})
