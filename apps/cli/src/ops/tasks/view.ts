import type { Attempt, Created, Task } from '@holdline/client';
import { HELD_BY_IN_WORDS } from '@holdline/protocol';
import { stringifyExactly } from '../exact-json.ts';
import { shortened, time } from '../output/format.ts';
import { print } from '../output/print.ts';
import { printFields, printTable } from '../output/table.ts';

const LONGEST_VALUE = 500;
const LONGEST_CELL = 70;

/** The tasks must have been read with `EXACT`, or a large number in them prints rounded. */
export function printTask({ task, signalToken, signalUrl, callbackUrl }: Created): void {
  const { webhook } = task;
  printFields({
    Id: task.id,
    Status: task.status,
    'Held by': task.heldBy && `${task.heldBy}: ${HELD_BY_IN_WORDS[task.heldBy]}`,
    Target: `${task.method} ${task.targetUrl}`,
    Provider: task.provider,
    Queue: task.queue,
    Group: task.group,
    Schedule: task.schedule && `${task.schedule.name}, for ${task.schedule.at}`,
    'Replace key': task.replaceKey,
    'Idempotency key': task.idempotencyKey,
    Error: task.error,
    Caution: task.outcomeUnknown ? 'An attempt was sent and never answered: the target may have acted on it.' : null,
    Created: task.createdAt,
    'Next attempt': task.nextAttemptAt,
    'Waits until': task.completedAt ? null : task.waitExpiresAt,
    Ended: task.completedAt,
    'Retry of': task.retryOf,
    'Retried as': task.retriedAs,
    'Replaced by': task.replacedBy,
    'Previous task': task.previousTask,
    'Next task': task.nextTask,
    'Follow-ups on': task.next && Object.keys(task.next).join(', '),
    Webhook: webhook && [webhook.status, `attempts: ${webhook.attempts}`, webhook.error].filter(Boolean).join(', '),
    Payload: preview(task.payload ?? task.body),
    Metadata: preview(task.metadata),
    Result: preview(task.result),
    Progress: preview(task.progress?.value),
    'Late signal': preview(task.lateSignal),
    'Signal token': signalToken,
    'Signal URL': signalUrl,
    'Callback URL': callbackUrl,
  });
  if (task.attempts.length > 0) printAttempts(task.attempts);
}

export function printTasks(tasks: Task[]): void {
  printTable(tasks, {
    ID: ({ id }) => id,
    STATUS: ({ status, heldBy }) => (heldBy ? `${status} (${heldBy})` : status),
    CREATED: ({ createdAt }) => time(createdAt),
    ATTEMPTS: ({ attempts }) => attempts.length,
    TARGET: ({ method, targetUrl }) => shortened(`${method} ${targetUrl}`, LONGEST_CELL),
    ERROR: ({ error }) => error && shortened(error, LONGEST_CELL),
  });
}

function printAttempts(attempts: Attempt[]): void {
  print();
  printTable(attempts, {
    ATTEMPT: ({ number }) => number,
    STARTED: ({ startedAt }) => startedAt,
    TOOK: ({ durationMs }) => (durationMs === null ? null : `${durationMs}ms`),
    OUTCOME: ({ outcome }) => outcome ?? 'in flight',
    HTTP: ({ statusCode }) => statusCode,
    ERROR: ({ error }) => error,
  });
}

function preview(value: unknown): string | null {
  return value === null || value === undefined ? null : shortened(stringifyExactly(value), LONGEST_VALUE);
}
