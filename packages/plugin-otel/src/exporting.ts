import { explain, type Logger } from '@hutch/core'
import { agentFor } from '@hutch/transport'
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-http'
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http'
import { defaultResource, resourceFromAttributes } from '@opentelemetry/resources'
import { MeterProvider, PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics'
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base'
import type { Settings } from './settings.js'

/** A collector that is down must not hold up the end of a command for long. */
const timeoutMillis = 2_000

interface Exporter {
  export(batch: never, done: (result: { error?: Error }) => void): void
}

/** The SDK tells only its global diagnostic logger of a failure. This logs the first, and the next after a success. */
function watched<Watched extends Exporter>(exporter: Watched, signal: string, log: Logger): Watched {
  const send = exporter.export.bind(exporter)
  let failing = false
  exporter.export = (batch, done) =>
    send(batch, (result) => {
      if (result.error && !failing)
        log.warn(
          `The collector did not take ${signal}: ${explain(result.error)}. Check \`endpoint\` and \`headers\`.`,
        )
      failing = result.error !== undefined
      done(result)
    })
  return exporter
}

/** Providers of the plugin's own, which send OTLP over HTTP. They leave the process's global ones alone. */
export function exportTo(endpoint: string, { headers, serviceName }: Settings, log: Logger) {
  const resource = defaultResource().merge(resourceFromAttributes({ 'service.name': serviceName }))
  const target = (signal: string) => ({
    // Services often give the address of their traces.
    url: `${endpoint.replace(/(\/v1\/traces)?\/*$/, '')}/v1/${signal}`,
    httpAgentOptions: () => agentFor(endpoint),
    headers,
    timeoutMillis,
  })
  const traces = new BasicTracerProvider({
    resource,
    spanProcessors: [new BatchSpanProcessor(watched(new OTLPTraceExporter(target('traces')), 'traces', log))],
  })
  const reader = new PeriodicExportingMetricReader({
    exporter: watched(new OTLPMetricExporter(target('metrics')), 'metrics', log),
  })
  const metrics = new MeterProvider({ resource, readers: [reader] })
  return { traces, metrics, close: () => Promise.allSettled([traces.shutdown(), metrics.shutdown()]) }
}
