import { type BatchResult, BEST_BATCH_BYTES, MAX_BATCH_TASKS } from '@holdline/protocol';
import { hasStatus } from '../error.ts';
import type { RequestOptions, Transport } from '../transport.ts';

const utf8 = new TextEncoder();
const envelope = (tasks: string[]): string => `{"tasks":[${tasks.join(',')}]}`;

/** Groups JSON texts, in order, into batches. A text that is larger than a batch goes alone. */
export function* splitIntoBatches(
  tasks: string[],
  limits = { tasks: MAX_BATCH_TASKS, bytes: BEST_BATCH_BYTES },
): Generator<string[]> {
  let batch: string[] = [];
  let bytes = 0;
  for (const task of tasks) {
    const size = utf8.encode(task).length + ','.length;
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

/** Resolves with each task's result, once none is left that a further try could change. */
export async function sendBatch(
  transport: Transport,
  tasks: string[],
  options?: RequestOptions,
): Promise<BatchResult[]> {
  const results = await sendWholeOrHalved(transport, tasks, options);
  const putOff = tasks.filter((_, index) => isPutOff(results[index]));
  // When all are put off the API answers 503, which the transport repeats after a pause; so this ends.
  if (putOff.length === 0 || putOff.length === tasks.length) return results;
  const later = await sendBatch(transport, putOff, options);
  return results.map((result) => (isPutOff(result) && later.shift()) || result);
}

/** A batch that is refused whole, for one task in it or by a proxy with a lower limit, is sent again in halves. */
async function sendWholeOrHalved(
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
    const first = await sendWholeOrHalved(transport, tasks.slice(0, half), options);
    return [...first, ...(await sendWholeOrHalved(transport, tasks.slice(half), options))];
  }
}

/** A 503 for one task. It may have been stored all the same, so it must not be reported as refused. */
function isPutOff(result: BatchResult | undefined): boolean {
  return result !== undefined && 'code' in result && ['store_unavailable', 'store_full'].includes(result.code);
}
