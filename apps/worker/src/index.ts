import { Courier, Signer } from '@holdline/delivery';
import type { Consumers, Context } from '@holdline/operations';
import { CallHandler } from './calls.ts';
import { Pool } from './pool.ts';
import type { Tracer } from './traces/tracer.ts';
import { WebhookHandler } from './webhooks.ts';

export { concurrencyWithin, openFileLimit, openFiles, readProxies } from '@holdline/delivery';
export { startTracer } from './traces/start.ts';

/** The worker role: makes calls, polls and webhooks, fires the timers, and does the chores when it is the leader. */
export class Worker {
  private readonly calls: Pool<'call'>;
  private readonly webhooks: Pool<'webhook'>;
  private readonly consumers: Consumers;

  constructor(
    private readonly context: Context,
    private readonly tracer: Tracer,
  ) {
    const { config, guard, logger } = context;
    const courier = new Courier(guard, new Signer(config.signingSecrets));
    const shared = [courier, tracer, config.limits.concurrency, config.redis.shards, logger] as const;
    this.calls = new Pool<'call'>(new CallHandler(context), ...shared);
    this.webhooks = new Pool<'webhook'>(new WebhookHandler(context), ...shared);
    this.consumers = context.consumers({
      pools: { call: this.calls, webhook: this.webhooks },
      callsInFlight: () => this.callsInFlight,
    });
  }

  /** Polls included. */
  get callsInFlight(): number {
    return this.calls.inFlight;
  }

  get requestsInFlight(): number {
    return this.calls.inFlight + this.webhooks.inFlight;
  }

  start(): Promise<void> {
    return this.consumers.start();
  }

  /** Takes no new work. Resolves when all that was in flight has finished and is stored, which needs Redis. */
  async stop(): Promise<void> {
    const stopped = this.consumers.stop();
    for (const pool of [this.calls, this.webhooks]) pool.wakeAll();
    await stopped;
    await Promise.all([this.context.statistics.save(), this.tracer.stop()]);
  }

  /** Aborts all that is in flight. `reason` is a sentence. */
  interrupt(reason: string): void {
    this.consumers.interrupt(reason);
  }
}
