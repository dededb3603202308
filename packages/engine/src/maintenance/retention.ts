// The chore that takes settled tasks out of Redis. With a history they move there, and it is the history that drops them
// when their retention is over.
import { setTimeout as pause } from 'node:timers/promises';
import { type Logger, occasionally, StoreUnavailableError } from '@holdline/core';
import type { Shard } from '../batching/shard.ts';
import { chunks } from '../batching/shards.ts';
import type { Engine } from '../engine.ts';
import { HistoryError, type HistoryStore, type ListedTask } from '../history/store.ts';
import type { TaskState, TaskSummary } from '../state.ts';
import type { Chore } from './chores.ts';

/** A round lasts a few batches. It must take more tasks than settle meanwhile, at full load. */
const TASKS_IN_REDIS = 500;
const TASKS_PER_OPERATION = 100;
const TASKS_IN_HISTORY = 1000;
/** A tombstone outlasts any move of its task that was under way, which could otherwise bring that back. */
const LEAST_TOMBSTONE_MS = 600_000;
const MOST_RETRIES_FOLLOWED = 50;
/** For a task whose retention cannot be over yet, at a time that is not known. */
const LOOK_AGAIN_MS = 1000;
/** Redis's copy of the history's counts is set anew this often, since a crash or a restored backup can leave it behind. */
const RECOUNT_EVERY_MS = 60_000;
/** A group's review is asked for before its tasks are dropped too, for a time when they have been, in case of a crash. */
const REVIEW_AFTER_CRASH_MS = 300_000;
const WHILE_MEMORY_IS_SHORT_MS = 200;

export class Retention {
  private readonly reportTrouble: (details: object) => void;
  private recountAt = 0;

  constructor(
    private readonly engine: Engine,
    private readonly retentionMs: number,
    logger: Logger,
  ) {
    this.reportTrouble = occasionally(logger, 'Tasks cannot move to the history, and stay in Redis', 30_000, 'error');
  }

  readonly chore: Chore = async (shard) => {
    try {
      const store = await this.engine.history.open();
      return await (store ? this.moveAndPrune(shard, store) : this.pruneRedis(shard));
    } catch (error) {
      this.recountAt = 0;
      if (error instanceof HistoryError) this.reportTrouble({ cause: error.reason });
      else if (!(error instanceof StoreUnavailableError)) throw error;
      return false;
    }
  };

  private async pruneRedis(shard: Shard): Promise<boolean> {
    const args = { retentionMs: this.retentionMs, most: TASKS_IN_REDIS };
    const { result, tasks } = await shard.runChore('listExpired', args);
    if (result.ids.length === 0) return false;
    const judged = new Map((await this.judge(tasks, result.now)).map((task) => [task.id, task]));
    const listed = result.ids.map((id) => judged.get(id) ?? { id });
    await Promise.all(
      chunks(listed, TASKS_PER_OPERATION).map((some) => shard.runChore('dropExpired', { tasks: some })),
    );
    return tasks.length > 0 && result.ids.length === TASKS_IN_REDIS;
  }

  /** Pruning goes on when the move fails, since it may be what frees the database's disk. */
  private async moveAndPrune(shard: Shard, store: HistoryStore): Promise<boolean> {
    const [move] = await Promise.allSettled([this.engine.mover.moveSome(shard, store, this.retentionMs)]);
    const hasMoreToPrune = await this.pruneHistory(shard, store, move.status === 'fulfilled');
    if (move.status === 'rejected') throw move.reason;
    if (move.value.hasMore || hasMoreToPrune) return true;
    if (move.value.isMemoryShort) await pause(WHILE_MEMORY_IS_SHORT_MS);
    return move.value.isMemoryShort;
  }

  /** Keys go first: one that outlived its task would never be freed. After a failed move, tasks may be in both counts. */
  private async pruneHistory(shard: Shard, store: HistoryStore, mayRecount: boolean): Promise<boolean> {
    const writer = this.engine.history.writerFor(shard);
    const { now } = (await shard.runChore('readClock', {})).result;
    const rows = await store.listExpired(writer.shard, now - this.retentionMs, now, TASKS_IN_HISTORY);
    if (rows.length === 0 && !(mayRecount && now >= this.recountAt)) return false;
    this.recountAt = now + RECOUNT_EVERY_MS;
    const summaries = rows.map(({ id, state }): TaskSummary => ({ id, state: JSON.parse(state) }));
    const tasks = await this.judge(summaries, now);
    const over = summaries.flatMap(({ id, state: { key } }, index) => (tasks[index]?.keepUntil ? [] : { id, key }));
    const freeing = chunks(over, TASKS_PER_OPERATION).map((some) => shard.runChore('freeKeys', { tasks: some }));
    const restored = new Set((await Promise.all(freeing)).flatMap(({ result }) => result.restored));
    for (const task of tasks) if (restored.has(task.id)) task.keepUntil = now + LOOK_AGAIN_MS;
    const names = [
      ...new Set(summaries.flatMap(({ state }, index) => (!tasks[index]?.keepUntil && state.group) || [])),
    ];
    const review = (afterMs: number): Promise<unknown> =>
      Promise.all(
        chunks(names, TASKS_PER_OPERATION).map((some) => shard.runChore('reviewGroups', { names: some, afterMs })),
      );
    await review(REVIEW_AFTER_CRASH_MS);
    await shard.runChore('dropMoved', { tasks: [], counts: await store.dropExpired(writer, tasks) });
    await review(0);
    // Tasks with a retention of their own have at most half of a page.
    return rows.length >= TASKS_IN_HISTORY / 2;
  }

  private judge(tasks: TaskSummary[], now: number): Promise<ListedTask[]> {
    const judgeOne = async ({ id, state }: TaskSummary): Promise<ListedTask> => ({
      id,
      revision: state.revision ?? 0,
      keepUntil: await this.keepUntil(state, now),
    });
    return Promise.all(tasks.map(judgeOne));
  }

  /** Undefined if its retention is over. A task is kept as long as its retry, since its token and its id lead there. */
  private async keepUntil(state: TaskState, now: number, followed = 0): Promise<number | undefined> {
    const { settledAt, retentionMs = this.retentionMs, isErased, retriedAs } = state;
    const until = (settledAt ?? now + LOOK_AGAIN_MS) + Math.max(retentionMs, isErased ? LEAST_TOMBSTONE_MS : 0);
    if (until > now) return until;
    const [retry] = retriedAs ? await this.engine.reader.summariesWithTombstones([retriedAs]) : [];
    if (!retry) return undefined;
    return followed < MOST_RETRIES_FOLLOWED ? this.keepUntil(retry.state, now, followed + 1) : now + LOOK_AGAIN_MS;
  }
}
