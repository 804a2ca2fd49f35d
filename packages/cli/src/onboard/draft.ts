import {
  configService,
  editConfig,
  type Inspection,
  inspectConfig,
  namedLists,
  type Places,
  variablesOf,
} from '@hutch/config'
import {
  type Edit,
  editJsonc,
  expandVariables,
  type Path,
  parseJsonc,
  readText,
  valueAt,
  variableFor,
} from '@hutch/config/files'

/** The changes that the steps of `hutch onboard` have asked for. Nothing is written before `save`. */
export class Draft {
  readonly places: Places
  readonly edits: Edit[] = []
  readonly secrets: Record<string, string> = {}
  /** The fields that were set, also to the value that they had. */
  readonly touched: Path[] = []
  /** The fields that had another value. */
  readonly replaced: string[] = []
  readonly #text: string

  constructor(places: Places) {
    this.places = places
    this.#text = readText(places.file) ?? ''
    parseJsonc(this.#text, places.file)
  }

  get #edited(): string {
    return editJsonc(this.#text, this.edits, { name: this.places.file, lists: namedLists })
  }

  get #env() {
    return { ...variablesOf(this.places), ...this.secrets }
  }

  /** Whether saving would change anything. */
  get changed(): boolean {
    return this.edits.length + Object.keys(this.secrets).length > 0
  }

  /** A field as it would be written. */
  written(path: Path): unknown {
    return valueAt(parseJsonc(this.#edited, this.places.file), path)
  }

  /** A field's text, with its variables filled in, unless one is unset. */
  text(path: Path): string | undefined {
    try {
      const value = expandVariables(this.written(path), this.#env, path.join('.'))
      return typeof value === 'string' ? value : undefined
    } catch {
      return undefined
    }
  }

  /** A variable of the environment or of `.env`. */
  variable(name: string | undefined): string | undefined {
    return (name && this.#env[name]) || undefined
  }

  /** The providers that Hutch would use now, also those that only the environment gives. */
  providers(): string[] {
    try {
      return Object.keys(configService(this.places).read().providers ?? {})
    } catch {
      return []
    }
  }

  set(path: Path, value: unknown) {
    this.touched.push(path)
    const old = this.written(path)
    if (JSON.stringify(old) === JSON.stringify(value) || (old !== undefined && this.text(path) === value))
      return
    if (old !== undefined) this.replaced.push(path.join('.'))
    this.edits.push({ path, value })
  }

  /** Keeps a value in `.env`, and has the field refer to it. */
  setSecret(path: Path, value: string, wanted?: string) {
    this.set(path, this.keepSecret(path, value, wanted))
  }

  /** Keeps a field's value in `.env`, under `wanted` if that is free, and gives what the field is to hold. */
  keepSecret(path: Path, value: string, wanted = variableFor(path)): unknown {
    if (this.text(path) === value) return this.written(path)
    const current = /^\$\{(\w+)\}$/.exec(String(this.written(path)))?.[1]
    // A variable that the shell exports wins over `.env`, so it cannot be given a new value there.
    const own =
      current !== undefined && !process.env[current] && this.#edited.split(`\${${current}}`).length === 2
    let name = own ? current : wanted
    for (let count = 2; !own && (this.variable(name) ?? value) !== value; count++) name = `${wanted}_${count}`
    if (own && this.variable(name)) this.replaced.push(path.join('.'))
    if (this.variable(name) !== value) this.secrets[name] = value
    return `\${${name}}`
  }

  /** Runs `step`, and takes back what it set if it throws. */
  async attempt(step: () => Promise<void>) {
    const marks = [this.edits, this.replaced, this.touched].map((list) => [list, list.length] as const)
    const secrets = Object.keys(this.secrets)
    try {
      await step()
    } catch (error) {
      for (const [list, length] of marks) list.length = length
      for (const name of Object.keys(this.secrets)) if (!secrets.includes(name)) delete this.secrets[name]
      throw error
    }
  }

  /** The bot that the config would make. */
  inspect(): Promise<Inspection> {
    return inspectConfig({ ...this.places, env: this.#env }, this.#edited)
  }

  save() {
    return editConfig(this.edits, { ...this.places, secrets: this.secrets })
  }
}
