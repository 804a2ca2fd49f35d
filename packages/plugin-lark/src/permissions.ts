/** A permission that the app should have. */
export interface Permission {
  scope: string
  /** What the bot does with it. */
  purpose: string
  /** The bot is of no use without it. */
  required?: boolean
  /** Broader permissions that will do in its place. */
  within?: string[]
}

const chats = ['im:chat', 'im:chat:readonly']
const drive = ['drive:drive']

/** The permissions to grant, the needed ones first. */
export const permissions: Permission[] = [
  {
    scope: 'im:message.p2p_msg:readonly',
    purpose: 'receive private messages',
    required: true,
    within: ['im:message.p2p_msg'],
  },
  {
    scope: 'im:message.group_at_msg:readonly',
    purpose: 'receive mentions in groups',
    required: true,
    within: ['im:message.group_at_msg', 'im:message.group_msg'],
  },
  { scope: 'im:message:send_as_bot', purpose: 'answer', required: true, within: ['im:message'] },
  { scope: 'cardkit:card:write', purpose: 'stream answers' },
  {
    scope: 'im:message:readonly',
    purpose: 'read quoted messages, pictures and files',
    within: ['im:message'],
  },
  { scope: 'im:message.group_msg', purpose: "follow a group's talk, and read what is quoted there" },
  { scope: 'im:message.reactions:write_only', purpose: 'show that it is typing', within: ['im:message'] },
  { scope: 'im:resource', purpose: 'send pictures and files', within: ['im:resource:upload'] },
  { scope: 'contact:user.basic_profile:readonly', purpose: "know speakers' names" },
  { scope: 'im:chat.members:read', purpose: "know guests' names", within: chats },
  { scope: 'im:chat:read', purpose: 'tell a private chat from a group, for jobs', within: chats },
  { scope: 'docx:document:readonly', purpose: 'read linked documents', within: ['docx:document'] },
  { scope: 'wiki:node:read', purpose: 'read linked wiki pages', within: ['wiki:wiki', 'wiki:wiki:readonly'] },
  {
    scope: 'docs:permission.member:retrieve',
    purpose: 'see whom a document is shared with',
    within: [...drive, 'docs:permission.member'],
  },
  {
    scope: 'docs:permission.setting:read',
    purpose: 'see whether a document is shared by link',
    within: [...drive, 'docs:permission.setting', 'docs:permission.setting:readonly'],
  },
  { scope: 'contact:contact.base:readonly', purpose: 'tell colleagues from guests, for its tools' },
  { scope: 'docx:document', purpose: 'create documents and add to them' },
  { scope: 'docx:document.block:convert', purpose: 'write Markdown into documents' },
  { scope: 'drive:drive', purpose: 'list folders, and hand a new document to its asker' },
  { scope: 'task:task:write', purpose: 'create and complete tasks' },
  { scope: 'task:tasklist:write', purpose: 'list tasks' },
  { scope: 'calendar:calendar', purpose: 'create events, and see when the asker is busy' },
]
