import { type Context, Refusal } from '@holdline/core';
import pMap from 'p-map';
import { retryTask } from '../retry.ts';
import type { Plan } from './plan.ts';

/** Each retry holds its task's payload and result meanwhile. */
const RETRIES_AT_ONCE = 64;

export interface Schedule {
  scheduled: number;
  /** When the last of them is due. */
  endsAt: number;
  /** How many tasks were turned down, by reason. */
  refused: Map<string, number>;
}

/**
 * Makes all the retries now, each held back a little longer than the one before. Redis then keeps the pace, so the
 * replay outlives this request and this process. A task is retried only once, so it is safe to run a plan twice.
 */
export async function scheduleReplay(context: Context, { ids, startAt }: Plan, rate: number): Promise<Schedule> {
  const schedule: Schedule = { scheduled: 0, endsAt: startAt, refused: new Map() };
  let nextAt = startAt;
  const scheduleOne = async (id: string): Promise<void> => {
    // A slow moment here must not be made up for with a burst.
    const dueAt = Math.max(nextAt, Date.now());
    nextAt = dueAt + 1000 / rate;
    try {
      const creation = await retryTask(context, id, Math.max(dueAt - Date.now(), 0) / 1000);
      if ('existing' in creation) return;
      schedule.scheduled++;
      schedule.endsAt = Math.max(schedule.endsAt, dueAt);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      schedule.refused.set(error.message, (schedule.refused.get(error.message) ?? 0) + 1);
    }
  };
  await pMap(ids, scheduleOne, { concurrency: RETRIES_AT_ONCE });
  return schedule;
}
