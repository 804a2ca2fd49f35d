/** Where a service departs from plain Chat Completions. */
export interface Dialect {
  /** The field that limits the output. */
  maxTokensField?: 'max_tokens' | 'max_completion_tokens'
  /** False if the service refuses `stream_options`. */
  streamOptions?: boolean
  /** Which replies go back with `reasoning_content`: the service's own that had some, all, or none. */
  replayReasoning?: 'own' | 'always' | 'never'
  /** Tool calls must carry a thought signature, even those that another model made. */
  signedCalls?: boolean
  /** Call ids must be nine letters or digits. */
  shortCallIds?: boolean
  /** A user message may not follow a tool result directly. */
  strictTurns?: boolean
  /** Every property in a tool's schema must have a type. */
  typedSchemas?: boolean
  /** The model takes no temperature but its own. */
  fixedTemperature?: boolean
  /** How `enableThinking` is spelt. */
  thinkingField?: 'thinking' | 'enable_thinking' | 'reasoning' | 'reasoning_effort'
  /** The `reasoning_effort` that turns thinking on, which is `medium` by default. */
  effort?: string
}

/** All that Hutch needs to know of a service, but its key. */
export interface Preset {
  label: string
  /** The wire protocol, and so the plugin. */
  style: 'openai' | 'anthropic'
  baseURL: string
  /** The environment variable that usually holds the key. Missing if the service needs none. */
  keyVariable?: string
  /** The environment variable that may hold another address. */
  baseURLVariable?: string
  /** Missing if only the server's owner can know. */
  defaultModel?: string
  /** How many tokens a model takes in, unless `windows` has it. */
  windowLimit: number
  /** Windows by the start of a model's name. The first match counts. */
  windows?: Record<string, number>
  dialect?: Dialect
}

/** The services that need only a key, by name. */
export const presets: Readonly<Record<string, Preset>> = {
  openai: {
    label: 'OpenAI',
    style: 'openai',
    baseURL: 'https://api.openai.com/v1',
    keyVariable: 'OPENAI_API_KEY',
    baseURLVariable: 'OPENAI_BASE_URL',
    defaultModel: 'gpt-5.6-terra',
    windowLimit: 128_000,
    windows: { 'gpt-4.1': 1_000_000, 'gpt-5': 272_000, 'gpt-6': 272_000, o3: 200_000, o4: 200_000 },
    dialect: { maxTokensField: 'max_completion_tokens', replayReasoning: 'never' },
  },
  anthropic: {
    label: 'Anthropic',
    style: 'anthropic',
    baseURL: 'https://api.anthropic.com',
    keyVariable: 'ANTHROPIC_API_KEY',
    baseURLVariable: 'ANTHROPIC_BASE_URL',
    defaultModel: 'claude-sonnet-5-6',
    windowLimit: 200_000,
    windows: {
      'claude-fable-5': 1_000_000,
      'claude-haiku-5': 1_000_000,
      'claude-opus-4-6': 1_000_000,
      'claude-opus-4-7': 1_000_000,
      'claude-opus-4-8': 1_000_000,
      'claude-opus-5': 1_000_000,
      'claude-sonnet-4-6': 1_000_000,
      'claude-sonnet-5': 1_000_000,
    },
  },
  deepseek: {
    label: 'DeepSeek',
    style: 'openai',
    baseURL: 'https://api.deepseek.com',
    keyVariable: 'DEEPSEEK_API_KEY',
    defaultModel: 'deepseek-flash',
    windowLimit: 128_000,
    windows: { 'deepseek-flash': 1_000_000, 'deepseek-v4': 1_000_000 },
    dialect: { replayReasoning: 'always', thinkingField: 'thinking' },
  },
  moonshot: {
    label: 'Moonshot',
    style: 'openai',
    baseURL: 'https://api.moonshot.cn/v1',
    keyVariable: 'MOONSHOT_API_KEY',
    defaultModel: 'kimi-k2.6',
    windowLimit: 256_000,
    windows: { 'kimi-k3': 1_000_000 },
    dialect: { replayReasoning: 'always', typedSchemas: true, thinkingField: 'thinking' },
  },
  gemini: {
    label: 'Gemini',
    style: 'openai',
    baseURL: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyVariable: 'GEMINI_API_KEY',
    defaultModel: 'gemini-flash-latest',
    windowLimit: 1_000_000,
    windows: { gemma: 128_000 },
    dialect: {
      replayReasoning: 'never',
      signedCalls: true,
      typedSchemas: true,
      thinkingField: 'reasoning_effort',
    },
  },
  openrouter: {
    label: 'OpenRouter',
    style: 'openai',
    baseURL: 'https://openrouter.ai/api/v1',
    keyVariable: 'OPENROUTER_API_KEY',
    defaultModel: 'openrouter/auto',
    windowLimit: 128_000,
    dialect: { replayReasoning: 'never', thinkingField: 'reasoning' },
  },
  groq: {
    label: 'Groq',
    style: 'openai',
    baseURL: 'https://api.groq.com/openai/v1',
    keyVariable: 'GROQ_API_KEY',
    defaultModel: 'openai/gpt-oss-120b',
    windowLimit: 128_000,
    dialect: { replayReasoning: 'never', thinkingField: 'reasoning_effort' },
  },
  minimax: {
    label: 'MiniMax',
    style: 'anthropic',
    baseURL: 'https://api.minimaxi.com/anthropic',
    keyVariable: 'MINIMAX_API_KEY',
    defaultModel: 'MiniMax-M3',
    windowLimit: 200_000,
    windows: { 'MiniMax-M3': 1_000_000, 'MiniMax-M4': 1_000_000 },
  },
  zhipu: {
    label: 'Zhipu',
    style: 'openai',
    baseURL: 'https://open.bigmodel.cn/api/paas/v4',
    keyVariable: 'ZHIPUAI_API_KEY',
    defaultModel: 'glm-5.3',
    windowLimit: 128_000,
    windows: { 'glm-5.3': 1_000_000, 'glm-5.4': 1_000_000 },
    dialect: { thinkingField: 'thinking' },
  },
  dashscope: {
    label: 'DashScope',
    style: 'openai',
    baseURL: 'https://dashscope.aliyuncs.com/compatible-mode/v1',
    keyVariable: 'DASHSCOPE_API_KEY',
    defaultModel: 'qwen-plus',
    windowLimit: 128_000,
    dialect: { thinkingField: 'enable_thinking' },
  },
  siliconflow: {
    label: 'SiliconFlow',
    style: 'openai',
    baseURL: 'https://api.siliconflow.cn/v1',
    keyVariable: 'SILICONFLOW_API_KEY',
    defaultModel: 'deepseek-ai/DeepSeek-V3.2',
    windowLimit: 128_000,
    dialect: { thinkingField: 'enable_thinking' },
  },
  volcengine: {
    label: 'VolcEngine',
    style: 'openai',
    baseURL: 'https://ark.cn-beijing.volces.com/api/v3',
    keyVariable: 'ARK_API_KEY',
    defaultModel: 'doubao-seed-2-0-pro-260215',
    windowLimit: 224_000,
    dialect: { thinkingField: 'thinking' },
  },
  aihubmix: {
    label: 'AiHubMix',
    style: 'openai',
    baseURL: 'https://aihubmix.com/v1',
    keyVariable: 'AIHUBMIX_API_KEY',
    defaultModel: 'gpt-4.1',
    windowLimit: 128_000,
    dialect: { thinkingField: 'reasoning_effort' },
  },
  mistral: {
    label: 'Mistral',
    style: 'openai',
    baseURL: 'https://api.mistral.ai/v1',
    keyVariable: 'MISTRAL_API_KEY',
    defaultModel: 'mistral-medium-latest',
    windowLimit: 128_000,
    windows: { 'mistral-medium-latest': 256_000, 'mistral-small-latest': 256_000, 'mistral-5': 1_000_000 },
    dialect: {
      streamOptions: false,
      replayReasoning: 'never',
      shortCallIds: true,
      strictTurns: true,
      thinkingField: 'reasoning_effort',
      effort: 'high',
    },
  },
  ollama: {
    label: 'Ollama',
    style: 'openai',
    baseURL: 'http://127.0.0.1:11434/v1',
    defaultModel: 'qwen3',
    windowLimit: 32_000,
    dialect: { replayReasoning: 'never', thinkingField: 'reasoning_effort' },
  },
  vllm: {
    label: 'vLLM',
    style: 'openai',
    baseURL: 'http://127.0.0.1:8000/v1',
    windowLimit: 32_000,
  },
}
