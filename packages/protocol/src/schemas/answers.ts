// The shapes of answers. Nothing is parsed by them: they give the OpenAPI document and the wire types.
import { z } from 'zod';
import { LEFT_OUT_REASONS } from '../cause.ts';
import { CATCH_UPS, DESTINATION_STATES, HELD_BY, OVERLAPS, SKIP_REASONS } from '../constants.ts';
import { ENDINGS, OUTCOMES, STATUSES } from '../status.ts';
import { providerShape } from './providers.ts';
import { pollConfig } from './rules.ts';
import { next, shownSettings, taskRequest } from './task-request.ts';

const time = z.iso.datetime();
const count = z.int().min(0);
const status = z.enum(STATUSES).meta({ id: 'Status' });
const texts = z.record(z.string(), z.string());

export const apiError = z.object({ error: z.string(), code: z.string() }).meta({ id: 'Error' });

export const httpResult = z
  .object({
    statusCode: z.int(),
    headers: texts,
    body: z.string(),
    duration: z.number().describe('In milliseconds'),
    bodyEncoding: z.literal('base64').optional(),
    truncated: z.literal(true).optional(),
  })
  .meta({ id: 'HttpResult' });

const attempt = z
  .object({
    number: count,
    startedAt: time,
    durationMs: z.number().nullable(),
    outcome: z.enum(OUTCOMES).meta({ id: 'Outcome' }).nullable(),
    statusCode: z.int().nullable(),
    error: z.string().nullable(),
  })
  .meta({ id: 'Attempt', description: 'While the call is in flight, all but `number` and `startedAt` are null' });

const signalled = z
  .object({
    id: z.string(),
    status,
    result: z.unknown().describe("The last response, in the shape of HttpResult, or a signal's own result"),
    error: z.string().nullable(),
    createdAt: time,
    startedAt: time.nullable(),
    waitExpiresAt: time.nullable(),
    completedAt: time.nullable(),
  })
  .meta({ id: 'SignalledTask', description: 'What the sender of a signal or callback is shown' });

const lateSignal = z
  .object({
    status: z.enum(['completed', 'failed']),
    result: z.unknown(),
    error: z.string().nullable(),
    receivedAt: time,
  })
  .meta({ id: 'LateSignal' });

const webhookState = z
  .object({ status: z.enum(['pending', 'delivered', 'failed']), attempts: count, error: z.string().nullable() })
  .meta({ id: 'WebhookState' });

export const task = z
  .object({
    ...signalled.shape,
    targetUrl: z.string(),
    route: z.string().describe('The origin and path, with ids folded together, by which calls are limited and timed'),
    headers: texts
      .optional()
      .describe(
        'Values read `[redacted]`, but for Content-Type and Accept. Absent in a webhook, like `payload` and `body`',
      ),
    payload: z.unknown().optional(),
    body: z.string().optional(),
    ...shownSettings,
    waitForSignal: z.boolean(),
    onCompleteUrl: z.string().nullable(),
    delayUntil: time.nullable(),
    pollConfig: pollConfig.nullable(),
    metadata: z.record(z.string(), z.unknown()).nullable(),
    idempotencyKey: z.string().nullable().describe('That of its create. Null on a retry'),
    heldBy: z.enum(HELD_BY).meta({ id: 'HeldBy' }).nullable().describe('Why the task is `pending`'),
    retryCount: count,
    attempts: z.array(attempt),
    response: httpResult.nullable().describe("The call's 2xx, on a task that waits or polls"),
    outcomeUnknown: z.boolean().describe('An attempt was sent and never answered, so the target may have acted on it'),
    progress: z
      .object({ value: z.unknown(), at: time })
      .meta({ id: 'Progress' })
      .nullable()
      .describe('The last "not yet" of a poll or callback, or the `result` of a signal with the status `progress`'),
    lateSignal: lateSignal.nullable(),
    outgoingKey: z.string().describe('The `Idempotency-Key` that the target is sent, unless `headers` has one'),
    retryOf: z.string().nullable(),
    retriedAs: z.string().nullable(),
    next: next.optional().describe('With credentials redacted. Absent if it has none, and in a webhook'),
    nextTask: z.string().nullable().describe('The follow-up that its ending made'),
    previousTask: z.string().nullable().describe('The task that it follows'),
    replacedBy: z.string().nullable().describe('The task that cancelled it by its `replaceKey`'),
    schedule: z
      .object({ name: z.string(), at: time })
      .meta({ id: 'TaskSchedule' })
      .nullable()
      .describe('The schedule that it is a run of, and the instant that it is for'),
    webhook: webhookState.nullable(),
    nextAttemptAt: time.nullable(),
    resultOmitted: z
      .literal(true)
      .optional()
      .describe('Only in a webhook, after a 413: `result` and `response` are null; get the task for them'),
  })
  .meta({ id: 'Task' });

export const taskAnswer = z.object({ task });
export const signalAnswer = z.object({ task: signalled });

export const created = z
  .object({
    task,
    signalToken: z.string().optional().describe('With `waitForSignal` or `callbackConfig`'),
    signalUrl: z.string().optional(),
    callbackUrl: z.string().optional().describe('With `callbackConfig`'),
    repeated: z.literal(true).optional().describe('An earlier request had already made the task'),
  })
  .meta({ id: 'Created' });

const batchResult = z.union([created, apiError]).meta({ id: 'BatchResult' });
export const batchAnswer = z.object({ results: z.array(batchResult) });

const bulkResult = z
  .union([z.object({ id: z.string() }), apiError])
  .meta({ id: 'BulkResult', description: 'The id of the task that was acted on or, for a retry, of the new one' });
export const bulkAnswer = z.object({ results: z.array(bulkResult) });

export const taskPage = z
  .object({
    tasks: z.array(task),
    pagination: z.object({
      total: count.nullable(),
      limit: count,
      offset: count,
      hasMore: z.boolean(),
      nextCursor: z.string().nullable(),
    }),
  })
  .meta({ id: 'TaskPage' });

export const webhookEvent = z
  .object({ event: z.enum(ENDINGS.map((ending) => `task.${ending}`)), task })
  .meta({ id: 'WebhookEvent' });

export const queue = z
  .object({
    name: z.string(),
    concurrency: count,
    rateLimit: z.object({ max: count, per: z.number() }).nullable(),
    maxLength: count.nullable(),
    paused: z.boolean(),
    length: count.describe('Tasks not yet started, delayed ones included'),
    running: count.describe('Tasks that have started and still hold their turn'),
    oldestAge: z.number().nullable().describe('Seconds since the oldest task not yet started became due'),
  })
  .meta({ id: 'Queue' });

export const queueAnswer = z.object({ queue });
export const queuePage = z.object({ queues: z.array(queue), nextCursor: z.string().nullable() }).meta({
  id: 'QueuePage',
  description: 'Up to 1,000 queues, by name; pass `nextCursor` as `?cursor=` for the next ones',
});

const scheduleRun = z
  .object({
    at: time.describe('The instant that it is for'),
    until: time.nullable().describe('If several in a row were missed, the last of them'),
    task: z.string().nullable().describe('The id of its task, unless it was skipped'),
    skipped: z.enum(SKIP_REASONS).nullable().describe('Why no task was made'),
  })
  .meta({ id: 'ScheduleRun' });

const schedule = z
  .object({
    name: z.string(),
    cron: z.string(),
    description: z.string().describe('The cron in words'),
    timezone: z.string(),
    overlap: z.enum(OVERLAPS),
    catchUp: z.enum(CATCH_UPS),
    jitter: z.number(),
    paused: z.boolean(),
    task: taskRequest,
    nextRuns: z.array(time).describe('The next five instants, also while it is paused'),
    lastRuns: z.array(scheduleRun).describe('The last ten, newest first'),
    createdAt: time,
    updatedAt: time,
  })
  .meta({ id: 'Schedule', description: 'The credentials in its `task` read `[redacted]`' });

export const scheduleAnswer = z.object({ schedule });
export const schedulePage = z.object({ schedules: z.array(schedule), nextCursor: z.string().nullable() }).meta({
  id: 'SchedulePage',
  description: 'Up to 100 schedules, by name; pass `nextCursor` as `?cursor=` for the next ones',
});

const group = z
  .object({
    name: z.string(),
    total: count.describe('Its tasks and their follow-ups, ended or not'),
    completed: count,
    failed: count,
    timeout: count,
    cancelled: count,
    closed: z.boolean(),
  })
  .meta({ id: 'Group' });

export const groupAnswer = z.object({ group });
export const groupPage = z.object({ groups: z.array(group), nextCursor: z.string().nullable() }).meta({
  id: 'GroupPage',
  description: 'Up to 100 groups, by name; pass `nextCursor` as `?cursor=` for the next ones',
});
export const groupEvent = z
  .object({ event: z.literal('group.ended'), group })
  .meta({ id: 'GroupEvent', description: "What is sent to a closed group's `onCompleteUrl`" });

const destination = z
  .object({
    route: z.string().describe('A route, or an origin, which has no path'),
    state: z.enum(DESTINATION_STATES).meta({ id: 'DestinationState' }),
    since: time.nullable().describe('When the trouble or the pause began; null while it is healthy'),
    limit: count.describe('How many requests may be in flight at once; 0 while it is down or paused'),
    inFlight: count.describe('Calls, polls and webhooks'),
    retrying: count.describe('Calls and webhooks that wait for their next try'),
    held: count.describe('Calls, polls and webhooks that its trouble or its pause keeps back'),
    waiting: count.describe('Calls, polls and webhooks that are due, and wait for one of its slots or for a worker'),
    silentFor: z.number().nullable().describe('Seconds for which it has had requests in flight and has answered none'),
    count: count.describe('Calls that ended in the last day. With none, the times and rates are 0'),
    p50Ms: z.number(),
    p95Ms: z.number(),
    p99Ms: z.number(),
    timeoutRate: z.number(),
    errorRate: z.number().describe('Calls that failed in any other way than by timing out'),
    underOneSecondRate: z.number(),
    recommendedTimeout: z
      .number()
      .nullable()
      .describe('In seconds; null under 20 calls that succeeded, or timed out outside an outage'),
  })
  .meta({ id: 'Destination' });

export const destinations = z.object({ destinations: z.array(destination) });
export const destinationAnswer = z.object({ destination });

const period = z
  .object({
    at: time.describe('Its start'),
    calls: count,
    failures: count.describe('Timeouts included'),
    p95Ms: z.number().nullable(),
  })
  .meta({ id: 'DestinationPeriod' });

const destinationDetail = destination
  .extend({
    minutes: z.array(period).describe('The last 60, oldest first, ending with the present one'),
    hours: z.array(period).describe('The last 24, likewise'),
  })
  .meta({ id: 'DestinationDetail' });
export const destinationDetailAnswer = z.object({ destination: destinationDetail });

export const alertEvent = z
  .object({
    event: z.enum(['destination.down', 'destination.up']),
    text: z.string().describe("For people, in Slack's markup"),
    destination,
  })
  .meta({ id: 'AlertEvent', description: 'What is sent to HOLDLINE_ALERT_URL' });

const failure = z
  .object({
    route: z.string(),
    cause: z.string(),
    transient: z.boolean().describe('An outage brings this cause, so a replay takes it by default'),
    count,
    replayable: count.describe('Those that a replay takes by default'),
    retried: count,
    outcomeUnknown: count.describe('Among those not yet retried'),
    first: time,
    last: time,
    example: z.string().describe('The id of the task that failed last'),
    exampleError: z.string(),
  })
  .meta({ id: 'Failure', description: 'The tasks of one route that failed for one cause. Times are those of failing' });

export const failures = z.object({ failures: z.array(failure) });

const replay = z
  .object({
    id: z.string().nullable().describe('Null for a dry run'),
    state: z.enum(['running', 'stopped', 'done']).describe('`done` once all its retries have ended, and for a dry run'),
    rate: z.number(),
    counting: z.boolean().describe('Failures are still being looked through, so `total` and `leftOut` may grow'),
    total: count,
    sent: count.describe('Retries made'),
    completed: count,
    failed: count.describe('Retries that ended in any other way'),
    remaining: count.describe('`total` less `sent`'),
    leftOut: z
      .object(Object.fromEntries(Object.keys(LEFT_OUT_REASONS).map((reason) => [reason, count.optional()])))
      .describe('Counts by reason'),
    filter: z.record(z.string(), z.unknown()).describe('The fields of the request that choose its tasks'),
    createdAt: time,
  })
  .meta({ id: 'Replay' });

export const replayAnswer = z.object({ replay, repeated: z.literal(true).optional() });
export const replays = z.object({ replays: z.array(replay) });

const provider = z
  .object({
    name: z.string(),
    origins: z.array(z.string()),
    auth: providerShape.auth.unwrap().nullable(),
    tls: providerShape.tls.unwrap().nullable(),
    defaults: providerShape.defaults.unwrap(),
    events: providerShape.events.unwrap().nullable(),
    eventsUrl: z.string().nullable().describe('Where it sends its events. Null without `events`, and for the read key'),
    createdAt: time,
    updatedAt: time,
  })
  .meta({ id: 'Provider', description: 'Every secret reads `[redacted]`' });

export const providerAnswer = z.object({ provider });
export const providerPage = z.object({ providers: z.array(provider), nextCursor: z.string().nullable() }).meta({
  id: 'ProviderPage',
  description: 'Up to 100 providers, by name; pass `nextCursor` as `?cursor=` for the next ones',
});
export const deleted = z.object({ deleted: z.literal(true) });

const providerEvent = z
  .object({
    id: z.string().nullable().describe("What it has at the provider's `events.idPath`"),
    task: z.string().nullable().describe('The task that it has reached'),
    receivedAt: time,
    body: z.string().describe('Its first 4,096 characters'),
  })
  .meta({ id: 'ProviderEvent' });

export const providerEvents = z.object({ events: z.array(providerEvent) });
export const received = z.object({ received: z.literal(true) });

export const reencryption = z
  .object({
    reencrypted: count.describe('Tasks and other secrets that this step encrypted with the first key'),
    undecryptable: count.describe('Those of this step that none of the keys decrypts'),
    nextCursor: z.string().nullable().describe('Null after the last step'),
  })
  .meta({ id: 'Reencryption' });

const redisNode = z
  .object({
    address: z.string(),
    version: z.string(),
    appendOnly: z.boolean(),
    appendFsync: z.string().nullable().describe('Null where CONFIG is disabled, as on most managed services'),
    evictionPolicy: z.string(),
    usedBytes: count,
    maxBytes: count
      .nullable()
      .describe("`maxmemory`, or with none half of its machine's memory. Null if it tells neither"),
    replicas: count.describe('Those that are connected and in step'),
    risks: z
      .array(z.string())
      .describe("Settings, its own or its replicas', by which it could lose tasks, each with its remedy"),
  })
  .meta({ id: 'RedisNode' });

export const systemReport = z
  .object({
    redis: z.array(redisNode),
    shards: count,
    workers: z.array(z.object({ id: z.string(), concurrency: count, calls: count, lastSeenAt: time })),
    tasks: z.record(z.enum(STATUSES), count).meta({ tsType: 'Record<Status, number>' }),
    oldestPendingAge: z.number().nullable().describe('Seconds that the oldest pending task has been held back'),
    webhooksOwed: count,
    held: count.describe("Calls, polls and webhooks that a destination's trouble or pause keeps back"),
    history: z
      .object({
        error: z.string().nullable().describe('Why its database cannot be used now'),
        waiting: count.describe('Settled tasks that have yet to move there'),
        lag: z.number().describe('Seconds since the oldest of those settled; normally under 15'),
      })
      .meta({ id: 'HistoryReport' })
      .nullable()
      .describe('Null without HOLDLINE_HISTORY_URL'),
    destinations: z.object({ slowed: count, down: count, paused: count }).describe('Routes and origins, by state'),
  })
  .meta({ id: 'SystemReport', description: 'The answer of `GET /v1/system`' });
