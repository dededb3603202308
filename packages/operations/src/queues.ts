import type { Args, Engine, Result } from '@holdline/engine';
import type { Queue, QueuePage, QueueSettings } from '@holdline/protocol';

const PAGE_SIZE = 1000;

function toQueue({ name, settings, length, running, oldestAgeMs }: Result<'readQueue'>): Queue {
  const { concurrency = 1, rateLimit = null, maxLength = null, paused = false } = settings;
  const oldestAge = oldestAgeMs === undefined ? null : oldestAgeMs / 1000;
  return { name, concurrency, rateLimit, maxLength, paused, length, running, oldestAge };
}

export class Queues {
  constructor(private readonly engine: Engine) {}

  /** Every name is a queue; one that was never used has the default settings. */
  async get(name: string): Promise<Queue> {
    return toQueue((await this.engine.shards.named(name).run('readQueue', { name })).result);
  }

  /** The queues that have tasks or settings. */
  async list(after?: string): Promise<QueuePage> {
    const { items, nextCursor } = await this.engine.shards.page(
      'listQueues',
      { after, count: PAGE_SIZE },
      ({ queues }) => queues,
    );
    return { queues: items.map(toQueue), nextCursor };
  }

  /** Replaces the settings, and keeps a pause. */
  configure(name: string, settings: QueueSettings): Promise<Queue> {
    return this.change({ name, settings });
  }

  setPaused(name: string, paused: boolean): Promise<Queue> {
    return this.change({ name, paused });
  }

  private async change(args: Args<'changeQueue'>): Promise<Queue> {
    return toQueue((await this.engine.shards.named(args.name).run('changeQueue', args)).result);
  }
}
