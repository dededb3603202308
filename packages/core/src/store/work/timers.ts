import { DelayedError, type Job } from 'bullmq';
import { type JobContext, JobWorker } from './jobs.ts';

/** Timers only run a step, so they need no call slot, and those that fall due together share a batch. */
const CONCURRENCY = 100;

/** Runs a shard's delayed jobs: delays, retries, polls, expiries and rate limits. */
export function startTimers(context: JobContext): JobWorker<object> {
  const wake = async (job: Job<object>, token?: string): Promise<void> => {
    const name = job.name === 'queue' ? 'wakeQueue' : 'wakeTask';
    const { value } = await context.shard.insist<{ earlyMs: number }>({ name, args: { ...job.data, job: job.id } });
    if (!value) return;
    // This machine's clock is ahead of Redis's.
    await job.moveToDelayed(Date.now() + value.earlyMs, token);
    throw new DelayedError();
  };
  return new JobWorker('timers', CONCURRENCY, wake, context);
}
