import chalk from 'chalk'
import type { Conversation } from '../terminal/conversation.js'
import type { Words } from '../terminal/words.js'
import { Interface, tickMs } from './interface.js'
import { type Key, readKeys } from './keys.js'
import { Screen } from './screen.js'
import { hang } from './wrap.js'

/** The least time between frames while text streams in. */
const frameMs = 33

/** Draws a conversation until it is closed. However the process ends, the terminal is left as it was found. */
export async function runInterface(conversation: Conversation, words: Words): Promise<void> {
  const { stdin, stdout } = process
  // Sixteen colours follow the person's theme. Node knows NO_COLOR, and chalk does not.
  chalk.level = stdout.hasColors() ? 1 : 0
  const status = await conversation.status()
  const screen = new Screen()
  const ui = new Interface({ conversation, status, screen, words, changed: () => drawIn(frameMs) })
  let timer: NodeJS.Timeout | undefined
  let due = Number.POSITIVE_INFINITY
  let open = false

  function drawIn(ms: number) {
    if (!open || Date.now() + ms >= due) return
    due = Date.now() + ms
    clearTimeout(timer)
    timer = setTimeout(draw, ms)
  }

  function draw() {
    due = Number.POSITIVE_INFINITY
    screen.draw(ui.frame(), ui.feed.take())
    if (ui.moving) drawIn(tickMs)
  }

  function redraw() {
    screen.erase()
    drawIn(frameMs)
  }

  function press(key: Key) {
    if (key.name === 'ctrl-z') {
      screen.close()
      // The whole job, as the terminal would stop it. This returns once the shell has brought it back.
      process.kill(0, 'SIGTSTP')
      screen.open()
    } else if (key.name === 'ctrl-l') {
      screen.erase()
      stdout.write('\x1b[H\x1b[2J')
    } else ui.press(key)
    drawIn(0)
  }

  function close() {
    if (!open) return
    open = false
    clearTimeout(timer)
    stopReading()
    stdout.off('resize', redraw)
    screen.close()
    ui.feed.settle()
    stdout.write(`${[...ui.feed.take(), ''].join('\n')}\n`)
  }

  ui.feed.add(hang(`${chalk.bold('Hutch')}\n${chalk.dim(words.welcome)}`, screen.columns))
  ui.feed.recall((await conversation.bot.sessions.read(conversation.session))?.messages ?? [])
  if (await conversation.unfinished()) ui.feed.note(words.unfinished, chalk.yellow)

  const closed = new Promise<void>((resolve) => conversation.once('closed', resolve))
  const stopReading = readKeys(stdin, press)
  const hungUp = () => void conversation.close()
  stdin.on('end', hungUp).on('error', hungUp)
  stdout.on('resize', redraw)
  // The monitor runs before the error is printed, which would else be erased with the frame.
  process.prependListener('exit', close).on('uncaughtExceptionMonitor', close)
  process.once('SIGQUIT', () => process.exit(131))
  try {
    open = true
    screen.open()
    draw()
    await closed
  } finally {
    close()
  }
}
