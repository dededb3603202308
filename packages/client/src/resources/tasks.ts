import {
  type BatchResult,
  type BulkRequest,
  type BulkResult,
  type Created,
  type EndedTask,
  type HttpResult,
  MAX_PAGE_SIZE,
  type RetryRequest,
  type Signal,
  type SignalledTask,
  type Task,
  type TaskFilter,
  type TaskPage,
  type TaskRequest,
} from '@holdline/protocol';
import { HoldlineError, hasStatus, type UnfinishedBatch } from '../error.ts';
import { hasEnded } from '../has-ended.ts';
import { type RequestOptions, segment } from '../transport.ts';
import { sendBatch, splitIntoBatches } from './batches.ts';
import { filterQuery } from './filter.ts';
import { Resource } from './resource.ts';

export interface CreateOptions extends RequestOptions {
  /** The same as the request's `idempotencyKey`. With neither, a random one covers the SDK's own retries. */
  idempotencyKey?: string;
  /** Holds the answer for up to this many seconds (at most 60), until the task has ended or is `waiting`. */
  wait?: number;
  /** A W3C trace context, which the task's calls, polls and webhooks go on with. */
  traceparent?: string;
  tracestate?: string;
}

export interface WaitOptions extends RequestOptions {
  /** Seconds after which to give up, with the code `wait_timeout`. The task goes on. By default there is no limit. */
  timeout?: number;
}

export interface PageOptions extends RequestOptions {
  limit?: number;
  cursor?: string;
}

// Well under the 60 s after which many load balancers cut a silent connection.
const LONG_POLL = 25;
// A long poll misses a change that falls just before it starts, unless that is the ending.
const SHORT_POLL = 1;

export class Tasks extends Resource {
  async create<Result = HttpResult>(request: TaskRequest, options: CreateOptions = {}): Promise<Created<Result>> {
    const { wait, signal, traceparent, tracestate } = options;
    const keyed = withKey(request, options.idempotencyKey);
    const body = this.transport.stringify(keyed);
    try {
      return await this.transport.send('POST', 'tasks', { body, wait, signal, headers: { traceparent, tracestate } });
    } catch (error) {
      if (error instanceof HoldlineError) error.idempotencyKey = keyed.idempotencyKey;
      throw error;
    }
  }

  /** Any number of tasks, accepted and answered in order. One that is refused is an `{ error, code }` in its place. */
  async createMany(requests: Iterable<TaskRequest>, options?: RequestOptions): Promise<BatchResult[]> {
    const keyed = Array.from(requests, (request) => withKey(request));
    const results: BatchResult[] = [];
    try {
      // One batch at a time, or the tasks of a queue would lose their order.
      for (const batch of splitIntoBatches(keyed.map((request) => this.transport.stringify(request)))) {
        results.push(...(await sendBatch(this.transport, batch, options)));
      }
      return results;
    } catch (error) {
      const value: UnfinishedBatch = { results, remaining: keyed.slice(results.length) };
      throw error instanceof HoldlineError ? Object.defineProperty(error, 'batch', { value }) : error;
    }
  }

  /** With `wait`, answers as soon as the status changes, or after that many seconds (at most 60). */
  async get<Result = HttpResult>(id: string, options?: RequestOptions & { wait?: number }): Promise<Task<Result>> {
    return (await this.transport.send<{ task: Task<Result> }>('GET', pathOf(id), options)).task;
  }

  /** Resolves once the task has ended, whichever way. */
  async wait<Result = HttpResult>(id: string, options: WaitOptions = {}): Promise<EndedTask<Result>> {
    const poll = this.#poller<Result>(id, options);
    for (;;) {
      const task = await poll(LONG_POLL);
      if (hasEnded(task)) return task;
    }
  }

  /** Yields the task now, and again whenever it is seen in another status or attempt, up to its ending. */
  async *watch<Result = HttpResult>(id: string, options: WaitOptions = {}): AsyncGenerator<Task<Result>> {
    const poll = this.#poller<Result>(id, options);
    let task = await this.get<Result>(id, { signal: options.signal });
    yield task;
    while (!hasEnded(task)) {
      const before = task;
      task = await poll(task.status === 'waiting' || task.status === 'polling' ? LONG_POLL : SHORT_POLL);
      if (task.status !== before.status || task.attempts.length !== before.attempts.length) yield task;
    }
  }

  /** Every task that matches, newest first, fetched a page at a time. */
  async *list(filter: TaskFilter = {}, options?: RequestOptions): AsyncGenerator<Task> {
    let cursor: string | undefined;
    do {
      const { tasks, pagination }: TaskPage = await this.page(filter, { ...options, limit: MAX_PAGE_SIZE, cursor });
      yield* tasks;
      cursor = pagination.nextCursor ?? undefined;
    } while (cursor);
  }

  /** One page of `list`. It may be short, or empty, though more follow: only `nextCursor` tells. */
  page(filter: TaskFilter = {}, { limit, cursor, signal }: PageOptions = {}): Promise<TaskPage> {
    const query = { ...filterQuery(filter), limit, cursor };
    return this.transport.send('GET', 'tasks', { query, signal });
  }

  cancel(id: string, options?: RequestOptions): Promise<Task> {
    return this.#once(id, this.#post(id, 'cancel', {}, options), (task) => task.status === 'cancelled', options);
  }

  /** Makes a new task from one that failed, timed out or was cancelled. Asking again gives the same new task. */
  async retry(id: string, request: RetryRequest = {}, options?: RequestOptions): Promise<Created> {
    return this.transport.send('POST', `${pathOf(id)}/retry`, { ...options, body: this.transport.stringify(request) });
  }

  /** Sends an ended task's webhook again. */
  notify(id: string, options?: RequestOptions): Promise<Task> {
    return this.#post(id, 'notify', {}, options);
  }

  /** Stops the task, with no webhook, and erases it. A repeat of its create is then a 410. */
  async delete(id: string, options?: RequestOptions): Promise<void> {
    try {
      await this.transport.send('DELETE', pathOf(id), options);
    } catch (error) {
      // It may be our own first try that has deleted it.
      if (!(hasStatus(error, 404) && error.tries !== 1)) throw error;
    }
  }

  /** Gives up a webhook that is still being tried. */
  async deleteWebhook(id: string, options?: RequestOptions): Promise<Task> {
    const sending = this.transport.send<{ task: Task }>('DELETE', `${pathOf(id)}/webhook`, options);
    return this.#once(
      id,
      sending.then(({ task }) => task),
      (task) => task.webhook?.status === 'failed',
      options,
    );
  }

  /** Does one action to up to 100 tasks in one request. The results are in order. */
  async bulk(request: BulkRequest, options?: RequestOptions): Promise<BulkResult[]> {
    const body = this.transport.stringify(request);
    return (await this.transport.send<{ results: BulkResult[] }>('POST', 'tasks/bulk', { ...options, body })).results;
  }

  /** As `signals.send`, with the API key in place of the token. */
  signal(id: string, outcome: Signal, options?: RequestOptions): Promise<SignalledTask> {
    return this.#post(id, 'signal', outcome, options);
  }

  /** For an action that can be done only once. A conflict may be with our own first try, whose answer was lost. */
  async #once(
    id: string,
    action: Promise<Task>,
    isDone: (task: Task) => boolean,
    options?: RequestOptions,
  ): Promise<Task> {
    try {
      return await action;
    } catch (error) {
      const task = hasStatus(error, 409) && error.tries !== 1 ? await this.get(id, options) : undefined;
      if (task && isDone(task)) return task;
      throw error;
    }
  }

  async #post<Shown>(id: string, action: string, request: object, options?: RequestOptions): Promise<Shown> {
    const body = this.transport.stringify(request);
    return (await this.transport.send<{ task: Shown }>('POST', `${pathOf(id)}/${action}`, { ...options, body })).task;
  }

  /** Long polls that share one deadline. The first is always made, so a task that has ended is never a timeout. */
  #poller<Result>(id: string, { timeout = Infinity, signal }: WaitOptions): (wait: number) => Promise<Task<Result>> {
    const deadline = performance.now() + timeout * 1000;
    let last: Task<Result> | undefined;
    return async (wait) => {
      const left = Math.max(0, Math.ceil(deadline - performance.now()) / 1000);
      if (last && left === 0) {
        throw new HoldlineError(`Task ${id} is still ${last.status} after ${timeout} s.`, { code: 'wait_timeout' });
      }
      last = await this.get<Result>(id, { wait: Math.min(wait, left), signal });
      return last;
    };
  }
}

function withKey(request: TaskRequest, key?: string): TaskRequest {
  return { ...request, idempotencyKey: key ?? request.idempotencyKey ?? crypto.randomUUID() };
}

function pathOf(id: string): string {
  return `tasks/${segment("A task's id", id)}`;
}
