import { cannotDecrypt, invalid, type Keyring, taskNotFound, toMs } from '@holdline/core';
import {
  decryptSpec,
  type Engine,
  type GroupUser,
  isTaskId,
  type ListQuery,
  type Position,
  type ReadScope,
  type SizedTask,
  type TaskRecord,
  type TaskSpec,
  type TaskState,
  type TaskSummary,
  type View,
} from '@holdline/engine';
import type { TaskPage } from '@holdline/protocol';

/** A filter as the API takes it, with its times as numbers. */
export function toListQuery<Filter extends { since?: string; until?: string }>({
  since,
  until,
  ...rest
}: Filter): Omit<Filter, 'since' | 'until'> & Pick<ListQuery, 'since' | 'until'> {
  return { ...rest, since: since ? Date.parse(since) : undefined, until: until ? Date.parse(until) : undefined };
}

export interface PageQuery extends ListQuery {
  limit: number;
  offset?: number;
  /** The `nextCursor` of an earlier page. */
  cursor?: string;
}

export interface SummaryPage {
  tasks: TaskSummary[];
  pagination: TaskPage['pagination'];
}

/** One short of what a listing scans at once, which then also shows whether there are more. */
const COUNTED_AT_ONCE = 499;

/** A cursor is a task's id, and what is left of an offset that its page did not get through. */
function toCursor({ below, skip }: Position): string {
  return skip > 0 ? `${below}-${skip}` : `${below}`;
}

function toPosition(cursor: string | undefined, offset: number): Position {
  if (cursor === undefined) return { skip: offset };
  const [, below = '', skip] = /^(\w+)(?:-(\d{1,4}|10000))?$/.exec(cursor) ?? [];
  if (!isTaskId(below)) throw invalid('cursor must be the nextCursor of an earlier page.');
  return { below, skip: skip ? Number(skip) : offset };
}

/** For work that needs a task's credentials. */
export function decryptedSpec({ id, spec }: TaskRecord): TaskSpec {
  if (spec.encrypted) throw cannotDecrypt(`the task ${id}`);
  return spec;
}

/** Gives tasks with their specs decrypted. One that cannot be is still shown, since its stored form is redacted. */
export class TaskReads {
  constructor(
    private readonly engine: Engine,
    private readonly keyring: Keyring,
    private readonly stopping: AbortSignal,
  ) {}

  async find(id: string, view: View, scope?: ReadScope): Promise<TaskRecord | undefined> {
    const task = await this.engine.reader.find(id, view, scope);
    return task && this.prepare(task);
  }

  async get(id: string, view: View, scope?: ReadScope): Promise<TaskRecord> {
    const task = await this.find(id, view, scope);
    if (!task) throw taskNotFound();
    return task;
  }

  /** With its spec: this task or, if that was erased, the first retry that has its token and was not. */
  async findTry(id: string): Promise<TaskRecord | undefined> {
    const task = await this.find(id, 'spec');
    if (task) return task;
    const [tombstone] = await this.engine.reader.summariesWithTombstones([id]);
    return tombstone?.state.tokenPassed ? this.findTry(tombstone.state.retriedAs as string) : undefined;
  }

  /** The id of the latest try that has this task's token. */
  async holderOfToken({ id, state }: TaskSummary): Promise<string> {
    const retry = state.tokenPassed && (await this.findTry(state.retriedAs as string));
    return retry ? this.holderOfToken(retry) : id;
  }

  /** The whole task once `isDone` says so and any follow-up is made, or as it is after so many seconds or when the process stops. */
  async wait(
    id: string,
    seconds: number,
    isDone: (state: TaskState) => boolean,
    scope?: ReadScope,
  ): Promise<TaskRecord> {
    const isShowable = (state: TaskState): boolean => isDone(state) && !state.owesFollowUp;
    if (seconds > 0) await this.engine.reader.watch(id, toMs(seconds), isShowable, this.stopping, scope);
    return this.get(id, 'all', scope);
  }

  /** Newest first. */
  async list({ limit, offset = 0, cursor, ...query }: PageQuery): Promise<SummaryPage> {
    const { tasks, total, next } = await this.engine.lister.list(query, limit, toPosition(cursor, offset));
    return {
      tasks,
      pagination: { total, limit, offset, hasMore: Boolean(next), nextCursor: next ? toCursor(next) : null },
    };
  }

  /** How many match. With any filter but statuses and times it goes through them, and tells `onPage` how far it is. */
  async count(query: ListQuery, onPage?: (soFar: number) => void): Promise<number> {
    let [count, from]: [number, Position | undefined] = [0, { skip: 0 }];
    while (from) {
      const { tasks, total, next } = await this.engine.lister.list(query, COUNTED_AT_ONCE, from);
      if (total !== null) return total;
      [count, from] = [count + tasks.length, next];
      onPage?.(count);
    }
    return count;
  }

  /** In the order given, without those that are gone. */
  summaries(ids: string[]): Promise<TaskSummary[]> {
    return this.engine.reader.summaries(ids);
  }

  /** Gives these tasks with their texts to `use`, a group at a time. */
  load(summaries: SizedTask[], view: View, use: GroupUser): Promise<void> {
    return this.engine.reader.load(summaries, view, (tasks, isLast) =>
      use(
        tasks.map((task) => this.prepare(task)),
        isLast,
      ),
    );
  }

  protected prepare(task: TaskRecord): TaskRecord {
    task.spec = decryptSpec(task.spec, this.keyring);
    return task;
  }
}
