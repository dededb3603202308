import { setTimeout as pause } from 'node:timers/promises';
import type { Job } from 'bullmq';
import type { Connection } from '../redis/connection.ts';
import type { Notifications } from '../redis/notifications.ts';
import type { RequestKind } from '../state.ts';
import { JobWorker } from './job-worker.ts';
import { Lease } from './lease.ts';
import { type ConsumerContext, recover } from './recovery.ts';

/** A worker that has a lease learns of ready requests by notification, which is cheaper. A job is for when that is lost, or goes to a full worker. */
const BETWEEN_JOBS_MS = 50;

/** Brings one shard's requests of one kind to a worker pool. A job in its BullMQ queue means that some are ready. */
export class Consumer<Kind extends RequestKind> {
  readonly jobWorker: JobWorker;
  private readonly leases = new Set<Lease<Kind>>();
  private isStopping = false;
  private nextClaim?: Promise<void>;

  constructor(
    private readonly context: ConsumerContext<Kind>,
    redis: Connection,
    notifications: Notifications,
  ) {
    const { kind, shard, logger } = context;
    this.jobWorker = new JobWorker(kind, shard.prefix, redis, logger, (job, lock) => this.process(job, lock));
    this.jobWorker.on('locksRenewed', ({ jobIds }) => {
      for (const lease of this.leasesOf(jobIds)) lease.lockRenewed();
    });
    this.jobWorker.on('lockRenewalFailed', (jobIds) => {
      for (const lease of this.leasesOf(jobIds)) lease.lockLost();
    });
    notifications.onReady(shard.prefix, kind, (lease) => {
      const own = this.claimingLease?.proof.lease;
      if (own && (!lease || lease === own)) void this.claimOnVacancy();
    });
  }

  /** Resolves when all that was in flight has finished and is stored. */
  stop(): Promise<void> {
    this.isStopping = true;
    for (const lease of this.leases) lease.stop();
    return this.jobWorker.close();
  }

  interrupt(reason: string): void {
    for (const lease of this.leases) lease.interrupt(reason);
  }

  abort(id: string): void {
    for (const lease of this.leases) lease.abort(id);
  }

  private get claimingLease(): Lease<Kind> | undefined {
    return this.leases.values().find((lease) => lease.isClaiming);
  }

  private claimOnVacancy(): Promise<void> {
    const { shard, pool } = this.context;
    this.nextClaim ??= pool.vacancy().then(() => {
      this.nextClaim = undefined;
      shard.flushSoon();
    });
    return this.nextClaim;
  }

  private leasesOf(jobIds: string[]): Lease<Kind>[] {
    return [...this.leases].filter(({ proof }) => jobIds.includes(proof.lease));
  }

  private async process(job: Job, lock = ''): Promise<void> {
    const { kind, shard } = this.context;
    const proof = { kind, lease: job.id as string, lock };
    if (job.attemptsStarted > 1 || job.name === 'recover') await recover(this.context, proof);

    if (this.claimingLease) {
      shard.flushSoon();
      // A full worker keeps this job, and so takes no more of them: the next is for a worker with room.
      await this.claimOnVacancy();
      return pause(BETWEEN_JOBS_MS);
    }
    if (!this.isStopping) {
      const lease = new Lease(this.context, proof);
      this.leases.add(lease);
      await lease.ended;
      this.leases.delete(lease);
    }
    // This also adds a job for whatever is still ready.
    await recover(this.context, proof);
  }
}
