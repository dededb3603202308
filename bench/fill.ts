import { type Created, MAX_BATCH_TASKS, type Status, type SystemReport } from '@holdline/protocol';
import type { Service } from '../test/support/service.ts';
import { times, until } from '../test/support/wait.ts';

const AT_ONCE = 100;

/** For what has no batch: does the work for each index, some at a time. */
export async function forEachOf(count: number, work: (index: number) => Promise<unknown>): Promise<void> {
  for (let from = 0; from < count; from += AT_ONCE)
    await Promise.all(times(Math.min(AT_ONCE, count - from), (each) => work(from + each)));
}

/** Creates the tasks in batches, and gives the answers of the last one. */
export async function fill(service: Service, count: number, make: (index: number) => object): Promise<Created[]> {
  let results: Created[] = [];
  for (let from = 0; from < count; from += MAX_BATCH_TASKS) {
    const tasks = times(Math.min(MAX_BATCH_TASKS, count - from), (index) => make(from + index));
    const answer = await service.api('POST', '/v1/tasks/batch', { tasks });
    results = answer.json.results;
    if (!results?.every(({ task }) => task)) throw new Error(`A batch was refused: ${answer.text.slice(0, 300)}`);
  }
  return results;
}

export async function reach(service: Service, status: Status, count: number): Promise<void> {
  const report = async (): Promise<SystemReport> => (await service.api('GET', '/v1/system')).json;
  await until(`${count} ${status} tasks`, async () => (await report()).tasks?.[status] >= count, 600_000);
}
