import {
  type Ending,
  formatMessageId,
  type HttpResult,
  isEnding,
  type MessageKind,
  standardSignature,
} from '@holdline/protocol';
import { invalidOption } from '../error.ts';
import { Holdline } from '../holdline.ts';
import type { Fetch } from '../http/fetch.ts';
import { keyOf } from '../verify/secret.ts';
import { BASE_URL, end, signalOf, TestApi, type TestTask } from './api.ts';

export interface TestKitOptions {
  /** The signing secret that your handlers have. By default a random one. */
  secret?: string;
}

/** Pass it on as `fetch(request.url, request)` or `new Request(request.url, request)`. */
export interface SignedRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body: string | undefined;
}

export interface Outcome {
  /** Default `completed`. */
  status?: Ending;
  /** By default, for a completed task that waits for no signal, an empty 200. */
  result?: unknown;
  error?: string;
}

const EMPTY_ANSWER: HttpResult = { statusCode: 200, headers: {}, body: '', duration: 0 };

/** Stands in for Holdline in an application's tests: it keeps what is handed over, and signs calls and webhooks. */
export class TestKit {
  readonly secret: string;
  /** An SDK client that talks to the kit. */
  readonly client: Holdline;
  /** For the `fetch` option of a client that your code makes itself. */
  readonly fetch: Fetch;
  /** What was handed over, oldest first. */
  readonly tasks: TestTask[];
  readonly #key: Uint8Array;

  constructor({ secret = `whsec_${crypto.getRandomValues(new Uint8Array(32)).toBase64()}` }: TestKitOptions = {}) {
    const api = new TestApi();
    this.secret = secret;
    this.#key = keyOf(secret);
    this.tasks = api.tasks;
    this.fetch = (url, init) => api.fetch(url, init);
    this.client = new Holdline({ baseUrl: BASE_URL, fetch: this.fetch, maxRetries: 0 });
  }

  /** The call that Holdline would make to the task's target. */
  call(task: TestTask, { attempt = 1 }: { attempt?: number } = {}): SignedRequest {
    const { id, targetUrl, method = 'POST', payload } = task;
    const headers = new Headers({ 'idempotency-key': id, 'holdline-task-id': id, 'holdline-attempt': `${attempt}` });
    const signal = signalOf(task);
    if (signal) headers.set('holdline-signal-url', signal.signalUrl);
    for (const [name, value] of Object.entries(task.headers ?? {})) headers.set(name, value);
    return this.#signed('call', id, targetUrl, method, headers, task.body ?? JSON.stringify(payload));
  }

  /** Ends the task, unless a signal or a cancel has, and gives the webhook that reports it. */
  webhook(task: TestTask, { status = 'completed', result, error }: Outcome = {}): SignedRequest {
    const { id, onCompleteUrl, waitForSignal } = task;
    if (!onCompleteUrl) throw invalidOption('The task has no onCompleteUrl, so Holdline would send no webhook.');
    if (!isEnding(task.status)) {
      if (status === 'completed') end(task, status, result ?? (waitForSignal ? null : EMPTY_ANSWER));
      else end(task, status, result, error ?? `The task has ended as ${status}.`);
    }
    const { headers: _headers, payload: _payload, body: _body, next: _next, ...shown } = task;
    const body = JSON.stringify({ event: `task.${task.status}`, task: { metadata: null, ...shown } });
    return this.#signed('webhook', `${id}-1`, onCompleteUrl, 'POST', new Headers({ 'holdline-task-id': id }), body);
  }

  #signed(
    kind: MessageKind,
    name: string,
    url: string,
    method: string,
    headers: Headers,
    body?: string,
  ): SignedRequest {
    const id = formatMessageId({ kind, name, host: new URL(url).host });
    const timestamp = `${Math.floor(Date.now() / 1000)}`;
    if (body !== undefined && !headers.has('content-type')) headers.set('content-type', 'application/json');
    headers.set('webhook-id', id);
    headers.set('webhook-timestamp', timestamp);
    headers.set('webhook-signature', standardSignature(this.#key, id, timestamp, body ?? ''));
    return { url, method, headers: Object.fromEntries(headers), body };
  }
}
