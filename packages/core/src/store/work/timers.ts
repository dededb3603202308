import { DelayedError, type Job } from 'bullmq';
import { type JobContext, JobWorker } from './jobs.ts';

/** A timer only runs a step, so it needs no call slot. That step also takes the timers that are due behind it. */
const CONCURRENCY = 1;

/** Runs a shard's delayed jobs: delays, retries, polls, expiries and rate limits. */
export function startTimers(context: JobContext): JobWorker<object> {
  const wake = async (job: Job<object>, token?: string): Promise<void> => {
    const { value } = await context.shard.insist<{ earlyMs: number }>({
      name: 'wake',
      args: { ...job.data, job: job.id },
    });
    if (!value) return;
    // This machine's clock is ahead of Redis's.
    await job.moveToDelayed(Date.now() + value.earlyMs, token);
    throw new DelayedError();
  };
  return new JobWorker('timers', CONCURRENCY, wake, context);
}
