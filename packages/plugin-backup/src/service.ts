/** Lets a process that serves step aside for `hutch restore`. */
export interface Restores {
  /**
   * Call it before `bot.serve()`. It resolves once no restore is under way. When `asked` is called, close the bot,
   * make another, and call this on that one.
   */
  makeWay(asked: () => void): Promise<void>
}

declare module '@hutch/core' {
  interface Services {
    restores: Restores
  }
}
