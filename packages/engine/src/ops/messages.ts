// How a worker carries out a message. One that makes a task on its own shard does so in one `create`. For another shard it
// takes `reserve` there, `assign` here, `create` there and `finishMessage` here. Only one id is assigned at a time, and a
// create uses its reservation up, so the task is made once however late or often any of them is sent.
import { z } from 'zod';
import * as state from '../state.ts';
import { id, ids, operation } from './fields.ts';

const messageReport = { id, fencingToken: z.string(), step: state.scheduleStep.optional() };

export const taskOrigin = z
  .strictObject({
    message: z
      .strictObject(messageReport)
      .meta({ id: 'MessageReport' })
      .optional()
      .describe('If it is on this shard, where the create also finishes it. Otherwise the id is reserved'),
    isFollowUp: z.boolean(),
    isCounted: z.boolean().optional().describe('It is in the total of its group already'),
    failure: z.string().optional().describe('It fails at once, with this error'),
  })
  .meta({ id: 'TaskOrigin', description: 'The message that makes a follow-up or a run' });

export const MESSAGE_OPERATIONS = {
  /** Lets one create have this id, for which only a full queue can still refuse a run. */
  reserve: operation(
    { id, isFollowUp: z.boolean(), queue: z.string().optional(), bytes: z.number() },
    z.strictObject({ refused: z.enum(['queue_full', 'store_full', 'maybe_made']).optional() }),
  ),
  /** Notes a reserved id on its message. */
  assign: operation({ ...messageReport, task: id }, z.strictObject({ isAssigned: z.boolean() })),
  /** Sees to it that no create has this id from now on. With `forget`, no message has it, so nobody will ask whether it was used. */
  revoke: operation({ id, forget: z.boolean().optional() }, z.strictObject({ wasUsed: z.boolean() })),
  /** Takes the report that a message is dealt with. `task` is what it made. */
  finishMessage: operation({ ...messageReport, task: id.optional() }, z.strictObject({ isTaken: z.boolean() })),
  /** In order, the messages that have a spec. */
  listMessages: operation({ after: z.string(), count: z.number() }, z.strictObject({ ids })),
};
