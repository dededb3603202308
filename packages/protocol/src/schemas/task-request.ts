// The request that creates a task. A field that is declared with `setting` needs no other code to be stored and shown.
import { z } from 'zod';
import { BACKOFFS, type FOLLOWED_ENDINGS, MAX_HOLD, MAX_RESULT_BYTES, METHODS, PRESET_NAMES } from '../constants.ts';
import { expected, fields, flag, HOUR, seconds, text, time, url, whole, word, YEAR } from './fields.ts';
import { fill, followUpUrl } from './follow-ups.ts';
import { groupName } from './groups.ts';
import { headers } from './headers.ts';
import { queueName } from './queues.ts';
import { callbackConfig, eventConfig, pollConfig, responseConfig } from './rules.ts';
import { EMPTY_LIST, type SettingsOf, setting, settingsOf } from './setting.ts';

export const idempotencyKey = text(512);
export const replaceKey = text(512);
export const delay = seconds(YEAR, { orZero: true }).optional().describe('Seconds to hold the new task back');

const MAX_RETENTION = 20 * YEAR;

const nameError = expected('up to 100 letters, digits, dots, dashes and underscores, with a letter or digit first');
export const providerName = z
  .string({ error: nameError })
  .trim()
  .regex(/^[a-zA-Z0-9][\w.-]{0,99}$/, { error: nameError });

const statusCodes = z.array(whole(300, 599), { error: expected('a list of status codes, such as [429]') }).max(300);

const jsonObject = z
  .unknown()
  .refine((value): value is Record<string, unknown> => typeof value === 'object' && !Array.isArray(value), {
    error: expected('a JSON object'),
  })
  .meta({ type: 'object', tsType: 'Record<string, unknown>' });

/** All but `next`, which has these in it. */
const ownShape = {
  targetUrl: url,
  provider: setting(providerName, null, 'The provider whose credentials and defaults the task gets'),
  method: setting(word(METHODS).meta({ id: 'Method' }), 'POST', 'A GET sends no body'),
  headers: headers.optional(),
  payload: z.unknown().optional().describe('Any JSON value, sent as it is written'),
  body: z
    .string({ error: expected('text; send other JSON as payload') })
    .optional()
    .describe('Text that is sent as it is'),
  timeout: setting(
    seconds(HOUR),
    30,
    'Seconds per attempt, from connecting to the last byte; more in a queue, unless it is set',
  ),
  maxRetries: setting(whole(0, 50), 3, 'The most attempts after the first'),
  retryBackoff: setting(word(BACKOFFS).meta({ id: 'Backoff' }), 'exponential', 'How the pause between attempts grows'),
  retryDelay: setting(seconds(HOUR, { orZero: true }), 1, 'Seconds before the first retry'),
  retryOn: setting(statusCodes, EMPTY_LIST, 'Further status codes to retry'),
  followRedirects: setting(flag, false, 'The call also follows 301, 302 and 303, with a GET'),
  maxResponseBytes: setting(
    whole(0, MAX_RESULT_BYTES),
    null,
    'Cut the response there. Unset, one over 16 MiB fails the task',
  ),
  waitForSignal: flag.optional().describe('After its 2xx, the task waits for a signal'),
  maxWaitTime: setting(seconds(YEAR), null, 'Seconds to wait for a signal or callback; only for a task that waits'),
  onCompleteUrl: url.optional().describe('Where the webhook goes'),
  delay,
  delayUntil: time.optional(),
  metadata: jsonObject.optional().describe('Returned on the task and in its webhook'),
  preset: setting(word(PRESET_NAMES).meta({ id: 'PresetName' }), null, 'Defaults for a kind of work'),
  queue: setting(queueName, null, 'The queue in which the task takes its turn'),
  priority: setting(whole(1, 10), 5, 'Higher goes first'),
  maxQueueTime: setting(seconds(YEAR), null, 'Seconds that the task may wait for its first attempt, once it is due'),
  maxHoldTime: setting(
    seconds(MAX_HOLD, { orZero: true }),
    3600,
    'Seconds that the task may be held while its provider is down, overloaded or rate-limited; with 0, never',
  ),
  maxTotalTime: setting(
    seconds(YEAR),
    null,
    'Seconds from when the task is due until it ends as `timeout`, whatever it is doing',
  ),
  retention: setting(
    seconds(MAX_RETENTION, { orZero: true }),
    null,
    "Seconds that the task is kept once it has ended and owes no webhook. Unset, the service's HOLDLINE_RETENTION",
  ),
  responseConfig: setting(
    responseConfig,
    null,
    "How to read the call's own 2xx, which may then fail or complete the task",
  ),
  pollConfig: pollConfig.optional(),
  callbackConfig: setting(callbackConfig, null, "How to read the provider's callback"),
  eventConfig: setting(eventConfig, null, "Which of the provider's events the task waits for, and how to read them"),
  replaceKey: setting(replaceKey, null, 'The create cancels the task with this key that has not started'),
  maxDelay: setting(
    seconds(YEAR, { orZero: true }),
    null,
    'With `replaceKey`: the task is due at most so many seconds after the first of those that it replaces was created',
  ),
  group: setting(groupName, null, 'The group that counts the task and its follow-ups'),
};

/** A follow-up as it is checked. */
export type FollowUpFields = z.output<z.ZodObject<typeof ownShape>> & {
  fill?: Record<string, string>;
  next?: NextFields;
};
export type NextFields = { [Ending in (typeof FOLLOWED_ENDINGS)[number]]?: FollowUpFields };

const laterFollowUp: z.ZodType<FollowUpFields | undefined> = z.lazy(() => followUp).optional();
export const next: z.ZodType<NextFields> = fields({
  completed: laterFollowUp,
  failed: laterFollowUp,
  timeout: laterFollowUp,
}).meta({ id: 'Next', description: 'The task to create on each ending' });

const followUp: z.ZodType<FollowUpFields> = fields({
  ...ownShape,
  targetUrl: followUpUrl,
  fill: fill.optional(),
  next: next.optional(),
}).meta({ id: 'FollowUp', description: 'A task request. It inherits `metadata` and `group` from the previous task' });

const ownKey = idempotencyKey.optional().describe('The same as the `Idempotency-Key` header, which a batch cannot use');
const shape = { ...ownShape, next: next.optional(), idempotencyKey: ownKey };

export const taskRequest = fields(shape).meta({ id: 'TaskRequest', description: 'Every duration is in seconds' });

/** A request with no follow-ups. Unlike one that may have them, it does not contain itself, and so zod can compile it. */
export const singleTaskRequest = fields({ ...ownShape, idempotencyKey: ownKey });

export const taskFieldNames = Object.keys(shape);

/** The fields that a provider has no default for. */
export const NOT_DEFAULTS = [
  'targetUrl',
  'provider',
  'headers',
  'idempotencyKey',
  'replaceKey',
  'maxDelay',
  'next',
] as const;

const isDefault = ([name]: [string, unknown]): boolean => !NOT_DEFAULTS.some((each) => each === name);
export const taskDefaults = fields(
  Object.fromEntries(Object.entries(shape).filter(isDefault)) as Omit<typeof shape, (typeof NOT_DEFAULTS)[number]>,
).meta({ id: 'TaskDefaults', description: "A task's own fields, and its preset, override these" });

/** A task request once it is checked. */
export type TaskFields = z.output<typeof taskRequest>;

export type TaskSettings = SettingsOf<typeof shape>;
export const { defaults: DEFAULT_SETTINGS, shown: shownSettings } = settingsOf(shape);
