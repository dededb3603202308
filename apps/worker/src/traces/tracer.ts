// Carries the trace of a task's create request on to its calls, polls and webhooks.
import { type Delivery, indexOfHeader, type Outgoing } from '@holdline/delivery';
import type { TaskRecord } from '@holdline/operations';

export interface Tracer {
  send(task: TaskRecord, request: Outgoing, send: (request: Outgoing) => Promise<Delivery>): Promise<Delivery>;
  /** Exports the spans that are left. */
  stop(): Promise<void>;
}

export interface TraceHeaders {
  traceparent?: string | null;
  tracestate?: string | null;
}

/** A header that the task has of its own stands. */
export function withTrace(request: Outgoing, { traceparent, tracestate }: TraceHeaders): Outgoing {
  const { headers = [], privateHeaders = [] } = request;
  const has = (name: string): boolean => indexOfHeader(privateHeaders, name) >= 0;
  if (!traceparent || has('traceparent')) return request;
  const state = tracestate && !has('tracestate') ? ['tracestate', tracestate] : [];
  return { ...request, headers: [...headers, 'traceparent', traceparent, ...state] };
}
