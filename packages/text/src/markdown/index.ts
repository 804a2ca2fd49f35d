export { callDetail } from './call-detail.js'
export { codeBlock } from './code-block.js'
export { type MarkdownLimits, splitMarkdown } from './split-markdown.js'
