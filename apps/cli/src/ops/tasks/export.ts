import { pipeline } from 'node:stream/promises';
import type { Task, TaskFilter } from '@holdline/client';
import { connectForLongJob, EXACT } from '../client.ts';
import { stringifyExactly } from '../exact-json.ts';
import { printable } from '../output/print.ts';
import { filterOf } from './filter.ts';

export async function exportTasks(options: TaskFilter): Promise<void> {
  const { tasks } = await connectForLongJob(EXACT);
  await pipeline(linesOf(tasks.list(filterOf(options))), process.stdout, { end: false });
}

async function* linesOf(tasks: AsyncIterable<Task>): AsyncGenerator<string> {
  for await (const task of tasks) yield `${printable(stringifyExactly(task))}\n`;
}
