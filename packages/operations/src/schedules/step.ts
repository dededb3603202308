// Carries out a schedule's message: takes one step, which says when the next is due.
import { createdAt, type ScheduleState } from '@holdline/engine';
import type { Context } from '../context.ts';
import type { Claim } from '../messages/claim.ts';
import { Plan } from './plan.ts';

export async function stepSchedule(context: Context, claim: Claim): Promise<void> {
  const schedule = claim.message.state.schedule as ScheduleState;
  if (schedule.isPaused) return claim.finish();
  const { settings, unended = [], claimedAt: now = 0 } = schedule;
  const plan = new Plan(schedule, { now, runningSince: Math.round(now - context.schedules.runningForMs) });
  if (plan.at === undefined) return claim.finish(plan.idle());

  const running = settings.overlap === 'skip' ? await context.schedules.unendedOf(unended) : unended;
  const ended = running.length < unended.length ? unended.filter((id) => !running.includes(id)) : undefined;
  const last = settings.overlap === 'skip' && running.at(-1);
  if (last) return claim.finish({ ...plan.overlapping(createdAt(last)), ended });

  const { task, failure } = await context.schedules.taskFor(context, claim.message, plan.at);
  const isMade = await claim.makeTask(task, { isFollowUp: false, failure }, { ...plan.make(), ended });
  if (!isMade) await claim.finish({ ...plan.skip('queue_full'), ended });
}
