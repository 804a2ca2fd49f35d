/** A permission that the app should have. */
export interface Permission {
  scope: string
  /** What the bot does with it. */
  purpose: string
  /** The same in Chinese. */
  zh: string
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
    zh: '接收单聊消息',
    required: true,
    within: ['im:message.p2p_msg'],
  },
  {
    scope: 'im:message.group_at_msg:readonly',
    purpose: 'receive mentions in groups',
    zh: '接收群里的 @ 消息',
    required: true,
    within: ['im:message.group_at_msg', 'im:message.group_msg'],
  },
  {
    scope: 'im:message:send_as_bot',
    purpose: 'answer',
    zh: '回复消息',
    required: true,
    within: ['im:message'],
  },
  { scope: 'cardkit:card:write', purpose: 'stream answers', zh: '流式显示回答' },
  {
    scope: 'im:message:readonly',
    purpose: 'read quoted messages, pictures and files',
    zh: '读取引用的消息、图片和文件',
    within: ['im:message'],
  },
  {
    scope: 'im:message.group_msg',
    purpose: "follow a group's talk, and read what is quoted there",
    zh: '了解群里的讨论，读取群里引用的消息',
  },
  {
    scope: 'im:message.reactions:write_only',
    purpose: 'show that it is typing',
    zh: '显示正在输入',
    within: ['im:message'],
  },
  {
    scope: 'im:resource',
    purpose: 'send pictures and files',
    zh: '发送图片和文件',
    within: ['im:resource:upload'],
  },
  { scope: 'contact:user.basic_profile:readonly', purpose: "know speakers' names", zh: '获取发言人的姓名' },
  {
    scope: 'im:chat.members:read',
    purpose: "know guests' names, and whether a job's creator is in its group",
    zh: '获取外部成员的姓名，并确认任务创建者是否在群中',
    within: chats,
  },
  {
    scope: 'im:chat:read',
    purpose: 'tell a private chat from a group, for jobs',
    zh: '为定时任务区分单聊和群聊',
    within: chats,
  },
  {
    scope: 'docx:document:readonly',
    purpose: 'read linked documents',
    zh: '读取链接的文档',
    within: ['docx:document'],
  },
  {
    scope: 'wiki:node:read',
    purpose: 'read linked wiki pages',
    zh: '读取链接的知识库页面',
    within: ['wiki:wiki', 'wiki:wiki:readonly'],
  },
  {
    scope: 'docs:permission.member:retrieve',
    purpose: 'see whom a document is shared with',
    zh: '查看文档的协作者',
    within: [...drive, 'docs:permission.member'],
  },
  {
    scope: 'docs:permission.setting:read',
    purpose: 'see whether a document is shared by link',
    zh: '查看文档是否开启链接分享',
    within: [...drive, 'docs:permission.setting', 'docs:permission.setting:readonly'],
  },
  {
    scope: 'contact:contact.base:readonly',
    purpose: 'tell colleagues from guests, for its tools',
    zh: '为工具区分同事和外部成员',
  },
  { scope: 'docx:document', purpose: 'create documents and add to them', zh: '创建文档并追加内容' },
  {
    scope: 'docx:document.block:convert',
    purpose: 'write Markdown into documents',
    zh: '把 Markdown 写入文档',
  },
  {
    scope: 'drive:drive',
    purpose: 'list folders, and hand a new document to its asker',
    zh: '列出文件夹，把新文档转交给提问者',
  },
  { scope: 'task:task:write', purpose: 'create and complete tasks', zh: '创建和完成任务' },
  { scope: 'task:tasklist:write', purpose: 'list tasks', zh: '列出任务' },
  {
    scope: 'calendar:calendar',
    purpose: 'create events, and see when the asker is busy',
    zh: '创建日程，查看提问者的忙闲',
  },
]
