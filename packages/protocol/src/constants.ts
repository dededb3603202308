export const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;
export const BACKOFFS = ['exponential', 'linear', 'fixed'] as const;
export const PRESET_NAMES = [
  'payment',
  'payment-3ds',
  'file-small',
  'file-large',
  'email',
  'sms',
  'ai-inference',
  'identity',
] as const;
export const BULK_ACTIONS = ['cancel', 'retry', 'notify', 'delete', 'deleteWebhook'] as const;

/** The endings that `next` can name. */
export const FOLLOWED_ENDINGS = ['completed', 'failed', 'timeout'] as const;
export const OVERLAPS = ['skip', 'allow'] as const;
export const CATCH_UPS = ['latest', 'all', 'none'] as const;
/** Why a schedule made no task for an instant. */
export const SKIP_REASONS = ['overlap', 'missed', 'queue_full'] as const;

export const MAX_TASK_BYTES = 2 ** 20;
/** The longest answer of a target, and the largest signal or callback. */
export const MAX_RESULT_BYTES = 16 * 2 ** 20;
/** The largest `progress` of a task, as JSON. */
export const MAX_PROGRESS_BYTES = 16 * 2 ** 10;
export const MAX_BATCH_BYTES = 16 * 2 ** 20;
/** A larger batch takes longer for each byte, and keeps the server from other requests meanwhile. */
export const BEST_BATCH_BYTES = 2 * 2 ** 20;
export const MAX_BATCH_TASKS = 1000;
export const MAX_BULK_TASKS = 100;
export const MAX_PAGE_SIZE = 100;
/** A task is found by so many fields of its metadata, each of up to so many characters. */
export const MAX_SEARCHABLE_FIELDS = 20;
export const MAX_SEARCHABLE_LENGTH = 200;
/** In tasks a second. */
export const REPLAY_RATE = { usual: 50, most: 100_000 } as const;
/** The longest `?wait`, in seconds. */
export const MAX_WAIT = 60;

/** Scripts could not carry flags before it. Valkey's numbers carry on from Redis 7.2, so one floor serves both. */
export const OLDEST_REDIS_MAJOR = 7;
/** Above this share of maxmemory, `holdline doctor` warns. */
export const MEMORY_CROWDED = 0.7;
/** Above this share, creates are refused, and the rest is kept for accepted tasks to finish in. */
export const MEMORY_FULL = 0.8;

/** `holdline doctor` and the dashboard warn of a task that has been held back, or has waited to move, for longer. */
export const LONG_HELD_SECONDS = 60;
export const LONG_LAG_SECONDS = 60;

/** Why a task is `pending`. */
export const HELD_BY = ['outage', 'overload', 'rate_limit', 'pause', 'queue', 'slots', 'memory'] as const;
/** From the best to the worst. */
export const DESTINATION_STATES = ['healthy', 'slowed', 'down', 'paused'] as const;
/** The longest `maxHoldTime`, in seconds. */
export const MAX_HOLD = 7 * 24 * 3600;
/** For how long a webhook is tried. */
export const WEBHOOK_PATIENCE_MS = 3 * 24 * 3_600_000;
