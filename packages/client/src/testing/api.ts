// The routes of the API that hand a task over or end it, in memory. It checks no request, and makes no call.
import { isEnding, type Signal, type Status, type TaskRequest } from '@holdline/protocol';
import { pause } from '../pause.ts';

/** A request as it was handed over, and what has become of it. */
export type TestTask = TaskRequest & {
  id: string;
  status: Status;
  result: unknown;
  error: string | null;
  createdAt: string;
  completedAt: string | null;
};

type Answer = [status: number, body: object];

export const BASE_URL = 'http://holdline.test';
const LOOK_EVERY_MS = 5;

function refusal(status: number, code: string, error: string): Answer {
  return [status, { error, code }];
}

export function end(task: TestTask, status: Status, result: unknown = null, error: string | null = null): void {
  Object.assign(task, { status, result, error, completedAt: new Date().toISOString() });
}

/** A task's id serves as its token. */
export function signalOf({ id, waitForSignal }: TestTask): { signalToken: string; signalUrl: string } | undefined {
  return waitForSignal ? { signalToken: id, signalUrl: `${BASE_URL}/v1/signals/${id}` } : undefined;
}

export class TestApi {
  readonly tasks: TestTask[] = [];

  async fetch(url: string, { method = 'GET', body, signal }: RequestInit): Promise<Response> {
    const { pathname, searchParams } = new URL(url);
    const [, kind, id, action] = pathname.slice(pathname.indexOf('/v1/') + 1).split('/');
    const task = this.tasks.find((each) => each.id === id);
    if (task && method === 'GET') await this.#change(task, Number(searchParams.get('wait')), signal ?? undefined);
    const route = [method, kind, id === 'batch' ? id : id && 'ID', action].filter(Boolean).join(' ');
    const [status, answer] = this.#answer(route, task, JSON.parse((body as string | undefined) ?? '{}'));
    return Response.json(answer, { status });
  }

  async #change(task: TestTask, seconds: number, signal?: AbortSignal): Promise<void> {
    const deadline = performance.now() + seconds * 1000;
    while (!isEnding(task.status) && performance.now() < deadline) await pause(LOOK_EVERY_MS, signal);
  }

  #answer(route: string, task: TestTask | undefined, body: unknown): Answer {
    const withTask = (act: (task: TestTask) => Answer): Answer =>
      task ? act(task) : refusal(404, 'not_found', 'There is no such task.');
    switch (route) {
      case 'POST tasks':
        return [201, this.#create(body as TaskRequest)];
      case 'POST tasks batch':
        return [200, { results: (body as { tasks: TaskRequest[] }).tasks.map((each) => this.#create(each)) }];
      case 'GET tasks ID':
        return withTask((task) => [200, { task }]);
      case 'POST tasks ID cancel':
        return withTask((task) => this.#end(task, 'cancelled', null, 'The task was cancelled.'));
      case 'POST tasks ID signal':
      case 'POST signals ID':
        return withTask((task) => this.#signal(task, body as Signal));
      default:
        return refusal(501, 'not_in_test_kit', 'The test kit only creates, reads, signals and cancels tasks.');
    }
  }

  #create(request: TaskRequest): object {
    const { idempotencyKey: key } = request;
    const earlier = this.tasks.find(({ idempotencyKey }) => key && idempotencyKey === key);
    if (earlier) return { task: earlier, ...signalOf(earlier), repeated: true };
    const id = crypto.randomUUID().replaceAll('-', '');
    const createdAt = new Date().toISOString();
    const task: TestTask = {
      ...request,
      id,
      status: 'pending',
      result: null,
      error: null,
      createdAt,
      completedAt: null,
    };
    this.tasks.push(task);
    return { task, ...signalOf(task) };
  }

  #signal(task: TestTask, { status, result, error }: Signal): Answer {
    if (!task.waitForSignal) return refusal(409, 'conflict', 'The task does not wait for a signal.');
    return status === 'progress' ? [200, { task }] : this.#end(task, status, result, error);
  }

  #end(task: TestTask, status: Status, result: unknown, error?: string): Answer {
    if (!isEnding(task.status)) end(task, status, result, error);
    return task.status === status ? [200, { task }] : refusal(409, 'conflict', `The task is ${task.status}.`);
  }
}
