import type { Catalogue } from '@hutch/config'

/** Every first-party plugin. Starters are set up in this order, after whatever they need. */
export const catalogue: Catalogue = {
  store: {
    kind: 'starter',
    description: 'Keeps sessions and other state on disk',
    load: () => import('@hutch/plugin-store'),
  },
  workspace: {
    kind: 'starter',
    description: 'Prompt files and file tools',
    load: () => import('@hutch/plugin-workspace'),
  },
  access: {
    kind: 'starter',
    description: 'Tool permissions, the audit log, trust and pairing',
    load: () => import('@hutch/plugin-access'),
  },
  sandbox: {
    kind: 'starter',
    description: 'The shell tool, in a sandbox',
    load: () => import('@hutch/plugin-sandbox'),
  },
  openai: {
    kind: 'provider',
    description: "Models that speak OpenAI's API",
    load: () => import('@hutch/plugin-openai'),
  },
  anthropic: {
    kind: 'provider',
    description: "Models that speak Anthropic's API",
    load: () => import('@hutch/plugin-anthropic'),
  },
  web: {
    kind: 'starter',
    description: 'web_fetch and web_search',
    load: () => import('@hutch/plugin-web'),
  },
  subagent: {
    kind: 'starter',
    description: 'Subagents and branching',
    load: () => import('@hutch/plugin-subagent'),
  },
  context: {
    kind: 'starter',
    description: 'Keeps long sessions within the window',
    load: () => import('@hutch/plugin-context'),
  },
  lark: {
    kind: 'channel',
    description: 'Lark and Feishu',
    load: () => import('@hutch/plugin-lark'),
  },
  gateway: {
    kind: 'starter',
    description: 'Connects chat channels to agents',
    load: () => import('@hutch/plugin-gateway'),
  },
  sessions: {
    kind: 'starter',
    description: 'Search, fork, replay, export and erase sessions',
    load: () => import('@hutch/plugin-sessions'),
  },
  models: {
    kind: 'starter',
    description: '/model and hutch agent prompt',
    load: () => import('@hutch/plugin-models'),
  },
  usage: {
    kind: 'starter',
    description: 'Counts tokens and cost, and holds them under caps',
    load: () => import('@hutch/plugin-usage'),
  },
  cron: {
    kind: 'starter',
    description: 'Scheduled jobs and heartbeats',
    load: () => import('@hutch/plugin-cron'),
  },
  webhook: {
    kind: 'channel',
    description: 'Feishu, WeCom and DingTalk group robots',
    load: () => import('@hutch/plugin-webhook'),
  },
  mcp: {
    kind: 'starter',
    description: 'The tools of MCP servers',
    load: () => import('@hutch/plugin-mcp'),
  },
  skills: {
    kind: 'starter',
    description: 'SKILL.md skills, and use_skill',
    load: () => import('@hutch/plugin-skills'),
  },
  memory: {
    kind: 'starter',
    description: 'Remembers what people say, for each audience apart',
    load: () => import('@hutch/plugin-memory'),
  },
  server: {
    kind: 'starter',
    description: 'JSON-RPC, an OpenAI-compatible API and an MCP server',
    load: () => import('@hutch/plugin-server'),
  },
  import: {
    kind: 'starter',
    description: 'hutch import, for a Tokkibot home',
    load: () => import('@hutch/plugin-import'),
  },
  sql: {
    kind: 'optional',
    description: 'Keeps state in PostgreSQL or MySQL',
    load: () => import('@hutch/plugin-sql'),
  },
  cluster: {
    kind: 'optional',
    description: 'Any number of gateways and workers on one PostgreSQL',
    load: () => import('@hutch/plugin-cluster'),
  },
  otel: {
    kind: 'optional',
    description: 'OpenTelemetry spans and metrics',
    load: () => import('@hutch/plugin-otel'),
  },
  console: {
    kind: 'starter',
    description: 'The web console',
    load: () => import('@hutch/plugin-console'),
  },
  queue: {
    kind: 'provider',
    description: 'A desktop agent as the model, with no API key',
    load: () => import('@hutch/plugin-queue'),
  },
  backup: {
    kind: 'starter',
    description: 'hutch backup, restore and store copy',
    load: () => import('@hutch/plugin-backup'),
  },
  connect: {
    kind: 'starter',
    description: 'GitHub and Gmail, each person with their own account',
    load: () => import('@hutch/plugin-connect'),
  },
  documents: {
    kind: 'starter',
    description: 'Reads PDF, Office and CSV files, and writes Office ones',
    load: () => import('@hutch/plugin-documents'),
  },
  audit: {
    kind: 'starter',
    description: 'Read-only project audits, with reports',
    load: () => import('@hutch/plugin-audit'),
  },
  forecast: {
    kind: 'starter',
    description: 'Simulated forecasts from a document',
    load: () => import('@hutch/plugin-forecast'),
  },
  telegram: {
    kind: 'channel',
    description: 'Telegram',
    load: () => import('@hutch/plugin-telegram'),
  },
  slack: {
    kind: 'channel',
    description: 'Slack',
    load: () => import('@hutch/plugin-slack'),
  },
  dingtalk: {
    kind: 'channel',
    description: 'DingTalk',
    load: () => import('@hutch/plugin-dingtalk'),
  },
}
