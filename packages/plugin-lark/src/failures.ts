import { HutchError, isHutchError } from '@hutch/core'

interface Kind {
  code: string
  larkCodes: number[]
  /** For a case that shares its code with others. */
  wording?: RegExp
  hint?: string
  retryable?: boolean
}

const kinds: Kind[] = [
  {
    code: 'lark_credentials',
    larkCodes: [403, 514, 10003, 10014, 10015, 20002, 99991543, 1000040344, 1000040345, 1000040346],
    hint: 'Copy the App ID and App Secret from the developer console, and check that `domain` is "feishu" or "lark", whichever the app was made on.',
  },
  {
    code: 'lark_domain',
    larkCodes: [1000040351],
    hint: 'The app belongs to the other service. Set `domain` to "lark" for larksuite.com, or "feishu" for feishu.cn.',
  },
  { code: 'lark_token', larkCodes: [99991661, 99991663, 99991664, 99991665, 99991671], retryable: true },
  {
    code: 'lark_permission',
    larkCodes: [99991401],
    hint: "Add this machine's address to the app's IP allowlist, under Security Settings in the developer console.",
  },
  {
    code: 'lark_permission',
    larkCodes: [99991662, 99991673],
    hint: "Publish a version, and have the company's administrator enable the app.",
  },
  {
    code: 'lark_permission',
    larkCodes: [99991672, 230027],
    hint: 'Grant the permission in the developer console and publish a new version. `hutch doctor` lists what is missing.',
  },
  {
    code: 'lark_no_bot',
    larkCodes: [11205, 230006],
    hint: 'Add the Bot feature to the app in the developer console, and publish a version.',
  },
  {
    code: 'lark_unreachable_chat',
    larkCodes: [230002, 230013, 230018, 230029, 230035, 230038, 230053, 230075, 232009],
    hint: "Add the bot to the group and let it speak, or add the person to the app's availability.",
  },
  // 230111 is for a message that stands, but takes no reply, since it will destroy itself.
  { code: 'lark_message_gone', larkCodes: [230011, 230019, 230050, 230110, 230111, 231003] },
  // The message that is answered is of a type that takes no reply, or the group takes no message of this type.
  { code: 'lark_unsupported', larkCodes: [230054] },
  {
    code: 'lark_allowance',
    larkCodes: [99991403],
    hint: "The month's allowance of API calls is used up. Set `streaming` to false to use fewer.",
  },
  // A button was just pressed. The lock is reported to last at times, and must not hold up the chat's other messages.
  { code: 'lark_card_locked', larkCodes: [], wording: /card action is lock/ },
  { code: 'lark_rate_limit', larkCodes: [99991400, 230020, 11232, 11233], retryable: true },
  // The same uuid is still being sent; somebody is pressing the card's button; Lark's own passing faults.
  {
    code: 'lark_busy',
    larkCodes: [230049, 200810, 1, 2200, 131009, 300120, 1061001, 1061045, 233523001, 1000040343, 1000040350],
    retryable: true,
  },
]

/** Lark's refusal of a call, as an error that says whether and when to try again. */
export function failure(answer: {
  status: number
  code?: number
  msg?: string
  resetSeconds?: number
}): HutchError {
  const { status, code, msg, resetSeconds } = answer
  const known = kinds.find(
    ({ larkCodes, wording }) => larkCodes.includes(Number(code)) || wording?.test(msg ?? ''),
  )
  const limited = known ? known.code === 'lark_rate_limit' : status === 429
  // An answer with no code of Lark's comes from a proxy on the way, and says nothing about the call itself.
  const passing = limited || status >= 500 || code === undefined
  const kind = known ?? { code: passing ? 'lark_busy' : 'lark_refused', retryable: passing, hint: undefined }
  const said = code === undefined ? `HTTP ${status}` : `${code}: ${msg?.replace(/\.$/, '')}`
  return new HutchError(kind.code, `Lark answered ${said}.`, {
    hint: kind.hint,
    retryable: kind.retryable,
    retryAfterMs: limited ? (resetSeconds || 1) * 1000 : undefined,
  })
}

/** For a `catch`: gives nothing for these kinds of refusal, and throws any other error. */
export const unless =
  (...codes: string[]) =>
  (error: unknown): undefined => {
    if (!isHutchError(error) || !codes.includes(error.code)) throw error
  }

/** Whether a call surely had no effect, and would fail in the same way again. */
export function isFinal(error: unknown): error is HutchError {
  return isHutchError(error) && !error.retryable
}
