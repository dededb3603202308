// Keeps a batch's reply back until every replica has the batch, so that a failover loses nothing that was acted on.
// lua/lib/replicas.lua is the other side.
import { setTimeout as pause } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { isBackedByQuorum } from '../redis/quorum.ts';

/** What the script adds to its summary. It has neither with no replica. */
export interface ReplicaReport {
  /** How many must have the batch. */
  replicas?: number;
  /** The batch did not run, because a replica is missing. `since` is by Redis's clock. */
  absence?: { since: number; forMs: number };
}

/** A replica that leaves may have been promoted. A planned failover is announced to all within two seconds of that. */
const ABSENCE_MS = 5000;
/** Less than a caller's patience. A batch that the replicas take longer over is sent again, and has little left to write. */
const WAIT_MS = 1000;
const LOOK_AGAIN_MS = 300;

/** One shard's wait for the replicas of its master. */
export class ReplicaWait {
  /** How many the last batch waited for. */
  private expected = 0;
  /** The start of the absence that need not be waited out any longer. */
  private excused = 0;

  constructor(private readonly reportGoingOn: (details: object) => void) {}

  /** The script's last argument. */
  get argument(): string {
    return `${this.excused}`;
  }

  /** Call it right after the batch has been sent: a WAIT that follows it at once saves a round trip. */
  begin(master: Redis): Promise<number> | number {
    return this.expected > 0 ? master.wait(this.expected, WAIT_MS).catch(() => 0) : 0;
  }

  /** Rejects unless the batch has run and every replica has it. `begun` is what `begin` gave. */
  async finish(
    master: Redis,
    { replicas = 0, absence }: ReplicaReport,
    begun: Promise<number> | number,
  ): Promise<void> {
    const asked = this.expected;
    this.expected = replicas;
    this.excused = 0;
    if (absence) return this.refuse(master, absence);
    const confirmed = replicas > asked ? await master.wait(replicas, WAIT_MS) : await begun;
    if (confirmed >= replicas) return;
    throw new Error(
      `${confirmed} of the master's ${replicas} replicas confirmed it in time. One is slow, or is copying`,
    );
  }

  private async refuse(master: Redis, { since, forMs }: NonNullable<ReplicaReport['absence']>): Promise<never> {
    const isOverdue = forMs >= ABSENCE_MS;
    if (isOverdue && (await isBackedByQuorum(master, ABSENCE_MS))) {
      this.excused = since;
      this.reportGoingOn({ redis: `${master.stream.remoteAddress}:${master.stream.remotePort}` });
    } else await pause(LOOK_AGAIN_MS);
    throw new Error(
      isOverdue && !this.excused
        ? 'The master has lost a replica, and most Sentinels or masters do not confirm that it has not been replaced'
        : 'The master has lost a replica, which may be taking its place',
    );
  }
}
