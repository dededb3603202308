import { z } from 'zod';
import * as state from '../state.ts';
import { command, id, ids, ms, none, operation, optionalText, report, text, view } from './fields.ts';
import { taskOrigin } from './messages.ts';

/** What a provider has said that does not end the task. */
const notYet = {
  progress: optionalText,
  lastHeard: z.string().optional(),
};

export const TASK_OPERATIONS = {
  /** Stores a task, unless its id, its idempotency key or the task that it retries has made one already. */
  create: operation(
    {
      id,
      state: state.taskState,
      spec: text,
      body: optionalText,
      delayMs: ms.optional(),
      notBefore: ms.optional(),
      maxQueueMs: ms.optional(),
      maxTotalMs: ms.optional(),
      maxDelayMs: ms.optional(),
      keepsToken: z.boolean().optional().describe('For a retry'),
      origin: taskOrigin.optional(),
    },
    z.strictObject({
      existing: id
        .optional()
        .describe(
          'With `key_taken`, the task that has the key: it is not in Redis, or not known to be of the same request',
        ),
      refused: z
        .enum([
          'not_found',
          'erased',
          'key_taken',
          'maybe_made',
          'not_retryable',
          'not_next',
          'not_owed',
          'no_provider',
          'group_closed',
          'queue_full',
          'store_full',
        ])
        .optional(),
      delayedUntil: ms.optional(),
      heldBy: state.heldBy.optional(),
    }),
  ),
  /**
   * Ends the latest try that has the task's token as the signal says, or keeps the signal as a late one. Gives that try.
   * With `retried` it gives an earlier one and has changed nothing: the sender goes on from that one's retry.
   */
  signal: operation(
    {
      ...command,
      status: state.signalStatus.optional().describe('Absent if the task goes on'),
      ...notYet,
      pollNow: z.boolean().optional(),
      error: z.string().optional(),
      result: optionalText,
      byId: z.boolean().optional().describe('It is also meant for a retry that has another token'),
    },
    z.strictObject({ refused: z.enum(['signalled', 'late', 'retried', 'store_full']).optional() }),
  ),
  /** Ends a task as cancelled. Gives the task. */
  cancel: operation(command, z.strictObject({ refused: z.enum(['ended']).optional() })),
  /** Has an ended task's webhook sent again. Gives the task. */
  notify: operation(command, z.strictObject({ refused: z.enum(['not_ended', 'no_webhook']).optional() })),
  /** Gives up a webhook that is owed. Gives the task. */
  deleteWebhook: operation(command, z.strictObject({ refused: z.enum(['not_owed']).optional() })),
  /** Stops a task, and leaves only a tombstone, which it gives. */
  erase: operation(command, none),

  /** Takes the report on a call or a poll. */
  finishCall: operation(
    {
      ...report,
      status: state.status.exclude(['pending', 'processing', 'timeout', 'cancelled']),
      attempt: state.attemptState
        .omit({ at: true })
        .meta({ id: 'AttemptReport' })
        .optional()
        .describe('Absent for a poll'),
      postpone: z
        .enum(['always', 'whileHeld'])
        .optional()
        .describe('Nothing was sent, so the claim is taken back. With `whileHeld`, not once maxHoldTime is over'),
      maxQueueMs: ms.optional().describe('With `postpone`, to set that deadline again'),
      spec: optionalText,
      unanswered: z.boolean().optional(),
      waitMs: ms.optional().describe('Starts the clock of a wait, or of polling'),
      pollRoute: z.string().optional(),
      result: optionalText,
      response: optionalText,
      ...notYet,
      senderHasTexts: z.boolean().optional().describe('The sender has all the texts that the webhook needs'),
      force: z.boolean().optional().describe('The sender cannot keep the report, so it is taken however full Redis is'),
    },
    z.strictObject({ deferred: z.boolean().optional().describe('Redis has no room for its texts. Send it again') }),
  ),

  /** Gives those of these tasks that exist. */
  read: operation({ ids, view }, none),
  /** Gives a task's state, and has its changes of status published for a while. */
  watch: operation({ id, forMs: ms }, none),
  /** At least the newest `count` ids from `from` to below `before` that may match. `prefixes` are those of terms. */
  scan: operation(
    {
      statuses: z.array(state.status),
      webhook: state.webhookState.shape.status.optional(),
      prefixes: z.array(z.string()),
      from: z.string(),
      to: z.string(),
      before: z.string(),
      count: z.number(),
    },
    z.strictObject({
      ids,
      outsideHistory: z.number().describe('Tasks of these statuses from `from` to `to`, less those of the history'),
      inHistory: z.number().describe('Tasks of these statuses, of any time'),
    }),
  ),
  /** Counts the shard's tasks by status, those in the history included. */
  census: operation(
    {},
    z.strictObject({
      tasks: state.tally,
      webhooksOwed: z.number(),
      held: z.number().describe('Calls, polls and webhooks in a hold'),
      oldestPendingMs: ms.optional(),
      settled: z.number().describe('In Redis'),
      oldestSettledMs: ms,
      memoryShare: z.number(),
    }),
  ),
  /** The oldest `count` ids of each of these statuses, after an id. */
  listOldest: operation(
    { statuses: z.array(state.status), after: z.string(), count: z.number() },
    z.strictObject({ ids }),
  ),
};
