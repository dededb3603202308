// A task in the history never changes there. It is restored to Redis, changes as any other does, and moves again.
import { setTimeout as pause } from 'node:timers/promises';
import { asRefusal, ByteBudget, storeFull, taskNotFound } from '@holdline/core';
import DataLoader from 'dataloader';
import type { Reply } from './batching/codec.ts';
import type { Shard } from './batching/shard.ts';
import type { Shards } from './batching/shards.ts';
import type { History } from './history/history.ts';
import { newNonce } from './nonce.ts';
import type { Args } from './ops.ts';
import { type StoredTask, type TaskState, type TaskSummary, VIEWS } from './state.ts';

export type CommandName = 'signal' | 'cancel' | 'notify' | 'deleteWebhook' | 'erase';

const BYTES_IN_USE = 16 * 2 ** 20;
/** What a task is taken to need beside its large texts. */
const SMALL_TASK_BYTES = 4096;
/** An erasure is answered without waiting longer than this for the database. */
const ERASURE_PATIENCE_MS = 2000;

function summaryIn({ tasks, oversized, unreadable }: Reply): TaskSummary | undefined {
  const [damaged] = unreadable ?? [];
  if (damaged) throw new Error(`The task ${damaged.id} cannot be read. ${damaged.cause}`);
  return tasks[0] ?? oversized?.[0];
}

/** Runs callers' commands on tasks, wherever those are. */
export class Commands {
  private readonly budget = new ByteBudget(BYTES_IN_USE);
  /** Tombstones that are asked for together make one transaction. */
  private readonly tombstones = new Map<Shard, DataLoader<StoredTask, void>>();

  constructor(
    private readonly shards: Shards,
    private readonly history: History,
  ) {
    for (const shard of shards.all) {
      const write = async (tasks: readonly StoredTask[]): Promise<undefined[]> => {
        const written = await (await history.open())?.write(history.writerFor(shard), [...tasks]);
        if (written) await shard.run('dropMoved', { tasks: written.taken });
        return tasks.map(() => undefined);
      };
      this.tombstones.set(shard, new DataLoader(write, { cache: false, maxBatchSize: 100 }));
    }
  }

  /** The reply has the task, which may be a tombstone. */
  async run<Name extends CommandName>(name: Name, args: Args<Name>): Promise<Reply<Name>> {
    const shard = this.shards.ofTask(args.id);
    if (!shard) throw taskNotFound();
    for (;;) {
      const reply = await shard.run(name, args);
      if (summaryIn(reply)) return reply;
      if (!(await this.restore(args.id, name === 'erase' ? args.nonce : undefined))) throw taskNotFound();
    }
  }

  /** If the database is away, the tombstone in Redis hides the task, and replaces it there as soon as it can move. */
  async erase(id: string, nonce = newNonce()): Promise<void> {
    const { state } = summaryIn(await this.run('erase', { id, nonce, view: 'state' })) as TaskSummary;
    if (state.lastCommand !== nonce) throw taskNotFound();
    const shard = this.shards.ofTask(id) as Shard;
    if (!shard.history) return;
    const writing = this.tombstones.get(shard)?.load({ id, state: JSON.stringify(state), texts: [] });
    await Promise.race([writing?.catch(asRefusal), pause(ERASURE_PATIENCE_MS, undefined, { ref: false })]);
  }

  /** For work that must keep its order: restores those of these tasks that are in the history. */
  async restoreAll(ids: string[]): Promise<void> {
    const restoreIfMoved = async (id: string): Promise<unknown> => {
      const shard = this.shards.ofTask(id);
      return (
        shard?.history && (await shard.run('read', { ids: [id], view: 'state' })).tasks.length === 0 && this.restore(id)
      );
    };
    await Promise.all(ids.map(restoreIfMoved));
  }

  /**
   * For a task that Redis was just seen not to have. Answers false if the history has not either. With true, the task may
   * still not be in Redis, since another process may have restored it and moved it again.
   */
  async restore(id: string, eraseAs?: string): Promise<boolean> {
    const shard = this.shards.ofTask(id) as Shard;
    const [summary] = await this.history.read([id], 'state');
    if (!summary) return false;
    const { bytes = 0, isErased, lastCommand }: TaskState = JSON.parse(summary.state);
    // The tombstone of this very erasure can move before its sender has seen it.
    if (isErased && !(eraseAs && lastCommand === eraseAs)) return false;
    const release = await this.budget.take(SMALL_TASK_BYTES + (eraseAs ? 0 : bytes));
    try {
      const { lease } = (await shard.run('leaseRestore', { id, nonce: newNonce() })).result;
      const [task] = lease ? await this.history.read([id], eraseAs ? 'state' : 'all') : [];
      if (!(lease && task)) return true;
      const texts = Object.fromEntries(task.texts.map((text, index) => [VIEWS.all[index], text ?? undefined]));
      const { refused } = (await shard.run('restore', { id, lease, eraseAs, state: task.state, ...texts })).result;
      if (refused) throw storeFull('too full to bring this task back from the history');
      return true;
    } finally {
      release();
    }
  }
}
