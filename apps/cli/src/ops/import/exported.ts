import type { Task, TaskRequest } from '@holdline/client';
import { DEFAULT_SETTINGS, type TaskSettings } from '@holdline/protocol/schemas';
import { isObject } from '../exact-json.ts';
import { withHeaders } from '../headers.ts';

type Fields = Record<string, unknown>;

/**
 * The request fields that are not settings. Typed so that a new one cannot be forgotten here. The idempotency key is left
 * out, since with it the request would only find the old task.
 */
const OTHER_FIELDS: Record<Exclude<keyof TaskRequest & keyof Task, keyof TaskSettings | 'idempotencyKey'>, true> = {
  targetUrl: true,
  headers: true,
  payload: true,
  body: true,
  waitForSignal: true,
  onCompleteUrl: true,
  delayUntil: true,
  metadata: true,
  pollConfig: true,
  next: true,
};
const REQUEST_FIELDS = { ...DEFAULT_SETTINGS, ...OTHER_FIELDS };

const NOT_IN_A_RETRY = ['group', 'replaceKey', 'maxDelay'];

const REDACTED = /\[redacted\]|%5Bredacted%5D/i;

export function isExportedTask(fields: Fields): fields is Fields & Task {
  return typeof fields.id === 'string' && typeof fields.status === 'string' && Array.isArray(fields.attempts);
}

/** Whether nothing is left to do for it, or another task has taken its place. */
export function isDone({ status, retriedAs, nextTask, replacedBy }: Task): boolean {
  return status === 'completed' || Boolean(retriedAs ?? nextTask ?? replacedBy);
}

/** Whether it failed as it was made, so that its request lacks what was to be filled in. */
export function isUncalled({ status, previousTask, attempts, result }: Task): boolean {
  return status === 'failed' && Boolean(previousTask) && attempts.length === 0 && result === null;
}

/** The request that makes the task again. It sends the target the same Idempotency-Key, as a retry would. */
export function requestOfExported(task: Fields & Task): Fields {
  const given = Object.entries(task).filter(([name, value]) => Object.hasOwn(REQUEST_FIELDS, name) && value !== null);
  const request = Object.fromEntries(given.filter(([name]) => !(task.completedAt && NOT_IN_A_RETRY.includes(name))));
  return withHeaders({ ...request, headers: { 'Idempotency-Key': task.outgoingKey } }, task.headers);
}

/** Why the request cannot be sent, if it holds the mark that an export leaves in place of a credential. */
export function findRedaction({ headers, targetUrl, onCompleteUrl, pollConfig, next }: Fields): string | undefined {
  const isRedacted = ([, value]: [string, unknown]): boolean => REDACTED.test(JSON.stringify(value) ?? '');
  const header = Object.entries(isObject(headers) ? headers : {}).find(isRedacted)?.[0];
  if (header) return `The header ${header} is redacted. Put it back in the file, or set it for all with --header.`;
  const field = Object.entries({ targetUrl, onCompleteUrl, pollConfig, next }).find(isRedacted)?.[0];
  return field && `A credential in ${field} is redacted. Put it back in the file.`;
}
