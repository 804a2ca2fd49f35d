import { definePlugin } from '@hutch/core'
import type { createRecorder } from './recorder.js'
import { settings } from './settings.js'

/** Spans and metrics for turns, model calls and tools, in OpenTelemetry's GenAI conventions. */
export default definePlugin({
  name: 'otel',
  config: settings,
  setup(ctx, config) {
    let loading: ReturnType<typeof createRecorder> | undefined
    const recorder = () =>
      (loading ??= import('./recorder.js').then(({ createRecorder }) => createRecorder(config, ctx.log)))

    ctx.wrap('turn', async (...call) => (await recorder()).turn(...call))
    // Innermost, so that a span is one real call, to the model that was really used.
    ctx.wrap('model', async (...call) => (await recorder()).model(...call), { inner: true })
    ctx.wrap('tool', async (...call) => (await recorder()).tool(...call))
    ctx.onClose(async () => (await loading)?.close())
  },
})
