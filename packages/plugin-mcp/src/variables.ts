import { resolve } from 'node:path'
import { expandVariables, maskSecrets } from '@hutch/config/files'
import { HutchError } from '@hutch/core'
import { type Entry, transportOf } from './entry.js'
import type { Usable } from './servers-file.js'
import type { Fetch } from './service.js'
import type { Setup } from './settings.js'

/** How to reach a server, with its variables filled in. */
export interface Target extends Pick<Entry, 'oauth' | 'toolTimeout' | 'acceptDefaults'> {
  name: string
  transport: 'stdio' | 'http' | 'sse'
  argv: string[]
  env: Record<string, string>
  cwd: string
  url: string
  headers: Record<string, string>
  /** What must not appear in an error. */
  secrets: string[]
  fetch?: Fetch
}

/** Fills in the references that stand for the file's own folder. They hold nothing of the owner's. */
export function fillFolders(text: string, folder: string): string {
  return text.replace(/\$\{(workspaceFolder|workspaceRoot|PWD)\}/g, () => folder)
}

/** Reads the owner's variables, so it is only for an entry that is trusted. */
export function toTarget({ ctx }: Setup, { name, entry, folder, file }: Usable): Target {
  const secrets: string[] = []
  function fill(text: string, key: string): string {
    const asked = /\$\{input:[^}]*\}/.exec(text)
    if (asked)
      throw new HutchError('config_invalid', `${name}.${key}: Hutch cannot ask for ${asked[0]}.`, {
        hint: `Put a variable in its place in ${file}, and set that in .env in Hutch's home folder.`,
      })
    const plain = fillFolders(text, folder)
      .replace(/\$\{env:/g, '${')
      .replace(/\$\{userHome\}|^~(?=\/|$)/g, '$'.concat('{HOME}'))
    const expand = (part: string) =>
      ctx.services.config?.expand(part, `${name}.${key}`) ??
      expandVariables(part, process.env, `${name}.${key}`)
    if (!plain.includes('${')) return plain
    const filled = expand(plain)
    secrets.push(
      ...(plain.match(/\$\{(?!HOME\})\w+\}/g) ?? []).filter((part) => !filled.includes(part)).map(expand),
    )
    return filled
  }
  const fillAll = <Table extends object>(table: Table, key: string) =>
    Object.fromEntries(
      Object.entries(table).map(([field, value]) => [
        field,
        typeof value === 'string' ? fill(value, `${key}.${field}`) : value,
      ]),
    ) as Table

  const transport = transportOf(entry)
  const stdio = transport === 'stdio'
  const url = stdio ? '' : fill(entry.url ?? '', 'url')
  if (!stdio && !(/^https?:\/\//i.test(url) && URL.canParse(url)))
    throw new HutchError('config_invalid', `${name}.url is not a web address.`, {
      hint: `Start it with https:// in ${file}.`,
    })
  const headers = fillAll(entry.headers, 'headers')
  const env = fillAll(entry.env, 'env')
  const keys = Object.entries(env).flatMap(([key, value]) =>
    maskSecrets(value, [key]) === value ? [] : value,
  )
  // A server may quote a token without the scheme before it.
  const tokens = Object.values(headers).map((value) => value.replace(/^(Bearer|Basic|token) +/i, ''))
  return {
    name,
    transport,
    argv: stdio
      ? [fill(entry.command ?? '', 'command'), ...entry.args.map((word) => fill(word, 'args'))]
      : [],
    env,
    cwd: resolve(folder, fill(entry.cwd ?? '', 'cwd')),
    url,
    headers,
    oauth: entry.oauth && fillAll(entry.oauth, 'oauth'),
    toolTimeout: entry.toolTimeout,
    acceptDefaults: entry.acceptDefaults,
    secrets: [...tokens, ...keys, ...secrets].filter((secret) => secret.length >= 8),
  }
}
