/** The plugin's tables. The number is the version of their rows. */
export const tables = {
  /** Issued tokens and login codes, by their digest. */
  tokens: 'server_tokens_1',
  /** Each name that a member's token has had, and until when it works. */
  names: 'server_names_1',
  /** Turns that were accepted and have not ended, grouped by session. */
  turns: 'server_turns_1',
  /** Which session goes on from a chat history, grouped by session. */
  chats: 'server_chats_1',
  /** How many bytes each member's token has uploaded. */
  uploaded: 'server_uploaded_1',
  /** Where the server listens. */
  address: 'server_address_1',
}

/** The topics on which processes of one home folder tell each other things. */
export const topics = { summon: 'server:summon', revoked: 'server:revoked' }
