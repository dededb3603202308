// Each shard counts its own part of a group. The shard of the group's name also keeps its closing and its ending.
import { z } from 'zod';
import * as state from '../state.ts';
import { id, ms, none, operation, optionalText, text } from './fields.ts';

const name = z.string();
const parts = z.strictObject({ parts: z.array(state.groupPart) });
const review = z.strictObject({ name, dueAt: ms }).meta({ id: 'GroupReview' });

export const GROUP_OPERATIONS = {
  readGroup: operation({ name }, z.strictObject({ part: state.groupPart.optional() })),
  /** By name. */
  listGroups: operation({ after: z.string(), count: z.number() }, parts),
  /** Has the shard refuse new tasks in a group. Its own shard is first, and owes a check that closes the others too. */
  closeGroup: operation(
    {
      name,
      check: id,
      isOwnShard: z.boolean(),
      webhook: z.strictObject({ id, route: z.string(), urlDigest: z.string() }).meta({ id: 'GroupWebhook' }).optional(),
      spec: optionalText,
    },
    z.strictObject({ refused: z.enum(['other_url']).optional() }),
  ),
  /** On its own shard: has `group.ended` sent, once. The group is reviewed after `keepMs`. */
  endGroup: operation({ name, closedAt: ms, body: text, keepMs: ms }, none),
  /** Has these groups reviewed, since each may have lost its last task. */
  reviewGroups: operation({ names: z.array(name), afterMs: ms }, none),
  /** Forgets the reviews that are `done`, unless they were asked for again. Gives some that are due. */
  nextReviews: operation({ done: z.array(review), most: z.number() }, z.strictObject({ reviews: z.array(review) })),
  /** Takes out of a part what it had when it was read. */
  dropGroup: operation({ part: state.groupPart }, none),
};
