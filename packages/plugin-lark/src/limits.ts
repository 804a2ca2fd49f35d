import type { ChannelLimits } from '@hutch/transport/channel'

/**
 * What text adds to a request. It is JSON inside JSON, so a quote or a line break is escaped twice, and `<` or `!`
 * may become an entity of five characters.
 */
function measure(text: string): number {
  const entities = text.match(/<|!(?=!\[)/g)?.length ?? 0
  return Buffer.byteLength(JSON.stringify(JSON.stringify(text))) + 4 * entities
}

/** Lark's limits, as the gateway needs them. */
export function limitsOf({ streaming }: { streaming: boolean }): ChannelLimits {
  return {
    // A request with a card has 30 KB. The rest is for the title, the buttons, the reasoning and the tool calls.
    size: 18_000,
    measure,
    // Lark documents four, and refusals at four have been reported.
    tables: 3,
    // Lark types out each update by itself, so that one a second looks smooth, and spares the monthly allowance.
    editMs: streaming ? 1000 : undefined,
    fileBytes: 30_000_000,
    buttons: true,
    idempotent: true,
  }
}
