import { DEFAULT_SETTINGS, EMPTY_LIST, type PollRule, type TaskSettings } from '@holdline/protocol/schemas';

export type { PollRule };

/** What was asked for: the request's settings, and the fields below. Durations are in seconds. */
export interface TaskSpec extends TaskSettings {
  targetUrl: string;
  headers: Record<string, string> | null;
  /** Which request field the task's stored `body` came in. */
  content: 'payload' | 'body';
  onCompleteUrl: string | null;
  /** In epoch milliseconds. */
  delayUntil: number | null;
  /** JSON text. */
  metadata: string | null;
  idempotencyKey: string | null;
  pollConfig: PollRule | null;
  traceparent: string | null;
  tracestate: string | null;
  /** On a task that waits: the random part of its token, the base of its URLs, and on a retry the id in the token. */
  signal: { secret: string; publicUrl: string; taskId?: string } | null;
  /** The outgoing Idempotency-Key, where it is the id of an earlier task. */
  outgoingKey: string | null;
  /** What polls read of the call's response, where that is redacted in the stored one. It is only stored encrypted. */
  pollValues: Record<string, string> | null;
  /** Its `next`, or in the spec of a schedule `{task}`. The core's task/nested.ts has the form. */
  nested: string | null;
  /** With `nested`: the base of those tasks' URLs for signals, since the worker that makes them may not know it. */
  publicUrl: string | null;
  previousTask: string | null;
  /** `at` is in epoch milliseconds. */
  schedule: { name: string; at: number } | null;
  /** Until the spec is decrypted: the fields that have credentials. Those above are then redacted. */
  encrypted: string | null;
}

/**
 * Part of the storage format: a stored spec leaves out what equals these, so no value here may change. What a request
 * gets by default is in its schema. A setting that is not listed is always stored; list it to save those bytes.
 */
const LEFT_OUT: Omit<TaskSpec, keyof TaskSettings> & Partial<TaskSettings> = {
  targetUrl: '',
  method: 'POST',
  headers: null,
  content: 'payload',
  timeout: 30,
  maxRetries: 3,
  retryBackoff: 'exponential',
  retryDelay: 1,
  retryOn: EMPTY_LIST,
  followRedirects: false,
  maxResponseBytes: 2 ** 20,
  maxWaitTime: null,
  onCompleteUrl: null,
  delayUntil: null,
  metadata: null,
  idempotencyKey: null,
  retention: null,
  preset: null,
  queue: null,
  priority: 5,
  maxQueueTime: null,
  maxHoldTime: 3600,
  maxTotalTime: null,
  responseConfig: null,
  pollConfig: null,
  callbackConfig: null,
  provider: null,
  eventConfig: null,
  traceparent: null,
  tracestate: null,
  signal: null,
  outgoingKey: null,
  pollValues: null,
  replaceKey: null,
  maxDelay: null,
  group: null,
  nested: null,
  publicUrl: null,
  previousTask: null,
  schedule: null,
  encrypted: null,
};

/** What an empty stored spec means. A setting that is newer than a task has its default there. */
export const BASE_SPEC: Readonly<TaskSpec> = { ...DEFAULT_SETTINGS, ...LEFT_OUT };

export function encodeSpec(spec: TaskSpec): string {
  const differences: Record<string, unknown> = {};
  for (const key in spec) {
    const value = spec[key as keyof TaskSpec];
    if (value !== LEFT_OUT[key as keyof TaskSpec]) differences[key] = value;
  }
  return JSON.stringify(differences);
}

export function decodeSpec(text: string): TaskSpec {
  return Object.assign({ ...BASE_SPEC }, JSON.parse(text));
}

/** The value of one of the caller's headers, whose names may be in any letter case. `name` is in lower case. */
export function headerValue(headers: TaskSpec['headers'], name: string): string | undefined {
  for (const key in headers) if (key.toLowerCase() === name) return headers[key];
  return undefined;
}
