// All that the Lua reads and writes as JSON. The TypeScript types and the Lua's annotations both follow from these
// schemas. Times are epoch milliseconds on Redis's clock. A change to a stored field needs a migration.
import { OUTCOMES, STATUSES } from '@holdline/protocol';
import { z } from 'zod';
import { type HeldBy, heldBy } from './health.ts';
import { requestState, sequence } from './limits.ts';
import { assignment, followUps, purpose, scheduleState } from './messages.ts';
import type { TaskSpec } from './spec.ts';
import { tally } from './statistics.ts';

export * from './alerts.ts';
export * from './health.ts';
export * from './limits.ts';
export * from './messages.ts';
export * from './statistics.ts';

export const status = z.enum(STATUSES).meta({ id: 'Status' });
export const signalStatus = z.enum(['completed', 'failed']);
const time = z.number();

export const attemptState = z
  .strictObject({
    at: time,
    ms: z.number().optional(),
    outcome: z.enum(OUTCOMES).optional().describe('Absent while the call is in flight'),
    statusCode: z.number().optional(),
    error: z.string().optional(),
  })
  .meta({ id: 'AttemptState' });

export const webhookState = z
  .strictObject({
    status: z.enum(['pending', 'delivered', 'failed']),
    attempts: z.number(),
    error: z.string().optional(),
    failures: z
      .array(z.strictObject({ at: time, error: z.string() }).meta({ id: 'WebhookFailure' }))
      .optional()
      .describe('The last few tries of this round that failed'),
    round: z.number().describe('Rises each time the webhook is asked for again, and goes into its webhook-id'),
    since: time.describe('When this round began'),
    slim: z.boolean().optional().describe('The receiver answered 413, so the result is left out'),
    probes: z.number().optional().describe('Tries that were probes, which do not lengthen its pauses'),
    hasRetryAfter: z.boolean().optional().describe('The receiver asked for this pause'),
    dueAt: time.optional().describe('Between tries: when the next is due'),
  })
  .meta({ id: 'WebhookState' });

export const taskState = z
  .strictObject({
    status,
    route: z.string(),
    webhookRoute: z.string().optional(),
    pollRoute: z.string().optional(),
    credential: z.string().optional().describe("A salted digest of the call's credentials, by which a 429 holds it"),
    maxAttempts: z.number().optional().describe('Absent at the default'),
    maxHoldMs: z.number().optional().describe('Absent at the default'),
    provider: z.string().optional(),
    providers: z.array(z.string()).optional().describe('Those that its nested requests name, while it may make them'),
    queue: z.string().optional(),
    group: z.string().optional(),
    priority: z.number().optional().describe('Absent at the default'),
    key: z.string().optional().describe('A digest of the idempotency key'),
    fingerprint: z.string().optional().describe('A salted digest of the request that came with the key'),
    terms: z.string().optional().describe('What it is found by, one term after another; see terms.ts'),
    retentionMs: z.number().optional().describe('In place of HOLDLINE_RETENTION'),
    retryOf: z.string().optional(),
    retriedAs: z.string().optional(),
    tokenPassed: z.boolean().optional().describe('Its retry has the same signal token'),
    replay: z.string().optional().describe('The replay that made this retry, and counts its ending'),
    replaceKey: z.string().optional().describe('Until it ends: a digest of its queue and its replaceKey'),
    burstSince: time.optional().describe('When the first of the tasks that it has replaced in a row was created'),
    replacedBy: z.string().optional(),
    followUps: followUps.optional(),
    owesFollowUp: z.boolean().optional().describe('Its ending has a follow-up, which is not known to be made yet'),
    nextTask: z.string().optional(),
    isUncalled: z.boolean().optional().describe('A follow-up or a run that failed as it was made'),
    purpose: purpose.optional().describe("It is a message, and no caller's task. The next four are of messages"),
    isKept: z.boolean().optional().describe('It stays while it is not owed'),
    previous: z.string().optional().describe('The task whose follow-up it makes'),
    schedule: scheduleState.optional(),
    assignment: assignment.optional(),
    dueAt: time.optional().describe('When the next call or poll is due, or when the current one was'),
    deadline: time
      .optional()
      .describe('Before the first call, the end of maxQueueTime; then that of the wait or polling'),
    firstDueAt: time.optional().describe('When the first call was due, once `dueAt` has moved on'),
    postponedSince: time.optional().describe('Since when no worker has had the credentials for its call or poll'),
    isPostponed: z.boolean().optional().describe('It is pending until `dueAt` for that reason'),
    finalDeadline: time.optional().describe('The end of maxTotalTime'),
    attempts: z.array(attemptState).optional(),
    holds: z
      .array(z.strictObject({ at: time, by: heldBy, attempts: z.number() }).meta({ id: 'HoldNote' }))
      .optional()
      .describe('The first few times that a call or poll was held, each with the attempts made until then'),
    unanswered: z.boolean().optional().describe('An attempt was sent and never answered'),
    error: z.string().optional(),
    endedAt: time.optional(),
    settledAt: time.optional().describe('Since when nothing has been left to do; retention counts from here'),
    revision: z.number().optional().describe('Rises with each change once it has first settled'),
    isInHistory: z.boolean().optional().describe('The history has an earlier revision, which this one overrides'),
    isErased: z.boolean().optional().describe('A tombstone: it has no texts, and is shown nowhere'),
    signalled: z.boolean().optional().describe('A signal ended the task'),
    late: z
      .strictObject({ status: signalStatus, error: z.string().optional(), at: time })
      .meta({ id: 'LateSignal' })
      .optional(),
    progressAt: time.optional().describe('When its `progress` was stored'),
    lastHeard: z.string().optional().describe("A sentence on the provider's last word, for a timeout's error"),
    pollsAtOnce: z.boolean().optional().describe('A callback has asked for a poll while a request was in flight'),
    webhook: webhookState.optional(),
    callRequest: requestState.optional(),
    webhookRequest: requestState.optional(),
    turn: z
      .strictObject({ sequence, taken: z.boolean().describe("False while it is in the queue's backlog") })
      .meta({ id: 'Turn' })
      .optional(),
    timer: z.strictObject({ at: time, sequence }).meta({ id: 'Timer' }).optional(),
    bytes: z.number().optional().describe('At least the size of the texts that are over 4 KiB'),
    watchedUntil: time.optional().describe('Until then, a change of status is published'),
    lastCommand: z.string().optional().describe("The nonce of the caller's last command that took effect"),
  })
  .meta({ id: 'TaskState' });

export const queueSettings = z
  .strictObject({
    concurrency: z.number().optional(),
    rateLimit: z.strictObject({ max: z.number(), per: z.number() }).meta({ id: 'RateLimit' }).optional(),
    maxLength: z.number().optional(),
    paused: z.boolean().optional(),
  })
  .meta({ id: 'QueueSettings' });

/** What a task's state means where it leaves these out. They are part of the storage format. */
export const STATE_DEFAULTS = { maxAttempts: 4, maxHoldMs: 3_600_000 };

export const replayState = z
  .strictObject({
    id: z.string(),
    createdAt: time,
    cursor: z.string().describe('The id of the last task that was looked at'),
    isCounted: z.boolean().optional().describe('All failures have been looked at'),
    isStopped: z.boolean().optional(),
    total: z.number(),
    sent: z.number(),
    completed: z.number(),
    failed: z.number(),
    leftOut: tally,
    request: z.string().optional().describe("On the first shard: the request as JSON, without its headers' values"),
    rate: z.number().optional().describe('On the first shard'),
  })
  .meta({ id: 'ReplayState', description: "A shard's part of a replay. The counts are of its own tasks" });

export type ReplayState = z.infer<typeof replayState>;
export type AttemptState = z.infer<typeof attemptState>;
/** `heldBy` is not stored: a read of a pending task with its texts adds it. */
export type TaskState = z.infer<typeof taskState> & { heldBy?: HeldBy };

/** The other fields of a task's hash, which the Lua never parses. They are as they are sent; all but `body` are JSON. */
export interface TaskTexts {
  spec: TaskSpec;
  body?: string;
  result?: string;
  response?: string;
  lateResult?: string;
  progress?: string;
}

const TEXTS = ['spec', 'body', 'result', 'response', 'lateResult', 'progress'] as const;

/** The texts that each kind of read fetches. With `stored`, the task is given as it is stored, unparsed. */
export const VIEWS = {
  state: [],
  spec: ['spec'],
  request: ['spec', 'body'],
  outcome: ['spec', 'result', 'response', 'lateResult', 'progress'],
  all: TEXTS,
  stored: TEXTS,
} as const satisfies Record<string, readonly (keyof TaskTexts)[]>;
export type View = keyof typeof VIEWS;

/** A task as Redis and the history keep it. */
export interface StoredTask<Text = string> {
  id: string;
  state: string;
  /** Those of a view, in its order. */
  texts: (Text | null)[];
}

export interface TaskSummary {
  id: string;
  state: TaskState;
}

export interface TaskRecord extends TaskSummary, TaskTexts {
  /** Its body was let go to save memory, and so is not shown. */
  isBodyOmitted?: boolean;
}

/** The Idempotency-Key that the target is sent, unless the caller's headers have one. */
export function outgoingKeyOf(id: string, spec: TaskSpec): string {
  return spec.outgoingKey ?? id;
}
