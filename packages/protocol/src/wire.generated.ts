// Generated from schemas/ by `npm run generate`. Do not edit.
import type { Task as NarrowedTask } from './api.ts';

/**
 * What is sent to HOLDLINE_ALERT_URL
 */
export interface AlertEvent {
  event: 'destination.down' | 'destination.up';
  /**
   * For people, in Slack's markup
   */
  text: string;
  destination: Destination;
}

/**
 * While the call is in flight, all but `number` and `startedAt` are null
 */
export interface Attempt {
  number: number;
  startedAt: string;
  durationMs: number | null;
  outcome: Outcome | null;
  statusCode: number | null;
  error: string | null;
}

export type Backoff = 'exponential' | 'linear' | 'fixed';

export type BatchResult = Created | ApiError;

/**
 * `fresh` and `headers` are for a retry, as is each task's `delay`
 */
export interface BulkRequest {
  action: 'cancel' | 'retry' | 'notify' | 'delete' | 'deleteWebhook';
  /**
   * @maxItems 100
   */
  tasks: {
    id: string;
    /**
     * Seconds to hold the new task back
     */
    delay?: number;
  }[];
  /**
   * Makes a new outgoing `Idempotency-Key` and signal token, so that the target takes the call as a new one
   */
  fresh?: boolean;
  /**
   * Laid over the old task's headers
   */
  headers?: {
    [k: string]: string;
  };
}

/**
 * The id of the task that was acted on or, for a retry, of the new one
 */
export type BulkResult =
  | {
      id: string;
    }
  | ApiError;

/**
 * With `pollConfig` it needs no rule: any callback then prompts a poll
 */
export interface CallbackConfig {
  /**
   * Where the status is in the provider's message
   */
  statusPath?: string;
  /**
   * These complete the task. Values match as text, in any letter case
   *
   * @minItems 1
   * @maxItems 100
   */
  doneValues?: (string | number | boolean)[];
  /**
   * These fail the task
   *
   * @maxItems 100
   */
  failValues?: (string | number | boolean)[];
  /**
   * Anything there but null, false or empty fails the task
   */
  failPath?: string;
  /**
   * The whole body is the result without it
   */
  resultPath?: string;
  /**
   * What goes into the task's `error`
   */
  errorPath?: string;
  /**
   * Where the callback URL is put: a dotted path in `payload`, or a field of a form `body`
   */
  urlField?: string;
  /**
   * The query parameter in which the callback URL is put
   */
  urlParam?: string;
}

export interface Created {
  task: NarrowedTask;
  /**
   * With `waitForSignal` or `callbackConfig`
   */
  signalToken?: string;
  signalUrl?: string;
  /**
   * With `callbackConfig`
   */
  callbackUrl?: string;
  /**
   * An earlier request had already made the task
   */
  repeated?: true;
}

export interface Destination {
  /**
   * A route, or an origin, which has no path
   */
  route: string;
  state: DestinationState;
  /**
   * When the trouble or the pause began; null while it is healthy
   */
  since: string | null;
  /**
   * How many requests may be in flight at once; 0 while it is down or paused
   */
  limit: number;
  /**
   * Calls, polls and webhooks
   */
  inFlight: number;
  /**
   * Calls and webhooks that wait for their next try
   */
  retrying: number;
  /**
   * Calls, polls and webhooks that its trouble or its pause keeps back
   */
  held: number;
  /**
   * Calls, polls and webhooks that are due, and wait for one of its slots or for a worker
   */
  waiting: number;
  /**
   * Seconds for which it has had requests in flight and has answered none
   */
  silentFor: number | null;
  /**
   * Calls that ended in the last day. With none, the times and rates are 0
   */
  count: number;
  p50Ms: number;
  p95Ms: number;
  p99Ms: number;
  timeoutRate: number;
  /**
   * Calls that failed in any other way than by timing out
   */
  errorRate: number;
  underOneSecondRate: number;
  /**
   * In seconds; null under 20 calls that succeeded, or timed out outside an outage
   */
  recommendedTimeout: number | null;
}

export interface DestinationDetail {
  /**
   * A route, or an origin, which has no path
   */
  route: string;
  state: DestinationState;
  /**
   * When the trouble or the pause began; null while it is healthy
   */
  since: string | null;
  /**
   * How many requests may be in flight at once; 0 while it is down or paused
   */
  limit: number;
  /**
   * Calls, polls and webhooks
   */
  inFlight: number;
  /**
   * Calls and webhooks that wait for their next try
   */
  retrying: number;
  /**
   * Calls, polls and webhooks that its trouble or its pause keeps back
   */
  held: number;
  /**
   * Calls, polls and webhooks that are due, and wait for one of its slots or for a worker
   */
  waiting: number;
  /**
   * Seconds for which it has had requests in flight and has answered none
   */
  silentFor: number | null;
  /**
   * Calls that ended in the last day. With none, the times and rates are 0
   */
  count: number;
  p50Ms: number;
  p95Ms: number;
  p99Ms: number;
  timeoutRate: number;
  /**
   * Calls that failed in any other way than by timing out
   */
  errorRate: number;
  underOneSecondRate: number;
  /**
   * In seconds; null under 20 calls that succeeded, or timed out outside an outage
   */
  recommendedTimeout: number | null;
  /**
   * The last 60, oldest first, ending with the present one
   */
  minutes: DestinationPeriod[];
  /**
   * The last 24, likewise
   */
  hours: DestinationPeriod[];
}

export interface DestinationPeriod {
  /**
   * Its start
   */
  at: string;
  calls: number;
  /**
   * Timeouts included
   */
  failures: number;
  p95Ms: number | null;
}

export type DestinationState = 'healthy' | 'slowed' | 'down' | 'paused';

export interface ApiError {
  error: string;
  code: string;
}

export interface EventConfig {
  /**
   * The provider's id for the work, if it is known beforehand
   */
  id?: string;
  /**
   * Where the call's response has that id
   */
  idPath?: string;
  /**
   * Where the status is in the provider's message
   */
  statusPath: string;
  /**
   * These complete the task. Values match as text, in any letter case
   *
   * @minItems 1
   * @maxItems 100
   */
  doneValues: (string | number | boolean)[];
  /**
   * These fail the task
   *
   * @maxItems 100
   */
  failValues?: (string | number | boolean)[];
  /**
   * Anything there but null, false or empty fails the task
   */
  failPath?: string;
  /**
   * The whole body is the result without it
   */
  resultPath?: string;
  /**
   * What goes into the task's `error`
   */
  errorPath?: string;
}

export type EventSignature =
  | {
      scheme: 'stripe';
      secret: string;
    }
  | {
      scheme: 'standard-webhooks';
      secret: string;
    }
  | {
      scheme: 'hmac-sha256';
      secret: string;
      /**
       * The header that has the HMAC of the body
       */
      header: string;
      /**
       * Without it, either is taken
       */
      encoding?: 'hex' | 'base64';
      /**
       * What comes before the HMAC, such as `sha256=`
       */
      prefix?: string;
    };

/**
 * The tasks of one route that failed for one cause. Times are those of failing
 */
export interface Failure {
  route: string;
  cause: string;
  /**
   * An outage brings this cause, so a replay takes it by default
   */
  transient: boolean;
  count: number;
  /**
   * Those that a replay takes by default
   */
  replayable: number;
  retried: number;
  /**
   * Among those not yet retried
   */
  outcomeUnknown: number;
  first: string;
  last: string;
  /**
   * The id of the task that failed last
   */
  example: string;
  exampleError: string;
}

export interface FailureFilter {
  /**
   * By default `failed` and `timeout`
   */
  status?: Status | Status[];
  queue?: string;
  /**
   * The target's host name, with or without its port
   */
  host?: string;
  /**
   * A route as `GET /v1/destinations` names it
   */
  route?: string;
  /**
   * The earliest time of failing, included
   */
  since?: string | Date;
  /**
   * The latest time of failing, included
   */
  until?: string | Date;
  webhook?: 'pending' | 'delivered' | 'failed';
  /**
   * Fields that must all match, as text. In a query, each is `metadata.NAME=VALUE`
   */
  metadata?: Record<string, string | number | boolean>;
  idempotencyKey?: string;
  replaceKey?: string;
  group?: string;
  /**
   * The schedule that the task is a run of
   */
  schedule?: string;
  /**
   * A task's id, its idempotency key, or the value of any field of its metadata
   */
  q?: string;
}

/**
 * A task request. It inherits `metadata` and `group` from the previous task
 */
export interface FollowUp {
  /**
   * Its path and query may have values of the previous task, as in `{previous.result.body.id}`
   */
  targetUrl: string;
  /**
   * The provider whose credentials and defaults the task gets
   */
  provider?: string;
  /**
   * A GET sends no body. Default: "POST"
   */
  method?: Method;
  headers?: {
    [k: string]: string;
  };
  /**
   * Any JSON value, sent as it is written
   */
  payload?: unknown;
  /**
   * Text that is sent as it is
   */
  body?: string;
  /**
   * Seconds per attempt, from connecting to the last byte; more in a queue, unless it is set. Default: 30
   */
  timeout?: number;
  /**
   * The most attempts after the first. Default: 3
   */
  maxRetries?: number;
  /**
   * How the pause between attempts grows. Default: "exponential"
   */
  retryBackoff?: Backoff;
  /**
   * Seconds before the first retry. Default: 1
   */
  retryDelay?: number;
  /**
   * Further status codes to retry. Default: []
   *
   * @maxItems 300
   */
  retryOn?: number[];
  /**
   * The call also follows 301, 302 and 303, with a GET. Default: false
   */
  followRedirects?: boolean;
  /**
   * Cut the response there. Unset, one over 16 MiB fails the task
   */
  maxResponseBytes?: number;
  /**
   * After its 2xx, the task waits for a signal
   */
  waitForSignal?: boolean;
  /**
   * Seconds to wait for a signal or callback; only for a task that waits
   */
  maxWaitTime?: number;
  /**
   * Where the webhook goes
   */
  onCompleteUrl?: string;
  /**
   * Seconds to hold the new task back
   */
  delay?: number;
  delayUntil?: string | Date;
  /**
   * Returned on the task and in its webhook
   */
  metadata?: Record<string, unknown>;
  /**
   * Defaults for a kind of work
   */
  preset?: PresetName;
  /**
   * The queue in which the task takes its turn
   */
  queue?: string;
  /**
   * Higher goes first. Default: 5
   */
  priority?: number;
  /**
   * Seconds that the task may wait for its first attempt, once it is due
   */
  maxQueueTime?: number;
  /**
   * Seconds that the task may be held while its provider is down, overloaded or rate-limited; with 0, never. Default: 3600
   */
  maxHoldTime?: number;
  /**
   * Seconds from when the task is due until it ends as `timeout`, whatever it is doing
   */
  maxTotalTime?: number;
  /**
   * Seconds that the task is kept once it has ended and owes no webhook. Unset, the service's HOLDLINE_RETENTION
   */
  retention?: number;
  /**
   * How to read the call's own 2xx, which may then fail or complete the task
   */
  responseConfig?: ResponseConfig;
  pollConfig?: PollConfig;
  /**
   * How to read the provider's callback
   */
  callbackConfig?: CallbackConfig;
  /**
   * Which of the provider's events the task waits for, and how to read them
   */
  eventConfig?: EventConfig;
  /**
   * The create cancels the task with this key that has not started
   */
  replaceKey?: string;
  /**
   * With `replaceKey`: the task is due at most so many seconds after the first of those that it replaces was created
   */
  maxDelay?: number;
  /**
   * The group that counts the task and its follow-ups
   */
  group?: string;
  /**
   * For each place under `payload` or `metadata`, the path of its value in the previous task
   */
  fill?: Record<string, string>;
  next?: Next;
}

export interface Group {
  name: string;
  /**
   * Its tasks and their follow-ups, ended or not
   */
  total: number;
  completed: number;
  failed: number;
  timeout: number;
  cancelled: number;
  closed: boolean;
}

export interface GroupClosing {
  /**
   * Where `group.ended` goes, once all its tasks have ended
   */
  onCompleteUrl?: string;
}

/**
 * What is sent to a closed group's `onCompleteUrl`
 */
export interface GroupEvent {
  event: 'group.ended';
  group: Group;
}

/**
 * Up to 100 groups, by name; pass `nextCursor` as `?cursor=` for the next ones
 */
export interface GroupPage {
  groups: Group[];
  nextCursor: string | null;
}

export type HeldBy = 'outage' | 'overload' | 'rate_limit' | 'pause' | 'queue' | 'slots' | 'memory';

export interface HistoryReport {
  /**
   * Why its database cannot be used now
   */
  error: string | null;
  /**
   * Settled tasks that have yet to move there
   */
  waiting: number;
  /**
   * Seconds since the oldest of those settled; normally under 15
   */
  lag: number;
}

export interface HttpResult {
  statusCode: number;
  headers: {
    [k: string]: string;
  };
  body: string;
  /**
   * In milliseconds
   */
  duration: number;
  bodyEncoding?: 'base64';
  truncated?: true;
}

export interface LateSignal {
  status: 'completed' | 'failed';
  result: unknown;
  error: string | null;
  receivedAt: string;
}

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/**
 * The task to create on each ending
 */
export interface Next {
  completed?: FollowUp;
  failed?: FollowUp;
  timeout?: FollowUp;
}

export type Outcome = 'success' | 'http_error' | 'timeout' | 'network_error' | 'interrupted' | 'blocked';

export interface PollConfig {
  /**
   * Where the status is in the provider's message
   */
  statusPath?: string;
  /**
   * These complete the task. Values match as text, in any letter case
   *
   * @minItems 1
   * @maxItems 100
   */
  doneValues?: (string | number | boolean)[];
  /**
   * These fail the task
   *
   * @maxItems 100
   */
  failValues?: (string | number | boolean)[];
  /**
   * Anything there but null, false or empty fails the task
   */
  failPath?: string;
  /**
   * The whole body is the result without it
   */
  resultPath?: string;
  /**
   * What goes into the task's `error`
   */
  errorPath?: string;
  /**
   * These complete the task, in place of `doneValues`
   *
   * @minItems 1
   * @maxItems 100
   */
  doneStatusCodes?: number[];
  /**
   * Reads the call's response, as in `https://api.example.com/jobs/{startResult.body.id}`
   */
  urlTemplate: string;
  /**
   * @default 5
   */
  interval?: number;
  /**
   * @default 600
   */
  maxDuration?: number;
  /**
   * May also read the last poll, as in `{pollResult.body.url}`
   */
  resultUrlTemplate?: string;
  /**
   * Sends the caller's headers, to the target's origin only
   *
   * @default false
   */
  forwardAuth?: boolean;
}

export type PresetName =
  'payment' | 'payment-3ds' | 'file-small' | 'file-large' | 'email' | 'sms' | 'ai-inference' | 'identity';

export interface Progress {
  value: unknown;
  at: string;
}

/**
 * Every secret reads `[redacted]`
 */
export interface Provider {
  name: string;
  origins: string[];
  auth: ProviderAuth | null;
  tls: ProviderTls | null;
  defaults: TaskDefaults;
  events: ProviderEvents | null;
  /**
   * Where it sends its events. Null without `events`, and for the read key
   */
  eventsUrl: string | null;
  createdAt: string;
  updatedAt: string;
}

export type ProviderAuth =
  | {
      type: 'headers';
      headers: {
        [k: string]: string;
      };
    }
  | {
      type: 'query';
      query: {
        [k: string]: string;
      };
    }
  | {
      type: 'oauth2';
      tokenUrl: string;
      clientId: string;
      clientSecret: string;
      scope?: string;
      /**
       * More fields of the token request, such as `audience`
       */
      params?: {
        [k: string]: string;
      };
    };

export interface ProviderEvent {
  /**
   * What it has at the provider's `events.idPath`
   */
  id: string | null;
  /**
   * The task that it has reached
   */
  task: string | null;
  receivedAt: string;
  /**
   * Its first 4,096 characters
   */
  body: string;
}

export interface ProviderEvents {
  /**
   * Where an event has the provider's id for the work
   */
  idPath: string;
  signature?: EventSignature;
}

/**
 * Up to 100 providers, by name; pass `nextCursor` as `?cursor=` for the next ones
 */
export interface ProviderPage {
  providers: Provider[];
  nextCursor: string | null;
}

/**
 * It replaces the whole provider, so it has all of its secrets every time
 */
export interface ProviderRequest {
  /**
   * The only places that its credentials go
   *
   * @minItems 1
   * @maxItems 100
   */
  origins: string[];
  auth?: ProviderAuth;
  tls?: ProviderTls;
  defaults?: TaskDefaults;
  events?: ProviderEvents;
}

/**
 * A client certificate, in PEM
 */
export interface ProviderTls {
  cert: string;
  key: string;
  /**
   * Trusted in place of the system's CAs
   */
  ca?: string;
}

export interface Queue {
  name: string;
  concurrency: number;
  rateLimit: {
    max: number;
    per: number;
  } | null;
  maxLength: number | null;
  paused: boolean;
  /**
   * Tasks not yet started, delayed ones included
   */
  length: number;
  /**
   * Tasks that have started and still hold their turn
   */
  running: number;
  /**
   * Seconds since the oldest task not yet started became due
   */
  oldestAge: number | null;
}

/**
 * Up to 1,000 queues, by name; pass `nextCursor` as `?cursor=` for the next ones
 */
export interface QueuePage {
  queues: Queue[];
  nextCursor: string | null;
}

export interface QueueSettings {
  /**
   * Above 1, the strict order is given up
   */
  concurrency?: number;
  /**
   * At most `max` calls start in any `per` seconds
   */
  rateLimit?: {
    max: number;
    per: number;
  };
  /**
   * With this many tasks not yet started, a create is a 429
   */
  maxLength?: number;
}

export interface RedisNode {
  address: string;
  version: string;
  appendOnly: boolean;
  /**
   * Null where CONFIG is disabled, as on most managed services
   */
  appendFsync: string | null;
  evictionPolicy: string;
  usedBytes: number;
  /**
   * `maxmemory`, or with none half of its machine's memory. Null if it tells neither
   */
  maxBytes: number | null;
  /**
   * Those that are connected and in step
   */
  replicas: number;
  /**
   * Settings, its own or its replicas', by which it could lose tasks, each with its remedy
   */
  risks: string[];
}

export interface Reencryption {
  /**
   * Tasks and other secrets that this step encrypted with the first key
   */
  reencrypted: number;
  /**
   * Those of this step that none of the keys decrypts
   */
  undecryptable: number;
  /**
   * Null after the last step
   */
  nextCursor: string | null;
}

export interface Replay {
  /**
   * Null for a dry run
   */
  id: string | null;
  /**
   * `done` once all its retries have ended, and for a dry run
   */
  state: 'running' | 'stopped' | 'done';
  rate: number;
  /**
   * Failures are still being looked through, so `total` and `leftOut` may grow
   */
  counting: boolean;
  total: number;
  /**
   * Retries made
   */
  sent: number;
  completed: number;
  /**
   * Retries that ended in any other way
   */
  failed: number;
  /**
   * `total` less `sent`
   */
  remaining: number;
  /**
   * Counts by reason
   */
  leftOut: {
    declined?: number;
    reported?: number;
    expired?: number;
    answered?: number;
    followedUp?: number;
    replaced?: number;
    uncalled?: number;
    otherCause?: number;
    outcomeUnknown?: number;
    overtaken?: number;
  };
  /**
   * The fields of the request that choose its tasks
   */
  filter: {
    [k: string]: unknown;
  };
  createdAt: string;
}

export interface ReplayChange {
  /**
   * Tasks a second
   */
  rate: number;
}

export interface ReplayRequest {
  /**
   * By default `failed` and `timeout`
   */
  status?: Status | Status[];
  queue?: string;
  /**
   * The target's host name, with or without its port
   */
  host?: string;
  /**
   * A route as `GET /v1/destinations` names it
   */
  route?: string;
  /**
   * The earliest time of failing, included
   */
  since?: string | Date;
  /**
   * The latest time of failing, included
   */
  until?: string | Date;
  webhook?: 'pending' | 'delivered' | 'failed';
  /**
   * Fields that must all match, as text. In a query, each is `metadata.NAME=VALUE`
   */
  metadata?: Record<string, string | number | boolean>;
  idempotencyKey?: string;
  replaceKey?: string;
  group?: string;
  /**
   * The schedule that the task is a run of
   */
  schedule?: string;
  /**
   * A task's id, its idempotency key, or the value of any field of its metadata
   */
  q?: string;
  /**
   * As `GET /v1/failures` names them, or as `503` or `5xx`. By default, what an outage causes
   *
   * @minItems 1
   * @maxItems 100
   */
  causes?: string[];
  /**
   * Also takes tasks that the target may have acted on
   */
  includeUnknown?: boolean;
  /**
   * Tasks a second
   */
  rate?: number;
  /**
   * Makes a new outgoing `Idempotency-Key` and signal token, so that the target takes the call as a new one
   */
  fresh?: boolean;
  /**
   * Laid over the old task's headers
   */
  headers?: {
    [k: string]: string;
  };
  /**
   * Counts, and changes nothing
   */
  dryRun?: boolean;
}

export interface ResponseConfig {
  /**
   * Where the status is in the provider's message
   */
  statusPath?: string;
  /**
   * These complete the task. Values match as text, in any letter case
   *
   * @minItems 1
   * @maxItems 100
   */
  doneValues?: (string | number | boolean)[];
  /**
   * These fail the task
   *
   * @maxItems 100
   */
  failValues?: (string | number | boolean)[];
  /**
   * Anything there but null, false or empty fails the task
   */
  failPath?: string;
  /**
   * The whole body is the result without it
   */
  resultPath?: string;
  /**
   * What goes into the task's `error`
   */
  errorPath?: string;
  /**
   * These complete the task, in place of `doneValues`
   *
   * @minItems 1
   * @maxItems 100
   */
  doneStatusCodes?: number[];
}

export interface RetryRequest {
  /**
   * Makes a new outgoing `Idempotency-Key` and signal token, so that the target takes the call as a new one
   */
  fresh?: boolean;
  /**
   * Laid over the old task's headers
   */
  headers?: {
    [k: string]: string;
  };
  /**
   * Seconds to hold the new task back
   */
  delay?: number;
}

/**
 * The credentials in its `task` read `[redacted]`
 */
export interface Schedule {
  name: string;
  cron: string;
  /**
   * The cron in words
   */
  description: string;
  timezone: string;
  overlap: 'skip' | 'allow';
  catchUp: 'latest' | 'all' | 'none';
  jitter: number;
  paused: boolean;
  task: TaskRequest;
  /**
   * The next five instants, also while it is paused
   */
  nextRuns: string[];
  /**
   * The last ten, newest first
   */
  lastRuns: ScheduleRun[];
  createdAt: string;
  updatedAt: string;
}

/**
 * Up to 100 schedules, by name; pass `nextCursor` as `?cursor=` for the next ones
 */
export interface SchedulePage {
  schedules: Schedule[];
  nextCursor: string | null;
}

export interface ScheduleRequest {
  /**
   * Five fields, or six with seconds first, or a word such as `@daily`
   */
  cron: string;
  /**
   * @default "UTC"
   */
  timezone?: string;
  task: TaskRequest;
  /**
   * Whether a run is made while the task of an earlier one has not ended
   *
   * @default "skip"
   */
  overlap?: 'skip' | 'allow';
  /**
   * Which of the runs that were missed are made, up to a day back
   *
   * @default "latest"
   */
  catchUp?: 'latest' | 'all' | 'none';
  /**
   * Each run starts at random, up to so many seconds after its instant
   *
   * @default 0
   */
  jitter?: number;
}

export interface ScheduleRun {
  /**
   * The instant that it is for
   */
  at: string;
  /**
   * If several in a row were missed, the last of them
   */
  until: string | null;
  /**
   * The id of its task, unless it was skipped
   */
  task: string | null;
  /**
   * Why no task was made
   */
  skipped: 'overlap' | 'missed' | 'queue_full' | null;
}

export interface Signal {
  /**
   * With `progress` the task goes on, and shows `result` as its progress
   */
  status: 'completed' | 'failed' | 'progress';
  result?: unknown;
  error?: string;
}

/**
 * What the sender of a signal or callback is shown
 */
export interface SignalledTask {
  id: string;
  status: Status;
  /**
   * The last response, in the shape of HttpResult, or a signal's own result
   */
  result: unknown;
  error: string | null;
  createdAt: string;
  startedAt: string | null;
  waitExpiresAt: string | null;
  completedAt: string | null;
}

export type Status =
  'pending' | 'delayed' | 'processing' | 'waiting' | 'polling' | 'completed' | 'failed' | 'timeout' | 'cancelled';

/**
 * How to read a provider's JSON, form or XML. Paths are dotted, as in `job.state` or `items.0.id`
 */
export interface StatusRule {
  /**
   * Where the status is in the provider's message
   */
  statusPath: string;
  /**
   * These complete the task. Values match as text, in any letter case
   *
   * @minItems 1
   * @maxItems 100
   */
  doneValues: (string | number | boolean)[];
  /**
   * These fail the task
   *
   * @maxItems 100
   */
  failValues?: (string | number | boolean)[];
  /**
   * Anything there but null, false or empty fails the task
   */
  failPath?: string;
  /**
   * The whole body is the result without it
   */
  resultPath?: string;
  /**
   * What goes into the task's `error`
   */
  errorPath?: string;
}

/**
 * The answer of `GET /v1/system`
 */
export interface SystemReport {
  redis: RedisNode[];
  shards: number;
  workers: {
    id: string;
    concurrency: number;
    calls: number;
    lastSeenAt: string;
  }[];
  tasks: Record<Status, number>;
  /**
   * Seconds that the oldest pending task has been held back
   */
  oldestPendingAge: number | null;
  webhooksOwed: number;
  /**
   * Calls, polls and webhooks that a destination's trouble or pause keeps back
   */
  held: number;
  /**
   * Null without HOLDLINE_HISTORY_URL
   */
  history: HistoryReport | null;
  /**
   * Routes and origins, by state
   */
  destinations: {
    slowed: number;
    down: number;
    paused: number;
  };
}

export interface Task {
  id: string;
  status: Status;
  /**
   * The last response, in the shape of HttpResult, or a signal's own result
   */
  result: unknown;
  error: string | null;
  createdAt: string;
  startedAt: string | null;
  waitExpiresAt: string | null;
  completedAt: string | null;
  targetUrl: string;
  /**
   * The origin and path, with ids folded together, by which calls are limited and timed
   */
  route: string;
  /**
   * Values read `[redacted]`, but for Content-Type and Accept. Absent in a webhook, like `payload` and `body`
   */
  headers?: {
    [k: string]: string;
  };
  payload?: unknown;
  body?: string;
  /**
   * The provider whose credentials and defaults the task gets
   */
  provider: string | null;
  /**
   * A GET sends no body
   */
  method: Method;
  /**
   * Seconds per attempt, from connecting to the last byte; more in a queue, unless it is set
   */
  timeout: number;
  /**
   * The most attempts after the first
   */
  maxRetries: number;
  /**
   * How the pause between attempts grows
   */
  retryBackoff: Backoff;
  /**
   * Seconds before the first retry
   */
  retryDelay: number;
  /**
   * Further status codes to retry
   *
   * @maxItems 300
   */
  retryOn: number[];
  /**
   * The call also follows 301, 302 and 303, with a GET
   */
  followRedirects: boolean;
  /**
   * Cut the response there. Unset, one over 16 MiB fails the task
   */
  maxResponseBytes: number | null;
  /**
   * Seconds to wait for a signal or callback; only for a task that waits
   */
  maxWaitTime: number | null;
  /**
   * Defaults for a kind of work
   */
  preset: PresetName | null;
  /**
   * The queue in which the task takes its turn
   */
  queue: string | null;
  /**
   * Higher goes first
   */
  priority: number;
  /**
   * Seconds that the task may wait for its first attempt, once it is due
   */
  maxQueueTime: number | null;
  /**
   * Seconds that the task may be held while its provider is down, overloaded or rate-limited; with 0, never
   */
  maxHoldTime: number;
  /**
   * Seconds from when the task is due until it ends as `timeout`, whatever it is doing
   */
  maxTotalTime: number | null;
  /**
   * Seconds that the task is kept once it has ended and owes no webhook. Unset, the service's HOLDLINE_RETENTION
   */
  retention: number | null;
  /**
   * How to read the call's own 2xx, which may then fail or complete the task
   */
  responseConfig: ResponseConfig | null;
  /**
   * How to read the provider's callback
   */
  callbackConfig: CallbackConfig | null;
  /**
   * Which of the provider's events the task waits for, and how to read them
   */
  eventConfig: EventConfig | null;
  /**
   * The create cancels the task with this key that has not started
   */
  replaceKey: string | null;
  /**
   * With `replaceKey`: the task is due at most so many seconds after the first of those that it replaces was created
   */
  maxDelay: number | null;
  /**
   * The group that counts the task and its follow-ups
   */
  group: string | null;
  waitForSignal: boolean;
  onCompleteUrl: string | null;
  delayUntil: string | null;
  pollConfig: PollConfig | null;
  metadata: {
    [k: string]: unknown;
  } | null;
  /**
   * That of its create. Null on a retry
   */
  idempotencyKey: string | null;
  /**
   * Why the task is `pending`
   */
  heldBy: HeldBy | null;
  retryCount: number;
  attempts: Attempt[];
  /**
   * The call's 2xx, on a task that waits or polls
   */
  response: HttpResult | null;
  /**
   * An attempt was sent and never answered, so the target may have acted on it
   */
  outcomeUnknown: boolean;
  /**
   * The last "not yet" of a poll or callback, or the `result` of a signal with the status `progress`
   */
  progress: Progress | null;
  lateSignal: LateSignal | null;
  /**
   * The `Idempotency-Key` that the target is sent, unless `headers` has one
   */
  outgoingKey: string;
  retryOf: string | null;
  retriedAs: string | null;
  /**
   * With credentials redacted. Absent if it has none, and in a webhook
   */
  next?: Next;
  /**
   * The follow-up that its ending made
   */
  nextTask: string | null;
  /**
   * The task that it follows
   */
  previousTask: string | null;
  /**
   * The task that cancelled it by its `replaceKey`
   */
  replacedBy: string | null;
  /**
   * The schedule that it is a run of, and the instant that it is for
   */
  schedule: TaskSchedule | null;
  webhook: WebhookState | null;
  nextAttemptAt: string | null;
  /**
   * Only in a webhook, after a 413: `result` and `response` are null; get the task for them
   */
  resultOmitted?: true;
}

/**
 * A task's own fields, and its preset, override these
 */
export interface TaskDefaults {
  /**
   * A GET sends no body. Default: "POST"
   */
  method?: Method;
  /**
   * Any JSON value, sent as it is written
   */
  payload?: unknown;
  /**
   * Text that is sent as it is
   */
  body?: string;
  /**
   * Seconds per attempt, from connecting to the last byte; more in a queue, unless it is set. Default: 30
   */
  timeout?: number;
  /**
   * The most attempts after the first. Default: 3
   */
  maxRetries?: number;
  /**
   * How the pause between attempts grows. Default: "exponential"
   */
  retryBackoff?: Backoff;
  /**
   * Seconds before the first retry. Default: 1
   */
  retryDelay?: number;
  /**
   * Further status codes to retry. Default: []
   *
   * @maxItems 300
   */
  retryOn?: number[];
  /**
   * The call also follows 301, 302 and 303, with a GET. Default: false
   */
  followRedirects?: boolean;
  /**
   * Cut the response there. Unset, one over 16 MiB fails the task
   */
  maxResponseBytes?: number;
  /**
   * After its 2xx, the task waits for a signal
   */
  waitForSignal?: boolean;
  /**
   * Seconds to wait for a signal or callback; only for a task that waits
   */
  maxWaitTime?: number;
  /**
   * Where the webhook goes
   */
  onCompleteUrl?: string;
  /**
   * Seconds to hold the new task back
   */
  delay?: number;
  delayUntil?: string | Date;
  /**
   * Returned on the task and in its webhook
   */
  metadata?: Record<string, unknown>;
  /**
   * Defaults for a kind of work
   */
  preset?: PresetName;
  /**
   * The queue in which the task takes its turn
   */
  queue?: string;
  /**
   * Higher goes first. Default: 5
   */
  priority?: number;
  /**
   * Seconds that the task may wait for its first attempt, once it is due
   */
  maxQueueTime?: number;
  /**
   * Seconds that the task may be held while its provider is down, overloaded or rate-limited; with 0, never. Default: 3600
   */
  maxHoldTime?: number;
  /**
   * Seconds from when the task is due until it ends as `timeout`, whatever it is doing
   */
  maxTotalTime?: number;
  /**
   * Seconds that the task is kept once it has ended and owes no webhook. Unset, the service's HOLDLINE_RETENTION
   */
  retention?: number;
  /**
   * How to read the call's own 2xx, which may then fail or complete the task
   */
  responseConfig?: ResponseConfig;
  pollConfig?: PollConfig;
  /**
   * How to read the provider's callback
   */
  callbackConfig?: CallbackConfig;
  /**
   * Which of the provider's events the task waits for, and how to read them
   */
  eventConfig?: EventConfig;
  /**
   * The group that counts the task and its follow-ups
   */
  group?: string;
}

export interface TaskFilter {
  /**
   * On the wire, several are comma-separated
   */
  status?: Status | Status[];
  queue?: string;
  /**
   * The target's host name, with or without its port
   */
  host?: string;
  /**
   * A route as `GET /v1/destinations` names it
   */
  route?: string;
  /**
   * The earliest `createdAt`, included
   */
  since?: string | Date;
  /**
   * The latest `createdAt`, included
   */
  until?: string | Date;
  webhook?: 'pending' | 'delivered' | 'failed';
  /**
   * Fields that must all match, as text. In a query, each is `metadata.NAME=VALUE`
   */
  metadata?: Record<string, string | number | boolean>;
  idempotencyKey?: string;
  replaceKey?: string;
  group?: string;
  /**
   * The schedule that the task is a run of
   */
  schedule?: string;
  /**
   * A task's id, its idempotency key, or the value of any field of its metadata
   */
  q?: string;
}

export interface TaskPage {
  tasks: NarrowedTask[];
  pagination: {
    total: number | null;
    limit: number;
    offset: number;
    hasMore: boolean;
    nextCursor: string | null;
  };
}

/**
 * Every duration is in seconds
 */
export interface TaskRequest {
  targetUrl: string;
  /**
   * The provider whose credentials and defaults the task gets
   */
  provider?: string;
  /**
   * A GET sends no body. Default: "POST"
   */
  method?: Method;
  headers?: {
    [k: string]: string;
  };
  /**
   * Any JSON value, sent as it is written
   */
  payload?: unknown;
  /**
   * Text that is sent as it is
   */
  body?: string;
  /**
   * Seconds per attempt, from connecting to the last byte; more in a queue, unless it is set. Default: 30
   */
  timeout?: number;
  /**
   * The most attempts after the first. Default: 3
   */
  maxRetries?: number;
  /**
   * How the pause between attempts grows. Default: "exponential"
   */
  retryBackoff?: Backoff;
  /**
   * Seconds before the first retry. Default: 1
   */
  retryDelay?: number;
  /**
   * Further status codes to retry. Default: []
   *
   * @maxItems 300
   */
  retryOn?: number[];
  /**
   * The call also follows 301, 302 and 303, with a GET. Default: false
   */
  followRedirects?: boolean;
  /**
   * Cut the response there. Unset, one over 16 MiB fails the task
   */
  maxResponseBytes?: number;
  /**
   * After its 2xx, the task waits for a signal
   */
  waitForSignal?: boolean;
  /**
   * Seconds to wait for a signal or callback; only for a task that waits
   */
  maxWaitTime?: number;
  /**
   * Where the webhook goes
   */
  onCompleteUrl?: string;
  /**
   * Seconds to hold the new task back
   */
  delay?: number;
  delayUntil?: string | Date;
  /**
   * Returned on the task and in its webhook
   */
  metadata?: Record<string, unknown>;
  /**
   * Defaults for a kind of work
   */
  preset?: PresetName;
  /**
   * The queue in which the task takes its turn
   */
  queue?: string;
  /**
   * Higher goes first. Default: 5
   */
  priority?: number;
  /**
   * Seconds that the task may wait for its first attempt, once it is due
   */
  maxQueueTime?: number;
  /**
   * Seconds that the task may be held while its provider is down, overloaded or rate-limited; with 0, never. Default: 3600
   */
  maxHoldTime?: number;
  /**
   * Seconds from when the task is due until it ends as `timeout`, whatever it is doing
   */
  maxTotalTime?: number;
  /**
   * Seconds that the task is kept once it has ended and owes no webhook. Unset, the service's HOLDLINE_RETENTION
   */
  retention?: number;
  /**
   * How to read the call's own 2xx, which may then fail or complete the task
   */
  responseConfig?: ResponseConfig;
  pollConfig?: PollConfig;
  /**
   * How to read the provider's callback
   */
  callbackConfig?: CallbackConfig;
  /**
   * Which of the provider's events the task waits for, and how to read them
   */
  eventConfig?: EventConfig;
  /**
   * The create cancels the task with this key that has not started
   */
  replaceKey?: string;
  /**
   * With `replaceKey`: the task is due at most so many seconds after the first of those that it replaces was created
   */
  maxDelay?: number;
  /**
   * The group that counts the task and its follow-ups
   */
  group?: string;
  next?: Next;
  /**
   * The same as the `Idempotency-Key` header, which a batch cannot use
   */
  idempotencyKey?: string;
}

export interface TaskSchedule {
  name: string;
  at: string;
}

export interface WebhookEvent {
  event: 'task.completed' | 'task.failed' | 'task.timeout' | 'task.cancelled';
  task: NarrowedTask;
}

export interface WebhookState {
  status: 'pending' | 'delivered' | 'failed';
  attempts: number;
  error: string | null;
}
