import { hideInText } from '@holdline/core';
import { type Engine, Filter, type Shard, type Tally, type TaskSummary } from '@holdline/engine';
import { causeOf, excerpt, type Failure } from '@holdline/protocol';
import type { FailureFields } from '@holdline/protocol/schemas';
import { barToRetry } from '../tasks/retry.ts';
import { reasonToLeaveOut, type Selection } from './selection.ts';

interface Page {
  tasks: TaskSummary[];
  /** The id to go on after, unless this is the last page. */
  last?: string;
}

export interface Choice extends Page {
  leftOut: Tally;
}

type Group = Omit<Failure, 'first' | 'last'> & { first: number; last: number };

const PAGE_SIZE = 500;
const MOST_GROUPS = 1000;
const LONGEST_ERROR = 300;

const timeOf = (text: string | undefined, otherwise: number): number => (text ? Date.parse(text) : otherwise);
const failedAt = ({ state }: TaskSummary): number => state.endedAt ?? 0;

function addTo(groups: Map<string, Group>, task: TaskSummary): void {
  const { route, retriedAs, unanswered, error = '' } = task.state;
  const { name: cause, transient } = causeOf(task.state);
  const at = failedAt(task);
  const key = `${route} ${cause}`;
  const group = groups.get(key) ?? {
    route,
    cause,
    transient,
    count: 0,
    replayable: 0,
    retried: 0,
    outcomeUnknown: 0,
    first: at,
    last: at,
    example: '',
    exampleError: '',
  };
  groups.set(key, group);
  group.count++;
  if (retriedAs) group.retried++;
  else if (unanswered && !barToRetry(task.state)) group.outcomeUnknown++;
  else if (!reasonToLeaveOut({}, task.state)) group.replayable++;
  group.first = Math.min(group.first, at);
  if (at >= group.last)
    Object.assign(group, { last: at, example: task.id, exampleError: excerpt(hideInText(error), LONGEST_ERROR) });
}

function largestFirst(groups: Map<string, Group>): Failure[] {
  return [...groups.values()]
    .sort((a, b) => b.count - a.count || Number(b.transient) - Number(a.transient))
    .slice(0, MOST_GROUPS)
    .map((group) => ({
      ...group,
      first: new Date(group.first).toISOString(),
      last: new Date(group.last).toISOString(),
    }));
}

/** The one place that finds failed tasks. It goes through a shard's a page at a time, oldest first. */
export class Failures {
  constructor(private readonly engine: Engine) {}

  /** By route and cause, the largest first. `onPage` is given a way to get those that have been found so far. */
  async list(filter: FailureFields, onPage?: (soFar: () => Failure[]) => void): Promise<Failure[]> {
    const groups = new Map<string, Group>();
    const until = timeOf(filter.until, Infinity);
    await this.onEveryPage(async (shard, after) => {
      const page = await this.read(shard, filter, after);
      for (const task of page.tasks) if (failedAt(task) <= until) addTo(groups, task);
      onPage?.(() => largestFirst(groups));
      return page;
    });
    return largestFirst(groups);
  }

  /** The same for the newest few hundred failed tasks, however many there are. `isAll` if there are no more. */
  async latest(since: number): Promise<{ failures: Failure[]; isAll: boolean }> {
    const { tasks, next } = await this.engine.lister.list({ status: ['failed', 'timeout'] }, PAGE_SIZE);
    const recent = tasks.filter((task) => failedAt(task) >= since);
    const groups = new Map<string, Group>();
    for (const task of recent) addTo(groups, task);
    return { failures: largestFirst(groups), isAll: !next || recent.length < tasks.length };
  }

  /** A page of what a replay takes. Tasks that failed after `startedAt`, as its own retries may, are not among them. */
  async choose(shard: Shard, selection: Selection, after: string, startedAt = Infinity): Promise<Choice> {
    const { tasks, last } = await this.read(shard, selection, after);
    const latestTries = tasks.filter((task) => !task.state.retriedAs && failedAt(task) <= startedAt);
    const inRange = await Promise.all(latestTries.map((task) => this.hasTryInRange(task, selection)));
    const choice: Choice = { tasks: [], leftOut: {}, last };
    for (const task of latestTries.filter((_, index) => inRange[index])) {
      const reason = reasonToLeaveOut(selection, task.state);
      if (reason) choice.leftOut[reason] = (choice.leftOut[reason] ?? 0) + 1;
      else choice.tasks.push(task);
    }
    return choice;
  }

  async onEveryPage(read: (shard: Shard, after: string) => Promise<Page>): Promise<void> {
    const readAll = async (shard: Shard): Promise<void> => {
      for (let after: string | undefined = ''; after !== undefined;) after = (await read(shard, after)).last;
    };
    await Promise.all(this.engine.shards.all.map(readAll));
  }

  /** A task that failed in the range and was retried after it is still meant, by its latest try. */
  private async hasTryInRange(task: TaskSummary, range: FailureFields): Promise<boolean> {
    if (failedAt(task) <= timeOf(range.until, Infinity)) return failedAt(task) >= timeOf(range.since, 0);
    const [earlier] = task.state.retryOf ? await this.engine.reader.summaries([task.state.retryOf]) : [];
    return earlier !== undefined && this.hasTryInRange(earlier, range);
  }

  /** Applies all of the filter but `until`. */
  private async read(shard: Shard, filter: FailureFields, after: string): Promise<Page> {
    const { status = ['failed', 'timeout'], since, until: _, ...query } = filter;
    const { lister, reader } = this.engine;
    const { tasks, last } = await lister.oldest(shard, [...new Set(status)], after, PAGE_SIZE);
    const recent = tasks.filter((task) => failedAt(task) >= timeOf(since, 0));
    return { tasks: await new Filter(query).select(recent, reader), last };
  }
}
