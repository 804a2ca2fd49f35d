import { basename } from 'node:path'

/** What a command line would run, as far as its text tells. It decides what asks first, and confines nothing. */
export interface CommandLine {
  /** The words of each command, from the program's name on. */
  commands: string[][]
  /** It is more than one plain command: it chains, redirects or substitutes, or hands text to another shell. */
  compound: boolean
}

/** A comment counts as an operator, since it ends its command. */
const token =
  /(?<space>[^\S\n]+|\\\n|\d?>&\d|\d?> ?\/dev\/null(?![^\s;&|)]))|(?<operator>[\n;&|()<>`]|(?<![^\s;&|(])(?<!\\.)#[^\n]*)|\$'(?<dollar>(?:[^'\\]|\\.)*)'?|'(?<single>[^']*)'?|"(?<double>(?:[^"\\]|\\.)*)"?|\\(?<escaped>.?)|[^\s;&|()<>`'"\\]/gs
/** One with no end is matched too, so that the rest of the text is searched only once. */
const hereDocument = /(?<!<)<<-? *(['"\\]?)([A-Za-z_]\w*)['"]?([^\n]*)(.*?)(\n\t*\2(?=\n)|$)/gs
const shell = /^((ba|da|z|k|fi)?sh|eval|source|\.)$/
/** Words that are followed by a command. */
const prefix =
  /^(sudo|doas|env|command|exec|nohup|nice|time|timeout|xargs|busybox|if|then|elif|else|while|until|do|[{!])$/
const prefixArgument = /^(-|\w+=|\d+[smh]?$|\{\}$)/
const maxNesting = 5

function fromProgram(words: string[]): string[] {
  const start = words.findIndex((word) => !prefix.test(basename(word)) && !prefixArgument.test(word))
  const [program, ...rest] = start < 0 ? [] : words.slice(start)
  return program === undefined ? [] : [basename(program), ...rest]
}

/** Reads a command line. */
export function readCommandLine(text: string, nesting = 0): CommandLine {
  const lists: string[][] = []
  const inner: string[] = []
  let words: string[] = []
  let word: string | undefined
  let redirected = false
  // A here-document is read by itself, so that a lone quote in it hides none of the commands after it.
  const script = `${text.trim()}\n`.replace(hereDocument, (whole, _quote, name, rest, body, end) => {
    if (!end) return whole
    inner.push(body)
    return `<${name}${rest}`
  })
  for (const { 0: whole, groups = {} } of script.matchAll(token)) {
    const { space, operator, dollar, single, double, escaped } = groups
    if (space === undefined && operator === undefined) {
      word = (word ?? '') + (dollar ?? single ?? double ?? escaped ?? whole)
      if (double && /\$\(|`/.test(double)) inner.push(double)
      continue
    }
    if (word !== undefined) {
      if (!redirected) words.push(word)
      redirected = false
    }
    word = undefined
    if (operator === undefined) continue
    redirected = operator === '<' || operator === '>'
    if (redirected) inner.push('')
    else {
      lists.push(words)
      words = []
    }
  }
  const commands = lists.map(fromProgram)
  for (const [program = '', ...rest] of commands) {
    if (shell.test(program)) inner.push(rest.join(' '))
    const action = program === 'find' ? rest.findIndex((part) => /^-(exec|ok)/.test(part)) : -1
    if (action >= 0) inner.push(rest.slice(action + 1).join(' '))
  }
  const nested =
    nesting < maxNesting ? inner.flatMap((part) => readCommandLine(part, nesting + 1).commands) : []
  return { commands: [...commands, ...nested], compound: lists.length !== 1 || inner.length > 0 }
}

/** The words of a git command from its subcommand on, or none for another program. */
export function gitWords([program, ...words]: string[]): string[] {
  if (program !== 'git') return []
  const takesValue = (word = '') => /^(-[cC]|--git-dir|--work-tree)$/.test(word)
  const start = words.findIndex((word, index) => !word.startsWith('-') && !takesValue(words[index - 1]))
  return start < 0 ? [] : words.slice(start)
}
