import type { JobStatus, QueueJob, QueueJobJson } from '@bull-board/api/typings/app';
import type { Context } from '@holdline/operations';
import type { Task } from '@holdline/protocol';
import { headline, history } from './story.ts';
import { TAB_OF } from './tabs.ts';
import { refuseAction } from './unsupported.ts';

function epochMs(time: string | null): number | undefined {
  return time ? Date.parse(time) : undefined;
}

/** A task in the shape of the job that Bull Board expects. */
export class TaskJob implements QueueJob {
  readonly id: string;
  readonly opts: { attempts: number; delay?: number };
  readonly promote = refuseAction;

  constructor(
    private readonly task: Task,
    private readonly context: Context,
  ) {
    const dueAt = epochMs(task.nextAttemptAt);
    this.id = task.id;
    this.opts = { attempts: task.maxRetries + 1, delay: dueAt && dueAt - Date.parse(task.createdAt) };
  }

  async getState(): Promise<JobStatus> {
    return TAB_OF[this.task.status];
  }

  async retry(): Promise<void> {
    await this.context.creator.retry(this.id, {});
  }

  /** Bull Board's "clean". It cancels the task, and deletes nothing. */
  async remove(): Promise<void> {
    await this.context.commands.cancel(this.id, 'state');
  }

  toJSON(): QueueJobJson {
    const { task, opts } = this;
    const { result, id, status, targetUrl, payload, body, metadata, attempts, webhook, ...rest } = task;
    return {
      id,
      name: headline(task),
      // What tells one task from another comes first, since a card shows only the top.
      data: { id, status, targetUrl, payload, body, metadata, attempts, webhook, ...rest },
      returnvalue: result,
      opts,
      delay: opts.delay,
      progress: 0,
      attemptsMade: attempts.length,
      timestamp: Date.parse(task.createdAt),
      // Bull Board counts from 1970 for a job that has ended and never started.
      processedOn: epochMs(task.startedAt ?? task.completedAt),
      finishedOn: epochMs(task.completedAt),
      failedReason: task.error ?? '',
      // Bull Board takes a job with a stack trace for a failed one.
      stacktrace: task.error ? [history(task).join('\n')] : [],
    };
  }
}
