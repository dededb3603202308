import { BaseAdapter } from '@bull-board/api/dist/queueAdapters/base.js';
import type {
  ExternalJobUrl,
  JobCounts,
  JobStatus,
  QueueJobJson,
  QueueMetrics,
  QueueWorker,
  Status,
} from '@bull-board/api/typings/app';
import { invalid } from '@holdline/core';
import type { Context } from '@holdline/operations';
import { hasStatus, type TaskSummary } from '@holdline/operations';
import type { Task } from '@holdline/protocol';
import { BOARD_QUEUE, paths } from '../paths.ts';
import { TaskJob } from './job.ts';
import { shownTask, withTextsLeftOut } from './shown-task.ts';
import { history } from './story.ts';
import { statusesIn, TABS } from './tabs.ts';
import { refuseAction } from './unsupported.ts';

/** As in the API: to reach an offset, Redis reads every id before it. */
export const DEEPEST_OFFSET = 10_000;
/** The most that Bull Board's settings offer. */
const LARGEST_PAGE = 300;
/** A list is read again every few seconds, so it does not fetch the texts of a task larger than this. */
const LARGEST_LISTED_BYTES = 64 * 1024;
const ROOM_IN_LIST = 2000;
const ROOM_ALONE = 50_000;

function externalJobUrl({ id }: QueueJobJson): ExternalJobUrl {
  return { href: paths.task(id as string), displayText: 'Open in the console' };
}

function isLarge({ state }: TaskSummary): boolean {
  return (state.bytes ?? 0) > LARGEST_LISTED_BYTES;
}

/** Shows Bull Board the tasks. BullMQ's own jobs would tell it nothing: they are only leases. */
export class TasksAdapter extends BaseAdapter {
  readonly addJob = refuseAction;
  readonly clean = refuseAction;
  readonly empty = refuseAction;
  readonly obliterate = refuseAction;
  readonly pause = refuseAction;
  readonly resume = refuseAction;
  readonly promoteAll = refuseAction;
  readonly setGlobalConcurrency = refuseAction;
  readonly createJobScheduler = refuseAction;
  readonly removeJobScheduler = refuseAction;
  readonly updateJobScheduler = refuseAction;
  readonly runJobSchedulerNow = refuseAction;

  constructor(
    private readonly context: Context,
    readOnlyMode: boolean,
  ) {
    // As "bullmq", Bull Board would look in Redis for each job's parents and children.
    super('bull', { displayName: 'Tasks', allowCompletedRetries: false, externalJobUrl, readOnlyMode });
  }

  getName(): string {
    return BOARD_QUEUE;
  }

  getStatuses(): Status[] {
    return ['latest', ...TABS];
  }

  getJobStatuses(): JobStatus[] {
    return TABS;
  }

  async getJobCounts(): Promise<JobCounts> {
    const { tasks } = await this.context.system.census();
    const countIn = (tab: JobStatus): number => statusesIn([tab]).reduce((sum, status) => sum + tasks[status], 0);
    return Object.fromEntries(TABS.map((tab) => [tab, countIn(tab)])) as JobCounts;
  }

  async getJobs(tabs: JobStatus[], start = 0, end = start): Promise<TaskJob[]> {
    if (start >= DEEPEST_OFFSET) {
      throw invalid(
        `The board lists the newest ${DEEPEST_OFFSET} tasks of a tab. "holdline tasks list" finds the rest.`,
      );
    }
    const query = { status: statusesIn(tabs), offset: start, limit: Math.min(end - start + 1, LARGEST_PAGE) };
    const { tasks } = await this.context.tasks.list(query);
    const shown: Task[] = [];
    for (const large of [false, true]) {
      const some = tasks.filter((task) => isLarge(task) === large);
      await this.context.tasks.load(some, large ? 'spec' : 'all', (group) => {
        const current = group.filter(({ state }) => hasStatus(query, state));
        shown.push(...current.map((task) => shownTask(large ? withTextsLeftOut(task) : task, ROOM_IN_LIST)));
      });
    }
    return shown.sort((a, b) => (a.id < b.id ? 1 : -1)).map((task) => new TaskJob(task, this.context));
  }

  async getJob(id: string): Promise<TaskJob | undefined> {
    const task = await this.context.tasks.find(id, 'all');
    return task && new TaskJob(shownTask(task, ROOM_ALONE), this.context);
  }

  async getJobLogs(id: string): Promise<string[]> {
    return history(shownTask(await this.context.tasks.get(id, 'spec'), ROOM_ALONE));
  }

  override async getWorkers(): Promise<QueueWorker[]> {
    const { workers } = await this.context.system.census();
    return workers.map(({ id, calls, concurrency }) => ({
      id,
      name: id,
      addr: `${calls} of ${concurrency} slots in use`,
      age: 0,
    }));
  }

  // Bull Board asks every queue for these, and tasks have no such things.

  async isPaused(): Promise<boolean> {
    return false;
  }

  async getGlobalConcurrency(): Promise<null> {
    return null;
  }

  async getRedisInfo(): Promise<null> {
    return null;
  }

  async getJobSchedulers(): Promise<[]> {
    return [];
  }

  async getJobSchedulersCount(): Promise<number> {
    return 0;
  }

  async getMetrics(): Promise<QueueMetrics> {
    return { meta: { count: 0, prevTS: 0, prevCount: 0 }, data: [], count: 0 };
  }
}
