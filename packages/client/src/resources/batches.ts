import { hasStatus } from '../error.ts';
import { type BatchResult, MAX_BATCH_BYTES, MAX_BATCH_TASKS } from '../protocol/index.ts';
import type { RequestOptions, Transport } from '../transport.ts';

const envelope = (tasks: string[]): string => `{"tasks":[${tasks.join(',')}]}`;

/** Groups JSON texts, in order, into batches that the API takes. A text that is too large goes alone. */
export function* splitIntoBatches(
  tasks: string[],
  limits = { tasks: MAX_BATCH_TASKS, bytes: MAX_BATCH_BYTES - envelope([]).length },
): Generator<string[]> {
  let batch: string[] = [];
  let bytes = 0;
  for (const task of tasks) {
    const size = Buffer.byteLength(task) + ','.length;
    if (batch.length === limits.tasks || (batch.length > 0 && bytes + size > limits.bytes)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(task);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

/** A batch that is refused whole, for one task in it or by a proxy with a lower limit, is sent again in halves. */
export async function sendBatch(
  transport: Transport,
  tasks: string[],
  options?: RequestOptions,
): Promise<BatchResult[]> {
  try {
    const body = envelope(tasks);
    return (await transport.send<{ results: BatchResult[] }>('POST', 'tasks/batch', { ...options, body })).results;
  } catch (error) {
    if (!hasStatus(error, 400, 413)) throw error;
    if (tasks.length === 1) return [{ error: error.message, code: error.code }];
    const half = Math.ceil(tasks.length / 2);
    const first = await sendBatch(transport, tasks.slice(0, half), options);
    return [...first, ...(await sendBatch(transport, tasks.slice(half), options))];
  }
}
