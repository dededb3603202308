// Moves settled tasks to the history. A task is written there first, and dropped from Redis only if it has not changed
// since it was read. Until then Redis's copy is the one that counts, so the move can be cut off anywhere and made again.
import type { Shard } from '../batching/shard.ts';
import { chunks } from '../batching/shards.ts';
import type { OversizedReader } from '../reads/oversized.ts';
import type { History } from './history.ts';
import type { HistoryStore, MovedTask } from './store.ts';

/** Most reads of a task come soon after its ending, and Redis answers those more quickly. */
const MOVE_AFTER_MS = 10_000;
/** A transaction in the database should be large, and a script in Redis short, since creates wait for it. */
const TASKS_AT_ONCE = 1000;
const TASKS_PER_OPERATION = 50;
/** Of tasks that are too large for a batch's reply. One more may pass it. */
const BYTES_AT_ONCE = 8 * 2 ** 20;

export interface Move {
  hasMore: boolean;
  isMemoryShort: boolean;
}

export class Mover {
  constructor(
    private readonly history: History,
    private readonly oversized: OversizedReader,
  ) {}

  /** One bounded step. */
  async moveSome(shard: Shard, store: HistoryStore, retentionMs: number): Promise<Move> {
    const writer = this.history.writerFor(shard);
    const args = { token: writer.token, afterMs: Math.min(MOVE_AFTER_MS, retentionMs), most: TASKS_AT_ONCE };
    const { ids, isMemoryShort } = (await shard.runChore('listMovable', args)).result;
    if (ids.length === 0) return { hasMore: false, isMemoryShort };

    const { tasks, looked } = await this.read(shard, ids);
    const { taken, counts } = await store.write(writer, tasks);
    const isTaken = new Set(taken.map(({ id }) => id));
    const parts = chunks([...taken, ...looked.flatMap((id) => (isTaken.has(id) ? [] : { id }))], TASKS_PER_OPERATION);
    await Promise.all(
      parts.map((part) =>
        shard.runChore('dropMoved', { tasks: part, counts: part === parts.at(-1) ? counts : undefined }),
      ),
    );
    return { hasMore: taken.length > 0 && (ids.length === TASKS_AT_ONCE || taken.length < ids.length), isMemoryShort };
  }

  /** `looked` are all but the large tasks that were left for the next step. */
  private async read(shard: Shard, ids: string[]): Promise<{ tasks: MovedTask[]; looked: string[] }> {
    const replies = await Promise.all(
      chunks(ids, TASKS_PER_OPERATION).map((some) => shard.runChore('read', { ids: some, view: 'stored' })),
    );
    const [fitting, left] = [[] as string[], new Set<string>()];
    let room = BYTES_AT_ONCE;
    for (const { id, bytes } of replies.flatMap(({ oversized = [] }) => oversized)) {
      if (room > 0) fitting.push(id);
      else left.add(id);
      room -= bytes;
    }
    const large = await Promise.all(fitting.map((id) => this.oversized.readBytes(shard.prefix, id, 'stored')));
    const tasks = [...replies.flatMap(({ stored = [] }) => stored), ...large.filter((task) => task !== undefined)];
    return { tasks, looked: ids.filter((id) => !left.has(id)) };
  }
}
