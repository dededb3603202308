// A span for each attempt, poll and webhook. Of a URL it has only the host, since a path or a query may hold a secret.
import type { Logger } from '@holdline/core';
import { type Delivery, type Outgoing, portOf } from '@holdline/delivery';
import type { TaskRecord } from '@holdline/operations';
import {
  type Attributes,
  type DiagLogger,
  DiagLogLevel,
  defaultTextMapGetter,
  defaultTextMapSetter,
  diag,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import { defaultResource, resourceFromAttributes } from '@opentelemetry/resources';
import { startNodeSdk } from '@opentelemetry/sdk-node';
import { type TraceHeaders, type Tracer, withTrace } from './tracer.ts';

function nameOf({ message }: Outgoing): string {
  if (!message) return 'poll';
  return message.kind === 'call' ? 'attempt' : 'webhook';
}

function attributesOf({ id, state }: TaskRecord, request: Outgoing): Attributes {
  // Even the host of an alert URL may be a secret.
  if (state.purpose === 'alert') return {};
  const url = new URL(request.url);
  const tries = { attempt: state.attempts?.length, webhook: state.webhook?.attempts };
  return {
    'holdline.task.id': state.purpose ? undefined : id,
    'holdline.attempt': tries[nameOf(request) as keyof typeof tries],
    'http.request.method': request.method,
    'server.address': url.hostname,
    'server.port': portOf(url),
  };
}

function end(span: Span, { outcome, response }: Delivery): void {
  span.setAttributes({ 'holdline.outcome': outcome, 'http.response.status_code': response?.statusCode });
  if (outcome !== 'success') {
    span.setAttribute('error.type', outcome === 'http_error' ? `${response?.statusCode}` : outcome);
    span.setStatus({ code: SpanStatusCode.ERROR });
  }
  span.end();
}

function toLog(logger: Logger): DiagLogger {
  const warn = (cause: string): void => logger.warn({ cause }, 'OpenTelemetry reports a problem');
  return { error: warn, warn, info: warn, debug: warn, verbose: warn };
}

export function startSpans(logger: Logger): Tracer {
  const sdk = startNodeSdk({
    baseResource: defaultResource().merge(resourceFromAttributes({ 'service.name': 'holdline' })),
    metricReaders: [],
    logRecordProcessors: [],
    logLevel: 'warn',
  });
  diag.setLogger(toLog(logger), { logLevel: DiagLogLevel.WARN, suppressOverrideMessage: true });
  const [tracer, propagator] = [trace.getTracer('holdline'), new W3CTraceContextPropagator()];
  return {
    async send(task, request, send) {
      const { traceparent, tracestate } = task.spec;
      const caller = propagator.extract(ROOT_CONTEXT, { traceparent, tracestate }, defaultTextMapGetter);
      const options = { kind: SpanKind.CLIENT, attributes: attributesOf(task, request) };
      const span = tracer.startSpan(nameOf(request), options, caller);
      const headers: TraceHeaders = {};
      propagator.inject(trace.setSpan(caller, span), headers, defaultTextMapSetter);
      const delivery = await send(withTrace(request, headers));
      end(span, delivery);
      return delivery;
    },
    stop: () => sdk.shutdown().catch(() => {}),
  };
}
