import type { Outgoing } from '@holdline/delivery';
import { headerValue, outgoingKeyOf, signalAddress, type TaskRecord } from '@holdline/operations';
import { withCallbackUrl } from './callback-url.ts';

/** Names and values in turn. The Content-Type is left out because it goes wherever the body goes. */
export function callersHeaders({ spec }: TaskRecord): string[] {
  if (!spec.headers) return [];
  return Object.entries(spec.headers).flatMap((header) => (header[0].toLowerCase() === 'content-type' ? [] : header));
}

export function callRequest(task: TaskRecord): Outgoing {
  const { id, spec, state } = task;
  const headers = ['holdline-task-id', id, 'holdline-attempt', String(state.attempts?.length)];
  if (headerValue(spec.headers, 'idempotency-key') === undefined)
    headers.push('idempotency-key', outgoingKeyOf(id, spec));
  if (spec.schedule) headers.push('holdline-scheduled-at', new Date(spec.schedule.at).toISOString());

  const privateHeaders = callersHeaders(task);
  const address = signalAddress(task);
  if (address) privateHeaders.push('holdline-signal-url', address.signalUrl);

  const { url, body } = withCallbackUrl(task, address?.callbackUrl);
  return {
    method: spec.method,
    url,
    body: body === undefined ? undefined : Buffer.from(body),
    contentType: headerValue(spec.headers, 'content-type'),
    headers,
    privateHeaders,
    message: { kind: 'call', name: id },
    timeout: spec.timeout,
    followRedirects: spec.followRedirects,
    maxResponseBytes: spec.maxResponseBytes,
    lastChance: (state.attempts?.length ?? 1) > spec.maxRetries,
  };
}
