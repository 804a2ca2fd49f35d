import type { Config } from './config.js'

/** Runs its arguments after a line of its own. A limit that is already lower stays. */
const after = (shell: string[], line: string) => [...shell, `{ ${line}; } 2>/dev/null; exec "$@"`, 'sh']

/** A Linux sandbox's wrapper, with bounds that keep a runaway command from taking Hutch down with it. */
export function bounded(wrapper: string[], shell: string[], limits: Config['memberLimits']): string[] {
  const { fileMiB, processes } = limits
  // A limit on memory would count what Node and Java only reserve. So when it runs out, the kernel ends the command
  // first. That is set outside, since in the sandbox /proc may be read-only.
  const outside = `echo 1000 >/proc/self/oom_score_adj; ulimit -f ${fileMiB * 1024}`
  // Set inside, this counts only the sandbox's own processes.
  return [...after(shell, outside), ...wrapper, ...after(shell, `ulimit -u ${processes}`)]
}
