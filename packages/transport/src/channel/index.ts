export { proxyFor } from '../agents.js'
export {
  type Account,
  type AccountOptions,
  accountSettings,
  addressSetting,
  registerAccount,
} from './account.js'
export type * from './contract.js'
export { type Attachment, type Enclosures, enclosuresOf, fetchEnclosures } from './enclosures.js'
export { type AccountQuestions, setUpAccount } from './onboarding.js'
export { type Attempt, stayConnected } from './stay-connected.js'
