import { ByteBudget, invalid, type Release } from '@holdline/core';
import { type OversizedTask, type Reply, toRecord } from '../batching/codec.ts';
import type { Shard } from '../batching/shard.ts';
import { chunks, type Shards } from '../batching/shards.ts';
import type { History } from '../history/history.ts';
import { isTaskId } from '../id.ts';
import type { Notifications } from '../redis/notifications.ts';
import type { TaskRecord, TaskState, TaskSummary, View } from '../state.ts';
import type { OversizedReader } from './oversized.ts';

/**
 * How long a reader goes on using what it has read, such as until its answer is sent: it calls `release` then.
 * Without one, a large task counts against the process's budget only while it is being fetched.
 */
export type ReadScope = (release: Release) => void;

/** What `load` needs of a summary. */
export interface SizedTask {
  id: string;
  state: Pick<TaskState, 'bytes'>;
}

/** Works on some tasks of many, and may give a promise. It must keep no large text of them once it is done. */
export type GroupUser = (tasks: TaskRecord[], isLast: boolean) => unknown;

type GivenTasks = Omit<Reply, 'result'>;

const IDS_PER_READ = 250;
const BYTES_PER_GROUP = 512 * 1024;
/** What a task is taken to need beside its large texts. */
export const SMALL_TASK_BYTES = 4096;
/** Of tasks as they are stored, for each size class. Each takes a few times that on its way to a client. */
const BYTES_IN_USE = 16 * 2 ** 20;

const releaseAtOnce: ReadScope = (release) => release();

function isShown({ state }: TaskSummary): boolean {
  return !state.isErased;
}

/** Looks for a task in Redis, and then in the history. An erased task is as if it were gone. */
export class TaskReader {
  private readonly budget = new ByteBudget(BYTES_IN_USE);
  private readonly watchers = new Set<() => void>();
  private readonly wakeWatchers = (): void => {
    for (const wake of this.watchers) wake();
  };

  constructor(
    private readonly shards: Shards,
    private readonly notifications: Notifications,
    private readonly oversized: OversizedReader,
    private readonly history: History,
  ) {
    notifications.onReconnect(this.wakeWatchers);
  }

  async find(id: string, view: View, scope?: ReadScope): Promise<TaskRecord | undefined> {
    const reply = await this.shards.ofTask(id)?.run('read', { ids: [id], view });
    if (!reply || reply.tasks[0] || reply.oversized || reply.unreadable)
      return reply && this.taskOf(reply, view, scope);
    const [summary] = await this.readMoved([id], 'state');
    if (!summary || view === 'state') return summary && isShown(summary) ? summary : undefined;
    const [task] = await this.withinBudget(summary.state.bytes ?? 0, scope, () => this.readMoved([id], view));
    return task && isShown(task) ? task : undefined;
  }

  /** The one task that an operation gave, with the texts of its view. */
  async taskOf(reply: GivenTasks, view: View, scope?: ReadScope): Promise<TaskRecord | undefined> {
    const [damaged] = reply.unreadable ?? [];
    if (damaged) throw new Error(`The task ${damaged.id} cannot be read. ${damaged.cause}`);
    const task = reply.tasks[0] ?? (await this.tasksOf([reply], view, scope))[0];
    return task && isShown(task) ? task : undefined;
  }

  /** All the readable tasks that operations gave, with the texts of their view, in no set order. */
  tasksOf(replies: GivenTasks[], view: View, scope?: ReadScope): Promise<TaskRecord[]> {
    const bytes = replies.flatMap((reply) => reply.oversized ?? []).reduce((sum, task) => sum + task.bytes, 0);
    return this.withinBudget(bytes, scope, () => this.withOversized(replies, view));
  }

  /** In the order given, without those that are gone. */
  async summaries(ids: string[]): Promise<TaskSummary[]> {
    return (await this.readMany(ids, 'state')).filter(isShown);
  }

  summariesWithTombstones(ids: string[]): Promise<TaskSummary[]> {
    return this.readMany(ids, 'state');
  }

  /**
   * Gives whole tasks to `use`, half a megabyte or one task at a time, which count against the budget until it is done.
   * This is no generator, since a loop over one holds on to the last group for as long as it waits for the next.
   */
  async load(summaries: SizedTask[], view: View, use: GroupUser): Promise<void> {
    let ids: string[] = [];
    let bytes = 0;
    for (const [index, { id, state }] of summaries.entries()) {
      ids.push(id);
      bytes += SMALL_TASK_BYTES + (state.bytes ?? 0);
      const isLast = index === summaries.length - 1;
      if (bytes < BYTES_PER_GROUP && !isLast) continue;
      const release = await this.budget.take(bytes);
      await this.readMany(ids, view)
        .then(async (tasks) => void (await use(tasks.filter(isShown), isLast)))
        .finally(release);
      ids = [];
      bytes = 0;
    }
  }

  /**
   * Resolves once `isDone` says so, the task is gone, the time is up or `signal` aborts. Throws if `scope` ends first.
   * It reads again only when told of a change, or when such news may have been lost.
   */
  async watch(
    id: string,
    forMs: number,
    isDone: (state: TaskState) => boolean,
    signal: AbortSignal,
    scope?: ReadScope,
  ): Promise<void> {
    let [isOver, hasLeft, isStale] = [false, false, true];
    let wake = (): void => {};
    const onChange = (): void => {
      isStale = true;
      wake();
    };
    const end = (): void => {
      isOver = true;
      wake();
    };
    const until = performance.now() + forMs;
    const timer = setTimeout(end, forMs + 1);
    const stopListening = this.notifications.onChange(id, onChange);
    this.watchers.add(onChange);
    signal.addEventListener('abort', this.wakeWatchers);
    scope?.(() => {
      hasLeft = true;
      end();
    });
    try {
      while (!isOver && !signal.aborted) {
        isStale = false;
        const args = { id, forMs: Math.ceil(until - performance.now()) };
        const task = (await this.shards.ofTask(id)?.run('watch', args))?.tasks[0];
        if (!task || !isShown(task) || isDone(task.state)) return;
        if (isStale || isOver) continue;
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
      if (hasLeft) throw invalid('The client has left.');
    } finally {
      clearTimeout(timer);
      stopListening();
      this.watchers.delete(onChange);
    }
  }

  private async withinBudget(
    bytes: number,
    scope = releaseAtOnce,
    read: () => Promise<TaskRecord[]>,
  ): Promise<TaskRecord[]> {
    if (bytes === 0) return read();
    const release = await this.budget.take(bytes);
    try {
      return await read();
    } finally {
      scope(release);
    }
  }

  private async readMoved(ids: string[], view: View): Promise<TaskRecord[]> {
    return (await this.history.read(ids, view)).map((task) => toRecord(task, view));
  }

  private async withOversized(replies: GivenTasks[], view: View): Promise<TaskRecord[]> {
    const fetchOne = async ({ id, state: { heldBy } }: OversizedTask): Promise<TaskRecord[]> => {
      const stored = await this.oversized.read(this.shards.of(id).prefix, id, view);
      if (!stored) return this.readMoved([id].filter(isTaskId), view);
      const task = toRecord(stored, view);
      if (task.state.status === 'pending') task.state.heldBy = heldBy;
      return [task];
    };
    const fetched = await Promise.all(replies.flatMap((reply) => reply.oversized ?? []).map(fetchOne));
    return replies.flatMap((reply) => reply.tasks).concat(...fetched);
  }

  private async readMany(ids: string[], view: View): Promise<TaskRecord[]> {
    const byShard = new Map<Shard, string[]>(this.shards.all.map((shard) => [shard, []]));
    for (const id of ids) byShard.get(this.shards.of(id))?.push(id);
    const reads = [...byShard].flatMap(([shard, own]) =>
      chunks(own, IDS_PER_READ).map((some) => shard.run('read', { ids: some, view })),
    );
    const found = new Map((await this.withOversized(await Promise.all(reads), view)).map((task) => [task.id, task]));
    const missing = [...byShard.values()].flat().filter((id) => !found.has(id) && isTaskId(id));
    for (const task of await this.readMoved(missing, view)) found.set(task.id, task);
    return ids.flatMap((id) => found.get(id) ?? []);
  }
}
