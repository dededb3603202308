// Requests that Redis has in flight under a lease, and that no worker is making.
import type { Logger } from '@holdline/core';
import type { Shard } from '../batching/shard.ts';
import { chunks } from '../batching/shards.ts';
import type { TaskReader } from '../reads/tasks.ts';
import type { RequestKind } from '../state.ts';
import { KINDS, type WorkerPool } from './pool.ts';

export interface ConsumerContext<Kind extends RequestKind> {
  kind: Kind;
  shard: Shard;
  pool: WorkerPool<Kind>;
  reader: TaskReader;
  logger: Logger;
}

/** What shows an operation that its sender holds a lease. */
export interface LeaseProof {
  kind: RequestKind;
  lease: string;
  lock: string;
}

const TASKS_PER_OPERATION = 100;

/**
 * Reports these requests as interrupted, which frees their slots and has them tried again. They go all at once, since in
 * a busy worker each report waits behind thousands.
 */
export async function reportInterrupted<Kind extends RequestKind>(
  { kind, shard, pool, reader, logger }: ConsumerContext<Kind>,
  proof: LeaseProof,
  ids: string[],
): Promise<void> {
  const reportSome = async (some: string[]): Promise<void> => {
    const tasks = await reader.tasksOf([await shard.runChore('readInFlight', { ...proof, ids: some })], 'spec');
    const reports = tasks.map(async (task) => {
      const { lease, fencingToken } = KINDS[kind].requestOf(task.state) ?? {};
      if (lease !== proof.lease || !fencingToken) return;
      await KINDS[kind]
        .finish(shard, task, fencingToken, pool.interrupted(task))
        .catch((err) => logger.error({ err, task: task.id }, 'An interrupted request cannot be recovered'));
    });
    await Promise.all(reports);
  };
  await Promise.all(chunks(ids, TASKS_PER_OPERATION).map(reportSome));
}

/** For when this process has nothing in flight under the lease: whatever Redis still has there is a dead worker's. */
export async function recover<Kind extends RequestKind>(
  context: ConsumerContext<Kind>,
  proof: LeaseProof,
): Promise<void> {
  const { result } = await context.shard.runEventually('listInFlight', proof);
  await reportInterrupted(context, proof, result.ids);
}
