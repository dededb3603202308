import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { TaskRequest } from '@holdline/protocol';
import type { Certificate } from '../test/support/egress.ts';
import type { Contender } from './contenders.ts';
import { flood, type Post, startSink } from './wire.ts';

const CONNECTIONS = 64;
const PATIENCE_MS = 180_000;

export interface Workload {
  title: string;
  count: number;
  payloadBytes: number;
  /** Targets speak HTTPS, and Holdline's ingress and worker are two processes. */
  isDeployed?: true;
  /** The target's path, and any further fields. `name` is unique over all runs. */
  shape?(index: number, name: string): Partial<TaskRequest> & { path?: string };
}

/** Takes calls and webhooks, and notes which task each was for. */
export class Receiver {
  private origin = '';
  private readonly arrivals = new EventEmitter();
  private readonly seen = { calls: new Set<string>(), webhooks: new Set<string>() };
  private expected = 0;
  private repeats = 0;

  static async start(certificate?: Certificate): Promise<Receiver> {
    const receiver = new Receiver();
    receiver.origin = await startSink((path) => void receiver.note(path), certificate);
    return receiver;
  }

  expect(count: number): void {
    this.expected = count;
    this.seen.calls.clear();
    this.seen.webhooks.clear();
  }

  /** Every task has URLs of its own, as real ones often do. */
  task(name: string, path = '/work'): TaskRequest {
    return { targetUrl: `${this.origin}${path}?task=${name}`, onCompleteUrl: `${this.origin}/done?task=${name}` };
  }

  async all(kind: 'calls' | 'webhooks'): Promise<void> {
    if (this.seen[kind].size < this.expected)
      await once(this.arrivals, kind, { signal: AbortSignal.timeout(PATIENCE_MS) });
  }

  /** What went wrong, unless each task was called and announced once. A repeat is reported once, whenever it came. */
  takeMiscount(): string | undefined {
    const { seen, expected, repeats } = this;
    const { calls, webhooks } = seen;
    this.repeats = 0;
    if (calls.size === expected && webhooks.size === expected && repeats === 0) return undefined;
    return `${expected} tasks made ${calls.size} calls, ${webhooks.size} webhooks and ${repeats} repeats`;
  }

  private note(path: string): void {
    const kind = path.startsWith('/done') ? 'webhooks' : 'calls';
    const seen = this.seen[kind];
    const before = seen.size;
    if (seen.add(path.slice(path.indexOf('=') + 1)).size === before) this.repeats++;
    if (seen.size === this.expected) this.arrivals.emit(kind);
  }
}

/** Records of some 50 bytes each, since real payloads are not one long string. */
export function payloadText(bytes: number): string {
  const items = Array.from({ length: Math.round(bytes / 50) }, (_, id) => ({
    id,
    note: randomBytes(15).toString('hex'),
  }));
  return JSON.stringify({ items });
}

export function createPost(contender: Contender, task: TaskRequest, name: string, payload: string): Post {
  return { path: contender.createPath(task, name), body: `${JSON.stringify(task).slice(0, -1)},"payload":${payload}}` };
}

let runs = 0;

/** Tasks a second, from the first create to the last webhook. Throws if Holdline repeats a call or a webhook. */
export async function throughput(contender: Contender, receiver: Receiver, workload: Workload): Promise<number> {
  const { count, payloadBytes, shape } = workload;
  const payload = payloadText(payloadBytes);
  const run = runs++;
  const nameOf = (index: number): string => `${run}-${index}`;
  receiver.expect(count);

  const began = performance.now();
  const answers = await flood(contender.port, count, CONNECTIONS, (index) => {
    const { path, ...fields } = shape?.(index, nameOf(index)) ?? {};
    return createPost(contender, { ...receiver.task(nameOf(index), path), ...fields }, nameOf(index), payload);
  });
  if (shape?.(0, '').waitForSignal) {
    await receiver.all('calls');
    await flood(contender.port, count, CONNECTIONS, (index) => ({
      path: contender.signalPath(answers[index] as string, nameOf(index)),
      body: '{"status":"completed","result":{"approved":true}}',
    }));
  }
  await receiver.all('webhooks');
  const seconds = (performance.now() - began) / 1000;
  const miscount = receiver.takeMiscount();
  if (miscount && !contender.isPeer) throw new Error(miscount);
  if (miscount) console.error(`${contender.title}, ${workload.title}: ${miscount}`);
  return count / seconds;
}
