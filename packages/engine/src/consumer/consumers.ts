import type { Logger } from '@holdline/core';
import type { Shard } from '../batching/shard.ts';
import type { Engine } from '../engine.ts';
import { type Chore, repair } from '../maintenance/chores.ts';
import { Heartbeat } from '../maintenance/heartbeat.ts';
import { Retention } from '../maintenance/retention.ts';
import { allowJobsPastMaxmemory } from '../redis/bull-scripts.ts';
import type { Limits, RequestKind } from '../state.ts';
import { Consumer } from './consumer.ts';
import type { WorkerPool } from './pool.ts';
import { TimerPoller } from './timers.ts';

export interface ConsumersOptions {
  pools: { [Kind in RequestKind]: WorkerPool<Kind> };
  limits: Limits;
  retentionMs: number;
  /** What the leader of a shard does, beside the engine's own chores. */
  chores?: Chore[];
  callsInFlight(): number;
  logger: Logger;
}

/** A worker's side of one shard. */
interface ShardConsumers {
  consumers: [Consumer<'call'>, Consumer<'webhook'>];
  timers: TimerPoller;
  heartbeat: Heartbeat;
}

/** All that a worker runs against the engine: on each shard, a consumer of each kind, the timers and its heartbeat. */
export class Consumers {
  private shards: ShardConsumers[] = [];

  constructor(
    private readonly engine: Engine,
    private readonly options: ConsumersOptions,
  ) {}

  /** Resolves once the worker is known on every shard. */
  async start(): Promise<void> {
    const { redis, shards, notifications } = this.engine;
    allowJobsPastMaxmemory(redis);
    this.shards = shards.all.map((shard) => this.consume(shard));
    notifications.onAbort((id) => {
      for (const { consumers } of this.shards) consumers[0].abort(id);
    });
    await Promise.all(this.shards.map(({ heartbeat }) => heartbeat.start()));
  }

  /** Takes no new work. Resolves when all that was in flight has finished and is stored, which needs Redis. */
  async stop(): Promise<void> {
    const stopping = this.shards.map(async ({ consumers, timers, heartbeat }) => {
      timers.stop();
      await Promise.all(consumers.map((consumer) => consumer.stop()));
      await heartbeat.stop();
    });
    await Promise.all(stopping);
  }

  /** Aborts all that is in flight. `reason` is a sentence. */
  interrupt(reason: string): void {
    for (const { consumers } of this.shards) for (const consumer of consumers) consumer.interrupt(reason);
  }

  private consume(shard: Shard): ShardConsumers {
    const { redis, reader, notifications, shards } = this.engine;
    const { pools, limits, retentionMs, chores = [], callsInFlight, logger } = this.options;
    const timers = new TimerPoller(shard, notifications, logger);
    const consumers: ShardConsumers['consumers'] = [
      new Consumer({ kind: 'call', pool: pools.call, shard, reader, logger }, redis, notifications),
      new Consumer({ kind: 'webhook', pool: pools.webhook, shard, reader, logger }, redis, notifications),
    ];
    const heartbeat = new Heartbeat(shard, {
      describe: () => ({ limits, bytes: pools.call.bytes, calls: callsInFlight(), shards: shards.all.length }),
      chores: [repair, new Retention(this.engine, retentionMs, logger).chore, ...chores],
      onBeat({ hasLeases }) {
        for (const { jobWorker } of consumers) jobWorker.checkForStalls(hasLeases);
      },
      logger,
    });
    notifications.onChores(shard.prefix, () => heartbeat.runChores());
    return { consumers, timers, heartbeat };
  }
}
