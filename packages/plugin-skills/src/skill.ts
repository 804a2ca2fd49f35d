/** What must be there for a skill to work. */
export interface Requirements {
  /** Programs on the PATH: all of these, and at least one of `anyBins`. */
  bins?: string[]
  anyBins?: string[]
  /** Variables that its commands read. */
  env?: string[]
  /** `linux`, `darwin` or `win32`. */
  os?: string[]
}

/** What a skill says of itself, as in the frontmatter of a SKILL.md. */
export interface SkillHeader {
  name: string
  /** What it does and when to use it. Until the skill is loaded, the model sees nothing else. */
  description: string
  /** Its body is in every request. */
  always?: boolean
  /** Higher ones keep their place in the prompt when there is no room for all. 0 by default. */
  priority?: number
  /** Only a person may start it, and the model is not told of it. */
  manual?: boolean
  requires?: Requirements
}

/** Instructions that the model loads when it needs them. Add one with `ctx.register('skill', …)`. */
export interface Skill extends SkillHeader {
  /** Markdown. A function is called at each use, which keeps a long text out of start-up. */
  body: string | (() => string | Promise<string>)
  /** The absolute path of a folder of files that go with it. The model and its commands may read them. */
  folder?: string
}

/** Where a skill comes from. Of two with one name, the earlier kind wins. */
export type Source = 'project' | 'workspace' | 'home' | 'config' | 'plugin' | 'built-in'

/** A skill that is in view. */
export interface Found extends Skill {
  source: Source
  /** Its SKILL.md. */
  file?: string
  /** The name of its folder, which it also answers to. */
  alias?: string
  /** The skills of its name that it hides. */
  overrides?: string[]
}

/** A skill that could not be loaded. */
export interface Skipped {
  name: string
  source: Source
  file: string
  reason: string
}

/** All that a scope has. */
export interface Survey {
  skills: Found[]
  skipped: Skipped[]
}

/** A name without its case, spaces or punctuation, so that `Agent Browser` is `agent-browser`. */
export function keyOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/[\0-*,-/:-@[-`{-\x7f]+/g, '-')
    .replace(/^-|-$/g, '')
}

/** The skill that goes by a name. */
export function findSkill(skills: readonly Found[], name: string): Found | undefined {
  const key = keyOf(name)
  return (
    skills.find((skill) => keyOf(skill.name) === key) ??
    skills.find(({ alias }) => alias && keyOf(alias) === key)
  )
}

declare module '@hutch/core' {
  interface Registrations {
    skill: Skill
  }
}

/** A skill, as a list shows it. */
export interface Listed {
  name: string
  description: string
  source: Source
  status: 'ready' | 'missing' | 'skipped'
  /** Its SKILL.md. Only owners are told. */
  file?: string
  /** The requirements that are not met. */
  missing: string[]
  /** What else is worth knowing, such as why it was skipped. */
  notes: string[]
}
