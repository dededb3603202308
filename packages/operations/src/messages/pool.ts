import { occasionally, refusalFor } from '@holdline/core';
import type { Purpose, TaskRecord, WebhookReport, WorkerPool } from '@holdline/engine';
import type { Context } from '../context.ts';
import { makeFollowUp } from '../follow-ups/make.ts';
import { stepSchedule } from '../schedules/step.ts';
import { intercepting } from '../tasks/intercepting-pool.ts';
import type { Claim } from './claim.ts';

type Action = (context: Context, claim: Claim) => Promise<void>;

const AGAIN_MS = 1000;

/** The other messages are sent, as webhooks. */
const ACTIONS: Partial<Record<Purpose, Action>> = {
  followUp: makeFollowUp,
  schedule: stepSchedule,
  async groupCheck({ groups }, claim) {
    await groups.check(claim.message.state.group as string);
    await claim.finish();
  },
};

/** The pool of webhooks, which also carries out Holdline's messages to itself. */
export function withMessages(
  pool: WorkerPool<'webhook'>,
  context: Context,
  claimOf: (message: TaskRecord) => Claim,
): WorkerPool<'webhook'> {
  const report = occasionally(
    context.logger,
    'A follow-up, a run or a group is held up; it will be tried again',
    10_000,
  );
  const actionOf = ({ state }: TaskRecord): Action | undefined => state.purpose && ACTIONS[state.purpose];

  async function carryOut(action: Action, message: TaskRecord): Promise<WebhookReport | undefined> {
    const claim = claimOf(message);
    try {
      await claim.recover();
      if (!claim.isFinished) await action(context, claim);
      return claim.isFinished ? undefined : { status: 'pending', pauseMs: 0 };
    } catch (err) {
      const cause = refusalFor(err)?.message;
      report({ purpose: message.state.purpose, ...(cause ? { cause } : { err }) });
      return { status: 'pending', pauseMs: AGAIN_MS };
    } finally {
      pool.release(1);
    }
  }

  return intercepting(pool, {
    interrupted: (task) => (actionOf(task) ? { status: 'pending', pauseMs: 0 } : pool.interrupted(task)),
    run(task, bytes, interruption, store) {
      const action = actionOf(task);
      if (!action) return pool.run(task, bytes, interruption, store);
      return carryOut(action, task).then((unfinished) => unfinished && store(unfinished));
    },
  });
}
