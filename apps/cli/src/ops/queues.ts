import type { Queue, QueueSettings } from '@holdline/client';
import { connect } from './client.ts';
import { CommandError } from './command-error.ts';
import { duration, number } from './output/format.ts';
import { present } from './output/json.ts';
import { type OutputOptions, print } from './output/print.ts';
import { printTable } from './output/table.ts';

/** `false` lifts a limit. */
interface SetOptions extends OutputOptions {
  concurrency?: number;
  rateLimit?: QueueSettings['rateLimit'] | false;
  maxLength?: number | false;
}

export async function listQueues(options: OutputOptions): Promise<void> {
  const queues: Queue[] = [];
  for await (const queue of connect().queues.list()) queues.push(queue);
  present(options, queues, queues.length > 0 ? printQueues : () => print('No queue has tasks, settings or a pause.'));
}

export async function getQueue(name: string, options: OutputOptions): Promise<void> {
  showQueue(await connect().queues.get(name), options);
}

export async function setQueue(name: string, options: SetOptions): Promise<void> {
  const { json, ...changes } = options;
  if (Object.keys(changes).length === 0) throw new CommandError('Give --concurrency, --rate-limit or --max-length.');
  const { queues } = connect();
  // The API replaces all settings, and raising one limit must not silently lift another.
  const { concurrency, rateLimit, maxLength } = { ...(await queues.get(name)), ...changes };
  const settings = {
    concurrency,
    rateLimit: rateLimit || undefined,
    maxLength: typeof maxLength === 'number' ? maxLength : undefined,
  };
  showQueue(await queues.set(name, settings), { json });
}

export async function deleteQueue(name: string, options: OutputOptions): Promise<void> {
  const { queues } = connect();
  await queues.delete(name);
  showQueue(await queues.get(name), options);
}

export async function pauseQueue(name: string, options: OutputOptions): Promise<void> {
  showQueue(await connect().queues.pause(name), options);
}

export async function resumeQueue(name: string, options: OutputOptions): Promise<void> {
  showQueue(await connect().queues.resume(name), options);
}

function showQueue(queue: Queue, options: OutputOptions): void {
  present(options, queue, () => printQueues([queue]));
}

function printQueues(queues: Queue[]): void {
  printTable(queues, {
    NAME: ({ name }) => name,
    STATE: ({ paused }) => (paused ? 'paused' : 'active'),
    LENGTH: ({ length }) => number(length),
    RUNNING: ({ running }) => number(running),
    OLDEST: ({ oldestAge }) => oldestAge && duration(oldestAge),
    CONCURRENCY: ({ concurrency }) => concurrency,
    'RATE LIMIT': ({ rateLimit }) => rateLimit && `${rateLimit.max}/${rateLimit.per}s`,
    'MAX LENGTH': ({ maxLength }) => maxLength,
  });
}
