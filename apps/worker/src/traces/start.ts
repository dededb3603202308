import type { Logger } from '@holdline/core';
import { type Tracer, withTrace } from './tracer.ts';

const EXPORT_SETTINGS = ['OTEL_EXPORTER_OTLP_ENDPOINT', 'OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', 'OTEL_TRACES_EXPORTER'];

const PASSING_ON: Tracer = {
  send: ({ spec }, request, send) => send(spec.traceparent ? withTrace(request, spec) : request),
  stop: async () => {},
};

/** OpenTelemetry is loaded only where its settings name somewhere to export to. */
export async function startTracer(logger: Logger): Promise<Tracer> {
  if (!EXPORT_SETTINGS.some((name) => process.env[name])) return PASSING_ON;
  return (await import('./spans.ts')).startSpans(logger);
}
