// All that the plugin does, behind one import, so that it stays out of start-up and then loads in one piece.

export * from './commands/operations.js'
export * from './commands/transfer.js'
export { forgetSession, forgetUser } from './forget.js'
export { handOver } from './hand-over.js'
export { lessonsPrompt } from './lessons.js'
export { catchUp } from './queue.js'
export { endTurn, keepAnswered, startTurn } from './turn/life-cycle.js'
export { longTermPrompt } from './turn/long-term.js'
export { learnFromError } from './turn/tool-errors.js'
export * from './turn/tools.js'
export { refersToRecall, withdrawErased } from './turn/withdraw.js'
