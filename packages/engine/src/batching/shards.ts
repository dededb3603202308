import { hash, randomInt } from 'node:crypto';
import { isTaskId, shardOf } from '../id.ts';
import type { Args, OperationName, Result } from '../ops.ts';
import type { Shard } from './shard.ts';

/** Says which shard holds what. Part of the storage format. */
export class Shards {
  constructor(readonly all: Shard[]) {
    for (const shard of all) {
      // A shard that misses news finds it out by itself, unless it is the end of an outage and the shard has no request to probe with.
      shard.onNews = (news) => {
        const send = news.some(({ event }) => event === 'up') ? 'runEventually' : 'run';
        for (const other of all) if (other !== shard) other[send]('hear', { news }).catch(() => {});
      };
    }
  }

  /** Holds what belongs to no task, such as the statistics of routes. */
  get first(): Shard {
    return this.all[0] as Shard;
  }

  /** A queue's tasks share a shard, and so do the repeats of an idempotency key. */
  indexFor(name: string | undefined): number {
    const count = this.all.length;
    if (count === 1) return 0;
    return name === undefined ? this.anyAnswering() : hash('sha256', name, 'buffer').readUInt32BE() % count;
  }

  /** The shard of a queue, a schedule, a group or a provider's events. */
  named(name: string): Shard {
    return this.all[this.indexFor(name)] as Shard;
  }

  /** For the id of a task or a message that is known to be one. */
  of(id: string): Shard {
    return this.all[shardOf(id)] as Shard;
  }

  /** Undefined for a text that cannot be the id of a task here. */
  ofTask(id: string): Shard | undefined {
    return isTaskId(id) ? this.all[shardOf(id)] : undefined;
  }

  /** The first `count` of all shards' items by name, and the name to go on after if there are more. */
  async page<Name extends OperationName, Item extends { name: string }>(
    name: Name,
    args: Args<Name> & { count: number },
    itemsOf: (result: Result<Name>) => Item[],
  ): Promise<{ items: Item[]; nextCursor: string | null }> {
    const all = (await this.runOnAll(name, { ...args, count: args.count + 1 })).flatMap(itemsOf);
    // By bytes, as Redis orders them.
    all.sort((a, b) => Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)));
    const names = [...new Set(all.map((item) => item.name))];
    const shown = new Set(names.slice(0, args.count));
    const nextCursor = names.length > args.count ? (names[args.count - 1] as string) : null;
    return { items: all.filter((item) => shown.has(item.name)), nextCursor };
  }

  runOnAll<Name extends OperationName>(name: Name, args: Args<Name>): Promise<Result<Name>[]> {
    return Promise.all(this.all.map(async (shard) => (await shard.run(name, args)).result));
  }

  /** A task that may live anywhere need not fail because one Cluster node is down. */
  private anyAnswering(): number {
    const first = randomInt(this.all.length);
    if (this.all[first]?.isAnswering) return first;
    const answering = this.all.flatMap((shard, index) => (shard.isAnswering ? index : []));
    return answering[Math.floor(Math.random() * answering.length)] ?? first;
  }
}

export function chunks<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}
