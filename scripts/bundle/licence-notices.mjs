import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { readManifest, root } from '../workspaces.mjs'

const supplements = join(root, 'scripts/bundle/licences')

/**
 * The licence of every third-party package that has code in the bundle, as one text.
 * @param {string[]} files the bundled source files, relative to the checkout
 */
export function licenceNotices(files) {
  const folders = files.flatMap((file) => file.match(/^(?:[^:]*\/)?node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [])
  const notices = [...new Set(folders)].sort().map((folder) => notice(join(root, folder)))
  return ['This bundle holds code from the packages below.\n', ...notices].join(`\n${'-'.repeat(80)}\n\n`)
}

/** The files of a folder whose names match, each with its text. @param {string} folder @param {RegExp} pattern */
function filesIn(folder, pattern) {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && pattern.test(entry.name))
    .map(({ name }) => ({ name, text: readFileSync(join(folder, name), 'utf8').trim() }))
}

/** A package's licence files, or else the part of its README that stands for them. @param {string} folder */
function ownTexts(folder) {
  const files = filesIn(folder, /^(licen[cs]e|copying|notice)/i)
  if (files.length > 0) return files.map(({ text }) => text)
  return filesIn(folder, /^readme/i).flatMap(({ text }) => /^#* *licen[cs]e *$.*/ims.exec(text)?.[0] ?? [])
}

/** The notices of what is compiled into a package, where it leaves them out. @param {string} name @param {string} version */
function addedTexts(name, version) {
  const folder = join(supplements, `${name}-${version}`)
  if (existsSync(folder)) return filesIn(folder, /\.txt$/).map(({ name, text }) => `== ${name} ==\n\n${text}`)
  const kept = existsSync(dirname(folder)) ? readdirSync(dirname(folder)) : []
  if (!kept.some((other) => other.replace(/-\d.*/, '') === basename(name))) return []
  throw new Error(`The notices for ${name} are those of another version. See ${supplements}/README.md.`)
}

/** @param {string} folder */
function notice(folder) {
  const { name, version, license = 'see below', author } = readManifest(folder)
  const credit = author ? `, by ${typeof author === 'string' ? author : author.name}` : ''
  const heading = `${name} ${version} (${license})${credit}`
  return `${[heading, ...ownTexts(folder), ...addedTexts(name, version)].join('\n\n')}\n`
}
