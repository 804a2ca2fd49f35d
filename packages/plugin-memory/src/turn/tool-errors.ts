import type { Turn } from '@hutch/core'
import { fingerprint, joinKey } from '../memory.js'
import { noting } from '../notes.js'
import type { Setup } from '../settings.js'
import { shelfFor } from '../shelves.js'

// An error's text can come from a page or a server, and a lesson goes into the system prompt. So the lesson is made
// from these fixed words, and the error only chooses among them.
const causes: [RegExp, string][] = [
  [/command not found/i, 'a program is not installed. Check that it is there first'],
  [/not found|no such|does not exist|ENOENT|\b404\b/i, 'what it named was not found. Look it up first'],
  [
    /denied|not allowed|forbidden|unauthori[sz]ed|EACCES|\b40[13]\b/i,
    'access was refused. Try another way, or ask',
  ],
  [/timed? ?out|ETIMEDOUT/i, 'it timed out. Ask for less at a time'],
  [/rate limit|too many|\b429\b/i, 'it was called too often. Make fewer calls'],
  [/invalid|expected|required|must be/i, 'its arguments were wrong. Check them against its schema'],
]

/** Counts a tool's failure towards a lesson. Failures are the same if only their figures and quoted names differ. */
export function learnFromError(setup: Setup, turn: Turn, tool: string, error: string): Promise<void> {
  const start = error.slice(0, 500)
  const cause = causes.find(([pattern]) => pattern.test(start))?.[1]
  const pattern = start.replace(/"[^"]*"|'[^']*'|\S*\/\S*|\d+/g, '')
  return setup.inOrder(async () => {
    const noted = await noting(setup, turn, {
      id: fingerprint(joinKey(tool, cause ?? pattern)),
      shelf: shelfFor(turn.audience, turn.project),
      layer: 'lesson',
      text: `The tool ${tool} has often failed ${cause ? `because ${cause}` : 'in the same way. Read its error before calling it again'}.`,
      origin: 'tool',
      session: turn.session,
    })
    if ('changes' in noted) await setup.ctx.services.store.commit(noted.changes)
  }, turn.audience)
}
