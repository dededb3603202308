// How settled tasks leave Redis, for good or for the history, and how they come back.
import { z } from 'zod';
import * as state from '../state.ts';
import { id, ids, ms, nonce, none, operation, optionalText, text } from './fields.ts';

const listedTasks = z.array(
  z
    .strictObject({
      id,
      revision: z.number().optional().describe('Absent if the task could not be read, or is left as it is'),
      keepUntil: ms.optional().describe('It is not dropped, but listed again then'),
    })
    .meta({ id: 'ListedTask' }),
);

export const SETTLED_OPERATIONS = {
  readClock: operation({}, z.strictObject({ now: ms })),
  /** Gives the states of some of the tasks whose retention may be over. */
  listExpired: operation({ retentionMs: ms, most: z.number() }, z.strictObject({ ids, now: ms })),
  /** Drops those that have not changed since they were listed, with their idempotency keys. Has their groups reviewed. */
  dropExpired: operation({ tasks: listedTasks }, none),

  /** Some tasks that settled `afterMs` ago. If there are any, the shard needs the history of this token from then on. */
  listMovable: operation(
    { token: z.string(), afterMs: ms, most: z.number() },
    z.strictObject({ ids, isMemoryShort: z.boolean() }),
  ),
  /** For tasks that the history has taken: drops those that have not changed since. `counts` are the history's own. */
  dropMoved: operation({ tasks: listedTasks, counts: state.tally.optional() }, none),
  /** For tasks that the history is about to drop: frees their idempotency keys, unless they are back in Redis. */
  freeKeys: operation(
    { tasks: z.array(z.strictObject({ id, key: z.string().optional() }).meta({ id: 'KeyedTask' })) },
    z.strictObject({ restored: ids }),
  ),
  /** The lease that a restore needs, unless Redis has the task. */
  leaseRestore: operation({ id, nonce }, z.strictObject({ lease: z.string().optional() })),
  /** Brings a task back from the history, unless the lease has ended. */
  restore: operation(
    {
      id,
      lease: z.string(),
      eraseAs: nonce.optional().describe('It comes back only as a tombstone, as after an `erase` with this nonce'),
      state: text,
      spec: optionalText,
      body: optionalText,
      result: optionalText,
      response: optionalText,
      lateResult: optionalText,
      progress: optionalText,
    },
    z.strictObject({ refused: z.enum(['store_full']).optional() }),
  ),
};
