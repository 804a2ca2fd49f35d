/** How one of a person's accounts stands. It never holds a token. */
export interface Connection {
  service: 'github' | 'gmail'
  /** `waiting` for the person to finish a login; `ended` once the service has withdrawn one. */
  state: 'connected' | 'waiting' | 'ended' | 'disconnected'
  /** Their name or address there. */
  account?: string
  /** Whether an owner has set a client id, so that they can log in through a browser. */
  oauth: boolean
  /** For Gmail: whether mail may be sent. */
  send?: boolean
  /** All this for people to read. */
  message: string
}

/** What came of `connect.github` or `connect.gmail`. */
export interface Report extends Connection {
  /** The page to open, while it is `waiting`. */
  url?: string
  /** What to enter there. */
  code?: string
}
